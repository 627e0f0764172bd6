"""Finds the command, and runs it beside a private folder."""

from __future__ import annotations

import logging
import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ._result import Result

__tracebackhide__ = True

# The command gives a Spark server 30 seconds to stop.
PATIENCE_SECONDS = 35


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


class Outcome(NamedTuple):
    code: int
    output: str
    # Empty unless there is no answer.
    error: str

    def checked(self) -> Outcome:
        if self.error:
            raise Error(self.error)
        return self


class Workspace:
    """A folder that only its owner can enter. It goes on `close`, with the last reference, or when Python exits."""

    def __init__(self, parent: str | os.PathLike[str] | None) -> None:
        self.cwd, self.env = os.getcwd(), dict(os.environ)
        try:
            self.path = Path(tempfile.mkdtemp(prefix="lakediff-", dir=parent)).resolve()
        except OSError as error:
            raise Error(f"cannot make a temporary folder: {error}") from None
        self.close = weakref.finalize(self, _remove, self.path, os.getpid())

    @contextmanager
    def closed_on_failure(self) -> Iterator[Workspace]:
        try:
            yield self
        except BaseException:
            self.close()
            raise

    def file(self, name: str) -> str:
        return (self.path / name).as_posix()

    def tidy(self, text: str) -> str:
        """Leaves the files in here with their bare names, which say what they hold."""
        return text.replace(self.path.as_posix() + "/", "")

    def read(self, name: str) -> str:
        return self.tidy((self.path / name).read_text(encoding="utf-8", errors="replace"))

    def run(self, arguments: Sequence[str], *, log_notes: bool = True) -> Outcome:
        command = [find_binary(), *arguments]
        try:
            child = subprocess.Popen(
                command,
                cwd=self.cwd,
                # Even a child that is killed then leaves nothing behind.
                env={**self.env, "TMPDIR": str(self.path)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except OSError as error:
            raise Error(f"cannot run the lakediff command: {error}") from None
        with child:
            try:
                streams = child.communicate()
            except BaseException:
                _stop(child)
                raise
        output, messages = (self.tidy(stream.decode(errors="replace")) for stream in streams)
        errors = []
        for message in filter(None, re.split(r"(?m)^(?=note: |error: )", messages)):
            if not message.startswith("note: "):
                errors.append(message.removeprefix("error: ").strip())
            elif log_notes:
                logging.getLogger("lakediff").warning("%s", message.strip())
        if child.returncode in (0, 1):
            return Outcome(child.returncode, output, "")
        ending = f"was ended by signal {-child.returncode}" if child.returncode < 0 else "failed"
        return Outcome(child.returncode, output, "\n".join(errors) or f"the lakediff command {ending}")


def _stop(child: subprocess.Popen[bytes]) -> None:
    """Lets the child clean up, unless it takes too long or there is a second interruption."""
    try:
        child.terminate()
        child.communicate(timeout=PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        pass
    finally:
        child.kill()
        child.wait()


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # A forked process must leave its parent's files alone.
        shutil.rmtree(folder, ignore_errors=True)
