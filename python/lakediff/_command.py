"""Finds the command, and runs it beside a private folder."""

from __future__ import annotations

import logging
import os
import shutil
import subprocess
import sysconfig
import tempfile
import weakref
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._result import Result

__tracebackhide__ = True


class Error(Exception):
    """There is no answer. If only some of many tables failed, `result` has the rest."""

    result: Result | None = None


def find_binary() -> str:
    if override := os.environ.get("LAKEDIFF_BINARY"):
        return os.path.abspath(override)
    name = "lakediff.exe" if os.name == "nt" else "lakediff"
    site = Path(__file__).parent.parent
    # The copy that was installed with this package comes first: by --target, or below any prefix.
    folders = [site / "bin"]
    if site.name.endswith("-packages"):
        folders.append(site.parent.parent / "Scripts" if os.name == "nt" else site.parent.parent.parent / "bin")
    for scheme in (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")):
        folders.append(Path(sysconfig.get_path("scripts", scheme)))
    for folder in folders:
        if (folder / name).is_file():
            return str(folder / name)
    places = ", ".join(dict.fromkeys(map(str, folders)))
    raise Error(f"the lakediff command is in none of {places}; install the wheel again, or set LAKEDIFF_BINARY")


class Workspace:
    """A folder that only its owner can enter. It goes on `close`, with the last reference, or when Python exits."""

    def __init__(self, parent: str | os.PathLike[str] | None, cwd: Path | None = None) -> None:
        self.cwd = cwd or Path.cwd()
        try:
            self.path = Path(tempfile.mkdtemp(prefix="lakediff-", dir=parent and self.cwd / parent)).resolve()
        except OSError as error:
            raise Error(f"cannot make a temporary folder: {error}") from None
        self.close = weakref.finalize(self, _remove, self.path, os.getpid())

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        """Work that succeeds leaves the folder to its result."""
        if failure:
            self.close()

    def file(self, name: str) -> str:
        return (self.path / name).as_posix()

    def tidy(self, text: str) -> str:
        """Leaves the files in here with their bare names, which say what they hold."""
        return text.replace(self.path.as_posix() + "/", "")

    def read(self, name: str) -> str:
        return self.tidy((self.path / name).read_text(encoding="utf-8", errors="replace"))

    def run(self, *arguments: str, quiet: bool = False) -> tuple[int, str]:
        """Gives the exit code and the output, or raises Error. Notes are logged."""
        try:
            child = subprocess.Popen(
                [find_binary(), *arguments],
                cwd=self.cwd,
                env={**os.environ, "TMPDIR": str(self.path)},  # Even a child that is killed then leaves nothing.
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except (OSError, ValueError) as error:  # No argument can hold a NUL.
            raise Error(f"cannot run the lakediff command: {error}") from None
        with child:
            try:
                output, messages = (self.tidy(stream.decode(errors="replace")) for stream in child.communicate())
            except BaseException:
                child.terminate()  # It cleans up, and ends by itself even if its work does not heed that.
                child.communicate()
                raise
        notes, _, message = f"\n{messages}".partition("\nerror: ")
        if child.returncode not in (0, 1):
            raise Error(message.strip() or f"the lakediff command ended with code {child.returncode}{notes.rstrip()}")
        if notes.strip() and not quiet:
            logging.getLogger("lakediff").warning("%s", notes.strip())
        return child.returncode, output


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # A forked process must leave its parent's files alone.
        shutil.rmtree(folder, ignore_errors=True)
