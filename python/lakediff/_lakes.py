"""Loaded PyIceberg and deltalake tables: the version that each is at, and the keys to its storage."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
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
    # Where its files lie, and the settings for reaching them.
    folders: Sequence[str] = ()
    storage: Mapping[str, str] = field(default_factory=dict, repr=False)

    def unpinned(self) -> Table:
        """A loaded Delta table without its version."""
        return replace(self, operand=self.operand.rpartition("@")[0]) if self.operand.startswith("delta:") else self


def loaded(side: Any) -> Table | None:
    if isinstance(side, Table):
        return side
    if is_a(side, "deltalake", "DeltaTable"):
        location = re.sub("^file://", "", unquote(side.table_uri)) if "://" in side.table_uri else side.table_uri
        return Table(f"delta:{location.rstrip('/')}@{side.version()}", [location], side._storage_options or {})
    if is_a(side, "pyiceberg.table", "Table"):
        # A metadata file never changes, so it pins the schema too, and a table with no snapshot.
        # Properties with no prefix, such as a token, are for the catalog and not for the storage.
        storage = {name: value for name, value in side.io.properties.items() if "." in name}
        beside = re.sub(r"(/metadata)?/[^/]*$", "", side.metadata_location)
        elsewhere = (side.properties.get(f"write.{kind}.path", beside) for kind in ("data", "metadata"))
        return Table(f"iceberg:{side.metadata_location}", [beside, side.location(), *elsewhere], storage)
    return None


class Secrets:
    """DuckDB secrets for tables on S3. They reach the command in a private file, and never as arguments."""

    def __init__(self) -> None:
        self.statements: list[str] = []
        self._endpoints: dict[str, str] = {}

    def add(self, table: Table) -> None:
        scopes = {
            re.sub("^s3[an]", "s3", each).rstrip("/") + "/" for each in table.folders if re.match("s3[an]?:", each)
        }
        if not scopes:
            return
        own, ambient = _settings(table.storage), _settings({k: v for k, v in os.environ.items() if k[:4] == "AWS_"})
        settings = {name: value for name, value in ambient.items() if "KEY_ID" not in own or name not in KEYS} | own
        endpoint = settings.get("ENDPOINT", "").rstrip("/")
        for scope in scopes:
            # DuckDB knows a file only by its path, so it would read both sides from one of the servers.
            if self._endpoints.setdefault(scope, endpoint) != endpoint:
                raise Error(f"two tables are at {scope} on different servers; copy one of them to another path first")
        if "KEY_ID" not in own and own.get("ENDPOINT") in (None, ambient.get("ENDPOINT")):
            return  # The command finds the machine's settings by itself, roles and profiles included.
        is_virtual = settings.pop("URL_STYLE", "").lower() == "true" or not endpoint
        settings["URL_STYLE"] = "vhost" if is_virtual else "path"
        if endpoint:
            settings["ENDPOINT"] = re.sub("^https?://", "", endpoint)
        parts = [
            "TYPE s3",
            f"SCOPE [{', '.join(map(_literal, sorted(scopes)))}]",
            f"USE_SSL {not endpoint.startswith('http://')}",
            *(f"{name} {_literal(value)}" for name, value in settings.items()),
        ]
        self.statements.append(f"CREATE SECRET loaded_table_{len(self.statements)} ({', '.join(parts)});")


def _settings(given: Mapping[str, str]) -> dict[str, str]:
    values = {name.lower().removeprefix("aws_"): str(value) for name, value in given.items() if value}
    return {setting: values[name] for setting, names in SETTINGS.items() for name in names[::-1] if name in values}


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
