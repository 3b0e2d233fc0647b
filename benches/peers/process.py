"""Runs commands, and reads what the system knows of a running one."""

import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from errors import ComparisonError

Command = Sequence[str | Path]


def run(command: Command, variables: Mapping[str, str] | None = None) -> None:
    """Runs a command quietly. If it fails, the error has the end of what it said."""
    finished = subprocess.run(command, env=environment(variables), capture_output=True, check=False)
    if finished.returncode != 0:
        said = finished.stderr.decode(errors="replace")[-2000:]
        raise ComparisonError(f"{shlex.join(map(str, command))} failed\n{said}")


def environment(variables: Mapping[str, str] | None) -> dict[str, str]:
    return {**os.environ, **(variables or {})}


def heap_bytes(process_id: int) -> int | None:
    """Resident memory that no file backs. Only Linux reports it."""
    status = Path(f"/proc/{process_id}/status")
    if not status.exists():
        return None
    fields = dict(line.split(":", 1) for line in status.read_text().splitlines())
    return int(fields["RssAnon"].removesuffix("kB")) * 1024
