"""A Spark cluster of two executor processes on loopback, and the plain join that lakediff is held against there."""

import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .layout import ORDER_TYPES
from .tools import Contender, Work, printed_counts

ROOT = Path(__file__).resolve().parent.parent.parent
# A Spark Connect server's own defaults replace the settings that make the tests quick.
DEFAULTS = {
    "spark.sql.shuffle.partitions": "200",
    "spark.sql.codegen.cache.maxEntries": "100",
    "spark.sql.artifact.isolation.enabled": "true",
    "spark.sql.artifact.isolation.alwaysApplyClassloader": "true",
}
# Two workers of one core and 3 GB each.
CLUSTER = ["--master", "local-cluster[2,1,3072]", "--executor-memory", "3g"]
CLUSTER += [word for name, value in DEFAULTS.items() for word in ("--conf", f"{name}={value}")]
START_SECONDS = 300


@contextmanager
def cluster(folder: Path) -> Iterator[str]:
    """Gives the server's address. It needs what scripts/setup installs."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory(dir=folder) as scratch, (folder / "spark.log").open("wb") as log:
        command = [str(ROOT / "scripts/spark-server"), str(port), scratch, *CLUSTER]
        server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + START_SECONDS
            while not listens(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise SystemExit(f"bench: Spark did not start; see {log.name}")
                time.sleep(0.5)
            yield f"sc://127.0.0.1:{port}"
        finally:
            server.terminate()
            server.wait()


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def plain_join(address: str, folder: Path, work: Work) -> Contender:
    """What someone would write for this one table: it counts the rows that differ, and checks and keeps nothing."""
    client = folder.parent / "sparksql"
    subprocess.run(["go", "build", "-o", client, "./scripts/benchmark/sparksql"], cwd=ROOT, check=True)
    same = " AND ".join(f"l.{column} <=> r.{column}" for column in ORDER_TYPES if column != "id")
    query = f"""
        SELECT concat('+', count_if(l.id IS NULL), ' added -', count_if(r.id IS NULL), ' removed ~',
                      count_if(l.id = r.id AND NOT ({same})))
        FROM parquet.`{folder / work.left}` AS l FULL OUTER JOIN parquet.`{folder / work.right}` AS r ON l.id = r.id"""
    return Contender("a plain join", [str(client), address, query], work, printed_counts)
