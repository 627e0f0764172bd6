"""Turns the texts of a result back into Python values, by the types that its export declares."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from typing import Any
from uuid import UUID

NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_POSITION = re.compile(r'("(?:[^"]|"")*")|\[(?:\d+|"(?:[^"\\]|\\.)*")\]')


def parse_json(text: str) -> Any:
    """A number that a float would round is a Decimal."""

    def number(digits: str) -> float | Decimal:
        return float(digits) if Decimal(repr(float(digits))) == Decimal(digits) else Decimal(digits)

    return json.loads(text, parse_float=number)


def from_text(types: Mapping[str, str], path: str, text: str | None) -> Any:
    """Types are given by path, in which [*] stands for every element."""
    path = _POSITION.sub(lambda found: found[1] or "[*]", path)
    return typed(types, path, parse_json(text) if text and types.get(path) in ("struct", "list", "map") else text)


def typed(types: Mapping[str, str], path: str, value: Any) -> Any:
    kind = types.get(path, "")
    if isinstance(value, list):
        return [typed(types, path + "[*]", element) for element in value]
    if isinstance(value, dict):
        steps = {name: "[*]" if kind == "map" else "." + quoted(name) for name in value}
        return {name: typed(types, path + steps[name], inner) for name, inner in value.items()}
    try:
        return _READERS[kind](value) if value is not None and kind in _READERS else value
    except (ValueError, TypeError, ArithmeticError):
        return value  # Python has no such value, as for the year 10000.


def quoted(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) else '"' + name.replace('"', '""') + '"'


def _with_nanoseconds(name: str, value: object) -> Any:
    if "pandas" not in sys.modules:
        raise ValueError("Python's own types end at the microsecond")
    return getattr(sys.modules["pandas"], name)(value)


def _moment(kind: type[datetime] | type[time], text: str) -> Any:
    if re.search(r"\.\d{6}0*[1-9]", text):
        return _with_nanoseconds("Timestamp", text) if kind is datetime else text
    # Python 3.10 reads only what it would write.
    return kind.fromisoformat(re.sub(r"\.\d+", lambda found: found[0].ljust(7, "0")[:7], text).replace("Z", "+00:00"))


def _duration(unit: int, count: str) -> Any:
    microseconds, rest = divmod(int(count) * unit, 1000)
    return _with_nanoseconds("Timedelta", int(count) * unit) if rest else timedelta(microseconds=microseconds)


_READERS: dict[str, Callable[[Any], Any]] = {
    "boolean": lambda value: value in (True, "true"),
    "integer": int,
    "float": float,
    "decimal": lambda value: Decimal(str(value)),
    "blob": lambda value: bytes.fromhex(value.removeprefix("0x")),
    "uuid": lambda value: UUID(str(value)),
    "date": date.fromisoformat,
    "time": partial(_moment, time),
    "timestamp": partial(_moment, datetime),
    **{f"duration({unit})": partial(_duration, size) for unit, size in NANOSECONDS.items()},
}
