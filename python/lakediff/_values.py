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


def quoted(name: str) -> str:
    """A name as paths spell it."""
    return name if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) else '"' + name.replace('"', '""') + '"'


class Fields:
    """What one side has at each path, in which [*] stands for every element."""

    def __init__(self, declared: Mapping[str, Mapping[str, Mapping[str, str]]], side: str) -> None:
        self.types = {path: sides[side]["type"] for path, sides in declared.items() if side in sides}
        self._paths = {}
        for path, sides in declared.items():
            if side in sides and not path.endswith("]"):
                parent = re.sub(r'(?:"(?:[^"]|"")*"|\w+)$', "", path)
                self._paths[parent, sides[side]["name"]] = path

    def path_of(self, name: str, parent: str = "") -> str:
        """Paths have the right side's names, which the left side may not share."""
        return self._paths.get((parent, name), parent + quoted(name))

    def cell(self, path: str, text: str | None) -> Any:
        path = _POSITION.sub(lambda found: found[1] or "[*]", path) if "[" in path else path
        is_nested = text is not None and self.types.get(path) in ("struct", "list", "map")
        return self.value(path, parse_json(text or "") if is_nested else text)

    def value(self, path: str, value: Any) -> Any:
        kind = self.types.get(path, "")
        if isinstance(value, list):
            return [self.value(path + "[*]", element) for element in value]
        if isinstance(value, dict):
            return {
                name: self.value(path + "[*]" if kind == "map" else self.path_of(name, path + "."), inner)
                for name, inner in value.items()
            }
        try:
            return _READERS[kind](value) if value is not None and kind in _READERS else value
        except (ValueError, ArithmeticError):
            return value  # Python has no such value, as for the year 10000.


def _with_nanoseconds(name: str, value: object) -> Any:
    if "pandas" not in sys.modules:
        raise ValueError("Python's own types end at the microsecond")
    return getattr(sys.modules["pandas"], name)(value)


def moment(kind: type[datetime] | type[time], text: str) -> Any:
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
    "blob": lambda value: value if isinstance(value, bytes) else bytes.fromhex(value.removeprefix("0x")),
    "uuid": lambda value: UUID(bytes=value) if isinstance(value, bytes) else UUID(str(value)),
    "date": date.fromisoformat,
    "time": partial(moment, time),
    "timestamp": partial(moment, datetime),
    **{f"duration({unit})": partial(_duration, size) for unit, size in NANOSECONDS.items()},
}
