"""What a block of code did to a table."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from . import _lakes
from ._command import Error
from ._diff import compare
from ._kinds import is_a
from ._options import DiffOptions, as_file, checked
from ._reports import Reports
from ._result import Result
from ._values import parse_json

if TYPE_CHECKING:
    from typing_extensions import Unpack

__tracebackhide__ = True

ENGINE_OPTIONS = ("engine", "memory_limit", "threads", "temp_dir", "init", "offline")


class Audit:
    def __init__(self) -> None:
        self._outcome: Result | Error = Error("an audit has no result until its block has run to the end")

    @property
    def result(self) -> Result:
        """The table before the block, compared with the table after it."""
        if isinstance(self._outcome, Error):
            raise self._outcome
        return self._outcome


@contextmanager
def audit(table: object, **options: Unpack[DiffOptions]) -> Iterator[Audit]:
    """Pins a Delta, Iceberg or DuckLake table, runs the block, and compares that version with the one that it leaves.

    If the block raises an exception, that is passed on, and the result says what the block had done by then.
    """
    given = checked("audit", options, DiffOptions.__annotations__)
    engine = {name: value for name, value in given.items() if name in ENGINE_OPTIONS}
    if is_a(table, "pyiceberg.table", "Table"):
        before, current = _pin_loaded_iceberg(table)
    else:
        before, current = _pin(table, engine)
    found = Audit()
    try:
        yield found
    except Exception:
        try:
            found._outcome = compare({"before": before, "after": current()}, given)
        except Exception as error:  # It must not hide why the block failed.
            found._outcome = Error(str(error))
        raise
    found._outcome = compare({"before": before, "after": current()}, given)


def _pin_loaded_iceberg(table: Any) -> tuple[object, Callable[[], object]]:
    """The object may be at an older snapshot than its table, and is left there."""
    current = partial(table.catalog.load_table, table.name())
    return current(), current


def _pin(table: object, engine: Mapping[str, Any]) -> tuple[object, Callable[[], object]]:
    """Gives the table as it is now, and a way to get it as it is later."""
    if loaded := _lakes.loaded(table):
        head = loaded.unpinned()
    elif isinstance(table, str | os.PathLike):
        head = _lakes.Table(table if isinstance(table, str) else as_file(table))
    else:
        raise TypeError(f"audit() takes a table that has versions, and not a {type(table).__name__}")

    with Reports("diff", {"left": head, "right": head}, {**engine, "schema_only": True}) as reports:
        pin = parse_json(reports.printed("--json", log_notes=False))["left"].get("pin", "")
    branch = re.search(r"\(branch (.+)\)$", pin)
    whole = replace(head, operand=head.operand.removesuffix(f"@{branch[1]}")) if branch else head

    def commits() -> list[tuple[str, str]]:
        with Reports("history", {"table": whole}, engine) as reports:
            return [(commit["version"], commit["time"]) for commit in parse_json(reports.printed("--json"))["commits"]]

    newest = commits()[:1]  # This refuses what has no versions, or is pinned already.
    version = re.match(r"(version|snapshot) (\d+)", pin)
    if not version:
        # No ref names an Iceberg table before its first snapshot, so its columns stand in for it.
        with compare({"left": head, "right": head}, {**engine, "schema_only": True}, log_notes=False) as columns:
            return columns.removed, lambda: head

    def current() -> object:
        # A table that is made anew counts its versions from the start, and could pass for the old one.
        if version[1] == "version" and not set(newest) <= set(commits()):
            raise Error(f"the table no longer has the {version[0]} that it had before the block; was it replaced?")
        return head

    return replace(whole, operand=f"{whole.operand}@{version[2]}"), current
