"""Loaded PyIceberg and deltalake tables: the version that each is at, and the keys to its storage."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote

from ._command import Error

__tracebackhide__ = True

# The names that the two libraries have for each setting, in lower case and without "aws_".
SETTINGS = {
    "KEY_ID": ("s3.access-key-id", "client.access-key-id", "access_key_id"),
    "SECRET": ("s3.secret-access-key", "client.secret-access-key", "secret_access_key"),
    "SESSION_TOKEN": ("s3.session-token", "client.session-token", "session_token", "token"),
    "REGION": ("s3.region", "client.region", "region", "default_region"),
    "ENDPOINT": ("s3.endpoint", "endpoint_url_s3", "endpoint_url", "endpoint"),
    "URL_STYLE": ("s3.force-virtual-addressing", "virtual_hosted_style_request"),
}
KEYS = {"KEY_ID", "SECRET", "SESSION_TOKEN"}


class Table(NamedTuple):
    operand: str
    # Where its files lie, and the settings for reaching them.
    folders: Sequence[str] = ()
    storage: Mapping[str, str] = {}

    def __repr__(self) -> str:
        return self.operand


def is_a(value: object, module: str, *classes: str) -> bool:
    """This imports nothing: nobody can hold an object of a module that has not been imported."""
    return any(isinstance(value, getattr(sys.modules.get(module), name, ())) for name in classes)


def loaded(side: Any, *, pinned: bool = True) -> Table | None:
    if isinstance(side, Table):
        return side
    if is_a(side, "deltalake", "DeltaTable"):
        location = re.sub("^file://", "", unquote(side.table_uri)) if "://" in side.table_uri else side.table_uri
        version = f"@{side.version()}" if pinned else ""
        return Table(f"delta:{location.rstrip('/')}{version}", [location], side._storage_options or {})
    if is_a(side, "pyiceberg.table", "Table"):
        # A metadata file never changes, so it pins the schema too, and a table with no snapshot.
        # Properties with no prefix, such as a token, are for the catalog and not for the storage.
        storage = {name: value for name, value in side.io.properties.items() if "." in name}
        beside = re.sub(r"(/metadata)?/[^/]*$", "", side.metadata_location)
        elsewhere = (side.properties.get(f"write.{kind}.path", beside) for kind in ("data", "metadata"))
        return Table(f"iceberg:{side.metadata_location}", [beside, side.location(), *elsewhere], storage)
    return None


def secrets(tables: Iterable[Table]) -> Iterator[str]:
    """Statements that give each table on S3 its own keys."""
    endpoints: dict[str, str] = {}
    ambient = _settings({name: value for name, value in os.environ.items() if name.startswith("AWS_")})
    for number, table in enumerate(tables):
        scopes = {re.sub("^s3[an]", "s3", at).rstrip("/") + "/" for at in table.folders if re.match("s3[an]?:", at)}
        own = _settings(table.storage)
        settings = {name: value for name, value in ambient.items() if "KEY_ID" not in own or name not in KEYS} | own
        endpoint = settings.get("ENDPOINT", "").rstrip("/")
        # DuckDB knows a file only by its path, so it would read both sides from one of the servers.
        if any(endpoints.setdefault(scope, endpoint) != endpoint for scope in scopes):
            raise Error(f"two tables are at {min(scopes)} on different servers; copy one to another path first")
        # With nothing of its own, the command finds the machine's settings, roles and profiles included.
        if scopes and ("KEY_ID" in own or own.get("ENDPOINT") not in (None, ambient.get("ENDPOINT"))):
            is_virtual = settings.get("URL_STYLE", "").lower() == "true" or not endpoint
            settings["URL_STYLE"], settings["ENDPOINT"] = "vhost" if is_virtual else "path", endpoint.split("://")[-1]
            values = ", ".join(f"{name} {_literal(value)}" for name, value in settings.items() if value)
            where = f"SCOPE [{', '.join(map(_literal, scopes))}], USE_SSL {not endpoint.startswith('http://')}"
            yield f"CREATE SECRET loaded_table_{number} (TYPE s3, {where}, {values});"


def _settings(given: Mapping[str, str]) -> dict[str, str]:
    values = {name.lower().removeprefix("aws_"): str(value) for name, value in given.items() if value}
    return {setting: values[name] for setting, names in SETTINGS.items() for name in names[::-1] if name in values}


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
