"""The outcome of a comparison."""

from __future__ import annotations

import html
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn
from urllib.parse import unquote

from ._command import Error, Workspace

if TYPE_CHECKING:
    import pyarrow as pa

    from ._export import Export

__tracebackhide__ = True

# The rows of each kind in the reports, unless the caller says.
SAMPLE = 20


@dataclass(frozen=True)
class Cell:
    """One changed value. `path` leads to it within `column`, as in items[0].qty."""

    key: dict[str, Any]
    column: str
    path: str
    kind: str
    old: Any
    new: Any


@dataclass(frozen=True)
class SchemaChange:
    column: str
    kind: str
    old_type: str | None
    new_type: str | None
    old_column: str | None


@dataclass(frozen=True)
class Finding:
    """What `count` of `total` differences have in common."""

    kind: str
    path: str
    message: str
    detail: str | None
    count: int
    total: int
    estimate: bool
    flag: str | None
    segment: str | None


@dataclass(frozen=True)
class Table:
    """One of many tables. It has a result unless its status is added, removed or error."""

    name: str
    status: str
    passed: bool
    error: str | None
    result: Result | None


class Run(NamedTuple):
    """What a whole run has, and one among its tables does not."""

    text: str
    page: str
    # The arguments that give the whole JSON, if the run wrote only a sample of it unasked.
    again: list[str] | None


class Result:
    """What differs between two datasets, or between two sets of tables.

    Rows and cells wait in temporary files until the result is closed. All else stays valid after that.
    """

    key: list[str]
    notes: list[str]
    schema_changes: list[SchemaChange]
    findings: list[Finding]
    tables: dict[str, Table]
    # Whether there are no differences, or only accepted ones.
    passed: bool

    def __init__(self, report: Any, passed: bool, workspace: Workspace, export: Path | None, run: Run | None = None):
        self._report, self._workspace, self._folder, self._run = report, workspace, export, run
        self.passed, self.key, self.notes = passed, report.get("key", []), report["notes"]
        self.schema_changes = [SchemaChange(**_known(SchemaChange, each)) for each in report.get("schema_changes", ())]
        self.findings = [Finding(**_known(Finding, each)) for each in report.get("findings", ())]
        folders = {unquote(folder.name.partition("~")[0]): folder for folder in export.glob("*/")} if export else {}
        self.tables = {}
        for each in report.get("tables", ()):
            result = (
                Result(each["report"], each["passed"], workspace, folders.get(each["name"]))
                if "report" in each
                else None
            )
            self.tables[each["name"]] = Table(**_known(Table, {**each, "result": result}))

    def is_empty(self) -> bool:
        """Whether there is no difference at all, accepted or not."""
        return not any(
            count for name, count in self.summary().items() if name not in ("left_rows", "right_rows", "same")
        )

    def summary(self) -> dict[str, int]:
        """The counts of rows, cells and schema changes. For many tables, the count of each status."""
        return dict(self._report["summary"])

    @property
    def added(self) -> pa.Table:
        """The rows that only the right side has."""
        return self._export().rows("added", "right", self.key)

    @property
    def removed(self) -> pa.Table:
        """The rows that only the left side has."""
        return self._export().rows("removed", "left", self.key)

    @property
    def changed(self) -> pa.Table:
        """The changed rows: the key, and then old_NAME and new_NAME for each other column."""
        return self._export().changed()

    @property
    def changed_cells(self) -> Iterator[Cell]:
        """A new iterator over all the changed cells."""
        return self._export().cells()

    def to_json(self) -> str:
        """The command's JSON report. If the first run wrote only a sample unasked, it takes a second one."""
        self._check_open()
        if not self._run:
            raise Error("the JSON of one among many tables is in that of the whole result")
        parts = [table.result for table in self.tables.values() if table.result is not None] or [self]
        counts = [part.summary() for part in parts]
        is_cut = any(count.get(kind, 0) > SAMPLE for count in counts for kind in ("added", "removed", "changed_cells"))
        if not is_cut or not self._run.again:
            return self._workspace.read("report.json")
        again = self._workspace.run(*self._run.again, quiet=True)[1]
        if json.loads(again)["summary"] != self.summary():
            raise Error("the data has changed since it was compared; compare it again")
        return again

    def close(self) -> None:
        """Removes the temporary files. For one among many tables, that is left to the whole result."""
        if self._run:
            self._workspace.close()

    def _check_open(self) -> None:
        if not self._workspace.close.alive:
            raise Error("the result is closed; take its rows, cells and JSON before that")

    def _export(self) -> Export:
        from ._export import Export

        self._check_open()
        if "tables" in self._report:
            raise Error("this result is of many tables; ask result.tables[NAME].result")
        if not self._folder or not (self._folder / "diff_cells.parquet").is_file():
            raise Error(
                "no rows or cells are kept with summary=True, on Spark, for an export to a database, "
                "or if they could not be written; to_json() has the report"
            )
        return Export(self._folder, self._workspace)

    def __enter__(self) -> Result:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def __bool__(self) -> NoReturn:
        # Else `assert diff(a, b)` would pass whatever the data is.
        raise TypeError("a result is neither true nor false; use result.is_empty() or result.passed")

    def __repr__(self) -> str:
        return self._run.text if self._run else f"<lakediff.Result {self.summary()}>"

    def _repr_html_(self) -> str | None:
        return _framed(self._run.page if self._run else "")


class History(list[dict[str, Any]]):
    """The commits of the command's JSON report, newest first."""

    # The stretches of commits that could not be compared.
    gaps: list[dict[str, str | None]]

    def __init__(self, report: Mapping[str, Any], text: str, page: str) -> None:
        super().__init__(report["commits"])
        self.gaps, self._text, self._page = report.get("gaps", []), text.rstrip("\n"), page

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str | None:
        return _framed(self._page)


def _known(kind: Any, found: Mapping[str, Any]) -> dict[str, Any]:
    """The JSON report leaves out what is empty, and may gain fields."""
    return {field.name: found.get(field.name) for field in fields(kind)}


def _framed(page: str) -> str | None:
    """A sandbox keeps the page's styles and scripts from the notebook, and a base keeps its links within it."""
    source = html.escape(page.replace("<head>", '<head><base href="about:srcdoc">', 1))
    style = "width:100%;height:40em;border:0;resize:vertical"
    return (
        f'<iframe title="lakediff" sandbox="allow-scripts" style="{style}" srcdoc="{source}"></iframe>'
        if page
        else None
    )
