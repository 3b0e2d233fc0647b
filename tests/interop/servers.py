"""Starting servers on loopback."""

import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

# Seconds. Only a hang takes this long, also on a busy machine.
PATIENCE = 300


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
            alarm = threading.Timer(PATIENCE, server.kill)
            alarm.daemon = True
            alarm.start()
            while "listening on " not in said:
                line = server.stderr.readline()
                if not line:
                    sys.exit(f"{command[0]} did not start:\n{said}")
                said += line
            alarm.cancel()
            relay = threading.Thread(target=sys.stderr.writelines, args=[server.stderr])
            relay.start()
            yield Server(said.split()[-1], server)
            server.kill()
            relay.join()
        finally:
            server.kill()


@contextmanager
def pressmark(binary: Path, *place: str | Path) -> Iterator[Server]:
    """Serves a folder that is indexed already, so that no answer is a partial one."""
    subprocess.run([binary, "index", *place], check=True, stdout=subprocess.DEVNULL, timeout=PATIENCE)
    with listening(binary, "serve", *place, "--http", "0") as server:
        yield server


@contextmanager
def reserved_port() -> Iterator[int]:
    """For a server whose address others must know before it starts. While it is held, the system
    gives it to nobody who asks for a free port, but a server with SO_REUSEADDR can listen on it."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]
