#!/usr/bin/env python3
"""Installs each package that packaging/build.py made, outside the checkout, and serves a folder with it."""

import argparse
import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[1] / "packaging"))

from newcomer import Newcomer
from tools import CHECKOUT, EXE, mcpb, mcpb_package, node, python_tools

BINARY = f"pressmark{EXE}"
OLDEST_GLIBC = (2, 17)


@contextmanager
def trying(what: str) -> Iterator[Newcomer]:
    commands = python_tools("installers", HERE / "requirements.txt")
    with tempfile.TemporaryDirectory(prefix="new user ") as home:
        began = time.monotonic()
        yield Newcomer(Path(home).resolve(), commands)
        print(f"ok: {what} ({time.monotonic() - began:.1f} s)", flush=True)


def command_of(user: Newcomer, name: str) -> Path:
    return Path(user.environment["PATH"], f"{name}{EXE}")


def only(directory: Path, *patterns: str) -> Path:
    found = [path for pattern in patterns for path in directory.glob(pattern)]
    assert len(found) == 1, f"{directory} should hold one of {patterns}, and holds {found}"
    return found[0]


def unpacked(archive: Path, user: Newcomer) -> Path:
    shutil.unpack_archive(archive, user.home)
    return only(user.home, "pressmark-*") / BINARY


def check_wheel(wheel: Path) -> None:
    with trying("uvx, from nothing to a cited answer") as user:
        user.asks_over_stdio([command_of(user, "uvx"), "--from", wheel, "pressmark", "serve", user.folder])
    with trying("pipx, from nothing to a cited answer") as user:
        # pipx would otherwise leave the work to the uv beside it.
        user.run([command_of(user, "pipx"), "install", "--backend", "pip", wheel])
        user.asks_over_stdio([user.home / "bin" / BINARY, "serve", user.folder])


def check_archive(archive: Path, wheel: Path) -> None:
    with trying("the archive") as user, zipfile.ZipFile(wheel) as files:
        binary = unpacked(archive, user)
        user.asks_over_stdio([binary, "serve", user.folder])
        [in_wheel] = [name for name in files.namelist() if name.endswith(f"/scripts/{BINARY}")]
        assert binary.read_bytes() == files.read(in_wheel)
        assert "From tantivy " in binary.with_name("LICENSE-THIRD-PARTY").read_text("utf-8")
        sample = user.run([binary, "search", binary.with_name("corpus"), "I was charged twice", "--user", "omar"])
        assert "/sections/double-charges" in sample, sample


def check_bundle(bundle: Path) -> None:
    with trying("the bundle") as user:
        installed = user.home / "extension"
        mcpb("unpack", bundle, installed)
        mcpb("validate", installed / "manifest.json")
        launch = [node(), HERE / "launch.mjs", mcpb_package(), installed]
        assert json.loads(subprocess.check_output(launch)) is None, "it must ask for the folder"
        user.asks_over_stdio(json.loads(subprocess.check_output([*launch, user.folder])))


def check_server_json(path: Path, bundle: Path) -> None:
    entry = json.loads(path.read_text("utf-8"))
    [package] = entry["packages"]
    assert package["identifier"] == f"{entry['repository']['url']}/releases/download/v{entry['version']}/{bundle.name}"
    assert package["fileSha256"] == hashlib.sha256(bundle.read_bytes()).hexdigest()
    assert len(entry["description"]) <= 100, "the registry takes no longer description"
    print("ok: server.json names the bundle")


def check_linux(archive: Path, old_glibc: Path | None) -> None:
    with trying("the binary needs only glibc 2.17") as user:
        binary = unpacked(archive, user)
        headers = subprocess.check_output(["objdump", "--private-headers", binary], text=True)
        for library in re.findall(r"NEEDED\s+(\S+)", headers):
            assert re.match(r"lib(c|m|dl|pthread|rt|util)\.so|ld-linux", library), library
        newest = max(tuple(map(int, version.split("."))) for version in re.findall(r"GLIBC_(\S+)", headers))
        assert newest <= OLDEST_GLIBC, newest
    if old_glibc:
        with trying("the binary runs on glibc 2.17") as user:
            loader = only(old_glibc, "ld-2.17.so")
            user.asks_over_stdio([loader, "--library-path", old_glibc, unpacked(archive, user), "serve", user.folder])


def check_unit(archive: Path) -> None:
    with trying("the systemd unit is valid, and its command serves") as user:
        binary = unpacked(archive, user)
        # systemd wants the program to exist.
        places = {
            "/usr/local/bin/pressmark": str(binary),
            "/srv/docs": str(user.folder),
            "/var/lib/pressmark/index": str(user.home / "index"),
            "127.0.0.1:8080": "127.0.0.1:0",
        }
        unit = (binary.parent / "packaging/pressmark.service").read_text()
        [line] = re.findall("^ExecStart=(.*)", unit, re.M)
        command = [places.get(word, word) for word in line.split()]
        copy = user.home / "pressmark.service"
        copy.write_text(unit.replace(line, " ".join(f'"{word}"' for word in command)))
        verdict = subprocess.run(["systemd-analyze", "verify", copy], capture_output=True, text=True)
        # An unknown key is only a warning. Warnings about the system's own units are not ours.
        assert verdict.returncode == 0 and copy.name not in verdict.stderr, verdict.stderr
        user.waits_for_http([*command])


def check_image_command(archive: Path) -> None:
    with trying("the Dockerfile's command serves, outside a container") as user:
        [line] = re.findall("^CMD (.*)", (CHECKOUT / "packaging/Dockerfile").read_text(), re.M)
        places = {"/docs": str(user.folder), "0.0.0.0:8080": "127.0.0.1:0"}
        user.waits_for_http([unpacked(archive, user), *(places.get(word, word) for word in json.loads(line))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", type=Path, help="the directory that holds one build's packages")
    parser.add_argument("--old-glibc", type=Path, help="a directory with the libraries of glibc 2.17, to run on")
    asked = parser.parse_args()
    packages = asked.packages.resolve()
    wheel, bundle = only(packages, "*.whl"), only(packages, "*.mcpb")
    archive = only(packages, "*.tar.gz", "*.zip")
    check_wheel(wheel)
    check_archive(archive, wheel)
    check_bundle(bundle)
    check_server_json(packages / "server.json", bundle)
    if sys.platform == "linux":
        check_linux(archive, asked.old_glibc and asked.old_glibc.resolve())
        check_unit(archive)
        check_image_command(archive)


if __name__ == "__main__":
    main()
