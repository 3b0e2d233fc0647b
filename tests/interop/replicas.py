"""Two replicas behind nginx, each with its own index, and a provider that admits people by group."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from servers import PATIENCE, listening, pressmark, reserved_port

CLIENTS = 8
# For each client, before a replica is killed and again afterwards.
ROUNDS = 40
WORDS = "Sabbaticals last six months"
RULES = """
[http]
url = "{url}"
requests_per_second = 100_000

[oauth]
issuer = "{issuer}"
groups_claim = "groups"
client_id = "page"

[tenants.company]
path = "."
members = {{ assistant = "owner" }}
admit = {{ Everyone = "staff" }}
groups.hr = {{ only = ["leave.md"], admit = ["HR"] }}
groups.finance = {{ admit = ["Finance"] }}
"""
# The directives that docs/deployment.md gives, without TLS.
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr crit;
events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; scgi_temp_path scgi; uwsgi_temp_path uwsgi;
    upstream pressmark {{ server {0}; server {1}; keepalive 32; keepalive_timeout 20s; }}
    server {{
        listen 127.0.0.1:{port};
        large_client_header_buffers 4 32k;
        proxy_buffer_size 32k;
        proxy_buffers 4 32k;
        proxy_http_version 1.1;
        proxy_set_header Connection "";
        proxy_set_header Host $host;
        proxy_buffering off;
        proxy_next_upstream error timeout non_idempotent;
        location / {{ proxy_pass http://pressmark; }}
    }}
}}
"""

fetch = build_opener(ProxyHandler({})).open


class Client:
    """Of the earlier protocol, whose session begins at one replica and is used at both."""

    def __init__(self, url: str, token: str) -> None:
        self.url = url
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        client = {"name": "replicas", "version": "1"}
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        with self.post("initialize", hello) as reply:
            self.headers["Mcp-Session-Id"] = reply.headers["Mcp-Session-Id"]

    def post(self, method: str, params: dict[str, Any]) -> Any:
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return fetch(Request(self.url, json.dumps(message).encode(), self.headers), timeout=PATIENCE)

    def call(self, tool: str, **arguments: str) -> Any:
        with self.post("tools/call", {"name": tool, "arguments": arguments}) as reply:
            return json.load(reply)["result"]["structuredContent"]

    def cite_and_read(self) -> Any:
        found = self.call("search_knowledge", query="sabbaticals")["matches"][0]
        assert WORDS in self.call("read_document", uri=found["cite"])["text"]
        return found


def wait_until(condition: Callable[[], bool]) -> None:
    end = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < end, "gave up waiting"
        time.sleep(0.005)


def accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def program(*names: str) -> str:
    path = os.environ["PATH"] + os.pathsep + "/usr/sbin"
    found = next(filter(None, (shutil.which(name, path=path) for name in names)), None)
    return found or sys.exit(f"There is no {names[0]}. Install it, as with: apt-get install {names[0]}")


@contextmanager
def nginx(scratch: Path, port: int, upstreams: list[str]) -> Iterator[None]:
    (scratch / "nginx.conf").write_text(NGINX.format(*upstreams, port=port))
    with subprocess.Popen([program("nginx"), "-p", scratch, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        try:
            wait_until(lambda: proxy.poll() is not None or accepts(port))
            assert proxy.poll() is None, "nginx did not start"
            yield
        finally:
            proxy.kill()


def check_failover(url: str, token: str, replica: subprocess.Popen[str]) -> int:
    """Returns how many requests were answered. Any that fails raises."""
    rounds = [0] * CLIENTS
    stop = threading.Event()

    def work(number: int) -> None:
        client = Client(url, token)
        while not stop.is_set():
            client.cite_and_read()
            rounds[number] += 1

    with ThreadPoolExecutor(CLIENTS) as pool:
        runs = [pool.submit(work, number) for number in range(CLIENTS)]

        def keep_asking() -> None:
            goal = max(rounds) + ROUNDS
            wait_until(lambda: min(rounds) >= goal or any(run.done() for run in runs))

        try:
            keep_asking()
            replica.kill()
            replica.wait()
            keep_asking()
        finally:
            stop.set()
        for run in runs:
            run.result()
    return 2 * sum(rounds)


def check_audit(scratch: Path) -> None:
    """Between them, the replicas have recorded what sign-in.js did."""
    logs = (log.read_text() for log in scratch.glob("replica-*/audit.jsonl"))
    lines = [json.loads(line) for log in logs for line in log.splitlines()]
    events = sorted((line["action"], line.get("user", "")) for line in lines if "sign-" in line["action"])
    ada, bo = "ada+Everyone+HR", "bo+Everyone+Finance"
    assert events == [("sign-in", ada), ("sign-in", bo), ("sign-out", ada)], events


def check(binary: Path, tools: Path, scratch: Path) -> None:
    secret = os.environ["PRESSMARK_CLIENT_SECRET"] = secrets.token_hex()
    with ExitStack() as stack:
        port = stack.enter_context(reserved_port())
        origin = f"http://127.0.0.1:{port}"
        url, docs = f"{origin}/mcp", scratch / "company"
        provider = ["node", tools / "provider.js", "assistant", secret, "docs", f"{origin}/page/callback"]
        issuer = stack.enter_context(listening(*provider)).url
        docs.mkdir()
        (docs / "pressmark.toml").write_text(RULES.format(url=url, issuer=issuer))
        replicas = []
        # The first index knows an earlier text too, so the two number the same words differently.
        for name, filler in [("replica-1", "Ask early.\n\n"), ("replica-2", "Ask in writing.\n\n")]:
            (docs / "leave.md").write_text(f"# Leave\n\n{filler * 80}## Long absences\n\n{WORDS}.\n")
            replicas.append(stack.enter_context(pressmark(binary, docs, "--index", scratch / name)))
        stack.enter_context(nginx(scratch, port, [urlsplit(it.url).netloc for it in replicas]))
        grant = {"grant_type": "client_credentials", "client_id": "assistant", "client_secret": secret}
        with fetch(f"{issuer}/token", urlencode({**grant, "resource": url}).encode(), PATIENCE) as reply:
            token = json.load(reply)["access_token"]

        cited = Client(url, token).cite_and_read()["url"]
        chromium = program("chromium", "chromium-browser", "google-chrome")
        subprocess.run(["node", tools / "sign-in.js", chromium, cited, WORDS], check=True, timeout=PATIENCE)
        check_audit(scratch)
        print("ok: in Chromium, a citation opens after sign-in for its group alone, across two replicas")
        answered = check_failover(url, token, replicas[0].process)
        print(f"ok: one of two replicas was killed, and none of {answered} requests failed")
