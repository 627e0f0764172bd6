"""Loaded PyIceberg and deltalake tables: the version that each is at, and the keys to its storage."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from ._command import Error
from ._kinds import is_a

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


@dataclass(frozen=True)
class Table:
    operand: str
    location: str
    storage: Mapping[str, str] = field(repr=False)


def loaded(side: Any) -> Table | None:
    if isinstance(side, Table):
        return side
    if is_a(side, "deltalake", "DeltaTable"):
        location = re.sub("^file://", "", unquote(side.table_uri)) if "://" in side.table_uri else side.table_uri
        return Table(f"delta:{location.rstrip('/')}@{side.version()}", location, side._storage_options or {})
    if is_a(side, "pyiceberg.table", "Table"):
        # A metadata file never changes, so it pins the schema too, and a table with no snapshot.
        # Properties with no prefix, such as a token, are for the catalog and not for the storage.
        storage = {name: value for name, value in side.io.properties.items() if "." in name}
        return Table(f"iceberg:{side.metadata_location}", side.location(), storage)
    return None


class Secrets:
    """DuckDB secrets for tables on S3. They reach the command in a private file, and never as arguments."""

    def __init__(self) -> None:
        self.statements: list[str] = []
        self._endpoints: dict[str, str] = {}

    def add(self, table: Table) -> None:
        place = re.match(r"s3[an]?://([^/]+)(.*?)/?$", table.location)
        if not place:
            return
        own, ambient = _settings(table.storage), _settings({k: v for k, v in os.environ.items() if k[:4] == "AWS_"})
        settings = {name: value for name, value in ambient.items() if "KEY_ID" not in own or name not in KEYS} | own
        bucket, endpoint = f"s3://{place[1]}/", settings.get("ENDPOINT", "").rstrip("/")
        # DuckDB knows a file only by its path, so it would read both sides from one of the servers.
        if self._endpoints.setdefault(bucket, endpoint) != endpoint:
            raise Error(f"two tables are in buckets named {place[1]} on different servers; copy one of them first")
        if "KEY_ID" not in own and own.get("ENDPOINT") in (None, ambient.get("ENDPOINT")):
            return  # The command finds the machine's settings by itself, roles and profiles included.
        is_virtual = settings.pop("URL_STYLE", "").lower() == "true" or not endpoint
        settings["URL_STYLE"] = "vhost" if is_virtual else "path"
        if endpoint:
            settings["ENDPOINT"] = re.sub("^https?://", "", endpoint)
        values = "".join(f", {name} {_literal(value)}" for name, value in settings.items())
        # The longest scope wins, so each table has its own keys, and they also serve for its files elsewhere.
        scopes = f"[{_literal(f's3://{place[1]}{place[2]}/')}, {_literal(bucket)}]"
        self.statements.append(
            f"CREATE SECRET loaded_table_{len(self.statements)} "
            f"(TYPE s3, SCOPE {scopes}, USE_SSL {not endpoint.startswith('http://')}{values});"
        )


def _settings(given: Mapping[str, str]) -> dict[str, str]:
    values = {name.lower().removeprefix("aws_"): str(value) for name, value in given.items() if value}
    return {setting: values[name] for setting, names in SETTINGS.items() for name in names[::-1] if name in values}


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
