"""Times lakediff in turn with its peers, checks every run's counts, and prints the results against the targets."""

import argparse
import os
import platform
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from . import layout, measure, postgres, release, report, s3, spark, tools
from .process import Caps
from .scenarios import Scenario, scenarios

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PEERS = (*tools.PEERS, postgres.RELADIFF, release.NAME)


def parse_arguments() -> argparse.Namespace:
    known = scenarios(0, Path())
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description=__doc__,
        epilog="scenarios:\n" + "\n".join(f"  {name:16}{scenario.about}" for name, scenario in known.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("scenarios", nargs="*", metavar="SCENARIO", help="default: all")
    add("--rows", type=int, default=10_000_000, help="default: 10 million, the size that the targets are for")
    add("--dir", type=Path, default=ROOT / ".bench", help="where the data and the peers are kept (default: .bench)")
    add("--prepare", action="store_true", help="only install the peers and make the data")
    add("--binary", type=Path, help="the lakediff to time (default: build this checkout)")
    add("--peers", default=",".join(PEERS), help="some of %(default)s, or none")
    add("--repeat", type=int, default=3, help="runs to take the median of (default: 3)")
    add("--peer-repeat", type=int, help="the same for the peers (default: as --repeat)")
    add("--peer-seconds", type=float, default=300, help="stop a peer after this long (default: 300)")
    add("--max-gb", type=float, default=machine_gigabytes() * 0.75, help="stop any tool at this much memory")
    options = parser.parse_intermixed_args()
    options.scenarios = options.scenarios or list(known)
    options.peers = [] if options.peers == "none" else options.peers.split(",")
    if unknown := (set(options.scenarios) - set(known)) | (set(options.peers) - set(PEERS)):
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    if options.rows < 10_000 or options.rows % layout.FILES:
        parser.error(f"--rows must be at least 10000, and a multiple of {layout.FILES}")
    if options.repeat < 1:
        parser.error("--repeat must be at least 1")
    return options


def machine_gigabytes() -> int:
    return round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9)


def install_peers(venv: Path) -> None:
    requirements, installed = HERE / "requirements.txt", venv / "installed.txt"
    if not installed.exists() or installed.read_text() != requirements.read_text():
        print("bench: installing the peers", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([venv / "bin/pip", "install", "--quiet", "--requirement", requirements], check=True)
        installed.write_text(requirements.read_text())


def generate(venv: Path, folder: Path, rows: int, scenario: Scenario) -> None:
    """This is a process of its own also because a child's peak memory starts from its parent's."""
    works = [scenario.work] + ([scenario.baseline[1]] if scenario.baseline else [])
    names = [name for work in works for name in work.data or (work.left, work.right)]
    command = [str(venv / "bin/python"), "-m", "benchmark.generate", str(folder), str(rows), *names]
    subprocess.run(command, env={**os.environ, "RUST_LOG": "error"}, check=True)


def peer(name: str, venv: Path, work: tools.Work) -> tools.Contender:
    if name == release.NAME:
        return tools.lakediff(name, release.binary(ROOT, venv.parent), work)
    return postgres.reladiff(venv, work) if name == postgres.RELADIFF else tools.peer(name, venv, work)


def entries(scenario: Scenario, binary: Path, venv: Path, options: argparse.Namespace) -> list[measure.Entry]:
    ours = [tools.lakediff("lakediff", binary, scenario.work)]
    if scenario.baseline:
        ours.append(tools.lakediff("baseline", binary, scenario.baseline[1]))
    if scenario.floor:
        ours.append(tools.floor(venv, scenario.work))
    if scenario.on_postgres and not scenario.peers:
        ours.append(postgres.copy_out(venv, scenario.work))
    peers = [peer(name, venv, scenario.work) for name in scenario.peers if name in options.peers]
    if scenario.work.frames:
        ours, peers = ([tools.on_frames(c.name, venv, binary, c.work) for c in group] for group in (ours, peers))
    our_caps, peer_caps = Caps(float("inf"), options.max_gb), Caps(options.peer_seconds, options.max_gb)
    return [measure.Entry(contender, options.repeat, our_caps) for contender in ours] + [
        measure.Entry(contender, options.peer_repeat or options.repeat, peer_caps) for contender in peers
    ]


def run(
    scenario: Scenario, binary: Path, venv: Path, folder: Path, options: argparse.Namespace
) -> dict[str, measure.Measurement]:
    if scenario.on_postgres:
        with postgres.server(venv, folder, scenario.work) as env:
            connected = replace(scenario, work=replace(scenario.work, env=env))
            return measure.in_turn(entries(connected, binary, venv, options), folder)
    if scenario.latency is not None:
        with s3.server(folder, scenario.latency) as store:
            work = replace(scenario.work, env=store.env(), shell_setup=store.shell_setup())
            return measure.in_turn(entries(replace(scenario, work=work), binary, venv, options), folder, store.requests)
    if not scenario.on_spark:
        return measure.in_turn(entries(scenario, binary, venv, options), folder)
    with spark.cluster(folder) as address:
        work = replace(scenario.work, flags=(f"--engine={address}",))
        contenders = [
            tools.lakediff("lakediff", binary, work),
            tools.lakediff("lakediff --summary", binary, replace(work, flags=(*work.flags, "--summary"))),
            spark.plain_join(address, folder, work),
        ]
        caps = Caps(float("inf"), options.max_gb)
        print("  warming up the JVMs", file=sys.stderr)
        measure.in_turn([measure.Entry(contender, 1, caps) for contender in contenders], folder)
        return measure.in_turn([measure.Entry(contender, options.repeat, caps) for contender in contenders], folder)


def build(binary: Path) -> Path:
    subprocess.run(["go", "build", "-o", binary, "./cmd/lakediff"], cwd=ROOT, check=True)
    return binary


def main() -> int:
    options = parse_arguments()
    home = options.dir.resolve()
    venv, folder = home / "venv", home / str(options.rows)
    folder.mkdir(parents=True, exist_ok=True)
    known = scenarios(options.rows, folder)
    install_peers(venv)
    for name in options.scenarios:
        generate(venv, folder, options.rows, known[name])
    if options.prepare:
        return 0

    binary = options.binary.resolve() if options.binary else build(home / "lakediff")
    results: report.Results = {}
    try:
        for name in options.scenarios:
            print(f"bench: {name}", file=sys.stderr)
            results[name] = known[name], run(known[name], binary, venv, folder, options)
    finally:
        # What was measured before a Ctrl-C is still worth having.
        machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, {machine_gigabytes()} GB"
        print(f"{options.rows:,} rows, on {machine}. Times and memory are medians.\n")
        print("\n".join(report.tables(results)))
    return int(any(measured["lakediff"].failure for _, measured in results.values()))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"bench: {error}")
