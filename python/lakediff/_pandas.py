"""Converts pandas frames to Arrow, and refuses what Arrow would change in silence."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ._command import Error

__tracebackhide__ = True

# A column with only one of these kinds of object converts exactly, or not at all.
PLAIN = {"empty", "string", "bytes", "boolean", "integer", "decimal"}


def to_arrow(frame: Any) -> Any:
    frame = frame.to_frame() if isinstance(frame, pd.Series) else frame
    columns = [(str(name), column) for name, column in frame.items()]
    by_name, levels = dict(columns), []
    for place, name in enumerate(frame.index.names):
        if name is not None:
            level = pd.Series(frame.index.get_level_values(place), index=frame.index)
            if not level.equals(by_name.get(str(name))):  # As after set_index(drop=False).
                levels.append((str(name), level))
    columns = levels + columns
    return pa.Table.from_arrays([_array(*column) for column in columns], [name for name, _ in columns])


def _array(name: str, column: Any) -> Any:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return _array(name, pd.Series(column.cat.categories)).take(pa.array(codes, mask=codes < 0))
    kind = pd.api.types.infer_dtype(column) if column.dtype == object else None
    is_long = kind == "decimal" or kind == "integer" and column.dropna().abs().max() >= 2**63
    if is_long and (array := _decimals(column)) is not None:
        return array
    with suppress(pa.ArrowException, OverflowError, TypeError, ValueError):
        array = pa.array(column, from_pandas=True)
        if kind is None or kind in PLAIN or kind == "date" and _are_dates(column):
            return array
        if all(map(_is_kept, column, array.to_pylist())):
            return array
    # The message shows no value, as Arrow's would, because the column may be masked.
    kinds = ", ".join(sorted({type(value).__name__ for value in column.dropna()})) if kind else column.dtype
    raise Error(f"column {name!r} has no type that holds all its values ({kinds}) exactly; convert it, or drop it")


def _decimals(column: Any) -> Any:
    """Arrow reads the texts far faster than the objects, but wraps a long one around, so that gives None."""
    texts = pa.array(map(str, column.to_numpy()), pa.large_string(), size=len(column))
    texts = pc.if_else(pc.is_in(texts, pa.array(["None", "nan", "NaN", "<NA>"])), None, texts)
    points, lengths = pc.find_substring(texts, "."), pc.binary_length(texts)
    scale = (pc.max(pc.subtract(lengths, points).filter(pc.greater(points, 0))).as_py() or 1) - 1
    whole = pc.max(pc.if_else(pc.greater(points, 0), points, lengths)).as_py() or 0
    is_plain = whole + scale <= 38 and not pc.any(pc.match_substring_regex(texts, "[A-Za-z]")).as_py()
    return texts.cast(pa.decimal128(38, scale)) if is_plain else None


def _are_dates(column: Any) -> bool:
    """pandas takes datetimes for dates too, and Arrow would drop their times."""
    return not any(hasattr(kind, "hour") and kind is not type(pd.NaT) for kind in set(map(type, column.to_numpy())))


def _is_kept(old: Any, new: Any) -> bool:
    if isinstance(old, dict):
        return isinstance(new, dict) and all(key in new and _is_kept(value, new[key]) for key, value in old.items())
    if isinstance(old, list | tuple | np.ndarray):
        return isinstance(new, list | tuple) and len(old) == len(new) and all(map(_is_kept, old, new))
    if new is None or new != new:
        return pd.isna(old) is True
    return bool(old == new) and isinstance(old, bool | np.bool_) == isinstance(new, bool)
