"""Puts one server through the steps that are the same for all."""

import random
import shutil
import statistics
import string
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from connection import Connection, connect
from errors import ComparisonError
from process import heap_bytes, run
from products import Product, Recipe

# Without its pressmark.toml a folder is one tenant, as it is to the peers.
NOT_COPIED = shutil.ignore_patterns(".git", "node_modules", "pressmark.toml")
SAVES = 5
SECONDS_BETWEEN_SAVES = 0.3
SECONDS_OF_PATIENCE = 120

T = TypeVar("T")
Search = Callable[[str], list[str]]


@dataclass(frozen=True)
class Figures:
    """Times in seconds and sizes in bytes. None where a figure does not apply."""

    indexing: float
    disk: int
    start: float
    search_p50: float
    search_p95: float
    share_without_matches: float
    save_to_searchable: float | None
    heap: int | None


def measure(recipe: Recipe, folder: Path, questions: list[str]) -> Figures:
    with tempfile.TemporaryDirectory(prefix="pressmark-compare-") as scratch:
        docs, state = Path(scratch, "docs"), Path(scratch, "state")
        product = recipe(docs, state)
        shutil.copytree(folder, docs, symlinks=True, ignore=NOT_COPIED)
        state.mkdir()
        return _measure_copy(product, docs, state, questions)


def _measure_copy(product: Product, docs: Path, state: Path, questions: list[str]) -> Figures:
    indexing, _ = _timed(partial(run, product.index, product.variables))
    disk = sum(path.stat().st_size for path in state.rglob("*") if path.is_file())

    launched = time.perf_counter()
    with connect(product.serve, product.variables) as connection:
        search = partial(_search, product, connection)
        search(questions[0])
        start = time.perf_counter() - launched

        answers = [_timed(partial(search, question)) for question in questions[1:]]
        times = sorted(seconds for seconds, _ in answers)
        return Figures(
            indexing=indexing,
            disk=disk,
            start=start,
            search_p50=statistics.median(times),
            search_p95=times[len(times) * 95 // 100],
            share_without_matches=statistics.mean(not snippets for _, snippets in answers),
            save_to_searchable=_save_to_searchable(search, docs) if product.watches_files else None,
            heap=heap_bytes(connection.process_id),
        )


def _search(product: Product, connection: Connection, query: str) -> list[str]:
    call = {"name": product.tool, "arguments": product.arguments(query)}
    result = connection.ask("tools/call", call)
    return [] if result.get("isError") else product.snippets(result)


def _save_to_searchable(search: Search, docs: Path) -> float:
    """The median time from saving a new word until a search shows it."""
    letters = random.Random(0)
    times = []
    for _ in range(SAVES):
        word = "".join(letters.choices(string.ascii_lowercase, k=12))
        # Saves in quick succession would time a watcher's batching instead.
        time.sleep(SECONDS_BETWEEN_SAVES)
        # A whole sentence, since a server may skip a file that is nearly empty.
        text = f"# Probe\n\nThe word of this save is {word}, which no other document has.\n"
        (docs / "freshness-probe.md").write_text(text, encoding="utf-8")
        seconds, _ = _timed(partial(_search_until_found, search, word))
        times.append(seconds)
    return statistics.median(times)


def _search_until_found(search: Search, word: str) -> None:
    deadline = time.monotonic() + SECONDS_OF_PATIENCE
    while not any(word in snippet for snippet in search(word)):
        if time.monotonic() > deadline:
            raise ComparisonError(f"a save was not searchable after {SECONDS_OF_PATIENCE} seconds")
        time.sleep(0.001)


def _timed(action: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    output = action()
    return time.perf_counter() - start, output
