import json
import os
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import lakediff


def options_of(result):
    return json.loads(result.to_json())["options"]


def test_an_unknown_keyword_is_refused_before_any_work():
    with pytest.raises(
        TypeError, match="diff.. got an unexpected keyword argument 'tolerence'; did you mean 'tolerance'"
    ):
        lakediff.diff("a", "b", tolerence=1)
    with pytest.raises(TypeError, match="'explain'"):
        lakediff.assert_equal("a", "b", explain=True)
    with pytest.raises(TypeError, match="'keys'; did you mean 'key'"), lakediff.audit("a", keys="id"):
        pytest.fail("the block ran")
    with pytest.raises(TypeError, match="'export'"):
        lakediff.history("a", export="b")


def test_names_are_never_cut_or_taken_for_flags():
    names = ["last, first", "a=b", "--json", '5" pipe, long', "x.y", " padded "]
    old = pa.table({name: [1] for name in names} | {"n": [1]})
    new = pa.table({name: [2] for name in names} | {"n": [1]})
    assert lakediff.diff(old, old, key=names).is_empty()
    assert lakediff.diff(old, new, key="n", exclude=iter(names)).is_empty()
    assert lakediff.diff(old, new, key="n", tolerance=dict.fromkeys(names, 1)).is_empty()
    assert lakediff.diff(old, new, key="n", set_left=dict.fromkeys(names, "-(-2)::BIGINT")).is_empty()
    assert lakediff.diff(old, new, key="n", accept={f"column:{name}": 1 for name in names}).passed
    assert {cell.new for cell in lakediff.diff(old, new, key="n", mask=names).changed_cells} == {"***"}
    renamed = old.rename_columns([*names[1:], names[0] + "!", "n"])
    assert lakediff.diff(old, renamed, rename=dict(zip(names, renamed.column_names, strict=False))).is_empty()


def test_no_shell_sees_a_value():
    table = pa.table({"a": ["$(touch x); `touch x`", "-"]})
    assert lakediff.diff(table, table, where="a IN ('$(touch x); `touch x`', ',')").summary()["left_rows"] == 1
    assert os.listdir() == []


def test_values_are_spelled_as_the_command_takes_them():
    table = pa.table({"id": [1], "n": [1.0], "at": pa.array([1], pa.timestamp("us")), "l": [[{"k": 1}]], "t": [[1]]})
    result = lakediff.diff(
        table,
        table,
        key="id",
        tolerance=[1e-9, timedelta(seconds=1.5), {"n": [Decimal("0.5"), "1%"], "l[*].k": 0}],
        unordered={"l": "k", "t": None},
        trim=True,
        ignore_case=False,
        columns=None,
    )
    assert sorted(options_of(result)) == [
        "--tolerance 'l[*].k=0'",
        "--tolerance 1500000000ns",
        "--tolerance 1e-09",
        "--tolerance n=0.5",
        "--tolerance n=1%",
        "--trim",
        "--unordered l=k",
        "--unordered t",
    ]


@pytest.mark.parametrize("name", ["-", "--json", "delta:a", "a@1", "a[1]*.parquet", "history", "s3:/b/a"])
def test_a_path_is_that_file(name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    with open(name, "wb") as file:
        pq.write_table(pa.table({"a": [1]}), file)
    lakediff.assert_equal(Path(name), pa.table({"a": [1]}))


def test_a_path_is_no_pattern():
    pq.write_table(pa.table({"a": [1]}), "a.parquet")
    with pytest.raises(lakediff.Error, match="left side: there is no file or folder"):
        lakediff.diff(Path("*.parquet"), "*.parquet")


def test_text_files_and_queries():
    Path("a.csv").write_text("id;n\n1;NA\n2;-\n")
    expected = pa.table({"id": [1, 2], "n": pa.nulls(2, pa.int64())})
    assert lakediff.diff("a.csv", expected, separator={"left": ";"}, null={"left": ["NA", "-"]}).is_empty()
    Path("model.sql").write_text("SELECT sum(id) AS total FROM orders")
    result = lakediff.diff("sql:model.sql", pa.table({"total": [4]}), upstream={"orders": expected})
    assert result.removed.to_pylist() == [{"total": 3}]


def test_a_configuration_names_the_sides(example):
    Path("c.yaml").write_text(f"left: {example[0]}\nright: {example[1]}\nkey: id\ntrim: true\n")
    assert options_of(lakediff.diff(config="c.yaml")) == ["--trim"]
    assert options_of(lakediff.diff(config=Path("c.yaml"), trim=False)) == []
    Path("c.yaml").write_text("explain: true\n")
    with pytest.raises(lakediff.Error):
        lakediff.assert_equal(*example, config="c.yaml")


def test_other_outputs(example, command):
    old, new = pa.table({"n": range(30)}), pa.table({"n": range(30, 60)})
    with lakediff.diff(old, new, output=["a.csv", Path("a.md")], export="rows") as result:
        assert result.added.num_rows == 30 and "+30 added" in str(result)
    assert len(Path("a.csv").read_text().splitlines()) == 61 and "<!-- lakediff" in Path("a.md").read_text()
    assert pq.read_table("rows/diff_added.parquet").num_rows == 30
    assert str(lakediff.diff(*example, markdown=True)) == command(*example, "--markdown").rstrip()
    repair = lakediff.diff(*example, key="id", exclude="currency", format="sql", target="t", dialect="duckdb")
    assert "UPDATE" in str(repair) and repair.summary()["changed"] == 2
    assert lakediff.diff(*example, key="id", explain=True) == command(*example, "-k", "id", "--explain")


def test_what_cannot_be_an_argument_is_refused():
    with pytest.raises(lakediff.Error, match="null byte"):
        lakediff.diff("a", "b", key="i\0d")
    with pytest.raises(TypeError, match="has versions, and not a dict"), lakediff.audit({}):
        pass
