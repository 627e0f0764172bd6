"""Checks a wheel for scripts/check-install, which runs this where the wheel is installed, beside its tables."""

import importlib.metadata
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow

import lakediff

SIZE_LIMIT = 60_000_000
EXECUTABLE_MARKS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"MZ")


def check_file(wheel: Path, binary: bytes) -> None:
    assert wheel.stat().st_size < SIZE_LIMIT, f"the wheel has {wheel.stat().st_size} bytes"
    assert binary.startswith(EXECUTABLE_MARKS), "the command is not a native binary"
    python, abi, platforms = wheel.stem.split("-")[-3:]
    assert (python, abi) == ("py3", "none") and platforms != "any", f"the tag of {wheel.name} is wrong"
    for claimed in re.findall(r"manylinux_2_(\d+)", platforms):
        needed = max(int(minor) for minor in re.findall(rb"\0GLIBC_2\.(\d+)", binary))
        assert needed <= int(claimed), f"the tag claims glibc 2.{claimed}, and the binary needs 2.{needed}"


def check_metadata(command: str) -> None:
    installed = importlib.metadata.distribution("lakediff")
    printed = subprocess.check_output([command, "--version"], text=True)
    assert printed.startswith(f"lakediff v{installed.version},"), f"{installed.version} prints {printed}"
    assert [re.split(r"\W", need)[0] for need in installed.requires or []] == ["pyarrow"], installed.requires
    files = {file.name: file for file in installed.files or []}
    assert "py.typed" in files, "the package does not say that it is typed"
    assert "MIT License" in files["LICENSE"].read_text()
    assert "==== github.com/duckdb/" in files["THIRD-PARTY-NOTICES"].read_text("utf-8")


def check_package() -> None:
    assert Path(lakediff.__file__).resolve().is_relative_to(Path(sys.prefix).resolve()), lakediff.__file__
    with lakediff.diff("delta:orders@0", "orders.v2.parquet", key="id") as result:
        assert (result.added.num_rows, result.removed.num_rows, result.changed.num_rows) == (2, 0, 1), result
    old, new = (pyarrow.table({"id": [1, 2], "status": ["new", status]}) for status in ("paid", "sent"))
    with lakediff.diff(old, new, key="id") as result:
        assert [(cell.column, cell.old, cell.new) for cell in result.changed_cells] == [("status", "paid", "sent")]


def main() -> None:
    assert not shutil.which("go"), "Go is on the path"
    command = shutil.which("lakediff")
    assert command, "the command is not on the path"
    check_file(Path(sys.argv[1]), Path(command).read_bytes())
    check_metadata(command)
    check_package()


if __name__ == "__main__":
    main()
