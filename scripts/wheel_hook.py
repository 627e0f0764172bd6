"""Builds the command for a wheel, which installs it in the environment's scripts folder."""

import json
import os
import platform
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The systems for which DuckDB's driver has libraries, by Go's names. A Linux binary needs the C library that it was
# built with, so it is left to auditwheel to verify, and then to claim, a manylinux tag.
PLATFORM_TAGS = {
    "linux/amd64": "linux_x86_64",
    "linux/arm64": "linux_aarch64",
    "darwin/amd64": "macosx_{macos}_0_x86_64",
    "darwin/arm64": "macosx_{macos}_0_arm64",
    "windows/amd64": "win_amd64",
}


class BinaryHook(BuildHookInterface):  # type: ignore[type-arg]  # Its parameters differ between releases of hatchling.
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        settings = self.go_settings()
        system = f"{settings['GOOS']}/{settings['GOARCH']}"
        if system not in PLATFORM_TAGS:
            raise SystemExit(f"lakediff cannot be built for {system}, only for {', '.join(PLATFORM_TAGS)}.")
        macos = oldest_macos() if settings["GOOS"] == "darwin" else ""

        self.stage = tempfile.TemporaryDirectory(prefix="lakediff-wheel-")
        binary = Path(self.stage.name, "lakediff" + settings["GOEXE"])
        notices = Path(self.stage.name, "THIRD-PARTY-NOTICES")
        # These flags reach only the linker, so whatever Go has compiled before is used again.
        flags = ["-buildvcs=false", f"-ldflags=-s -w -X main.release=v{self.metadata.version}"]
        self.go("build", *flags, "-o", str(binary), "./cmd/lakediff")
        notices.write_bytes(self.go("run", "./scripts/notices"))

        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + PLATFORM_TAGS[system].format(macos=macos)
        build_data["shared_scripts"][str(binary)] = binary.name
        build_data["extra_metadata"][str(notices)] = notices.name

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.stage.cleanup()

    def go_settings(self) -> dict[str, str]:
        """Returns what Go builds for, once it is clear that Go and its C compiler are there."""
        if not shutil.which("go"):
            raise SystemExit("Building lakediff needs Go, which is not on PATH. Install Go, or use a built wheel.")
        settings: dict[str, str] = json.loads(self.go("env", "-json", "GOOS", "GOARCH", "GOEXE", "CC"))
        compiler = shlex.split(settings["CC"], posix=False)[0].strip("\"'")
        if not shutil.which(compiler):
            raise SystemExit(
                f"Building lakediff needs a C compiler to link DuckDB, and {compiler} is not on PATH. "
                "Install it, or name another in CC."
            )
        return settings

    def go(self, *arguments: str) -> bytes:
        environment = {**os.environ, "CGO_ENABLED": "1", "GOWORK": "off"}
        done = subprocess.run(["go", *arguments], cwd=self.root, env=environment, stdout=subprocess.PIPE)
        if done.returncode != 0:
            raise SystemExit(f"Building lakediff failed in `go {arguments[0]}`, whose message is above.")
        return done.stdout


def oldest_macos() -> str:
    """Returns the major release of macOS that the compiler is to build for, which by default is this machine's."""
    target = os.environ.setdefault("MACOSX_DEPLOYMENT_TARGET", platform.mac_ver()[0].partition(".")[0] + ".0")
    major, _, minor = target.partition(".")
    # A wheel's tag cannot name a minor release, and Go needs macOS 12.
    if not major.isdigit() or int(major) < 12 or minor.strip("0."):
        raise SystemExit(f"Set MACOSX_DEPLOYMENT_TARGET to 12.0 or a later major release, in place of {target}.")
    return major
