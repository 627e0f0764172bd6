"""The package's functions."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from ._command import Error, Workspace
from ._lakes import Table, is_a, loaded
from ._options import DiffOptions, HistoryOptions, as_file, checked, flags
from ._result import SAMPLE, History, Result, Run
from ._sides import arguments
from ._values import parse_json

if TYPE_CHECKING:
    from typing_extensions import Unpack

__tracebackhide__ = True

FORMAT_OPTIONS = ("format", "json", "markdown")
# These say what is written, and do not change the answer.
OUTPUT_OPTIONS = (*FORMAT_OPTIONS, "output", "sample", "export", "dialect", "target")
ENGINE_OPTIONS = ("engine", "memory_limit", "threads", "temp_dir", "init", "offline")
# The folder of a result's export. An error that names it is about the export alone.
EXPORT = "the differing rows and cells"


@overload
def diff(left: object = ..., right: object = ..., *, explain: Literal[True], **options: Unpack[DiffOptions]) -> str: ...
@overload
def diff(left: object = ..., right: object = ..., *, preview: Literal[True], **options: Unpack[DiffOptions]) -> str: ...
@overload
def diff(left: object = ..., right: object = ..., **options: Unpack[DiffOptions]) -> Result: ...
def diff(left: object = ..., right: object = ..., **options: Any) -> Result | str:
    """Compares the old side, `left`, with the new one, `right`. Raises Error if there is no answer.

    A side is an operand such as "delta:orders@12", a path, a pandas, Polars or PySpark DataFrame, a DuckDB relation,
    an Arrow stream, or a PyIceberg or deltalake table. A version of a table alone is compared with its parent.

    Every flag of the command is a keyword, as in key="id", exclude=["loaded_at"] or tolerance={"amount": 0.01}.
    With `explain` or `preview` nothing is compared, and the script or the preview is returned as text.
    """
    given = checked("diff", options, [*DiffOptions.__annotations__, "explain", "preview"])
    sides = {"left": left, "right": right} if right is not ... else {"left": left} if left is not ... else {}
    return _printed("diff", sides, given) if given.get("explain") or given.get("preview") else _compare(sides, given)


def assert_equal(actual: object, expected: object, **options: Unpack[DiffOptions]) -> None:
    """Raises AssertionError with the text report unless the two are equal, or differ only as `accept` allows.

    `expected` is the left side, so an added row is one that only `actual` has. Sides and keywords are those of `diff`.
    """
    given = checked("assert_equal", options, DiffOptions.__annotations__)
    with _compare({"expected": expected, "actual": actual}, given, keeps_rows=False) as result:
        if not result.passed:
            raise AssertionError(f"the data differ\n{result}")


def history(table: object, **options: Unpack[HistoryOptions]) -> History:
    """Lists the commits of a Delta, Iceberg or DuckLake table. With changes=True, each is compared with its parent."""
    given = checked("history", options, HistoryOptions.__annotations__)
    if not given.get("changes"):  # A plain history writes no files, and is that of the whole table.
        sides = {"table": loaded(table, pinned=False) or table}
        report = _printed("history", sides, {**given, **dict.fromkeys(FORMAT_OPTIONS), "json": True})
        return History(json.loads(report), _printed("history", sides, given), "")
    with Workspace(given.get("temp_dir")) as workspace:
        text = workspace.run("history", *_reports(workspace, given), *arguments(workspace, {"table": table}, given))[1]
        report, page = workspace.read("report.json"), workspace.read("report.html")
        found = History(parse_json(report), text or workspace.read("report.txt"), page)
    workspace.close()
    return found


class Audit:
    # The table before the block, compared with the table after it.
    result: Result


@contextmanager
def audit(table: object, **options: Unpack[DiffOptions]) -> Iterator[Audit]:
    """Pins a Delta, Iceberg or DuckLake table, runs the block, and compares that version with the one that it leaves.

    If the block raises an exception, that is passed on, and the result says what the block had done by then.
    """
    given = checked("audit", options, DiffOptions.__annotations__)
    cwd = Path.cwd()  # The block may leave it, and a relative path would then name another table.
    before, current = _pin(table, {name: given[name] for name in given.keys() & ENGINE_OPTIONS}, cwd)
    found = Audit()
    try:
        yield found
    except Exception:
        with suppress(Exception):  # It must not hide why the block failed.
            found.result = _compare({"before": before, "after": current()}, given, cwd)
        raise
    found.result = _compare({"before": before, "after": current()}, given, cwd)


def _pin(table: Any, engine: Mapping[str, Any], cwd: Path) -> tuple[object, Callable[[], object]]:
    """Gives the table's newest version, even for an object that is at an older one, and a way to get the one after."""
    if is_a(table, "pyiceberg.table", "Table"):
        reload = partial(table.catalog.load_table, table.name())
        return reload(), reload
    head = loaded(table, pinned=False)
    if not head and not isinstance(table, str | os.PathLike):
        raise TypeError(f"audit() takes a table that has versions, and not a {type(table).__name__}")
    head = head or Table(table if isinstance(table, str) else as_file(table))
    name, at, branch = head.operand.rpartition("@")
    is_iceberg = head.operand.startswith("iceberg:")
    whole, branch = (head._replace(operand=name), branch) if is_iceberg and at else (head, "main")

    def commits() -> Any:
        return json.loads(_printed("history", {"table": whole}, {**engine, "json": True}, cwd))["commits"]

    known = commits()
    if is_iceberg or any(commit["refs"] for commit in known):
        known = [commit for commit in known if branch in (commit["refs"] or ())]
    if not known and branch != "main":
        raise Error(f"an audit needs a table or one of its branches, and there is no branch {branch}")
    if not known:  # No ref names an Iceberg table before its first snapshot, so its columns stand in for it.
        with _compare({"left": head, "right": head}, {**engine, "schema_only": True}, quiet=True) as columns:
            return columns.removed, lambda: head
    version, time = known[0]["version"], known[0]["time"]

    def current() -> object:
        # A table that is made anew counts its versions from the start, and could pass for the old one.
        if not any((commit["version"], commit["time"]) == (version, time) for commit in commits()):
            raise Error(f"the table no longer has version {version}, which it had before the block; was it replaced?")
        return head

    return whole._replace(operand=f"{whole.operand}@{version}"), current


def _printed(command: str, sides: Mapping[str, object], options: Mapping[str, Any], cwd: Path | None = None) -> str:
    with Workspace(options.get("temp_dir"), cwd) as workspace:
        output = workspace.run(command, *arguments(workspace, sides, options))[1]
    workspace.close()
    return output


def _reports(workspace: Workspace, options: Mapping[str, Any]) -> list[str]:
    """One run writes all that a result can show. A format with no file to go to is printed."""
    is_printed = any(map(options.get, FORMAT_OPTIONS)) and not options.get("output")
    files = [workspace.file(f"report.{ending}") for ending in ("json", "txt", "html")]
    return flags({"output": [*files, "-"] if is_printed else files})


def _compare(
    sides: Mapping[str, object],
    options: Mapping[str, Any],
    cwd: Path | None = None,
    *,
    keeps_rows: bool = True,
    quiet: bool = False,
) -> Result:
    with Workspace(options.get("temp_dir"), cwd) as workspace:
        asked = {name: options.get(name) for name in OUTPUT_OPTIONS}
        comparing = arguments(workspace, sides, {name: options[name] for name in options if name not in asked})
        again = None
        if asked["sample"] is None and not any(map(options.get, ("output", "summary", *FORMAT_OPTIONS))):
            # Else the JSON would spell out every difference.
            asked["sample"], again = SAMPLE, ["diff", "--json", "--output=-", *comparing]
        # A Spark server would write the rows on its own disk, where nothing removes them.
        if keeps_rows and not any(map(options.get, ("export", "summary", "engine"))):
            asked["export"] = workspace.path / EXPORT
        code, text, failure = _attempt(workspace, asked, comparing, quiet)
        if failure and asked["export"] == workspace.path / EXPORT and EXPORT in str(failure):
            logging.getLogger("lakediff").warning("note: the result keeps only its counts and reports: %s", failure)
            asked["export"] = None
            code, text, failure = _attempt(workspace, asked, comparing, quiet)
        try:
            with open(workspace.file("report.json"), encoding="utf-8") as file:
                head = file.readline()  # For one pair, this line has all but the rows.
                report = json.loads(head.rstrip(",\n") + "}")
                report = report if "key" in report else json.loads(head + file.read())
            run = Run((text or workspace.read("report.txt")).rstrip("\n"), workspace.read("report.html"), again)
            result = Result(report, code == 0, workspace, asked["export"] and workspace.cwd / asked["export"], run)
        except (OSError, ValueError, KeyError):
            raise failure or Error("the command gave no report of a comparison") from None
    if failure:
        failure.result = result
        raise failure
    return result


def _attempt(
    workspace: Workspace, asked: Mapping[str, Any], comparing: list[str], quiet: bool
) -> tuple[int, str, Error | None]:
    """A failure is returned, since of many tables the others may still have their answers."""
    try:
        return *workspace.run("diff", *_reports(workspace, asked), *flags(asked), *comparing, quiet=quiet), None
    except Error as error:
        return 2, "", error
