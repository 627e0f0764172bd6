"""Loaded tables, audits and histories."""

import json
import shutil
import threading
from pathlib import Path

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.table import StaticTable
from pyiceberg.types import StringType

import lakediff


def rows(*ids):
    return pa.table({"id": pa.array(ids, pa.int64())})


def added(result):
    assert result.schema_changes == [] and result.summary()["removed"] == 0
    return sorted(result.added["id"].to_pylist())


@pytest.fixture
def catalog(monkeypatch):
    uri = f"sqlite:///{Path.cwd()}/catalog.db"
    monkeypatch.setenv("PYICEBERG_CATALOG__TEST__URI", uri)
    with SqlCatalog("test", uri=uri, warehouse=Path("warehouse").absolute().as_uri()) as opened:
        opened.create_namespace("shop")
        opened.create_table("shop.orders", rows().schema)
        yield opened


@pytest.mark.parametrize("folder", ["orders", "my orders@1 100%"])
def test_a_delta_table_is_pinned(folder):
    write_deltalake(folder, rows(1))
    first = DeltaTable(folder)
    write_deltalake(folder, rows(2), mode="append")
    assert added(lakediff.diff(first, Path(folder))) == added(lakediff.diff(DeltaTable(folder))) == [2]


def test_a_preview_is_text():
    write_deltalake("orders", rows(1))
    assert json.loads(lakediff.diff("delta:orders", DeltaTable("orders"), preview=True, json=True))["version"] == 1


def test_an_iceberg_table_is_pinned(catalog):
    empty, table = catalog.load_table("shop.orders"), catalog.load_table("shop.orders")
    table.append(rows(1))
    catalog.load_table("shop.orders").append(rows(2))
    assert added(lakediff.diff(empty, table)) == [1]
    assert added(lakediff.diff(table, "iceberg:test/shop.orders")) == [2]


def test_an_audit_keeps_to_its_table_when_the_block_changes_folder(monkeypatch):
    write_deltalake("orders", rows(1))
    shutil.copytree("orders", "backup/orders")
    with lakediff.audit("delta:orders", export="kept") as audit:
        write_deltalake("orders", rows(2), mode="append")
        monkeypatch.chdir("backup")
    assert added(audit.result) == [2]


@pytest.mark.parametrize("spell", [str, Path, DeltaTable])
def test_audit_of_a_delta_table(spell, scratch):
    write_deltalake("orders", rows(1))
    table = spell("orders")
    write_deltalake("orders", rows(2), mode="append")
    with lakediff.audit(table, key="id") as audit:
        for number in (3, 4):
            write_deltalake("orders", rows(number), mode="append")
    with audit.result as result:
        assert added(result) == [3, 4]
    assert list(scratch.iterdir()) == []


def test_audit_of_a_block_that_does_nothing_or_fails():
    write_deltalake("orders", rows(1))
    with lakediff.audit("delta:orders") as audit:
        pass
    assert audit.result.is_empty()
    with pytest.raises(KeyError), lakediff.audit("delta:orders") as audit:
        write_deltalake("orders", rows(2), mode="append")
        raise KeyError
    assert added(audit.result) == [2]
    with pytest.raises(KeyError), lakediff.audit("delta:orders") as audit:
        shutil.rmtree("orders")
        raise KeyError
    assert not hasattr(audit, "result")


def test_a_table_that_is_made_anew_does_not_pass_for_the_old_one():
    write_deltalake("orders", rows(1))
    with pytest.raises(lakediff.Error, match="was it replaced"), lakediff.audit("delta:orders"):
        shutil.rmtree("orders")
        write_deltalake("orders", rows(2))


def test_what_cannot_be_audited_is_refused_before_the_block(example):
    write_deltalake("orders", rows(1))
    for table, failure in [(example[0], lakediff.Error), ("delta:orders@0", lakediff.Error), (rows(1), TypeError)]:
        with pytest.raises(failure), lakediff.audit(table):
            pytest.fail("the block ran")


@pytest.mark.parametrize("is_loaded", [False, True])
def test_audit_of_an_iceberg_table(is_loaded, catalog):
    table = catalog.load_table("shop.orders")
    audited = catalog.load_table("shop.orders") if is_loaded else "iceberg:test/shop.orders"
    with lakediff.audit(audited, key="id") as audit:
        table.append(rows(1))
    assert added(audit.result) == [1]
    with lakediff.audit(audited) as audit:
        table.update_schema().add_column("note", StringType()).commit()
    assert [change.column for change in audit.result.schema_changes] == ["note"]


def test_audit_of_a_branch(catalog):
    table = catalog.load_table("shop.orders")
    table.append(rows(1))
    table.manage_snapshots().create_branch(table.current_snapshot().snapshot_id, "team/staging").commit()
    table.append(rows(2))
    with lakediff.audit("iceberg:test/shop.orders@team/staging") as audit:
        table.append(rows(3), branch="team/staging")
    assert added(audit.result) == [3]
    with pytest.raises(lakediff.Error, match="no branch"):
        with lakediff.audit(f"iceberg:test/shop.orders@{table.current_snapshot().snapshot_id}"):
            pytest.fail("the block ran")


def test_history(command, scratch):
    write_deltalake("orders", pa.table({"id": range(30), "n": [0] * 30}))
    DeltaTable("orders").update(new_values={"n": 7})
    DeltaTable("orders").delete("id = 29")
    log = lakediff.history(DeltaTable("orders"))
    assert [commit["operation"] for commit in log] == ["DELETE", "UPDATE", "WRITE"]
    assert str(log) == command("history", "orders").rstrip()
    life = lakediff.history("delta:orders", changes=True, since=0, key="id", where="id < 25")
    [update] = life
    assert [(cell["key"]["id"], cell["new"]) for cell in update["changes"]["changed_cells"]] == [
        (n, 7) for n in range(25)
    ]
    assert life.gaps == [] and "UPDATE" in str(life) and life._repr_html_().startswith("<iframe")
    assert list(scratch.iterdir()) == []


@pytest.fixture
def store(root, monkeypatch):
    """Serves the working folder as s3://bench/, to requests that are signed with the key for their folder."""
    monkeypatch.syspath_prepend(root / "scripts")
    from benchmark import s3

    class Handler(s3.Handler):
        def do_GET(self):
            key = "lake-key" if "lake" in self.path else "warehouse-key"
            if f"Credential={key}/" in self.headers.get("Authorization", ""):
                super().do_GET()
            else:
                self.answer(403, {}, b"")

    with s3.Server(Path.cwd(), 0) as server:
        server.RequestHandlerClass = Handler
        for name, value in server.env().items():
            monkeypatch.setenv(name, value)
        monkeypatch.delenv("AWS_PROFILE")
        monkeypatch.delenv("AWS_SESSION_TOKEN")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_each_table_brings_its_own_keys_and_no_argument_holds_them(catalog, store, monkeypatch, scratch):
    write_deltalake("lake", rows(1))
    local = catalog.load_table("shop.orders")
    local.append(rows(1, 2))
    secret = "it's very secret"
    options = {
        "endpoint_url": store,
        "allow_http": "true",
        "AWS_ACCESS_KEY_ID": "lake-key",
        "secret_access_key": secret,
    }
    delta = DeltaTable("s3://bench/lake", storage_options=options)
    iceberg = StaticTable.from_metadata(
        local.metadata_location.replace(Path.cwd().as_uri(), "s3://bench"),
        {"s3.endpoint": store, "s3.region": "x", "s3.access-key-id": "warehouse-key", "s3.secret-access-key": secret},
    )
    Path("spy").write_text(f'#!/bin/sh\necho "$@" >> arguments\nexec "{lakediff._command.find_binary()}" "$@"\n')
    Path("spy").chmod(0o700)
    monkeypatch.setenv("LAKEDIFF_BINARY", "spy")
    Path("own.sql").write_text("CREATE MACRO wanted(id) AS id > 0")
    with lakediff.diff(delta, iceberg, init="own.sql", where="wanted(id)") as result:
        assert added(result) == [2]
        shown = [str(result), result.to_json(), result._repr_html_(), lakediff.diff(delta, iceberg, explain=True)]
    for text in [*shown, Path("arguments").read_text()]:
        assert "very secret" not in text and "lake-key" not in text
    assert list(scratch.iterdir()) == []

    elsewhere = DeltaTable("s3://bench/lake", storage_options=options | {"endpoint_url": store + "/"})
    assert lakediff.diff(delta, elsewhere).is_empty()
    elsewhere._storage_options["endpoint_url"] = "http://127.0.0.1:1"
    with pytest.raises(lakediff.Error, match="on different servers"):
        lakediff.diff(delta, elsewhere)
