"""Runs contenders in turn, and holds each run to the known answer."""

import json
import statistics
import sys
from collections.abc import Sized
from dataclasses import dataclass, field, replace
from pathlib import Path

from . import process
from .tools import Contender


@dataclass
class Measurement:
    runs: list[process.Run] = field(default_factory=list)
    failure: str | None = None
    # The most that a run has made of a server that counts them.
    requests: int = 0

    @property
    def seconds(self) -> float:
        return statistics.median(run.seconds for run in self.runs)

    @property
    def gigabytes(self) -> float:
        return statistics.median(run.peak_bytes for run in self.runs) / 1e9


@dataclass(frozen=True)
class Entry:
    contender: Contender
    repeat: int
    caps: process.Caps


def fault(contender: Contender, run: process.Run) -> str | None:
    if run.passed_cap:
        return run.passed_cap
    last_line = run.stderr.strip().rpartition("\n")[2][:120]
    failed = f"failed with exit code {run.exit_code}: {last_line}"
    if contender.read_counts is None:
        return failed if run.exit_code else None
    if contender.work.expected is None:
        return None if run.exit_code == 2 and "--allow-duplicates" in run.stderr else "missed the repeated key"
    if run.exit_code not in (0, 1):
        return failed
    try:
        counts = contender.read_counts(run.stdout_head)
    except (ValueError, KeyError, TypeError):
        return failed
    return None if counts == contender.work.expected else f"gave {counts}, not {contender.work.expected}"


def in_turn(entries: list[Entry], folder: Path, requests: Sized = ()) -> dict[str, Measurement]:
    """Taking turns spreads any drift in the machine's speed over all contenders. One that fails drops out."""
    results = {entry.contender.name: Measurement() for entry in entries}
    for turn in range(max(entry.repeat for entry in entries)):
        for entry in entries:
            contender = entry.contender
            result = results[contender.name]
            if result.failure or turn >= entry.repeat:
                continue
            before = len(requests)
            run = process.run(contender.command, folder, {"LAKEDIFF_OFFLINE": "1", **contender.work.env}, entry.caps)
            result.failure = fault(contender, run)
            if contender.work.frames and not result.failure:
                run = replace(run, seconds=json.loads(run.stdout_head)["seconds"])
            result.runs.append(run)
            result.requests = max(result.requests, len(requests) - before)
            print(f"  {contender.name}: {result.failure or f'{run.seconds:.3f} s'}", file=sys.stderr)
    return results
