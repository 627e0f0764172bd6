"""Turns what a caller passes as a side into an operand of the command."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import _lakes
from ._command import Error, Workspace
from ._options import as_file, flags

__tracebackhide__ = True


def arguments(workspace: Workspace, sides: Mapping[str, object], options: Mapping[str, Any]) -> list[str]:
    """The flags, and then the operands. The sides' names are what reports call frames."""
    options = dict(options)
    upstream = options["upstream"] if isinstance(options.get("upstream"), Mapping) else {}
    secrets = _lakes.Secrets()
    operands = _operands(workspace, sides, secrets)
    if upstream:
        options["upstream"] = {
            name: _operands(workspace, {f"input {number}": side}, secrets)
            for number, (name, side) in enumerate(upstream.items(), 1)
        }
    if secrets.statements:
        # A secret needs its extension before the command would think of fetching it.
        workspace.run(["extensions", "install", "httpfs", *flags({"offline": options.get("offline")})]).checked()
        try:
            own = Path(options["init"]).read_text(encoding="utf-8") if options.get("init") else ""
            options["init"] = workspace.path / "init.sql"
            options["init"].write_text("\n".join([*secrets.statements, own]), encoding="utf-8")
        except OSError as error:
            raise Error(f"cannot pass on the table's storage settings: {error}") from None
    return [*flags(options), "--", *operands]


def _operands(workspace: Workspace, sides: Mapping[str, object], secrets: _lakes.Secrets) -> list[str]:
    operands, frames = {}, {}
    for name, side in sides.items():
        if isinstance(side, str):
            operands[name] = side
        elif isinstance(side, os.PathLike):
            if not os.path.exists(side):  # The command would try it as a pattern, or as a version.
                raise Error(f"{name} side: there is no file or folder {os.fspath(side)}")
            operands[name] = as_file(side)
        elif table := _lakes.loaded(side):
            operands[name] = table.operand
            secrets.add(table)
        else:
            frames[name] = side
    if frames:
        from ._frames import hand_over  # Comparing files should not have to wait for pyarrow.

        operands |= hand_over(workspace, frames)
    return [operands[name] for name in sides]
