import gc
import html
import json
import re
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import lakediff


def numbers(count, offset=0):
    return pa.table({"id": range(count), "n": range(offset, count + offset)})


def test_example(example, command):
    with lakediff.diff(*example, key="id") as result:
        assert not result.is_empty() and not result.passed
        assert result.summary() == json.loads(command(*example, "-k", "id", "--json"))["summary"]
        assert result.to_json() == command(*example, "-k", "id", "--json")
        assert str(result) == repr(result) == command(*example, "-k", "id").rstrip()
        assert result.key == ["id"] and result.tables == {}
        assert [(c.column, c.kind, c.old_type, c.new_type) for c in result.schema_changes] == [
            ("currency", "added", None, "VARCHAR")
        ]
        assert [(c.key, c.column, c.path, c.old, c.new) for c in result.changed_cells] == [
            ({"id": 2}, "tags", "tags[1]", "fragile", "express"),
            ({"id": 3}, "status", "status", "paid", "shipped"),
            ({"id": 3}, "address", "address.city", "Leiden", "Delft"),
        ]
        assert result.added["amount"].to_pylist() == [Decimal("9.99")]
        assert result.removed["id"].to_pylist() == [1]
        assert result.changed.column_names[:5] == ["id", "old_status", "new_status", "old_amount", "new_amount"]
        assert result.changed.to_pandas()[["id", "old_status", "new_status", "new_currency"]].values.tolist() == [
            [2, "paid", "paid", "EUR"],
            [3, "paid", "shipped", "EUR"],
        ]


def test_cells_are_python_values():
    utc, long = timezone.utc, Decimal("12345678901234567890123456789.000000001")
    pairs = {
        "text": (pa.string(), "1", "NULL"),
        "missing": (pa.string(), None, ""),
        "flag": (pa.bool_(), True, False),
        "big": (pa.uint64(), 2**64 - 1, 2**53 + 1),
        "float": (pa.float64(), 0.1 + 0.2, float("-inf")),
        "money": (pa.decimal128(38, 9), long, Decimal("-0.5")),
        "bytes": (pa.binary(), b"\x00\xff", b""),
        "day": (pa.date32(), date(1, 1, 1), date(9999, 12, 31)),
        "clock": (pa.time64("us"), time(1, 2, 3, 400000), time(0)),
        "naive": (pa.timestamp("us"), datetime(2020, 1, 1), datetime(2020, 1, 1, 0, 0, 0, 50)),
        "zoned": (pa.timestamp("us", "Asia/Tokyo"), datetime(2020, 1, 1, tzinfo=utc), datetime(1960, 1, 1, tzinfo=utc)),
        "nanos": (pa.timestamp("ns"), pd.Timestamp(1), pd.Timestamp(1000)),
        "wait": (pa.duration("ns"), timedelta(days=-3), pd.Timedelta(1)),
        "uuid": (pa.uuid(), UUID(int=1), UUID(int=2)),
        'a "b"[0]': (pa.list_(pa.struct({"x.y": pa.date32()})), None, [{"x.y": date(2020, 1, 2)}]),
        "map": (pa.map_(pa.string(), pa.decimal128(38, 9)), None, {"k": long}),
    }

    def side(place):
        return pa.table({"id": [1]} | {name: pa.array([pair[place]], pair[0]) for name, pair in pairs.items()})

    cells = list(lakediff.diff(side(1), side(2), key="id").changed_cells)
    assert [(cell.old, cell.new) for cell in cells] == [pair[1:] for pair in pairs.values()]
    for cell, (_, old, new) in zip(cells, pairs.values(), strict=True):
        assert isinstance(old, type(cell.old)) and isinstance(new, type(cell.new)), cell


def test_each_side_has_its_own_types_and_names():
    old = pa.table({"id": [1], "a": ["007"], "b": [1], "In Parts": [[{"qty": Decimal(1)}]], "m": [{"pin": 1}]})
    new = pa.table({"id": [1], "b": [7], "a": ["x"], "in_parts": [[{"QTY": 2.5}]], "m": [{"pin": 2}]})
    result = lakediff.diff(old, new, key="id", rename={"a": "b", "b": "a"}, match_names=True, mask="m.pin")
    assert {cell.path: repr((cell.old, cell.new)) for cell in result.changed_cells} == {
        "b": "('007', 7)",
        "a": "(1, 'x')",
        "in_parts[0].QTY": "(Decimal('1'), 2.5)",
        "m.pin": "('***', '***')",
    }
    assert result.changed.column_names[:3] == ["id", "old_a", "new_b"]
    assert result.changed["new_m"].to_pylist() == [{"pin": "***"}]


def test_keys_are_python_values():
    key = (
        "10::HUGEINT ** 0 AS f, 12345678901234567890123::HUGEINT AS h, 'infinity'::DATE AS d, {'at': TIME '01:02'} AS s"
    )
    old, new = (duckdb.sql(f"SELECT {key}, '{UUID(int=5)}'::UUID AS \"u u\", {n} AS n") for n in (1, 2))
    [cell] = lakediff.diff(old, new, key=["f", "h", "s.at", "u u"]).changed_cells
    assert list(map(repr, cell.key.values())) == list(
        map(repr, [1.0, 12345678901234567890123, time(1, 2), UUID(int=5)])
    )


def test_durations_come_back_in_the_finer_unit():
    old = pa.table({"id": [1, 2], "wait": pa.array([1, 2], pa.duration("s"))})
    new = pa.table({"id": [1, 3], "wait": pa.array([1500, 7], pa.duration("ms"))})
    result = lakediff.diff(old, new, key="id")
    assert result.removed["wait"].to_pylist() == [timedelta(seconds=2)]
    assert result.changed.to_pylist() == [
        {"id": 1, "old_wait": timedelta(seconds=1), "new_wait": timedelta(seconds=1.5)}
    ]


def test_no_key_and_no_difference():
    result = lakediff.diff(numbers(2), numbers(3))
    assert result.added.to_pylist() == [{"id": 2, "n": 2}]
    assert result.changed.num_rows == 0 and list(result.changed_cells) == []
    same = lakediff.diff(numbers(2), numbers(2), key="id")
    assert same.is_empty() and same.passed
    assert same.changed.schema == pa.schema({"id": pa.int64(), "old_n": pa.int64(), "new_n": pa.int64()})


def test_large_results_are_whole_though_the_reports_are_samples(scratch):
    with lakediff.diff(numbers(25_000), numbers(25_000, offset=3), key="id") as result:
        assert next(scratch.glob("*/report.json")).stat().st_size < 10_000
        assert [(cell.key["id"], cell.new) for cell in result.changed_cells] == [(n, n + 3) for n in range(25_000)]
        assert result.changed["id"].to_pylist() == list(range(25_000))
        assert len(json.loads(result.to_json())["changed_cells"]) == 25_000
        assert [(f.path, f.detail, f.count) for f in result.findings if f.kind == "offset"] == [("n", "+3", 25_000)]
    assert (
        len(json.loads(lakediff.diff(numbers(30), numbers(30, 1), key="id", sample=2).to_json())["changed_cells"]) == 2
    )


def test_json_is_never_that_of_other_data():
    pq.write_table(numbers(30), "a.parquet")
    result = lakediff.diff("a.parquet", numbers(30, 1), key="id")
    pq.write_table(numbers(30, 1), "a.parquet")
    with pytest.raises(lakediff.Error, match="has changed since"):
        result.to_json()


def test_rows_that_parquet_cannot_hold_still_have_their_counts_and_reports(caplog):
    for name, days in (("old", -1), ("new", -2)):
        with duckdb.connect(f"{name}.duckdb") as database:
            database.sql(f"CREATE TABLE t AS SELECT 1 AS id, INTERVAL '{days} day' AS wait")
    sides = "duckdb:old.duckdb/t", "duckdb:new.duckdb/t"
    result = lakediff.diff(*sides, key="id")
    assert not result.passed and result.summary()["changed"] == 1 and "[id=1] wait" in str(result)
    assert len(json.loads(result.to_json())["changed_cells"]) == 1 and "negative intervals" in caplog.text
    with pytest.raises(lakediff.Error, match="could not be written"):
        result.changed  # noqa: B018
    assert lakediff.diff("duckdb:old.duckdb", "duckdb:new.duckdb", key="id").summary()["different"] == 1
    with pytest.raises(lakediff.Error, match="negative intervals"):
        lakediff.diff(*sides, key="id", export="asked for")


def test_closing(scratch):
    with lakediff.diff(numbers(2), numbers(2, 1), key="id") as result:
        [folder] = scratch.iterdir()
        assert folder.stat().st_mode & 0o777 == 0o700
        changed = result.changed
    assert list(scratch.iterdir()) == []
    assert changed.num_rows == result.summary()["changed"] == 2 and "n: 0 → 1" in str(result)
    for use in (lambda: result.added, lambda: result.changed_cells, result.to_json):
        with pytest.raises(lakediff.Error, match="closed"):
            use()
    result.close()


def test_files_last_as_long_as_anything_needs_them(scratch):
    cells = lakediff.diff(numbers(2), numbers(2, 1), key="id").changed_cells
    gc.collect()
    assert len(list(cells)) == 2
    del cells
    assert list(scratch.iterdir()) == []


def test_a_result_has_no_truth_value(example):
    with pytest.raises(TypeError, match="is_empty"):
        assert lakediff.diff(*example)


def test_accepted_differences_pass_and_are_not_empty():
    result = lakediff.diff(numbers(2), numbers(3), key="id", accept="added", summary=True)
    assert result.passed and not result.is_empty()
    with pytest.raises(lakediff.Error, match="with summary=True"):
        result.added  # noqa: B018


def test_the_page_is_sandboxed_and_names_frames(scratch):
    result = lakediff.diff(pd.DataFrame({"a": ['"><script>']}), pa.table({"a": ["x"]}))
    frame = re.fullmatch(
        r'<iframe [^<>]*sandbox="allow-scripts" [^<>]*srcdoc="([^"<>]*)"></iframe>', result._repr_html_()
    )
    for report in (html.unescape(frame[1]), str(result), result.to_json()):
        assert "left (pandas DataFrame)" in report and "right (pyarrow Table)" in report
        assert str(scratch) not in report


def test_many_tables(scratch):
    for folder, tables in {"old": {"same": 0, "a b~": 0, "gone": 0}, "new": {"same": 0, "a b~": 1, "fresh": 0}}.items():
        Path(folder).mkdir()
        for name, offset in tables.items():
            pq.write_table(numbers(30, offset), f"{folder}/{name}.parquet")
    with lakediff.diff("tables:old", "tables:new", key="id") as result:
        statuses = {name: table.status for name, table in result.tables.items()}
        assert statuses == {"a b~": "different", "fresh": "added", "gone": "removed", "same": "same"}
        assert not result.is_empty() and not result.passed and result.summary()["same"] == 1
        different, same = result.tables["a b~"].result, result.tables["same"].result
        assert different.changed["new_n"].to_pylist() == list(range(1, 31)) and not different.passed
        assert len(json.loads(result.to_json())["tables"][0]["report"]["changed_cells"]) == 30
        assert same.is_empty() and same.passed and result.tables["gone"].result is None
        with pytest.raises(lakediff.Error, match="many tables"):
            result.changed  # noqa: B018
    assert lakediff.diff("tables:old", "tables:new", tables="same").is_empty()
    assert not lakediff.diff("tables:old", "tables:new", tables=["same", "gone"]).is_empty()

    Path("new/gone.parquet").write_text("broken")
    with pytest.raises(lakediff.Error, match="gone") as failure:
        lakediff.diff("tables:old", "tables:new", tables=["same", "gone"])
    partial = failure.value.result
    assert not partial.is_empty() and not partial.passed
    assert partial.tables["gone"].error and partial.tables["same"].passed
