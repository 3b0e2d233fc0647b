"""Serves a copy of the sample corpus, and runs each check. Started by `run`."""

import asyncio
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import replicas
import sdk
from servers import PATIENCE, listening, pressmark

HERE = Path(__file__).parent
SCOPE = "docs:read"
PROTOCOLS = ["2025-11-25", "2026-07-28"]


def check_conformance(url: str, tools: Path, protocol: str) -> None:
    suite = tools / "node_modules/.bin/conformance"
    baseline = HERE / "needs-fixtures.yml"
    options = ["--suite", "all", "--spec-version", protocol, "--expected-failures", str(baseline)]
    command = [suite, "server", "--url", url, *options]
    outcome = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    if outcome.returncode != 0:
        sys.exit(outcome.stdout + outcome.stderr)
    print(f"ok: the conformance suite, {protocol}")


def main(binary: Path, tools: Path) -> None:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        docs = shutil.copytree(HERE.parents[1] / "corpus", scratch / "docs")
        place = [str(docs), "--index", str(scratch / "index")]
        secret = secrets.token_hex()
        provider = ["node", tools / "provider.js", "sam", secret, SCOPE, "http://127.0.0.1/unused"]
        issuer = stack.enter_context(listening(*provider)).url
        with (docs / "pressmark.toml").open("a") as rules:
            rules.write(f"\n[oauth]\nissuer = '{issuer}'\nscopes = ['{SCOPE}']\n")
        url = stack.enter_context(pressmark(binary, *place)).url
        create = [str(binary), "token", "create", *place, "--user", "omar"]
        token = subprocess.check_output(create, text=True).strip()

        asyncio.run(asyncio.wait_for(sdk.check_token(url, token, docs), PATIENCE))
        print("ok: the Python SDK with a token, in both eras")
        asyncio.run(asyncio.wait_for(sdk.check_oauth(url, issuer, "sam", secret, SCOPE), PATIENCE))
        print("ok: the Python SDK with a token from an OpenID provider")
        proxy = stack.enter_context(listening("node", tools / "proxy.js", url, token)).url
        for protocol in PROTOCOLS:
            check_conformance(proxy, tools, protocol)
        replicas.check(binary, tools, scratch)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
