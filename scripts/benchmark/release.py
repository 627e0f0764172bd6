"""The first release, which some targets are a share of."""

import subprocess
import sys
import tempfile
from pathlib import Path

NAME, COMMIT = "release", "8bc5f47"


def binary(checkout: Path, home: Path) -> Path:
    """Builds it from the checkout's history, unless it is there."""
    built = home / f"lakediff-{COMMIT}"
    if not built.exists():
        print(f"bench: building {COMMIT}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as source:
            subprocess.run(["git", "clone", "--quiet", "--no-checkout", checkout, source], check=True)
            subprocess.run(["git", "checkout", "--quiet", "--detach", COMMIT], cwd=source, check=True)
            subprocess.run(["go", "build", "-o", built, "./cmd/lakediff"], cwd=source, check=True)
    return built
