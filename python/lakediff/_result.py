"""The outcome of a comparison."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from ._command import Error
from ._reports import Reports
from ._values import parse_json

if TYPE_CHECKING:
    import pyarrow as pa

    from ._export import Export

__tracebackhide__ = True

Record = TypeVar("Record")


def record(kind: type[Record], found: Mapping[str, Any], **known: Any) -> Record:
    """Fills a dataclass from an object of the JSON report, which leaves out what is empty."""
    return kind(**{field.name: found.get(field.name) for field in fields(kind)} | known)  # type: ignore[arg-type]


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


class Result:
    """What differs between two datasets, or between two sets of tables.

    Rows and cells wait in temporary files until the result is closed. All else stays valid after that.
    """

    def __init__(self, reports: Reports, pick: Callable[[Any], Any] | None = None, export: Path | None = None) -> None:
        # A part of a run, such as one table, is picked out of its report.
        self._reports, self._pick, self._folder = reports, pick, export
        self._report: dict[str, Any] = pick(reports.document) if pick else reports.document
        if "summary" not in self._report:
            raise Error("the command gave no report of a comparison")

    def is_empty(self) -> bool:
        """Whether there is no difference at all, accepted or not."""
        differences = (
            "added",
            "removed",
            "changed",
            "changed_cells",
            "schema_changes",
            "accepted",
            "different",
            "error",
        )
        return not any(self._report["summary"].get(name) for name in differences)

    @property
    def passed(self) -> bool:
        """Whether there are no differences, or only accepted ones."""
        if not self._pick:
            return self._reports.passed
        return bool(self._report["verdict"]["accepted"]) if "verdict" in self._report else self.is_empty()

    def summary(self) -> dict[str, int]:
        """The counts of rows, cells and schema changes. For many tables, the count of each status."""
        return dict(self._report["summary"])

    @property
    def notes(self) -> list[str]:
        """What a reader should know, such as that only the key was compared."""
        return list(self._report["notes"])

    @property
    def key(self) -> list[str]:
        """The columns that the rows were paired by."""
        return list(self._of_one_pair("key"))

    @property
    def schema_changes(self) -> list[SchemaChange]:
        return [record(SchemaChange, change) for change in self._of_one_pair("schema_changes")]

    @property
    def changed_by_column(self) -> list[tuple[str, int]]:
        """Each column with its number of changed cells, the most changed first."""
        return [(each["column"], each["count"]) for each in self._of_one_pair("changed_by_column")]

    @property
    def findings(self) -> list[Finding]:
        return [record(Finding, finding) for finding in self._of_one_pair("findings")]

    @cached_property
    def tables(self) -> dict[str, Table]:
        """Each of many tables, by name. It is empty for a single pair."""

        def table(place: int, found: dict[str, Any]) -> Table:
            def pick(document: Any) -> Any:
                return document["tables"][place]["report"]

            reports = self._reports
            result = Result(reports, pick, reports.export_of(found["name"])) if "report" in found else None
            return record(Table, found, result=result)

        return {found["name"]: table(place, found) for place, found in enumerate(self._report.get("tables", ()))}

    @property
    def added(self) -> pa.Table:
        """The rows that only the right side has."""
        return self._export().rows("added")

    @property
    def removed(self) -> pa.Table:
        """The rows that only the left side has."""
        return self._export().rows("removed")

    @property
    def changed(self) -> pa.Table:
        """The changed rows: the key, and then old_NAME and new_NAME for each other column."""
        return self._export().changed()

    @property
    def changed_cells(self) -> Iterator[Cell]:
        """A new iterator over all the changed cells."""
        self._of_one_pair("changed_cells")
        if self._folder:
            return self._export().cells()
        return (record(Cell, cell) for cell in self._parsed(whole=True)["changed_cells"])

    def to_json(self) -> str:
        """The command's JSON report, with every difference unless `sample` or `summary` was given."""
        if not self._pick:
            return self._reports.json(whole=False)
        return json.dumps(self._parsed(whole=False), ensure_ascii=False, default=str)

    def close(self) -> None:
        """Removes the temporary files. For one of many tables or commits, that is left to the whole."""
        if not self._pick:
            self._reports.workspace.close()

    def _of_one_pair(self, name: str) -> Any:
        if "tables" in self._report:
            raise Error("this result is of many tables; ask result.tables[NAME].result")
        return self._report[name]

    def _parsed(self, *, whole: bool) -> Any:
        document = parse_json(self._reports.json(whole=whole))
        return self._pick(document) if self._pick else document

    def _export(self) -> Export:
        from ._export import Export

        key = self.key
        self._reports.check_open()
        if not self._folder:
            raise Error(f"there are no tables of rows, since {self._reports.no_rows}")
        return Export(self._folder, key, self._reports)

    def __enter__(self) -> Result:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def __bool__(self) -> NoReturn:
        # Else `assert diff(a, b)` would pass whatever the data is.
        raise TypeError("a result is neither true nor false; use result.is_empty() or result.passed")

    def __repr__(self) -> str:
        return f"<lakediff.Result {self.summary()}>" if self._pick else self._reports.text

    def _repr_html_(self) -> str | None:
        return None if self._pick else self._reports.framed()
