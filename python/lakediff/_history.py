"""The commits of a table, and what each one changed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from . import _lakes
from ._options import HistoryOptions, checked
from ._reports import Reports
from ._result import Result, record
from ._values import moment, parse_json

if TYPE_CHECKING:
    from typing_extensions import Unpack

__tracebackhide__ = True


@dataclass(frozen=True)
class Commit:
    """What the table does not record is None, and so is `changes` unless it was asked for."""

    version: str
    parent: str | None
    time: datetime | None
    operation: str | None
    refs: list[str]
    added_rows: int | None
    removed_rows: int | None
    total_rows: int | None
    predicate: str | None
    message: str | None
    user: str | None
    job: str | None
    engine: str | None
    changes: Result | None


class History:
    """Commits, newest first. With `changes`, only those that changed the chosen rows."""

    commits: list[Commit]
    # The stretches of commits that could not be compared, each with after, through and reason.
    gaps: list[dict[str, str | None]]

    def __init__(self, reports: Reports, plain_json: str = "") -> None:
        self._reports, self._plain_json = reports, plain_json

        def commit(place: int, found: dict[str, Any]) -> Commit:
            changes = Result(reports, lambda whole: whole["commits"][place]["changes"]) if "changes" in found else None
            time = moment(datetime, found["time"]) if found.get("time") else None
            return record(Commit, found, time=time, refs=found.get("refs") or [], changes=changes)

        self.commits = [commit(place, found) for place, found in enumerate(reports.document["commits"])]
        self.gaps = reports.document.get("gaps", [])

    def to_json(self) -> str:
        return self._plain_json or self._reports.json(whole=False)

    def close(self) -> None:
        self._reports.workspace.close()

    def __enter__(self) -> History:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Commit]:
        return iter(self.commits)

    def __len__(self) -> int:
        return len(self.commits)

    def __getitem__(self, place: int) -> Commit:
        return self.commits[place]

    def __repr__(self) -> str:
        return self._reports.text

    def _repr_html_(self) -> str | None:
        return self._reports.framed() if self._reports.page else None


def history(table: object, **options: Unpack[HistoryOptions]) -> History:
    """Lists the versions of a Delta, Iceberg or DuckLake table.

    With changes=True each commit is compared with its parent, and the keywords of a comparison apply.
    """
    given = checked("history", options, HistoryOptions.__annotations__)
    if given.get("changes"):
        reports = Reports("history", {"table": table}, given)
        with reports.workspace.closed_on_failure():
            reports.no_rows = "a history keeps none; call diff() for that version"
            reports.write(page=True)
            return History(reports)
    if loaded := _lakes.loaded(table):
        table = loaded.unpinned()  # A plain history is that of the whole table.
    # A plain history writes no files, so each format takes a run.
    with Reports("history", {"table": table}, {**given, "format": None, "markdown": False, "json": True}) as reports:
        plain_json = reports.printed()
    with Reports("history", {"table": table}, given) as reports:
        reports.document, reports.text = parse_json(plain_json), reports.printed(log_notes=False).rstrip("\n")
    return History(reports, plain_json)
