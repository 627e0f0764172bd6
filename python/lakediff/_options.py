"""The keywords, and how each is spelled as a flag."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import timedelta
from decimal import Decimal
from typing import Any, Literal, TypeAlias, TypedDict

__tracebackhide__ = True

File: TypeAlias = str | os.PathLike[str]
Names: TypeAlias = str | Iterable[str]
Pairs: TypeAlias = Names | Mapping[str, str]
Tolerance: TypeAlias = float | Decimal | timedelta | str


class SharedOptions(TypedDict, total=False):
    key: Names | None
    infer_key: bool
    by_position: bool
    allow_duplicates: bool
    set: Pairs | None
    set_left: Pairs | None
    set_right: Pairs | None
    columns: Names | None
    exclude: Names | None
    rename: Pairs | None
    match_names: bool
    where: Names | None
    schema_only: bool
    structural_only: bool
    tolerance: Tolerance | Mapping[str, Tolerance] | Iterable[Tolerance | Mapping[str, Tolerance]] | None
    ignore_case: bool
    trim: bool
    empty_as_null: bool
    unordered: Pairs | None
    mask: Names | None
    totals: bool
    accept: Names | Mapping[str, int | str | None] | None
    merge_base: bool
    reader: Literal["auto", "extension", "files"] | None
    full_scan: bool
    format: Literal["text", "table", "json", "markdown", "html", "csv", "xlsx", "junit", "sql"] | None
    json: bool
    markdown: bool
    output: File | Iterable[File] | None
    summary: bool
    sample: int | Literal["all"] | None
    top: int | None
    engine: str | None
    memory_limit: str | None
    threads: int | None
    temp_dir: File | None
    init: File | None
    offline: bool


class DiffOptions(SharedOptions, total=False):
    separator: Pairs | None
    quote: Pairs | None
    encoding: Pairs | None
    header_line: int | str | Mapping[str, int | str] | None
    decimal: Pairs | None
    date_order: Pairs | None
    null: Names | Mapping[str, Names] | None
    upstream: Names | Mapping[str, object] | None
    sql_dialect: str | None
    tables: Names | None
    config: File | None
    dbt: File | Mapping[str, File] | None
    export: File | None
    dialect: Literal["duckdb", "spark", "postgres", "mysql"] | None
    target: str | None


class HistoryOptions(SharedOptions, total=False):
    changes: bool
    since: int | str | None


# The command would cut these at commas, and at = where they are pairs.
LISTS_OF_NAMES = {"key", "columns", "exclude", "mask"}
PAIRS_OF_NAMES = {"rename", "unordered"}
NAMED_BY_COLUMN = {"set", "set_left", "set_right", *PAIRS_OF_NAMES}

_STEP = r'(?:"(?:[^"]|"")*"|[^",=.]+)(?:\[\*\])*'
_UNCUT_PATH = re.compile(rf"{_STEP}(?:\.{_STEP})*")


def checked(function: str, options: Mapping[str, object], known: Collection[str]) -> dict[str, Any]:
    """The options, in a form that can be read more than once."""
    for name in options:
        if name not in known:
            nearest = "".join(f"; did you mean {near!r}?" for near in difflib.get_close_matches(name, known, 1))
            raise TypeError(f"{function}() got an unexpected keyword argument {name!r}{nearest}")
    return {name: list(value) if isinstance(value, Iterator) else value for name, value in options.items()}


def flags(options: Mapping[str, Any]) -> list[str]:
    """Each value is joined to its flag, so that none can be taken for another flag."""
    spelled = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            spelled.append(f"{flag}=true")
        elif value is False:
            spelled += [f"{flag}=false"] if options.get("config") and name not in ("json", "markdown") else []
        elif value is not None:
            spelled += [f"{flag}={text}" for text in _values(name, value)]
    return spelled


def _values(option: str, value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        for subject, given in value.items():
            subject = _name(str(subject)) if option in NAMED_BY_COLUMN else str(subject)
            if option == "accept" and subject.startswith("column:"):
                subject = "column:" + _name(subject.removeprefix("column:"))
            if given is None:
                yield subject
                continue
            for text in _values(option, given):
                yield f"{subject}={_name(text) if option in PAIRS_OF_NAMES else text}"
    elif isinstance(value, os.PathLike):
        yield as_file(value)
    elif isinstance(value, timedelta):
        yield f"{value // timedelta(microseconds=1) * 1000 + getattr(value, 'nanoseconds', 0)}ns"
    elif isinstance(value, Iterable) and not isinstance(value, str | bytes):
        for item in value:
            yield from _values(option, item)
    else:
        yield _name(str(value)) if option in LISTS_OF_NAMES else str(value)


def _name(name: str) -> str:
    is_safe = name == name.strip() and (_UNCUT_PATH.fullmatch(name) or not re.search('[,="]', name))
    return name if is_safe else '"' + name.replace('"', '""') + '"'


def as_file(path: os.PathLike[str]) -> str:
    """Spells a path so that it cannot be read as a prefix, a side's name or the standard input."""
    text = os.fspath(path)
    return text if re.fullmatch(r"\w[^:=]*", text) else os.path.join(os.curdir, text)
