#!/usr/bin/env python3
"""Builds the wheel, the archive, the MCP bundle and server.json for this computer's system.

Needs Rust, Python 3.11 and Node.js 20. It installs its other tools under target/.
"""

import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections import defaultdict
from pathlib import Path

from tools import CHECKOUT, EXE, TARGET, WINDOWS, mcpb, mcpb_package, program, python_tools

CRATE = tomllib.loads((CHECKOUT / "Cargo.toml").read_text("utf-8"))["package"]
VERSION = CRATE["version"]
BINARY = f"pressmark{EXE}"
NOTICES = "LICENSE-THIRD-PARTY"
NO_REPOSITORY = "OWNER/REPOSITORY"


def rust(tool: str, *arguments: str) -> str:
    command = [program(tool, "Install Rust from https://rustup.rs."), *arguments]
    return subprocess.run(command, cwd=CHECKOUT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=2) + "\n", "utf-8")


def third_party_notices(system: str) -> str:
    """Most licences ask that their text goes with a binary. Crates with the same text share it."""
    tree = rust("cargo", "tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none", f"--target={system}")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()[1:]}
    metadata = rust("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={system}")
    names: list[str] = []
    holders: dict[str, set[str]] = defaultdict(set)
    for crate in json.loads(metadata)["packages"]:
        if (crate["name"], f"v{crate['version']}") not in linked:
            continue
        name = f"{crate['name']} {crate['version']}"
        names.append(f"{name}: {crate['license'] or 'see below'}")
        # A crate may carry a C library, whose licence lies deeper.
        for file in sorted(Path(crate["manifest_path"]).parent.rglob("*")):
            if re.match("licen[cs]e|copying|notice", file.name, re.I) and file.suffix != ".rs" and file.is_file():
                holders[file.read_text("utf-8", "replace").strip()].add(name)
    texts = [f"From {', '.join(sorted(crates))}:\n\n{text}" for text, crates in holders.items()]
    summary = "Pressmark is built with these published Rust crates, which include their source.\n\n" + "\n".join(names)
    return f"\n\n{'=' * 79}\n".join([summary, *texts]) + "\n"


def build_wheel(system: str, profile: str, scratch: Path) -> Path:
    """The only step that compiles. The other packages take their binary from the wheel."""
    commands = python_tools("maturin", CHECKOUT / "packaging/requirements.txt")
    environment = {**os.environ, "PATH": f"{commands}{os.pathsep}{os.environ['PATH']}"}
    options = ["--profile", profile, "--target", system, "--out", str(scratch)]
    if system.endswith("linux-gnu"):
        # zig links against glibc 2.17, whatever this system has. maturin then checks each symbol.
        options += ["--zig", "--compatibility", "manylinux_2_17", "--auditwheel", "check"]
    if system.endswith("windows-msvc"):
        # Otherwise the binary needs the Visual C++ runtime, which Windows does not come with.
        environment["RUSTFLAGS"] = f"{environment.get('RUSTFLAGS', '')} -C target-feature=+crt-static"
    # A wheel takes licence files only from the project's own directory.
    notices = CHECKOUT / NOTICES
    notices.write_text(third_party_notices(system), "utf-8")
    try:
        subprocess.run([commands / f"maturin{EXE}", "build", *options], cwd=CHECKOUT, env=environment, check=True)
    finally:
        notices.unlink()
    [wheel] = scratch.glob("*.whl")
    return wheel


def unpack_wheel(wheel: Path, contents: Path) -> None:
    contents.mkdir()
    with zipfile.ZipFile(wheel) as files:
        for name in BINARY, "LICENSE", NOTICES:
            [member] = [path for path in files.namelist() if path.endswith(f"/{name}")]
            (contents / name).write_bytes(files.read(member))
    (contents / BINARY).chmod(0o755)


def build_bundle(contents: Path, bundle: Path) -> None:
    folder = {
        "type": "directory",
        "title": "Folder",
        "description": "The folder of Markdown to search. Pressmark never writes to it.",
        "required": True,
    }
    launch = {"command": "${__dirname}/" + BINARY, "args": ["serve", "${user_config.folder}"]}
    manifest = {
        "manifest_version": "0.3",
        "name": "pressmark",
        "display_name": "Pressmark",
        "version": VERSION,
        "description": CRATE["description"],
        "author": {"name": "The Pressmark authors"},
        "license": CRATE["license"],
        "keywords": CRATE["keywords"],
        "server": {"type": "binary", "entry_point": BINARY, "mcp_config": launch},
        "user_config": {"folder": folder},
        "tools_generated": True,
        "prompts_generated": True,
        "compatibility": {"platforms": [sys.platform]},
    }
    with tempfile.TemporaryDirectory() as scratch:
        source = shutil.copytree(contents, Path(scratch, "bundle"))
        write_json(source / "manifest.json", manifest)
        # `pack` refuses a manifest that is not valid.
        mcpb("pack", source, bundle)


def build_archive(contents: Path, out: Path) -> None:
    for name in "README.md", "CHANGELOG.md":
        shutil.copy(CHECKOUT / name, contents)
    for name in "docs", "corpus":
        shutil.copytree(CHECKOUT / name, contents / name)
    if sys.platform == "linux":
        (contents / "packaging").mkdir()
        shutil.copy(CHECKOUT / "packaging/pressmark.service", contents / "packaging")
    kind = "zip" if WINDOWS else "gztar"
    shutil.make_archive(str(out / contents.name), kind, contents.parent, contents.name, owner="root", group="root")


def build_packages(profile: str, out: Path) -> None:
    system = rust("rustc", "--print", "host-tuple").strip()
    # Missing tools should show before the long compile.
    mcpb_package()
    with tempfile.TemporaryDirectory() as scratch:
        wheel = build_wheel(system, profile, Path(scratch))
        contents = Path(scratch, f"pressmark-{VERSION}-{system}")
        unpack_wheel(wheel, contents)
        shutil.copy(wheel, out)
        build_bundle(contents, out / f"{contents.name}.mcpb")
        build_archive(contents, out)


def write_server_json(repository: str, out: Path) -> None:
    """The MCP registry's entry. It names each bundle in `out` as a file of a GitHub release."""
    bundles = sorted(out.glob(f"pressmark-{VERSION}-*.mcpb"))
    if not bundles:
        sys.exit(f"{out} holds no bundle of version {VERSION}. Build one, or give another --out.")
    home = f"https://github.com/{repository}"
    packages = [
        {
            "registryType": "mcpb",
            "identifier": f"{home}/releases/download/v{VERSION}/{bundle.name}",
            "fileSha256": hashlib.sha256(bundle.read_bytes()).hexdigest(),
            "transport": {"type": "stdio"},
        }
        for bundle in bundles
    ]
    entry = {
        "$schema": "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
        "name": f"io.github.{repository.partition('/')[0]}/pressmark",
        "title": "Pressmark",
        "description": CRATE["description"],
        "version": VERSION,
        "repository": {"url": home, "source": "github"},
        "packages": packages,
    }
    write_json(out / "server.json", entry)
    if repository == NO_REPOSITORY:
        print(f"server.json has the placeholder {NO_REPOSITORY}. Give --repository before you publish it.")


def repository_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9-]+/[\w.-]+", text, re.ASCII):
        raise argparse.ArgumentTypeError(f"write it as {NO_REPOSITORY}, without the rest of its address")
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profile", default="dist", help="the Cargo profile (default: dist)")
    parser.add_argument("--out", type=Path, default=TARGET / "packages", help="default: target/packages")
    parser.add_argument(
        "--repository", type=repository_name, default=NO_REPOSITORY, help="the GitHub repository that server.json names"
    )
    parser.add_argument("--only-server-json", action="store_true", help="build nothing, and list the bundles in --out")
    asked = parser.parse_args()
    out = asked.out.resolve()
    if not asked.only_server_json:
        out.mkdir(parents=True, exist_ok=True)
        build_packages(asked.profile, out)
    write_server_json(asked.repository, out)
    print(f"The packages are in {out}")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(f"This command failed, for the reason above: {' '.join(map(str, failure.cmd))}")
