"""The manual's Python, and the notebook."""

import re

import nbclient
import nbformat
import pyarrow as pa
import pytest
from deltalake import write_deltalake


@pytest.mark.parametrize("page", ["README.md", "docs/testing.md", "docs/python.md", "docs/switching.md"])
def test_the_examples_of_a_page(page, root, capsys):
    """A page's blocks run in order, and so do the tests that they define. Text after a block is what it shows."""
    if page == "docs/switching.md":  # Its reader has tables already.
        write_deltalake("orders", pa.table({"id": [1, 2], "status": ["new", "paid"]}))
    blocks = re.findall(r"(?s)```python\n(.*?)```\n(?:[^`#]*?```text\n(.*?)```)?", (root / page).read_text())
    assert blocks
    names = {}
    for code, shown in blocks:
        exec(compile(code, page, "exec"), names)
        try:
            for name in re.findall(r"(?m)^def (test_\w+)", code):
                names.get("setup_function", lambda: None)()
                names[name]()
        except AssertionError as failure:
            assert shown == f"AssertionError: {failure}\n"
        else:
            printed = capsys.readouterr().out
            assert printed == (shown or printed)


def test_the_notebook(root, monkeypatch, tmp_path):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    notebook = nbformat.read(root / "python/example.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    nbclient.execute(notebook, timeout=120)
    report, rows, cell, summary = (output.data for cell in notebook.cells for output in cell.get("outputs", ()))
    assert report["text/html"].startswith("<iframe") and "multiplied by 1.19" in report["text/plain"]
    assert "new_amount" in rows["text/html"] and "old=10.0" in cell["text/plain"]
    assert "'changed': 0" in summary["text/plain"]
