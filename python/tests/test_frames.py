"""Frames reach the command without loss, or not at all."""

import json
import subprocess
import sys
from datetime import date, datetime, time, timezone
from decimal import Decimal
from uuid import UUID

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import lakediff

INSTANT = pd.Timestamp("2024-03-31 00:30", tz="Europe/Paris").as_unit("ns")
NANOSECOND = pd.Timedelta(1)
NESTED_NANOSECONDS = pa.map_(pa.string(), pa.struct({"a": pa.timestamp("ns", "UTC")}))


def objects(*values):
    return pd.Series(values, dtype=object)


def assert_only_last_rows_differ(old, new, columns):
    """Both frames have two rows. In each column the first values are the same, and the second ones nearly so."""
    result = lakediff.diff(old, new, key="id")
    assert result.schema_changes == [] and result.notes == []
    assert {(cell.key["id"], cell.column) for cell in result.changed_cells} == {(1, name) for name in columns}
    return {cell.column: (cell.old, cell.new) for cell in result.changed_cells}


def test_pandas_types():
    def frame(n):
        return pd.DataFrame(
            {
                "id": [0, 1],
                "float": [np.nan, 1 + n * 2**-52],
                "half": np.array([1, 1 + n / 1024], np.float16),
                "nullable": pd.array([None, 2**53 + n], "Int64"),
                "unsigned": np.array([0, 2**64 - 1 - n], np.uint64),
                "huge": objects(None, 10**30 + n),
                "whole": objects(None, 2**53 + n),
                "decimal": objects(Decimal("NaN"), [Decimal("-9.500"), Decimal("100.125")][n]),
                "exponent": objects(Decimal("1E+3"), Decimal(n + 1).scaleb(-20)),
                "text": [None, ["", " "][n]],
                "category": pd.Categorical([None, "ab"[n]]),
                "zoned": [INSTANT, INSTANT + n * 1000 * NANOSECOND],
                "naive": [pd.NaT, INSTANT.tz_localize(None) + n * NANOSECOND],
                "duration": [NANOSECOND, NANOSECOND * n],
                "date": objects(pd.NaT, date(1, 1, 1 + n)),
                "datetime": objects(None, datetime(9999, 1, 1, 0, 0, 0, n)),
                "period": pd.PeriodIndex(["2020-01", f"2020-0{n + 1}"], freq="M"),
                "range": pd.arrays.IntervalArray.from_tuples([(0, 1), (0, 1 + n)]),
                "nested": objects({"a": [1.5, np.nan]}, {"a": np.array([float(n)])}),
                "uuid": objects(UUID(int=0), UUID(int=n)),
                "nan": pd.arrays.ArrowExtensionArray(pa.array([1.0, [None, np.nan][n]])),
                7: [True, bool(n)],
            }
        )

    values = assert_only_last_rows_differ(frame(0), frame(1), map(str, frame(0).columns[1:]))
    assert values["huge"] == (10**30, 10**30 + 1) and values["whole"] == (2**53, 2**53 + 1)
    assert values["decimal"] == (Decimal("-9.5"), Decimal("100.125"))
    assert values["zoned"][1] == INSTANT + 1000 * NANOSECOND


def test_what_pandas_calls_missing_is_null():
    missing = pd.DataFrame({"a": [np.nan], "b": objects(np.nan), "c": pd.array([pd.NA], "string"), "d": [pd.NaT]})
    nulls = pa.table({name: pa.nulls(1, pa.string()) for name in "abcd"})
    lakediff.assert_equal(missing, nulls, accept="schema:type_changed")


def test_only_the_instant_of_a_zoned_time_counts():
    result = lakediff.diff(pd.DataFrame({"at": [INSTANT]}), pd.DataFrame({"at": [INSTANT.tz_convert("UTC")]}))
    assert result.is_empty() and result.notes == []


@pytest.mark.parametrize(
    "values",
    [
        (1, "1"),
        (1.5, True),
        (0.5, 2**53 + 1),
        ("a", b"a"),
        (date(2020, 1, 1), datetime(2020, 1, 1, 12)),
        (datetime(2020, 1, 1), datetime(2020, 1, 1, tzinfo=timezone.utc)),
        (INSTANT + NANOSECOND,),
        (time(1, tzinfo=timezone.utc),),
        ([1.5, True],),
        ({"a": date(2020, 1, 1)}, {"a": datetime(2020, 1, 1, 12)}),
        ({1, 2},),
        ({},),
        (1j,),
        (Decimal("Infinity"),),
        (2**128 + 1,),
        (Decimal("1E+60"), Decimal("1E-60")),
        (object(),),
    ],
    ids=lambda values: "-".join(type(value).__name__ for value in values),
)
def test_objects_that_would_change_are_refused(values, scratch):
    with pytest.raises(lakediff.Error, match="right side: .*column 'odd'"):
        lakediff.diff(pd.DataFrame({"odd": [1]}), pd.DataFrame({"odd": objects(*values)}))
    assert list(scratch.iterdir()) == []


def test_a_named_index_is_a_column_and_an_unnamed_one_is_not():
    flat = pd.DataFrame({"id": [0, 1], "part": ["x", "y"], "n": [5, 6]})
    for indexed in (
        flat.drop(columns="id").rename_axis("id"),
        flat.set_index(["id", "part"]),
        flat.set_index("id", drop=False),
        flat.set_axis(["p", "q"]).set_index("id", append=True),
        pa.Table.from_pandas(flat.rename_axis("only in the metadata")),
    ):
        lakediff.assert_equal(indexed, flat)
    assert lakediff.diff(flat.set_index("id")["n"], flat.set_index("id")["n"] + 1, key="id").summary()["changed"] == 2


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "2 columns are named 'a'"),
        (pd.DataFrame({1: [1], "1": [2]}), "2 columns are named '1'"),
        (pd.DataFrame({"a": [1]}, index=pd.Index([2], name="a")), "2 columns are named 'a'"),
        (pd.DataFrame(index=[1, 2]), "no columns"),
        (pa.table([[1], [2]], names=["a", "a"]), "2 columns are named 'a'"),
        (pa.table({"i": pa.array([(1, 2, 3)], pa.month_day_nano_interval())}), "no type for column 'i'"),
        (pa.table({"d": pa.array([1], pa.decimal256(50, 0))}), "38 digits"),
        (pl.DataFrame({"o": pl.Series([object()], dtype=pl.Object)}), "column 'o' holds Python objects"),
        (pl.DataFrame({"n": pl.Series([[1]], dtype=pl.List(pl.Int128))}), "128-bit integers in column 'n'"),
        (pd.DataFrame({"at": [INSTANT + NANOSECOND]}), "column 'at' is finer"),
        (pl.DataFrame({"at": pl.Series([[1]]).cast(pl.List(pl.Time))}), "column 'at' is finer"),
        (pa.table({"at": pa.array([[("k", {"a": 1})]], NESTED_NANOSECONDS)}), "column 'at' is finer"),
        (pa.table({"at": pa.array([1], pa.time64("ns")).dictionary_encode()}), "column 'at' is finer"),
        (pa.table({"at": pa.array([1], pa.date64())}), "column 'at' is finer"),
        (duckdb.sql("SELECT 1 AS a, 2 AS A"), "2 columns are named 'a'"),
        (duckdb.sql("SELECT if(range < 1_100_000, 1, error('bad row')) AS a FROM range(1_100_001)"), "bad row"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_frames_that_cannot_be_stored(frame, message):
    with pytest.raises(lakediff.Error, match=message):
        lakediff.diff(frame, frame)


@pytest.mark.parametrize("side", [None, [1], {"a": [1]}, b"a.parquet"])
def test_what_is_no_side(side, example):
    with pytest.raises(TypeError, match="the right side is of type"):
        lakediff.diff(example[0], side)


def test_polars_types():
    def frame(n):
        return pl.DataFrame(
            {
                "id": [0, 1],
                "wide": pl.Series([None, 10**37 + n], dtype=pl.Int128).cast(pl.Decimal(38, 0)),
                "enum": pl.Series([None, "ab"[n]], dtype=pl.Enum(["a", "b"])),
                "category": pl.Series(["x", "ab"[n]], dtype=pl.Categorical),
                "labels": pl.Series([["x"], ["ab"[n]]], dtype=pl.List(pl.Categorical)),
                "text": [None, "a text that is too long to be inlined" + "!" * n],
                "bytes": [b"", bytes([n])],
                "nan": [float("nan"), [None, float("nan")][n]],
                "array": pl.Series([None, [1, n]], dtype=pl.Array(pl.Int8, 2)),
                "clock": pl.Series([0, n * 1000]).cast(pl.Time),
                "zoned": pl.Series([[0], [n * 1000]]).cast(pl.List(pl.Datetime("ns", "UTC"))),
                "duration": pl.Series([0, n]).cast(pl.Duration("ns")),
                "nothing": [None, None],
            }
        )

    values = assert_only_last_rows_differ(frame(0), frame(1).lazy(), frame(0).columns[1:-1])
    assert values["wide"] == (10**37, 10**37 + 1) and values["enum"] == ("a", "b")
    lakediff.assert_equal(frame(1).drop("enum", "category", "labels"), frame(1), accept="schema:removed")


def test_duckdb_types():
    def query(n):
        return f"""
            SELECT range AS id, 170141183460469231731687303715884105726 + range * {n} AS "a ""wide"" one",
                [{{'HUGEINT': (range * {n})::UHUGEINT, 'b': 'a, "b"]'}}] AS nested,
                ('{UUID(int=0)}'[:-2] || range * {n})::UUID AS uuid, to_microseconds(range * {n}) AS wait,
                ('01:00:00+0' || range * {n})::TIMETZ AS clock, ('10' || range * {n})::BIT AS bits,
                ['a', 'BIT)'][1 + range * {n}]::ENUM('a', 'BIT)') AS choice, json_object('k', range * {n}) AS document,
                make_timestamp_ns(range * {n}) AS at, MAP {{'k': range * {n}}} AS map
            FROM range(2)"""

    with duckdb.connect("stored.duckdb") as database:
        database.sql(query(1)).create("t")
    with duckdb.connect() as connection:
        connection.begin()
        old, new = connection.sql(query(0)), connection.sql(query(1))
        lakediff.assert_equal(new, "duckdb:stored.duckdb/t")
        counts = json.loads(lakediff.diff(old, new, key="id", summary=True).to_json())["changed_by_column"]
        assert {each["column"]: each["count"] for each in counts} == dict.fromkeys(old.columns[1:], 1)
        assert connection.sql("SHOW ALL TABLES").fetchall() == []


def test_a_relation_keeps_its_instants_in_any_zone():
    with duckdb.connect() as connection:
        connection.sql("SET TimeZone = 'Asia/Tokyo'")
        relation = connection.sql("SELECT TIMESTAMPTZ '2020-01-01 09:00' AS at")
        lakediff.assert_equal(relation, pa.table({"at": [datetime(2020, 1, 1, tzinfo=timezone.utc)]}))


def test_any_arrow_stream():
    class Stream:
        def __init__(self, table):
            self.table = table

        def __arrow_c_stream__(self, requested_schema=None):
            return self.table.to_reader(max_chunksize=7000).__arrow_c_stream__(requested_schema)

    table = pa.table({"id": range(130_000)})
    assert lakediff.diff(Stream(table), table.slice(1)).removed.to_pylist() == [{"id": 0}]
    assert lakediff.diff(Stream(table.slice(0, 0)), table.slice(0, 0)).is_empty()


def test_a_stream_that_has_been_read_is_refused():
    one, other, both = (pa.table({"id": [n]}).to_reader() for n in range(3))
    assert not lakediff.diff(one, other).is_empty()
    for sides in ((one, other), (both, both)):
        with pytest.raises(lakediff.Error, match="read already"):
            lakediff.assert_equal(*sides)


@pytest.mark.parametrize(
    "sides",
    [
        (pd.DataFrame({"v": [NANOSECOND]}), pl.DataFrame({"v": [1]})),
        (duckdb.sql("SELECT 1::BIGINT AS v"), pd.DataFrame({"v": [pd.Period("1970-02", "M")]})),
        (pa.table({"v": pa.array([[1]], pa.list_(pa.duration("s")))}), pl.DataFrame({"v": [[1]]})),
    ],
    ids=["duration", "period", "nested"],
)
def test_a_count_of_time_does_not_pass_for_a_number(sides):
    with pytest.raises(lakediff.Error, match="column 'v.* on one side and .* on the other"):
        lakediff.assert_equal(*sides)


@pytest.mark.parametrize("values", [(1.5, "secret"), ("secret", b"secret"), ({"secret"},)])
def test_a_refusal_shows_no_value(values):
    frame = pd.DataFrame({"pin": objects(*values)})
    with pytest.raises(lakediff.Error, match=f"column 'pin'.*{type(values[0]).__name__}") as failure:
        lakediff.assert_equal(frame, frame, mask="pin")
    assert "secret" not in str(failure.value)


def test_a_stream_that_breaks_gives_no_answer(scratch):
    table = pa.table({"id": [1]})

    def batches():
        yield from table.to_batches()
        raise OSError("connection lost")

    with pytest.raises(lakediff.Error, match="left side: .*connection lost"):
        lakediff.diff(pa.RecordBatchReader.from_batches(table.schema, batches()), table)
    assert list(scratch.iterdir()) == []


def test_no_library_is_imported_unasked(example):
    script = """if True:
        import sys, lakediff
        def loaded():
            return {"pyarrow", "pandas", "polars", "duckdb", "pyspark", "pyiceberg", "deltalake"} & set(sys.modules)
        result = lakediff.diff(*sys.argv[1:], key="id")
        assert str(result) and not loaded(), loaded()
        assert list(result.changed_cells) and result.added and loaded() == {"pyarrow"}, loaded()
    """
    subprocess.run([sys.executable, "-c", script, *example], check=True)


def test_pyspark(monkeypatch):
    from pyspark.sql import SparkSession

    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")

    settings = {
        "spark.ui.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.sql.session.timeZone": "Asia/Tokyo",
    }
    with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as spark:
        frame = spark.sql(
            "SELECT id, TIMESTAMP '2020-01-01 09:00:00' AS at, map('k', array(1.50)) AS m, "
            "double('NaN') AS f FROM range(2)"
        )
        expected = duckdb.sql(
            "SELECT range AS id, TIMESTAMPTZ '2020-01-01 00:00:00+00' AS at, "
            "MAP {'k': [(1.5 + range)::DECIMAL(3, 2)]} AS m, 'NaN'::DOUBLE AS f FROM range(2)"
        )
        result = lakediff.diff(expected, frame, key="id")
        assert result.schema_changes == [] and result.summary()["right_rows"] == 2
        assert [(c.key, c.path, c.old, c.new) for c in result.changed_cells] == [({"id": 1}, 'm["k"][0]', 2.5, 1.5)]
        assert lakediff.diff(frame.limit(0), frame).summary()["added"] == 2


def test_changed_rows_have_no_name_twice():
    with lakediff.diff(pa.table({"old_a": [1], "a": [2]}), pa.table({"old_a": [1], "a": [3]}), key="old_a") as result:
        assert result.changed.to_pylist() == [{"old_a": 1, "old_a_": 2, "new_a": 3}]
