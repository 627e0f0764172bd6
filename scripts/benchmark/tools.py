"""How each tool is asked to do a piece of work, and how its answer is read."""

import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from .layout import ORDER_TYPES

PEERS = ("lake-sift", "datadiffer", "diffly", "datacompy")


class Counts(NamedTuple):
    added: int
    removed: int
    changed: int


@dataclass(frozen=True)
class Work:
    left: str
    right: str
    # None stands for the error about a repeated key.
    expected: Counts | None
    key: str = "id"
    flags: tuple[str, ...] = ()
    # The data sets to make, where the operands do not name them.
    data: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    # What a DuckDB shell must run first to reach the files.
    shell_setup: str = ""
    # The files that the floor decodes, where the operands do not name them.
    files: tuple[str, ...] = ()
    # The left is then a table, and the work is to compare so many commits with their parents: at once, or in a loop.
    commits: int = 0
    in_loop: bool = False
    # The sides are then databases of so many tables, which are compared at once, or in a loop.
    tables: int = 0
    # The files are then loaded as frames of this library, and the work is a call from Python that times itself.
    frames: str = ""


@dataclass(frozen=True)
class Contender:
    name: str
    command: list[str]
    work: Work
    # A floor compares nothing, so it has no counts to read.
    read_counts: Callable[[str], Counts] | None


def printed_counts(output: str) -> Counts:
    if output.lstrip().startswith("{"):
        # A complete result is too long to parse, and starts with its summary.
        summary, _ = json.JSONDecoder().raw_decode(output[output.index("{", output.index('"summary"')) :])
        return Counts(summary["added"], summary["removed"], summary["changed"])
    if line := re.search(r"\+([\d,]+) added +-([\d,]+) removed(?: +~([\d,]+))?", output):
        return Counts(*(int(number.replace(",", "")) for number in line.groups("0")))
    if "no differences" in output.lower():
        return Counts(0, 0, 0)
    raise ValueError("no counts in the output")


def diffly_counts(output: str) -> Counts:
    rows = json.loads(output)["rows"]
    return Counts(rows["n_right_only"], rows["n_left_only"], rows["n_joined_unequal"])


def datacompy_counts(output: str) -> Counts:
    rows = json.loads(output)["row_summary"]
    return Counts(rows["df2_unique"], rows["df1_unique"], rows["unequal_rows"])


def key_flags(flag: str, work: Work) -> list[str]:
    return [flag, work.key] if work.key else []


def summed_counts(output: str) -> Counts:
    def total(pattern: str) -> int:
        return sum(int(number) for number in re.findall(pattern, output))

    return Counts(total(r"\+(\d+) added"), total(r"-(\d+) removed"), total(r"~(\d+) changed"))


def history(name: str, binary: Path, work: Work) -> Contender:
    flags = [*key_flags("-k", work), *work.flags]
    command = [str(binary), "history", work.left, "--changes", "--since=0", *flags]
    if work.in_loop:
        loop = f'for v in $(seq {work.commits}); do "$0" "{work.left}@$v" "$@" || [ $? = 1 ] || exit 2; done'
        command = ["sh", "-c", loop, str(binary), *flags]
    return Contender(name, command, work, summed_counts)


def tables(name: str, binary: Path, work: Work) -> Contender:
    flags = [*key_flags("-k", work), *work.flags]
    command = [str(binary), work.left, work.right, *flags]
    if work.in_loop:
        pair = f'"{work.left}/t$t" "{work.right}/t$t"'
        loop = f'for t in $(seq {work.tables}); do "$0" {pair} "$@" || [ $? = 1 ] || exit 2; done'
        command = ["sh", "-c", loop, str(binary), *flags]
    return Contender(name, command, work, summed_counts)


def lakediff(name: str, binary: Path, work: Work) -> Contender:
    if work.tables:
        return tables(name, binary, work)
    if work.commits:
        return history(name, binary, work)
    command = [str(binary), work.left, work.right, *key_flags("-k", work), *work.flags]
    return Contender(name, command, work, printed_counts)


def peer(name: str, venv: Path, work: Work) -> Contender:
    read_counts = printed_counts
    if name == "lake-sift":
        arguments = [work.left, work.right, *key_flags("-k", work), *work.flags]
    elif name == "datadiffer":
        arguments = ["diff", work.left, work.right, *key_flags("--key", work)]
    elif name == "diffly":
        keys = [f"--primary-key={column}" for column in work.key.split(",") if column]
        arguments, read_counts = [work.left, work.right, *keys, "--rel-tol=0", "--json"], diffly_counts
    else:
        # Without a key, datacompy is given every column to join on.
        key = work.key or ",".join(ORDER_TYPES)
        arguments = ["compare", "--left", work.left, "--right", work.right, "--on", key, "--report-format=json"]
        read_counts = datacompy_counts
    return Contender(name, [str(venv / "bin" / name), *arguments], work, read_counts)


def on_frames(name: str, venv: Path, binary: Path, work: Work) -> Contender:
    root = Path(__file__).resolve().parents[2]
    env = {"LAKEDIFF_BINARY": str(binary), "PYTHONPATH": os.pathsep.join([str(root / "scripts"), str(root / "python")])}
    command = [str(venv / "bin/python"), "-m", "benchmark.frames", name, work.frames, work.left, work.right, work.key]
    return Contender(name, command, replace(work, env=env), printed_counts)


def floor(venv: Path, work: Work) -> Contender:
    """The DuckDB shell decodes every value of both sides, and does next to nothing with them."""

    def scan(file: str) -> str:
        if file.endswith(".csv"):
            return f"read_csv('{file}', auto_detect = false, header = true, columns = {ORDER_TYPES})"
        return f"read_parquet('{file}')"

    queries = "".join(
        f"SELECT any_value(COLUMNS(*)) FROM {scan(file)};" for file in work.files or (work.left, work.right)
    )
    return Contender("floor", [*duckdb_shell(venv), "-c", work.shell_setup + queries], work, None)


def duckdb_shell(venv: Path) -> list[str]:
    """The shell itself, since the command on PATH would add Python's start-up."""
    shell = next(venv.glob("lib/*/site-packages/duckdb_cli/duckdb"))
    shell.chmod(0o755)
    return [str(shell), "-init", "/dev/null"]
