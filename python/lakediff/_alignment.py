"""Settles the types that depend on a frame's values, and does so alike for both sides."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import pyarrow as pa

# Marks a column whose type was guessed from Python objects.
INFERRED = {b"lakediff": b"inferred"}


def aligned(tables: Mapping[str, Any]) -> dict[str, Any]:
    tables = dict(tables)

    def cast(fields: Mapping[str, Any]) -> None:
        """Casts one column on all these sides, or raises ArrowInvalid and casts none."""
        columns = {side: tables[side][field.name].cast(field.type) for side, field in fields.items()}
        for side, field in fields.items():
            tables[side] = tables[side].set_column(
                tables[side].schema.get_field_index(field.name), field, columns[side]
            )

    by_name: dict[str, dict[str, Any]] = {}
    for side, table in tables.items():
        for field in table.schema:
            by_name.setdefault(field.name, {})[side] = field
    for fields in by_name.values():
        try:
            cast(_changed(fields, _to_microseconds))
        except pa.ArrowInvalid:
            exact = _changed(fields, _keeping_nanoseconds)
            # Where only one side has a zone, taking it away would hide that.
            if not any(side not in exact and "timestamp[" in str(field.type) for side, field in fields.items()):
                cast(exact)
        with suppress(pa.ArrowInvalid):  # The values do not fit, so the types do differ.
            cast(_shared_decimals(fields))
    return tables


def may_lose_nanoseconds(schema: Any) -> bool:
    return any(_retyped(field, _to_microseconds) != field for field in schema)


def _shared_decimals(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Decimal objects declare no precision, so what was guessed for them is no difference between two frames."""
    if not all(pa.types.is_decimal128(field.type) for field in fields.values()):
        return {}
    guessed = {side: field for side, field in fields.items() if field.metadata == INFERRED}
    types = [field.type for side, field in fields.items() if side not in guessed or guessed == fields]
    scale, whole = max(each.scale for each in types), max(each.precision - each.scale for each in types)
    return {side: field.with_type(pa.decimal128(min(whole + scale, 38), scale)) for side, field in guessed.items()}


def _changed(fields: Mapping[str, Any], leaf: Callable[[Any], Any]) -> dict[str, Any]:
    return {side: changed for side, field in fields.items() if (changed := _retyped(field, leaf)) != field}


def _retyped(field: Any, leaf: Callable[[Any], Any]) -> Any:
    """The field with each type in it that is not nested replaced."""
    outer = field.type
    if pa.types.is_struct(outer):
        return field.with_type(pa.struct([_retyped(inner, leaf) for inner in outer]))
    if pa.types.is_map(outer):
        return field.with_type(pa.map_(_retyped(outer.key_field, leaf), _retyped(outer.item_field, leaf)))
    for is_list, list_of in (
        (pa.types.is_list, pa.list_),
        (pa.types.is_large_list, pa.large_list),
        (pa.types.is_fixed_size_list, lambda element: pa.list_(element, outer.list_size)),
    ):
        if is_list(outer):
            return field.with_type(list_of(_retyped(outer.value_field, leaf)))
    if pa.types.is_dictionary(outer) and leaf(outer.value_type) != outer.value_type:
        outer = outer.value_type
    return field.with_type(leaf(outer))


def _is_zoned(type_: Any) -> bool:
    return pa.types.is_timestamp(type_) and type_.tz is not None


def _to_microseconds(type_: Any) -> Any:
    """The type as the engine would read it."""
    if _is_zoned(type_) and type_.unit == "ns":
        return pa.timestamp("us", type_.tz)
    return pa.time64("us") if type_ == pa.time64("ns") else type_


def _keeping_nanoseconds(type_: Any) -> Any:
    if _is_zoned(type_):
        return pa.timestamp(type_.unit)
    return pa.string() if type_ == pa.time64("ns") else type_
