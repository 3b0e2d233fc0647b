"""An MCP connection over stdio, with no more than timing a tool call needs."""

import itertools
import json
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

from errors import ComparisonError
from process import Command, environment

Json = dict[str, Any]

HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "pressmark-compare", "version": "1"},
}


class Connection:
    def __init__(self, process_id: int, requests: IO[bytes], replies: IO[bytes]) -> None:
        self.process_id = process_id
        self._requests = requests
        self._replies = replies
        self._ids = itertools.count(1)

    def notify(self, method: str) -> None:
        self._send({"method": method})

    def ask(self, method: str, params: Mapping[str, object]) -> Json:
        """The request's result. Notifications that come before it are skipped."""
        request_id = next(self._ids)
        self._send({"id": request_id, "method": method, "params": params})
        for message in map(_decode, self._replies):
            if message.get("id") == request_id and "method" not in message:
                if "error" in message:
                    raise ComparisonError(f"{method} was refused: {message['error']}")
                result: Json = message["result"]
                return result
        raise ComparisonError(f"the server exited during {method}")

    def _send(self, message: Json) -> None:
        self._requests.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._requests.flush()


@contextmanager
def connect(command: Command, variables: Mapping[str, str]) -> Iterator[Connection]:
    """Starts a server and shakes hands. The server ends with the block."""
    with subprocess.Popen(
        command,
        env=environment(variables),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as server:
        assert server.stdin and server.stdout
        try:
            connection = Connection(server.pid, server.stdin, server.stdout)
            connection.ask("initialize", HELLO)
            connection.notify("notifications/initialized")
            yield connection
        finally:
            # Not every server exits when its input closes, and its state is thrown away.
            server.kill()


def _decode(line: bytes) -> Json:
    try:
        message: Json = json.loads(line)
    except ValueError as error:
        raise ComparisonError(f"the server wrote {line[:200]!r}, which is not JSON") from error
    return message
