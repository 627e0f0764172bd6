"""Reads the rows and cells of a comparison from its export."""

from __future__ import annotations

import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ._reports import Reports
from ._result import Cell
from ._values import Fields, quoted

# So many cells are sorted at a time, and so many are turned into objects.
SORTED_CELLS, CONVERTED_CELLS = 1_000_000, 10_000


class Export:
    def __init__(self, folder: Path, key: list[str], reports: Reports) -> None:
        # Holding the reports keeps their files, where the caller holds only an iterator.
        self._folder, self._key, self._reports = folder, key, reports
        declared = json.loads(pq.read_metadata(folder / "diff_cells.parquet").metadata[b"lakediff.fields"])
        self._left, self._right = Fields(declared, "left"), Fields(declared, "right")

    def _read(self, relation: str) -> Any:
        with pq.ParquetFile(self._folder / f"diff_{relation}.parquet") as file:
            return file.read()

    def rows(self, relation: str) -> Any:
        rows = _typed(self._read(relation), self._left if relation == "removed" else self._right)
        names = [name for name in rows.column_names if name in self._key or quoted(name) in self._key]
        return _in_order(rows, rows.select(names))

    def changed(self) -> Any:
        rows = self._read("changed")
        key, old, new = (
            _typed(_unpacked(rows[name]), side)
            for name, side in (("key", self._right), ("old_row", self._left), ("new_row", self._right))
        )
        flat = dict(zip(key.column_names, key.columns, strict=True))
        pairs: dict[str, list[tuple[str, Any]]] = {self._right.path_of(name): [] for name in new.column_names}
        for prefix, table, side in (("old_", old, self._left), ("new_", new, self._right)):
            for name, column in zip(table.column_names, table.columns, strict=True):
                pairs.setdefault(side.path_of(name), []).append((prefix + name, column))
        for name in key.column_names:
            pairs.pop(self._right.path_of(name), None)
        for name, column in (each for pair in pairs.values() for each in pair):
            while name in flat:
                name += "_"
            flat[name] = column
        return _in_order(pa.Table.from_arrays(list(flat.values()), list(flat)), key)

    def cells(self) -> Iterator[Cell]:
        self._reports.check_open()
        with pq.ParquetFile(self._folder / "diff_cells.parquet") as file:
            for batch in file.iter_batches(SORTED_CELLS):
                cells = pa.Table.from_batches([batch])
                for part in _in_order(cells, _unpacked(cells["key"])).to_batches(CONVERTED_CELLS):
                    texts = (
                        part[name].to_pylist() for name in ("column_name", "path", "kind", "old_value", "new_value")
                    )
                    for key, column, path, kind, old, new in zip(self._keys(part["key"]), *texts, strict=True):
                        yield Cell(key, column, path, kind, self._left.cell(path, old), self._right.cell(path, new))

    def _keys(self, packed: Any) -> Iterator[dict[str, Any]]:
        key, columns = _unpacked(packed), []
        for name, column in zip(key.column_names, key.columns, strict=True):
            path = name if name in self._right.types else self._right.path_of(name)
            # As text, a time that Python cannot hold is no error.
            column = column.cast(pa.string()) if pa.types.is_temporal(column.type) else column
            is_plain = pa.types.is_nested(column.type) or pa.types.is_binary(column.type)
            columns.append([value if is_plain else self._right.value(path, value) for value in column.to_pylist()])
        return (dict(zip(key.column_names, values, strict=True)) for values in zip(*columns, strict=True))


def _unpacked(packed: Any) -> Any:
    """A column of structs as a table. With no key, the column of keys is no struct."""
    if not pa.types.is_struct(packed.type):
        return pa.Table.from_arrays([], [])
    return pa.Table.from_arrays(packed.flatten(), [field.name for field in packed.type])


def _in_order(table: Any, key: Any) -> Any:
    if not key.num_columns:
        return table
    import pyarrow.compute as pc

    key = key.rename_columns([f"k{place}" for place in range(key.num_columns)])
    try:
        return table.take(pc.sort_indices(key, [(name, "ascending") for name in key.column_names]))
    except (pa.ArrowNotImplementedError, pa.ArrowTypeError):
        return table  # Arrow has no order for a list or a UUID.


def _typed(table: Any, side: Fields) -> Any:
    """Gives durations and intervals the types that Parquet lacks."""
    for place, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        kind = side.types.get(side.path_of(name), "")
        if kind.startswith("duration("):
            table = table.set_column(place, name, column.cast(pa.int64()).cast(pa.duration(kind[9:-1])))
        elif kind == "interval":
            parts = (stored and struct.unpack("<III", stored) for stored in column.to_pylist())
            intervals = [each and (each[0], each[1], each[2] * 10**6) for each in parts]
            table = table.set_column(place, name, pa.array(intervals, pa.month_day_nano_interval()))
    return table
