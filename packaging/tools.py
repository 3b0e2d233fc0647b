"""Installs pinned tools under the build directory, once for each set of pins."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", CHECKOUT / "target")).resolve()
WINDOWS = sys.platform == "win32"
EXE = ".exe" if WINDOWS else ""


def program(name: str, remedy: str) -> str:
    return shutil.which(name) or sys.exit(f"There is no {name} on PATH. {remedy}")


def installed(name: str, pins: Path, install: Callable[[Path], None]) -> Path:
    home = TARGET / "tools" / name
    record = home / "pins"
    if not record.exists() or record.read_bytes() != pins.read_bytes():
        if home.exists():
            shutil.rmtree(home)
        home.mkdir(parents=True)
        install(home)
        shutil.copyfile(pins, record)
    return home


def python_tools(name: str, requirements: Path) -> Path:
    """The directory that holds their commands, and a Python."""
    commands = "Scripts" if WINDOWS else "bin"

    def install(home: Path) -> None:
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        pip = [home / commands / f"python{EXE}", "-m", "pip", "--disable-pip-version-check"]
        subprocess.run([*pip, "install", "--quiet", "--requirement", requirements], check=True)

    return installed(name, requirements, install) / commands


def node() -> str:
    return program("node", "Install Node.js 20 or later.")


def mcpb_package() -> Path:
    """The official library and command for MCP bundles."""
    lock = CHECKOUT / "packaging/package-lock.json"

    def install(home: Path) -> None:
        for file in lock, lock.with_name("package.json"):
            shutil.copy(file, home)
        npm = program("npm", "Install Node.js 20 or later, with npm.")
        subprocess.run([npm, "ci", "--ignore-scripts", "--no-audit", "--loglevel=error"], cwd=home, check=True)

    return installed("mcpb", lock, install) / "node_modules/@anthropic-ai/mcpb"


def mcpb(*arguments: str | Path) -> None:
    subprocess.run([node(), mcpb_package() / "dist/cli/cli.js", *arguments], check=True)
