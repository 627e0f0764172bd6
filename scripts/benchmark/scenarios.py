"""What is measured, and the target for each."""

from dataclasses import dataclass, replace
from pathlib import Path

from . import layout, release
from .postgres import COPY_OUT, RELADIFF
from .s3 import BUCKET
from .tools import PEERS, Counts, Work


@dataclass(frozen=True)
class Faster:
    than: str
    times: float = 1


@dataclass(frozen=True)
class Within:
    times: float
    of: str


@dataclass(frozen=True)
class Memory:
    gigabytes: float


@dataclass(frozen=True)
class Requests:
    most: int


Target = Faster | Within | Memory | Requests


@dataclass(frozen=True)
class Scenario:
    about: str
    work: Work
    targets: list[Target]
    peers: tuple[str, ...] = ()
    floor: bool = False
    # Other work for lakediff, which a target calls "baseline", and a word on what it is.
    baseline: tuple[str, Work] | None = None
    on_spark: bool = False
    on_postgres: bool = False
    # For work on S3, the seconds that each request waits.
    latency: float | None = None


def edits(rows: int) -> Counts:
    """The counts that follow from edited_orders in orders.sql."""
    return Counts(added=rows // 2000, removed=len(range(2, rows, 2000)), changed=len(range(1, rows, 1000)))


def without_key(counts: Counts) -> Counts:
    return Counts(counts.added + counts.changed, counts.removed + counts.changed, 0)


def scenarios(rows: int, folder: Path) -> dict[str, Scenario]:
    """The order is that of the cost of the data."""
    usual = edits(rows)
    ordered = Work("a.parquet", "b.parquet", usual)
    large = Work("large-parts", "large-b.parquet", edits(rows * layout.LARGE), flags=("--memory-limit=2GB",))
    rewritten = Counts(0, 0, sum(1 for row in layout.rewritten_ids(rows) if row % 100 == 1))
    edited, updated = Counts(0, 0, usual.changed), Counts(0, 0, edits(rows // 5).changed)
    texts = Work(
        "texts-a.parquet", "texts-b.parquet", Counts(0, 0, layout.LONG_TEXTS // 1000), flags=("--memory-limit=1GB",)
    )
    appended = f"{BUCKET}delta-appended"
    sift = ("lake-sift",)

    def delta(name: str) -> Work:
        return Work(f"delta:{name}@0", f"delta:{name}@1", rewritten, data=(name,))

    def iceberg(name: str) -> Work:
        table, env = "iceberg:bench/shop.orders", {"PYICEBERG_CATALOG__BENCH__URI": layout.catalog_uri(folder / name)}
        return Work(f"{table}@before", f"{table}@main", rewritten, data=(name,), env=env)

    def history(commits: int) -> Work:
        name = f"history-{commits}"
        changes = sum(layout.rewritten_by(commit) == 0 for commit in range(1, commits + 1))
        return Work(
            f"delta:{name}", "", Counts(0, 0, changes), flags=("--where=id = 1",), data=(name,), commits=commits
        )

    def tables(count: int) -> Work:
        files = (f"{count}-a.duckdb", f"{count}-b.duckdb")
        expected = Counts(*(n * (count // layout.EDITED_TABLES) for n in edits(layout.TABLE_ROWS)))
        return Work(f"duckdb:{files[0]}", f"duckdb:{files[1]}", expected, data=files, tables=count)

    def against_sift(about: str, work: Work, times: float) -> Scenario:
        return Scenario(about, work, [Faster("lake-sift", times)], sift)

    def against_all(about: str, work: Work, peers: tuple[str, ...] = PEERS) -> Scenario:
        return Scenario(about, work, [Faster(peer) for peer in peers], peers, floor=True)

    def against_self(about: str, work: Work, baseline: tuple[str, Work], *targets: Target) -> Scenario:
        return Scenario(about, work, list(targets), baseline=baseline)

    def against_floor(about: str, work: Work, times: float) -> Scenario:
        return Scenario(about, work, [Within(times, "floor")], floor=True)

    def against_release(about: str, work: Work, times: float) -> Scenario:
        return Scenario(about, work, [Within(times, release.NAME)], (release.NAME,), floor=True)

    def pair(name: str, changed: int) -> Work:
        return Work(f"{name}-a.parquet", f"{name}-b.parquet", Counts(0, 0, changed))

    def in_step(about: str, wide: str, narrow: str, narrow_about: str) -> Scenario:
        baseline = (narrow_about, pair(narrow, layout.FEW_ROWS))
        return against_self(about, pair(wide, layout.FEW_ROWS), baseline, Within(10, "baseline"))

    def of_files(work: Work, expected: Counts) -> Work:
        files = tuple(f"{work.data[0]}/_{age}/*.parquet" for age in ("old", "new"))
        return replace(work, expected=expected, files=files)

    def on_postgres(about: str, right: str, expected: Counts, flags: tuple[str, ...], *targets: Target) -> Scenario:
        work = Work("postgres:a/orders", right, expected, flags=flags, data=("half-a.parquet", "half-b.parquet"))
        peers = (RELADIFF,) if right.startswith("postgres:") else ()
        return Scenario(f"half the rows, {about}", work, list(targets), peers, on_postgres=True)

    def of_frames(library: str) -> Scenario:
        work = Work("half-a.parquet", "half-b.parquet", edits(rows // 2), frames=library.lower())
        about = f"half the rows, as two {library} frames in memory"
        return Scenario(about, work, [Faster("datacompy", 3)], ("datacompy",))

    return {
        "tiny": against_sift("two files of 3 rows", Work("tiny-a.parquet", "tiny-b.parquet", Counts(1, 1, 1)), 3),
        "wide": against_sift(
            "2,000 columns, 1,000 rows", Work("wide-a.parquet", "wide-b.parquet", Counts(0, 0, 10)), 1
        ),
        "ordered": Scenario(
            "same row order", ordered, [Faster("lake-sift", 4), Memory(0.7), Within(2.7, "floor")], PEERS, floor=True
        ),
        "one-cell": against_floor("one cell changed", Work("a.parquet", "one-cell.parquet", Counts(0, 0, 1)), 0.7),
        "edited": against_floor("one column changed in 0.1% of rows", Work("a.parquet", "edited.parquet", edited), 1.3),
        "rewritten": against_floor("as edited, no bytes in common", Work("a.parquet", "rewritten.parquet", edited), 2),
        "delta-update": against_floor("a fifth of the rows in one file", of_files(delta("delta-update"), updated), 1.5),
        "iceberg-update": against_floor(
            "a fifth of the rows in one file", of_files(iceberg("iceberg-update"), updated), 1.5
        ),
        "compaction": against_floor("100 files into one", of_files(delta("delta-compacted"), Counts(0, 0, 0)), 2),
        "json": against_sift("the complete result as JSON", replace(ordered, flags=("--json",)), 4.5),
        "findings": against_self(
            "the cost of findings",
            ordered,
            ("--summary", replace(ordered, flags=("--summary",))),
            Within(1.15, "baseline"),
        ),
        "repeated-key": against_self(
            "the error for a key with 5 values",
            replace(ordered, key="status", expected=None),
            ("ordered", ordered),
            Faster("baseline"),
        ),
        "identical": against_sift("two identical files", Work("a.parquet", "copy-of-a.parquet", Counts(0, 0, 0)), 10),
        "composite-key": against_all("a key of two columns", replace(ordered, key="customer_id,id")),
        "no-key": against_all(
            "whole rows as multisets",
            replace(ordered, key="", expected=without_key(usual)),
            peers=("datacompy",),  # The others count no rows without a key.
        ),
        "shuffled": against_sift("right side shuffled", replace(ordered, right="shuffled.parquet"), 2.5),
        "delta": against_sift("1 file of 100 rewritten", delta("delta"), 30),
        "iceberg": against_sift("1 file of 100 rewritten", iceberg("iceberg"), 30),
        "tables": against_self(
            "200 tables of 10,000 rows, of which 20 differ",
            tables(200),
            ("200 single runs", replace(tables(200), in_loop=True)),
            Faster("baseline", 4),
        ),
        "many-tables": against_self("2,000 such tables", tables(2000), ("tables", tables(200)), Within(11, "baseline")),
        "history": against_self(
            "one row through 200 commits",
            history(200),
            ("a loop of diffs", replace(history(200), in_loop=True)),
            Faster("baseline", 10),
        ),
        "long-history": against_self(
            "one row through 2,000 commits", history(2000), ("history", history(200)), Within(11, "baseline")
        ),
        "text-key": against_all("a random key of 36 characters", Work("text-a.parquet", "text-b.parquet", usual)),
        "nested": against_all("structs and lists", Work("nested-a.parquet", "nested-b.parquet", usual)),
        "pandas": of_frames("pandas"),
        "polars": of_frames("Polars"),
        "all-changed": Scenario(
            "every row changed, JSON to a file, a limit of 1 GB",
            Work("a.parquet", "all-changed.parquet", Counts(0, 0, rows), flags=("--json", "--memory-limit=1GB")),
            [Memory(2)],
        ),
        "csv": Scenario(
            "two CSV files, a limit of 1 GB",
            Work("a.csv", "b.csv", edits(layout.csv_rows(rows)), flags=("--memory-limit=1GB",)),
            [Memory(1.5), Within(2.5, "floor")],
            floor=True,
        ),
        "one-column": against_floor("one of 8 columns changed in every row", pair("eight", rows), 4),
        "one-of-300": against_floor("the same of 300 columns", pair("300", layout.rows_of_300(rows)), 4),
        "every-cell": against_release(
            "every cell changed", Work("a.parquet", "every-cell.parquet", Counts(0, 0, rows)), 0.25
        ),
        "csv-no-key": against_release(
            "two CSV files with no key", Work("a.csv", "b.csv", without_key(edits(layout.csv_rows(rows))), key=""), 0.35
        ),
        "long-texts": Scenario("100,000 texts of 10 KB, a limit of 1 GB", texts, [Memory(1.5)]),
        "long-shuffled": Scenario(
            "as long-texts, right side shuffled", replace(texts, right="texts-shuffled.parquet"), [Memory(1.5)]
        ),
        "many-columns": in_step("10,000 columns", "10000", "1000", "1,000 columns"),
        "many-fields": in_step("a struct of 1,990 fields", "struct-1990", "struct-200", "200 fields"),
        "large-delta": against_self(
            "1 file of 1,000 rewritten", delta("large-delta"), ("delta", delta("delta")), Within(2, "baseline")
        ),
        "large-iceberg": against_self(
            "1 file of 1,000 rewritten",
            iceberg("large-iceberg"),
            ("iceberg", iceberg("iceberg")),
            Within(2, "baseline"),
        ),
        "large-ordered": against_self(
            "10 times the rows, the left in 1,000 files, a limit of 2 GB",
            large,
            ("ordered", ordered),
            Memory(3),
            Within(12, "baseline"),
        ),
        "large-shuffled": Scenario(
            "as large-ordered, right side shuffled", replace(large, right="large-shuffled.parquet"), [Memory(3)]
        ),
        # Last, since these need scripts/setup, and end the run without it.
        "s3": Scenario(
            "two folders of 100 files on S3, 30 ms away",
            Work(
                f"{BUCKET}parts",
                f"{BUCKET}edited-parts",
                usual,
                data=("parts", "edited-parts"),
                files=(f"{BUCKET}parts/*.parquet", f"{BUCKET}edited-parts/*.parquet"),
            ),
            [Requests(650), Within(1.5, "floor")],
            floor=True,
            latency=0.03,
        ),
        "s3-append": Scenario(
            "the last of 60 appends to a Delta table on S3, with a UUID as the key",
            Work(f"delta:{appended}@^", f"delta:{appended}", Counts(1000, 0, 0), data=("delta-appended",)),
            [Requests(245)],
            latency=0.03,
        ),
        "postgres": on_postgres(
            "PostgreSQL against Parquet, a limit of 1 GB",
            "half-b.parquet",
            edits(rows // 2),
            ("--memory-limit=1GB",),
            Within(1.5, COPY_OUT),
            Memory(1.5),
        ),
        "postgres-pair": on_postgres(
            "two PostgreSQL databases", "postgres:b/orders", edits(rows // 2), (), Faster(RELADIFF, 10)
        ),
        "postgres-same": on_postgres(
            "two equal PostgreSQL databases", "postgres:copy_of_a/orders", Counts(0, 0, 0), (), Faster(RELADIFF)
        ),
        "spark": Scenario(
            "on Spark, with two executor processes", ordered, [Within(1.5, "a plain join")], on_spark=True
        ),
    }
