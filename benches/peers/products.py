"""What differs between the servers: how each is installed, started and asked."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from connection import Json
from errors import ComparisonError
from install import TARGET, node_package, python_package
from process import Command

MATCHES = 10


@dataclass(frozen=True)
class Product:
    """One server, installed and pointed at a docs folder and a folder for its state."""

    index: Command
    serve: Command
    tool: str
    arguments: Callable[[str], Json]
    """The tool's arguments for a query."""
    snippets: Callable[[Json], list[str]]
    """The text shown for each match in the tool's result."""
    watches_files: bool
    variables: Mapping[str, str] = field(default_factory=dict)


Recipe = Callable[[Path, Path], Product]


def pressmark(docs: Path, state: Path) -> Product:
    binary = Path(os.environ.get("PRESSMARK_BIN", TARGET / "release/pressmark"))
    if not binary.is_file():
        raise ComparisonError(f"no {binary}: run `cargo build --release`, or set PRESSMARK_BIN")
    return Product(
        index=[binary.resolve(), "index", docs, "--index", state],
        serve=[binary.resolve(), "serve", docs, "--index", state],
        tool="search_knowledge",
        arguments=_query_and_limit,
        snippets=_structured_snippets("matches"),
        watches_files=True,
    )


def pressmark_with(flag: str, docs: Path, state: Path) -> Product:
    plain = pressmark(docs, state)
    return replace(plain, index=[*plain.index, flag], serve=[*plain.serve, flag])


def qmd(docs: Path, state: Path) -> Product:
    script = node_package("@tobilu/qmd", "2.8.3") / "dist/cli/qmd.js"
    return Product(
        index=["node", script, "collection", "add", docs, "--name", "docs"],
        serve=["node", script, "mcp"],
        tool="query",
        # A lexical search with no reranking is the mode that loads no model.
        arguments=lambda query: {
            "searches": [{"type": "lex", "query": query}],
            "rerank": False,
            "limit": MATCHES,
        },
        snippets=_structured_snippets("results"),
        watches_files=False,
        variables={
            "XDG_CACHE_HOME": str(state),
            "XDG_CONFIG_HOME": str(state),
            "QMD_FORCE_CPU": "1",
        },
    )


def gnosis(docs: Path, state: Path, package: str = "gnosis-mcp") -> Product:
    program = python_package(package, "0.17.5") / "gnosis-mcp"
    return Product(
        index=[program, "ingest", docs],
        serve=[program, "serve", "--watch", docs],
        tool="search_docs",
        arguments=_query_and_limit,
        snippets=_gnosis_snippets,
        watches_files=True,
        variables={
            "GNOSIS_MCP_DATABASE_URL": f"sqlite:///{state / 'gnosis.db'}",
            "XDG_DATA_HOME": str(state),
        },
    )


def gnosis_hybrid(docs: Path, state: Path) -> Product:
    """With the ONNX export of Pressmark's default model, which is kept between runs."""
    plain = gnosis(docs, state, "gnosis-mcp[embeddings]")
    embedding = {
        "GNOSIS_MCP_EMBED_PROVIDER": "local",
        "GNOSIS_MCP_EMBED_MODEL": "Xenova/all-MiniLM-L6-v2",
        "XDG_DATA_HOME": str(TARGET / "peers/models"),
    }
    variables = {**plain.variables, **embedding}
    return replace(plain, index=[*plain.index, "--embed"], variables=variables)


def tantivy(docs: Path, state: Path) -> Product:
    python = python_package("tantivy", "0.27.0") / "python"
    script = Path(__file__).with_name("bare_tantivy.py")
    return Product(
        index=[python, script, "index", docs, state],
        serve=[python, script, "serve", state],
        tool="search",
        arguments=_query_and_limit,
        snippets=_structured_snippets("matches"),
        watches_files=False,
    )


BY_WORDS: dict[str, Recipe] = {
    "pressmark": pressmark,
    "qmd": qmd,
    "gnosis-mcp": gnosis,
    "tantivy": tantivy,
}
PRODUCTS = BY_WORDS | {
    "pressmark-semantic": partial(pressmark_with, "--semantic"),
    "pressmark-rerank": partial(pressmark_with, "--rerank"),
    "gnosis-hybrid": gnosis_hybrid,
}


def _query_and_limit(query: str) -> Json:
    return {"query": query, "limit": MATCHES}


def _structured_snippets(list_name: str) -> Callable[[Json], list[str]]:
    return lambda result: [match["snippet"] for match in result["structuredContent"][list_name]]


def _gnosis_snippets(result: Json) -> list[str]:
    """Its result is JSON inside text: a list of matches, or an object when there are none."""
    answer = json.loads(result["content"][0]["text"])
    matches = answer if isinstance(answer, list) else []
    return [match.get("highlight") or match["content_preview"] for match in matches]
