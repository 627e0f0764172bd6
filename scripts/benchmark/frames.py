"""Compares two frames in memory, and prints the counts and the seconds that it took. Loading them is not timed.

Usage: python -m benchmark.frames lakediff|datacompy pandas|polars LEFT RIGHT KEY
"""

import importlib
import json
import sys
import time
from typing import Any

from .tools import Counts


def with_lakediff(tool: Any, library: str, left: Any, right: Any, key: str) -> Counts:
    with tool.diff(left, right, key=key) as result:
        summary = result.summary()
    return Counts(summary["added"], summary["removed"], summary["changed"])


def with_datacompy(tool: Any, library: str, left: Any, right: Any, key: str) -> Counts:
    comparison = getattr(tool, f"{library.title()}Compare")(left, right, join_columns=key)
    comparison.report()
    changed = len(comparison.intersect_rows) - int(comparison.count_matching_rows())
    return Counts(len(comparison.df2_unq_rows), len(comparison.df1_unq_rows), changed)


def main(name: str, library: str, left: str, right: str, key: str) -> None:
    tool, read = importlib.import_module(name), importlib.import_module(library).read_parquet
    frames = read(left), read(right)
    start = time.perf_counter()
    counts = {"lakediff": with_lakediff, "datacompy": with_datacompy}[name](tool, library, frames[0], frames[1], key)
    print(json.dumps({"seconds": time.perf_counter() - start, "summary": counts._asdict()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
