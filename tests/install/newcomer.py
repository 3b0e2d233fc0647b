"""Someone with an empty home directory, a folder of notes and no Rust."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Command = list[str | Path]

ANSWER = "High water is at noon."
SEARCH = {"name": "search_knowledge", "arguments": {"query": "when is high water?"}}
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
PATIENCE_SECONDS = 300


class Newcomer:
    def __init__(self, home: Path, commands: Path) -> None:
        self.home = home
        self.folder = home / "Mes carnets d'été"
        self.folder.mkdir()
        (self.folder / "harbour.md").write_text(f"# Harbour\n\n## Tides\n\n{ANSWER}\n")
        foreign = ("CARGO", "RUST", "XDG_", "PRESSMARK_", "PIPX_")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
        self.environment |= dict.fromkeys(["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"], str(home))
        self.environment |= {
            "PATH": str(commands),
            "PIPX_HOME": str(home / "pipx"),
            "PIPX_BIN_DIR": str(home / "bin"),
            "UV_CACHE_DIR": str(home / "uv"),
            "UV_PYTHON": sys.executable,
            # The wheel must be all that it takes.
            "UV_OFFLINE": "1",
        }
        assert not any(shutil.which(name, path=commands) for name in ["cargo", "rustc", "cc", "pressmark"])

    def run(self, command: Command) -> str:
        options: dict[str, Any] = {"cwd": self.home, "env": self.environment, "timeout": PATIENCE_SECONDS}
        outcome = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", **options)
        assert outcome.returncode == 0, f"{command}\n{outcome.stdout}{outcome.stderr}"
        return outcome.stdout

    @contextmanager
    def started(self, command: Command, **pipes: Any) -> Iterator[subprocess.Popen[str]]:
        with subprocess.Popen(command, cwd=self.home, env=self.environment, encoding="utf-8", **pipes) as server:
            watchdog = threading.Timer(PATIENCE_SECONDS, server.kill)
            watchdog.start()
            try:
                yield server
            finally:
                watchdog.cancel()
                server.kill()

    def asks_over_stdio(self, command: Command) -> None:
        """Searches as a host does, and opens the citation."""
        with self.started(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

            def send(**message: Any) -> None:
                print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

            def call(number: int, method: str, params: object) -> Any:
                send(id=number, method=method, params=params)
                for reply in map(json.loads, server.stdout or []):
                    if reply.get("id") == number:
                        assert "result" in reply, reply
                        return reply["result"]
                raise AssertionError(f"{command} ended without answering {method}")

            call(1, "initialize", HELLO)
            send(method="notifications/initialized")
            best = call(2, "tools/call", SEARCH)["structuredContent"]["matches"][0]
            assert ANSWER in best["snippet"], best
            assert re.fullmatch(r"policy://docs/harbour/versions/1-\w+/sections/tides", best["cite"]), best
            assert ANSWER in call(3, "resources/read", {"uri": best["cite"]})["contents"][0]["text"]
            server.communicate()
            assert server.returncode == 0

    def waits_for_http(self, command: Command) -> None:
        """Starts a server, hears that it is alive, and stops it as systemd and Docker do."""
        with self.started(command, stderr=subprocess.PIPE) as server:
            said = ""
            while not (address := re.search(r"http://127\.0\.0\.1:\d+", said)):
                line = server.stderr.readline() if server.stderr else ""
                assert line, f"{command} ended with: {said}"
                said += line
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(f"{address[0]}/healthz") as response:
                assert response.status == 200
            server.terminate()
            server.communicate()
            assert server.returncode == 0
