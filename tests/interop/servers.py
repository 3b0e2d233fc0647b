"""Starting servers on loopback."""

import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Server:
    url: str
    process: subprocess.Popen[str]


@contextmanager
def listening(*command: str | Path) -> Iterator[Server]:
    """Runs a server, which announces its URL on stderr."""
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        try:
            said = ""
            while "listening on " not in said:
                line = server.stderr.readline()
                if not line:
                    sys.exit(f"{command[0]} did not start:\n{said}")
                said += line
            threading.Thread(target=sys.stderr.writelines, args=[server.stderr]).start()
            yield Server(said.split()[-1], server)
        finally:
            server.terminate()
            server.wait()


def free_port() -> int:
    """For a server whose address others must know before it starts."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
