"""Writes data frames to files that the command can read, without loss."""

from __future__ import annotations

import re
import sys
import threading
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import takewhile
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ._command import Error, Workspace
from ._lakes import is_a

__tracebackhide__ = True

# The command shares out its work by row groups, and this is the size that DuckDB itself writes.
GROUP_ROWS = 122_880
# The file is read once. A small dictionary serves the columns with few values, and is soon given up for the others.
FOR_SPEED = {"compression": "none", "dictionary_pagesize_limit": 2048, "store_decimal_as_integer": True}
# The types that DuckDB does not give to Arrow exactly. The first two choices pass over quoted text.
INEXACT_IN_ARROW = re.compile(
    r"""("[^"]*"|'[^']*')|\b(?:U?HUGEINT|BIGNUM|VARINT|BIT|INTERVAL|TIME WITH TIME ZONE)(?=[,)\[]|$)"""
)
# These would now give no rows, and any two of them would be equal.
_spent_readers: weakref.WeakSet[Any] = weakref.WeakSet()


def hand_over(workspace: Workspace, frames: Mapping[str, Any]) -> dict[str, str]:
    """Returns an operand for each frame. Streams are read in turn, since they may share a connection."""
    operands, schemas, writes, stop = {}, {}, [], threading.Event()
    with ThreadPoolExecutor() as threads:
        try:
            for side, frame in frames.items():
                kind = f"{type(frame).__module__.partition('.')[0]} {type(frame).__name__}"
                operands[side] = path = workspace.file(f"{side} ({kind})")
                with _blamed_on(side):
                    if is_a(frame, "duckdb", "DuckDBPyRelation"):
                        operands[side], schemas[side] = _write_relation(frame, workspace.file(f"{side}.duckdb"))
                        continue
                    data = _to_arrow(side, frame)
                    schemas[side] = data.schema
                    if isinstance(data, pa.Table):
                        groups = map(partial(data.slice, length=GROUP_ROWS), range(0, len(data), GROUP_ROWS))
                        writes.append((side, threads.submit(_write, data.schema, groups, path, stop)))
                    else:
                        _write(data.schema, data, path, stop)
            _check_counts(schema for side, schema in schemas.items() if not side.startswith("input"))
            for side, write in writes:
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


def _check_names(names: Iterable[str]) -> None:
    name, count = next(iter(Counter(names).most_common(1)), ("", 0))
    if count != 1:
        raise Error(f"{count} columns are named {name!r}; rename some" if count else "the frame has no columns")


def _check_counts(schemas: Iterable[Any]) -> None:
    """A file stores a duration or a period as a count, which the command takes to equal the same plain number."""
    seen: dict[str, Any] = {}
    for path, kind in (leaf for schema in schemas for leaf in _leaves(pa.struct(schema), "")):
        other = seen.setdefault(path, kind)
        for plain, count in ((kind, other), (other, kind)):
            if plain == pa.int64() and (pa.types.is_duration(count) or "pandas.period" in str(count)):
                raise Error(f"column {path[1:]!r} is {other} on one side and {kind} on the other; convert one of them")


def _leaves(kind: Any, path: str) -> Iterator[tuple[str, Any]]:
    if not kind.num_fields:
        yield path, kind.value_type if pa.types.is_dictionary(kind) else kind
    for part in map(kind.field, range(kind.num_fields)):
        yield from _leaves(part.type, path + (f".{part.name}" if pa.types.is_struct(kind) else "[*]"))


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
        if not hasattr(type(frame), "toArrow"):
            raise Error("a DataFrame needs PySpark 4 or later; write it to Parquet, and pass that folder")
        return frame.toArrow()
    if isinstance(frame, pa.RecordBatchReader):
        if frame in _spent_readers:
            raise Error("this stream has been read already; to use it twice, pass the table that its read_all() gives")
        _spent_readers.add(frame)
    if hasattr(type(frame), "__arrow_c_stream__"):
        return pa.RecordBatchReader.from_stream(frame)
    raise TypeError(
        f"the {side} side is of type {type(frame).__name__}, and must be an operand, a path, a data frame, "
        "an Arrow stream, or a PyIceberg or deltalake table"
    )


def _from_polars(frame: Any) -> Any:
    pl = sys.modules["polars"]

    frame = frame.to_frame() if isinstance(frame, pl.Series) else frame.lazy().collect()
    for name, dtype in frame.schema.items():
        if dtype == pl.Object:  # Arrow would get the objects' addresses.
            raise Error(f"column {name!r} holds Python objects; give it a type, or drop it")
        if "Int128" in str(dtype):
            raise Error(
                f"Arrow has no type for the 128-bit integers in column {name!r}; cast them to Decimal or String"
            )
    # The newest layout copies nothing, but pyarrow cannot write its dictionaries.
    has_dictionaries = re.search("Categorical|Enum", str(frame.dtypes))
    return frame.to_arrow(compat_level=None if has_dictionaries else pl.CompatLevel.newest())


def _write_relation(relation: Any, path: str) -> tuple[str, Any]:
    """Only a database has all of DuckDB's types. It gets its own connection, so that the user's is left as it was."""
    _check_names(name.lower() for name in relation.columns)
    duckdb = sys.modules["duckdb"]
    columns = list(enumerate(zip(relation.columns, map(str, relation.types), strict=True), 1))

    def casts(spell: Callable[[str], str]) -> str:
        return ", ".join(
            f'CAST(#{place} AS {spell(type_)}) AS "' + name.replace('"', '""') + '"' for place, (name, type_) in columns
        )

    try:
        exact = relation.project(casts(lambda type_: INEXACT_IN_ARROW.sub(lambda m: m[1] or "VARCHAR", type_)))
        with duckdb.connect(path, config={"storage_compatibility_version": "v1.0.0"}) as database:
            stream = pa.RecordBatchReader.from_stream(exact)
            database.from_arrow(stream).project(casts(str)).create("relation")
    except duckdb.Error as error:
        raise Error(str(error)) from None
    return f"duckdb:{path}/relation", stream.schema


def _as_read(field: Any) -> Any:
    """The engine has no nanoseconds with a zone or in a time of day, and a date in Parquet has no time."""
    kind = field.type
    if pa.types.is_dictionary(kind):
        values = _as_read(field.with_type(kind.value_type))
        return field if values.type == kind.value_type else values
    if pa.types.is_timestamp(kind) and kind.tz and kind.unit == "ns":
        return field.with_type(pa.timestamp("us", kind.tz))
    parts = [kind.field(place) for place in range(kind.num_fields)]
    if (changed := list(map(_as_read, parts))) == parts:
        return field.with_type({"time64[ns]": pa.time64("us"), "date64[ms]": pa.date32()}.get(str(kind), kind))
    if pa.types.is_map(kind):
        return field.with_type(pa.map_(*changed[0].type))
    return field.with_type(pa.struct(changed) if pa.types.is_struct(kind) else pa.large_list(changed[0]))


def _write(given: Any, parts: Iterable[Any], path: str, stop: threading.Event) -> None:
    _check_names(given.names)
    # This also drops pandas' own metadata, which would bring back an index that is not in the data.
    schema = pa.schema(list(map(_as_read, given)))
    for field in schema:
        try:
            pq.ParquetWriter(pa.BufferOutputStream(), pa.schema([field])).close()
        except pa.ArrowException:
            raise Error(f"Parquet has no type for column {field.name!r}, {field.type}; cast it, or drop it") from None
    # The bounds of a key let the command join a range at a time. Those of texts cost more than they save.
    bounded = [field.name for field in schema if pa.types.is_integer(field.type) or pa.types.is_temporal(field.type)]
    with pq.ParquetWriter(path, schema, write_statistics=bounded, **FOR_SPEED) as writer:
        for part in takewhile(lambda _: not stop.is_set(), parts):
            writer.write(type(part).from_arrays(list(map(_exactly, part.columns, schema)), schema=schema))


def _exactly(column: Any, field: Any) -> Any:
    try:
        return column.cast(field.type)
    except pa.ArrowInvalid:
        advice = "round it, drop its time zone, or cast it to text"
        raise Error(f"column {field.name!r} is finer than can be compared; {advice}") from None
