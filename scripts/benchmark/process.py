"""Runs one command, and takes its wall time and peak resident memory."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

HEAD_BYTES = 4_000_000


@dataclass(frozen=True)
class Caps:
    seconds: float
    gigabytes: float


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    exit_code: int
    stdout_head: str
    stderr: str
    passed_cap: str | None


class Watchdog(threading.Thread):
    def __init__(self, process: subprocess.Popen[bytes], caps: Caps) -> None:
        super().__init__(daemon=True)
        self.process, self.caps = process, caps
        self.finished = threading.Event()
        self.passed_cap: str | None = None

    def run(self) -> None:
        deadline = time.monotonic() + self.caps.seconds
        while not self.passed_cap and not self.finished.wait(0.5):
            ps = subprocess.run(["ps", "-o", "rss=", "-p", str(self.process.pid)], capture_output=True, check=False)
            if time.monotonic() > deadline:
                self.passed_cap = f"stopped after {self.caps.seconds:g} s"
            elif int(ps.stdout.strip() or 0) * 1024 > self.caps.gigabytes * 1e9:
                self.passed_cap = f"stopped at {self.caps.gigabytes:g} GB"
        if self.passed_cap and not self.finished.is_set():
            os.kill(self.process.pid, 9)


def run(command: list[str], folder: Path, env: dict[str, str], caps: Caps) -> Run:
    """Output goes to a file, and that and any spilled data are removed afterwards."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        stdout_path, stderr_path = Path(scratch, "stdout"), Path(scratch, "stderr")
        with stdout_path.open("wb") as stdout, stderr_path.open("wb") as stderr:
            start = time.perf_counter()
            process = subprocess.Popen(
                command,
                cwd=folder,
                env={**os.environ, **env, "TMPDIR": scratch},
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
            )
            watchdog = Watchdog(process, caps)
            watchdog.start()
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            watchdog.finished.set()
            process.returncode = os.waitstatus_to_exitcode(status)
        with stdout_path.open(errors="replace") as output:
            head = output.read(HEAD_BYTES)
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        errors = stderr_path.read_text(errors="replace")
        return Run(seconds, peak_bytes, process.returncode, head, errors, watchdog.passed_cap)
