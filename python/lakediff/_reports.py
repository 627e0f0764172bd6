"""Runs one command for all the reports that a result can show."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ._command import Error, Workspace
from ._options import flags
from ._sides import arguments
from ._values import parse_json

__tracebackhide__ = True

# These say what is written, and do not change the answer.
OUTPUT_OPTIONS = ("format", "json", "markdown", "output", "sample", "export", "dialect", "target")
# The name that the export has in the workspace, and so in errors.
EXPORT = "exported-rows"
LISTS = ("added", "removed", "changed_cells")
SAMPLE = 20


class Reports:
    def __init__(self, command: str, sides: Mapping[str, object], options: Mapping[str, Any]) -> None:
        self.workspace = Workspace(options.get("temp_dir"))
        self._command = command
        given = {name: value for name, value in options.items() if value is not None and value is not False}
        self._asked = {name: value for name, value in given.items() if name in OUTPUT_OPTIONS}
        with self.workspace.closed_on_failure():
            comparing = {name: value for name, value in options.items() if name not in OUTPUT_OPTIONS}
            self._comparing = arguments(self.workspace, sides, comparing)
        self.text = self.page = self.error = ""
        self.export: Path | None = None
        # Why there is to be no export, or is none.
        self.no_rows = ""
        self.document: dict[str, Any] = {}
        self.passed = False

    def __enter__(self) -> Reports:
        return self

    def __exit__(self, *failure: object) -> None:
        self.workspace.close()

    def printed(self, *more: str, log_notes: bool = True) -> str:
        """What the command prints when no reports are added to those that the caller asked for."""
        command = [self._command, *more, *flags(self._asked), *self._comparing]
        return self.workspace.run(command, log_notes=log_notes).checked().output

    def write(self, *, page: bool, log_notes: bool = True) -> None:
        asked, file = self._asked, self.workspace.file
        if asked.get("format") == "xlsx" and "output" not in asked:
            raise Error("a workbook is not text; name a file for it with output=")
        command = [self._command, *flags(asked), "--output=" + file("report.json"), "--output=" + file("report.txt")]
        if page:
            command.append("--output=" + file("report.html"))
        if "output" not in asked and asked.keys() & {"format", "json", "markdown"}:
            command.append("--output=-")
        elif not asked.keys() & {"output", "sample"}:
            command.append(f"--sample={SAMPLE}")  # Else the JSON would spell out every difference.

        own_export = []
        if "export" in asked:
            self.export, self.no_rows = Path(asked["export"]).absolute(), self.no_rows or "export= names no folder"
        elif not self.no_rows:
            self.export, own_export = self.workspace.path / EXPORT, ["--export=" + file(EXPORT)]
        outcome = self.workspace.run([*command, *own_export, *self._comparing], log_notes=log_notes)
        if own_export and EXPORT in outcome.error:
            # Parquet cannot hold every value, nor a disk every result, and neither is a reason to give no answer.
            self.export, self.no_rows = None, f"the command said: {outcome.error}"
            outcome = self.workspace.run([*command, *self._comparing], log_notes=False)

        self.passed, self.error = outcome.code == 0, outcome.error
        try:
            with open(file("report.json"), encoding="utf-8", newline="\n") as lines:
                self.document = parse_json(self.workspace.tidy("".join(_without_rows(lines))))
        except (OSError, ValueError):
            raise Error(outcome.error or "the command gave no report of a comparison") from None
        self.text = (outcome.output or self.workspace.read("report.txt")).rstrip("\n")
        self.page = self.workspace.read("report.html") if page else ""

    def export_of(self, table: str | None) -> Path | None:
        """The folder with the rows of one among many tables, or of the only one."""
        folders = [self.export] if self.export else []
        if self.export and table is not None and self.export.is_dir():
            folders = [each for each in self.export.iterdir() if unquote(each.name.partition("~")[0]) == table]
        return next((folder for folder in folders if (folder / "diff_cells.parquet").is_file()), None)

    def check_open(self) -> None:
        if not self.workspace.close.alive:
            raise Error("the result is closed; take its rows, cells and JSON before that")

    def json(self, *, whole: bool) -> str:
        """The JSON report. If it is to be whole and holds only a sample, the comparison is run again."""
        self.check_open()
        text = self.workspace.read("report.json")
        if not whole and "sample" in self._asked or _is_whole(parse_json(text)):
            return text
        again = [self._command, "--json", "--output=-", "--sample=all", *self._comparing]
        outcome = self.workspace.run(again, log_notes=False)
        if not outcome.output.endswith("}\n") or outcome.error != self.error:
            raise Error(outcome.error or "the data has changed since it was compared; compare it again")
        if parse_json("".join(_without_rows(line + "\n" for line in outcome.output.split("\n")))) != self.document:
            raise Error("the data has changed since it was compared; compare it again")
        (self.workspace.path / "report.json").write_text(outcome.output, encoding="utf-8")
        return outcome.output

    def framed(self) -> str:
        """The page has styles and scripts of its own, which a sandbox keeps from the notebook."""
        # Without a base, a link within the page would lead to the notebook's address.
        page = self.page.replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            '<iframe title="lakediff report" sandbox="allow-scripts" '
            f'style="width:100%;height:40em;border:0;resize:vertical" srcdoc="{html.escape(page)}"></iframe>'
        )


def _without_rows(lines: Iterable[str]) -> Iterator[str]:
    """A report has each row and cell on a line of its own, so they can be dropped without being parsed."""
    openings, is_within = {f'"{name}":[\n' for name in LISTS}, False
    for line in lines:
        if not is_within:
            is_within = line in openings
            yield line
        elif not line.endswith("},\n"):
            is_within = False
            yield line[line.rindex("]") :]


def _is_whole(document: dict[str, Any]) -> bool:
    reports = (
        [document]
        if "added" in document
        else [
            part.get("report") or part.get("changes")
            for part in document.get("tables") or document.get("commits") or ()
        ]
    )
    return all(len(report[name]) == report["summary"][name] for report in reports if report for name in LISTS)
