"""Writes data frames to files that the command can read, without loss."""

from __future__ import annotations

import re
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ._alignment import aligned, may_lose_nanoseconds
from ._command import Error, Workspace
from ._kinds import is_a

__tracebackhide__ = True

# The command shares out its work by row groups, and this is the size that DuckDB itself writes.
GROUP_ROWS = 122_880
# The file is read once. A small dictionary serves the columns with few values, and is soon given up for the others.
FOR_SPEED = {"compression": "none", "dictionary_pagesize_limit": 2048, "store_decimal_as_integer": True}
# The types that DuckDB does not give to Arrow exactly. The first two choices pass over quoted text.
INEXACT_IN_ARROW = re.compile(
    r"""("[^"]*"|'[^']*')|\b(?:U?HUGEINT|BIGNUM|VARINT|BIT|INTERVAL|TIME WITH TIME ZONE)(?=[,)\[]|$)"""
)


def hand_over(workspace: Workspace, frames: Mapping[str, Any]) -> dict[str, str]:
    """Returns an operand for each frame. Streams are read one after the other, since they may share a connection."""
    operands, tables = {}, {}
    for side, frame in frames.items():
        kind = f"{type(frame).__module__.partition('.')[0].lstrip('_')} {type(frame).__name__}"
        operands[side] = path = workspace.file(f"{side} ({kind})")
        with _blamed_on(side):
            if is_a(frame, "duckdb", "DuckDBPyRelation"):
                _write_relation(frame, workspace.file(f"{side}.duckdb"))
                operands[side] = f"duckdb:{workspace.file(f'{side}.duckdb')}/relation"
                continue
            data = _to_arrow(side, frame)
            check_names(data.schema.names)
            if isinstance(data, pa.Table):
                tables[side] = data
            elif may_lose_nanoseconds(data.schema):
                tables[side] = data.read_all()
            else:
                _write(data.schema, data, path, threading.Event())
    stop = threading.Event()
    with ThreadPoolExecutor() as threads:
        try:
            writes = {
                side: threads.submit(_write, table.schema, _groups(table), operands[side], stop)
                for side, table in aligned(tables).items()
            }
            for side, write in writes.items():
                with _blamed_on(side):
                    write.result()
        finally:
            stop.set()
    return operands


@contextmanager
def _blamed_on(side: str) -> Iterator[None]:
    try:
        yield
    except (Error, pa.ArrowException, OSError) as error:
        raise Error(f"{side} side: {error}") from None


def check_names(names: Iterable[str]) -> None:
    counts = Counter(names)
    if not counts:
        raise Error("the frame has no columns")
    for name, count in counts.items():
        if count > 1:
            raise Error(f"{count} columns are named {name!r}; rename or drop all but one")


def _to_arrow(side: str, frame: Any) -> Any:
    """Gives a table, or a reader of batches."""
    if isinstance(frame, pa.Table):
        return frame
    if is_a(frame, "pandas", "DataFrame", "Series"):
        from ._pandas import to_arrow

        return to_arrow(frame)
    if is_a(frame, "polars", "DataFrame", "LazyFrame", "Series"):
        return _from_polars(frame)
    if is_a(frame, "pyspark.sql", "DataFrame") or is_a(frame, "pyspark.sql.connect.dataframe", "DataFrame"):
        check_names(frame.columns)
        if not hasattr(type(frame), "toArrow"):
            raise Error("a DataFrame needs PySpark 4 or later; write it to Parquet, and pass that folder")
        return frame.toArrow()
    if hasattr(type(frame), "__arrow_c_stream__"):
        return pa.RecordBatchReader.from_stream(frame)
    raise TypeError(
        f"the {side} side is of type {type(frame).__name__}, and must be an operand, a path, a data frame, "
        "an Arrow stream, or a PyIceberg or deltalake table"
    )


def _from_polars(frame: Any) -> Any:
    pl = sys.modules["polars"]

    def storable(name: str, dtype: Any) -> Any:
        if isinstance(dtype, pl.Struct):
            return pl.Struct({field.name: storable(name, field.dtype) for field in dtype.fields})
        if isinstance(dtype, pl.List):
            return pl.List(storable(name, dtype.inner))
        if isinstance(dtype, pl.Array):
            return pl.Array(storable(name, dtype.inner), dtype.size)
        if dtype == pl.Object:  # Arrow would get the objects' addresses.
            raise Error(f"column {name!r} holds Python objects; give it a type, or drop it")
        if dtype in (pl.Categorical, pl.Enum):
            return pl.String
        return pl.Decimal(38, 0) if str(dtype) in ("Int128", "UInt128") else dtype

    frame = frame.to_frame() if isinstance(frame, pl.Series) else frame
    frame = frame.collect() if isinstance(frame, pl.LazyFrame) else frame
    for name, dtype in frame.schema.items():
        if (stored := storable(name, dtype)) != dtype:
            try:
                frame = frame.with_columns(frame[name].cast(stored))
            except pl.exceptions.PolarsError:
                raise Error(f"column {name!r} has an integer of over 38 digits; cast it to String") from None
    return frame.to_arrow(compat_level=pl.CompatLevel.newest())  # This copies nothing.


def _write_relation(relation: Any, path: str) -> None:
    """Only a database has all of DuckDB's types. It gets its own connection, so that the user's is left as it was."""
    check_names(name.lower() for name in relation.columns)
    duckdb = sys.modules["duckdb"]
    columns = list(enumerate(zip(relation.columns, map(str, relation.types), strict=True), 1))

    def casts(spell: Callable[[str], str]) -> str:
        return ", ".join(
            f'CAST(#{place} AS {spell(type_)}) AS "' + name.replace('"', '""') + '"' for place, (name, type_) in columns
        )

    try:
        exact = relation.project(casts(lambda type_: INEXACT_IN_ARROW.sub(lambda m: m[1] or "VARCHAR", type_)))
        with duckdb.connect(path, config={"storage_compatibility_version": "v1.0.0"}) as database:
            database.from_arrow(pa.RecordBatchReader.from_stream(exact)).project(casts(str)).create("relation")
    except duckdb.Error as error:
        raise Error(str(error)) from None


def _groups(table: Any) -> Iterator[Any]:
    return (table.slice(start, GROUP_ROWS) for start in range(0, table.num_rows, GROUP_ROWS))


def _write(schema: Any, parts: Iterable[Any], path: str, stop: threading.Event) -> None:
    # pandas' own metadata would bring back an index that is not in the data.
    schema = schema.remove_metadata()
    # The bounds of a key let the command join a range at a time. Those of texts cost more than they save.
    bounded = [field.name for field in schema if pa.types.is_integer(field.type) or pa.types.is_temporal(field.type)]
    try:
        writer = pq.ParquetWriter(path, schema, write_statistics=bounded, **FOR_SPEED)
    except pa.ArrowException:
        for field in schema:
            try:
                pq.write_table(pa.schema([field]).empty_table(), pa.BufferOutputStream())
            except pa.ArrowException:
                raise Error(
                    f"Parquet has no type for column {field.name!r}, {field.type}; cast it, or drop it"
                ) from None
        raise
    with writer:
        pending: list[Any] = []
        for part in parts:
            if stop.is_set():
                return
            pending.append(part if isinstance(part, pa.Table) else pa.Table.from_batches([part]))
            if sum(table.num_rows for table in pending) >= GROUP_ROWS:
                writer.write_table(pa.concat_tables(pending))
                pending = []
        if pending:
            writer.write_table(pa.concat_tables(pending))
