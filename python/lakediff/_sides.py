"""Turns what a caller passes as a side into an operand of the command."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from . import _lakes
from ._command import Error, Workspace
from ._options import as_file, flags

__tracebackhide__ = True


def arguments(workspace: Workspace, sides: Mapping[str, object], options: Mapping[str, Any]) -> list[str]:
    """The flags, and then the operands. The sides' names are what reports call frames."""
    options = dict(options)
    inputs = options["upstream"] if isinstance(options.get("upstream"), Mapping) else {}
    named = {**sides, **{f"input {number}": side for number, side in enumerate(inputs.values(), 1)}}
    tables = {name: table for name, side in named.items() if (table := _lakes.loaded(side))}
    operands = {name: table.operand for name, table in tables.items()}
    for name, side in named.items():
        if isinstance(side, os.PathLike) and not os.path.exists(side):  # It must not pass for a pattern.
            raise Error(f"{name} side: there is no file or folder {os.fspath(side)}")
        if isinstance(side, str | os.PathLike):
            operands[name] = side if isinstance(side, str) else as_file(side)
    if frames := {name: side for name, side in named.items() if name not in operands}:
        from ._frames import hand_over  # Comparing files should not have to wait for pyarrow.

        operands |= hand_over(workspace, frames)
    if inputs:
        options["upstream"] = {name: operands[f"input {number}"] for number, name in enumerate(inputs, 1)}
    if secrets := list(_lakes.secrets(tables.values())):
        # They go in a private file, and need their extension before the command would think of fetching it.
        workspace.run("extensions", "install", "httpfs", *flags({"offline": options.get("offline")}))
        own = (workspace.cwd / options["init"]).read_text(encoding="utf-8") if options.get("init") else ""
        options["init"] = workspace.path / "init.sql"
        options["init"].write_text("\n".join([*secrets, own]), encoding="utf-8")
    return [*flags(options), "--", *(operands[name] for name in sides)]
