"""Reads the rows and cells of a comparison from its export."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ._result import Cell
from ._values import from_text, quoted, typed

# So many cells are sorted at a time, and so many are turned into objects.
SORTED_CELLS, CONVERTED_CELLS = 1_000_000, 10_000


class Export:
    def __init__(self, folder: Path, owner: object) -> None:
        # Holding the owner keeps the files, where the caller holds only an iterator.
        self._folder, self._owner = folder, owner
        self._cells = pq.ParquetFile(folder / "diff_cells.parquet")
        declared = json.loads(self._cells.metadata.metadata[b"lakediff.fields"])
        self._types: dict[str, dict[str, str]] = {"left": {}, "right": {}}
        # Paths have the right side's names, which the left side's columns may not share.
        self._paths: dict[tuple[str, str], str] = {}
        for path, sides in declared.items():
            for side, field in sides.items():
                self._types[side][path] = field["type"]
                if path == quoted(sides.get("right", field)["name"]):
                    self._paths[side, field["name"]] = path

    def rows(self, relation: str, side: str, key: list[str]) -> Any:
        rows = self._typed(pq.ParquetFile(self._folder / f"diff_{relation}.parquet").read(), side)
        return _in_order(rows, rows.select([name for name in rows.column_names if {name, quoted(name)} & {*key}]))

    def changed(self) -> Any:
        rows = pq.ParquetFile(self._folder / "diff_changed.parquet").read()
        flat = key = self._typed(_unpacked(rows["key"]), "right")
        pairs: dict[str, list[tuple[str, Any]]] = {}
        for age, side in (("old", "left"), ("new", "right")):
            table = self._typed(_unpacked(rows[f"{age}_row"]), side)
            for name, column in zip(table.column_names, table.columns, strict=True):
                pairs.setdefault(self._paths.get((side, name), name), []).append((f"{age}_{name}", column))
        for name in key.column_names:
            pairs.pop(self._paths.get(("right", name), name), None)
        for name, column in (each for pair in pairs.values() for each in pair):
            while name in flat.column_names:  # The key may be named like that.
                name += "_"
            flat = flat.append_column(name, column)
        return _in_order(flat, key)

    def cells(self) -> Iterator[Cell]:
        left, right = self._types.values()
        for batch in self._cells.iter_batches(SORTED_CELLS):
            for part in _in_order(pa.Table.from_batches([batch]), _unpacked(batch["key"])).to_batches(CONVERTED_CELLS):
                texts = (part[name].to_pylist() for name in ("column_name", "path", "kind", "old_value", "new_value"))
                for key, column, path, kind, old, new in zip(self._keys(part["key"]), *texts, strict=True):
                    yield Cell(key, column, path, kind, from_text(left, path, old), from_text(right, path, new))

    def _keys(self, packed: Any) -> Iterator[dict[str, Any]]:
        key = _unpacked(packed)
        paths = {name: self._paths.get(("right", name), name) for name in key.column_names}
        # As text, a time that Python cannot hold is no error.
        columns = [column.cast(pa.string()) if pa.types.is_temporal(column.type) else column for column in key.columns]
        for row in pa.Table.from_arrays(columns, key.column_names).to_pylist():
            yield {name: typed(self._types["right"], paths[name], value) for name, value in row.items()}

    def _typed(self, table: Any, side: str) -> Any:
        """Parquet has no durations."""
        for place, name in enumerate(table.column_names):
            if (kind := self._types[side].get(self._paths.get((side, name), ""), "")).startswith("duration("):
                table = table.set_column(place, name, table[place].cast(pa.int64()).cast(pa.duration(kind[9:-1])))
        return table


def _unpacked(packed: Any) -> Any:
    """A column of structs as a table. With no key, the column of keys is no struct."""
    if not pa.types.is_struct(packed.type):
        return pa.Table.from_arrays([], [])
    return pa.Table.from_arrays(packed.flatten(), [field.name for field in packed.type])


def _in_order(table: Any, key: Any) -> Any:
    order = [(f"k{place}", "ascending") for place in range(key.num_columns)]
    try:
        return table.take(pc.sort_indices(key.rename_columns([name for name, _ in order]), order)) if order else table
    except (pa.ArrowNotImplementedError, pa.ArrowTypeError):
        return table  # Arrow has no order for a list or a UUID.
