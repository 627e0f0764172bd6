"""Converts pandas frames to Arrow, and refuses what Arrow would change in silence."""

from __future__ import annotations

from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ._alignment import INFERRED
from ._command import Error
from ._frames import check_names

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
    check_names(name for name, _ in columns)
    arrays = [_array(name, column) for name, column in columns]
    fields = [
        pa.field(name, array.type, metadata=INFERRED if column.dtype == object else None)
        for (name, column), array in zip(columns, arrays, strict=True)
    ]
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields))


def _array(name: str, column: Any) -> Any:
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return _array(name, pd.Series(column.cat.categories)).take(pa.array(codes, mask=codes < 0))
    kind = pd.api.types.infer_dtype(column) if column.dtype == object else None
    if kind == "decimal" and (array := _plain_decimals(column)) is not None:
        return array
    try:
        try:
            array = pa.array(column, from_pandas=True)
        except OverflowError:
            if kind != "integer":
                raise
            array = pa.array([None if pd.isna(number) else Decimal(int(number)) for number in column])
    except (pa.ArrowException, OverflowError, TypeError, ValueError) as error:
        problem = str(error.args[0])
    else:
        if kind is None or kind in PLAIN or kind == "date" and _are_dates(column):
            return array
        lost = (repr(old) for old, new in zip(column, array.to_pylist(), strict=True) if not _is_kept(old, new))
        if not (problem := next((f"{value} would not stay as it is" for value in lost), "")):
            return array
    raise Error(f"column {name!r} has no type that holds all its values ({problem}); convert it, or drop it")


def _plain_decimals(column: Any) -> Any:
    """Arrow reads the texts of decimals far faster than the objects. Gives None if some have an exponent, say."""
    texts = pa.array(map(str, column.to_numpy()), pa.large_string(), size=len(column))
    texts = pc.if_else(pc.is_in(texts, pa.array(["None", "nan", "NaN", "<NA>"])), None, texts)
    point, length = pc.find_substring(texts, "."), pc.binary_length(texts)
    end_of_whole = pc.if_else(pc.less(point, 0), length, point)
    whole = pc.max(pc.subtract(end_of_whole, pc.starts_with(texts, "-").cast(pa.int64()))).as_py() or 1
    scale = max((pc.max(pc.subtract(length, end_of_whole)).as_py() or 0) - 1, 0)
    if whole + scale > 38 or pc.any(pc.match_substring_regex(texts, "[A-Za-z]")).as_py():
        return None
    return texts.cast(pa.decimal128(whole + scale, scale))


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
