import os
import subprocess
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

os.environ.setdefault("LAKEDIFF_BINARY", str(ROOT / "lakediff"))
os.environ["LAKEDIFF_BINARY"] = os.path.abspath(os.environ["LAKEDIFF_BINARY"])
os.environ |= {"LAKEDIFF_OFFLINE": "1", "AWS_EC2_METADATA_DISABLED": "true", "PYTHONPATH": str(ROOT / "python")}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Each test works in a folder of its own, and has this one for temporary files."""
    folder, work = tmp_path / "scratch", tmp_path / "work"
    folder.mkdir()
    work.mkdir()
    monkeypatch.chdir(work)
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def example():
    return ROOT / "testdata/example/before.parquet", ROOT / "testdata/example/after.parquet"


@pytest.fixture
def command():
    def run(*arguments):
        return subprocess.run([os.environ["LAKEDIFF_BINARY"], *arguments], capture_output=True, text=True).stdout

    return run
