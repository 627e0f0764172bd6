"""Compares two sides."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from types import EllipsisType
from typing import TYPE_CHECKING, Any, Literal, overload

from ._command import Error
from ._options import DiffOptions, checked, flags
from ._reports import Reports
from ._result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack

__tracebackhide__ = True


@overload
def diff(left: object = ..., right: object = ..., *, explain: Literal[True], **options: Unpack[DiffOptions]) -> str: ...
@overload
def diff(left: object = ..., right: object = ..., *, preview: Literal[True], **options: Unpack[DiffOptions]) -> str: ...
@overload
def diff(left: object = ..., right: object = ..., **options: Unpack[DiffOptions]) -> Result: ...
def diff(
    left: object = ...,
    right: object = ...,
    *,
    explain: bool = False,
    preview: bool = False,
    **options: Unpack[DiffOptions],
) -> Result | str:
    """Compares the old side, `left`, with the new one, `right`.

    A side is an operand such as "delta:orders@12", a path, a pandas, Polars or PySpark DataFrame, a DuckDB relation,
    an Arrow stream, or a PyIceberg or deltalake table. A version of a table alone is compared with its parent.

    Every flag of the command is a keyword, as in key="id", exclude=["loaded_at"] or tolerance={"amount": 0.01}.
    With `explain` or `preview` nothing is compared, and the script or the preview is returned as text.

    Raises Error if there is no answer.
    """
    given = checked("diff", options, [*DiffOptions.__annotations__, "explain", "preview"])
    if isinstance(left, EllipsisType) and right is not ...:
        raise TypeError("diff() got a right side and no left one")
    sides = {name: side for name, side in (("left", left), ("right", right)) if side is not ...}
    if not explain and not preview:
        return compare(sides, given)
    with Reports("diff", sides, given) as reports:
        return reports.printed(*flags({"explain": explain, "preview": preview}))


def assert_equal(actual: object, expected: object, **options: Unpack[DiffOptions]) -> None:
    """Raises AssertionError with the text report unless the two are equal, or differ only as `accept` allows.

    `expected` is the left side, so an added row is one that only `actual` has. Sides and keywords are those of `diff`.
    """
    given = checked("assert_equal", options, DiffOptions.__annotations__)
    with compare({"expected": expected, "actual": actual}, given, to_explore=False) as result:
        if not result.passed:
            raise AssertionError(f"the data differ\n{result}")


def compare(
    sides: Mapping[str, object], options: Mapping[str, Any], *, to_explore: bool = True, log_notes: bool = True
) -> Result:
    reports = Reports("diff", sides, options)
    with reports.workspace.closed_on_failure():
        if options.get("summary"):
            reports.no_rows = "summary=True asks only for the counts"
        elif _is_on_spark(options):
            reports.no_rows = "Spark ran the comparison; have it write them with export="
        elif not to_explore:
            reports.no_rows = "an assertion keeps none"
        reports.write(page=to_explore, log_notes=log_notes)
        result = Result(reports, export=reports.export_of(None))
    if not reports.error:
        return result
    error = Error(reports.error)
    error.result = result
    if not to_explore:
        result.close()
    raise error


def _is_on_spark(options: Mapping[str, Any]) -> bool:
    """A server would write the rows on its own disk, where nothing removes them."""
    config = Path(options.get("config") or "")
    return bool(options.get("engine") or config.is_file() and re.search(rb"""\bengine["']?\s*:""", config.read_bytes()))
