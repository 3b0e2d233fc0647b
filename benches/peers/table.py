"""Lays the figures out as a Markdown table, with a column for each server."""

from collections.abc import Callable, Mapping

from measure import Figures

MILLISECONDS = 1e3
MEGABYTES = 1e-6
PERCENT = 100

ROWS: dict[str, Callable[[Figures], str]] = {
    "first indexing, s": lambda figures: _cell(figures.indexing),
    "disk, MB": lambda figures: _cell(figures.disk, MEGABYTES),
    "start to first answer, ms": lambda figures: _cell(figures.start, MILLISECONDS),
    "search p50, ms": lambda figures: _cell(figures.search_p50, MILLISECONDS),
    "search p95, ms": lambda figures: _cell(figures.search_p95, MILLISECONDS),
    # Finding nothing is quick, so the search times mean little without this row.
    "questions with no match, %": lambda figures: _cell(figures.share_without_matches, PERCENT),
    "save to searchable, ms": lambda figures: _cell(figures.save_to_searchable, MILLISECONDS),
    "heap while serving, MB": lambda figures: _cell(figures.heap, MEGABYTES),
}


def markdown_table(columns: Mapping[str, Figures]) -> str:
    rows = [["figure", *columns]]
    rows += [[label, *map(cell, columns.values())] for label, cell in ROWS.items()]
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def _cell(value: float | None, scale: float = 1) -> str:
    if value is None:
        return "n/a"
    scaled = value * scale
    return f"{scaled:,.2f}" if scaled < 10 else f"{scaled:,.0f}"
