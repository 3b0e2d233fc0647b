"""The baseline: tantivy's Python binding as it comes, behind just enough MCP to be timed.

It has no versions, access rules or watcher, and checks no file when it starts.

    bare_tantivy.py index DOCS STATE
    bare_tantivy.py serve STATE
"""

import json
import re
import sys
from pathlib import Path

from tantivy import Document, Index, SchemaBuilder, SnippetGenerator

SUFFIXES = {".md", ".markdown", ".mdx"}
SNIPPET_CHARS = 300
WRITER_HEAP_BYTES = 128_000_000


def build_index(docs: Path, state: Path) -> None:
    fields = SchemaBuilder()
    fields.add_text_field("path", stored=True, tokenizer_name="raw")
    fields.add_text_field("text", stored=True, tokenizer_name="en_stem")
    writer = Index(fields.build(), path=str(state)).writer(WRITER_HEAP_BYTES)
    for path in docs.rglob("*"):
        if path.suffix.lower() in SUFFIXES and path.is_file():
            text = path.read_text(encoding="utf-8", errors="replace")
            writer.add_document(Document(path=path.relative_to(docs).as_posix(), text=text))
    writer.commit()
    writer.wait_merging_threads()


def serve(state: Path) -> None:
    index = Index.open(str(state))
    for line in sys.stdin:
        match json.loads(line):
            case {"id": request_id, "method": "tools/call", "params": {"arguments": arguments}}:
                matches = search(index, arguments["query"], arguments["limit"])
                reply(request_id, {"structuredContent": {"matches": matches}})
            case {"id": request_id}:
                reply(request_id, {})


def search(index: Index, question: str, limit: int) -> list[dict[str, object]]:
    # Lower-case words alone, since punctuation, AND and OR are syntax to the query parser.
    query = index.parse_query(" ".join(re.findall(r"\w+", question.lower())), ["text"])
    searcher = index.searcher()
    highlighter = SnippetGenerator.create(searcher, query, index.schema, "text")
    highlighter.set_max_num_chars(SNIPPET_CHARS)
    matches: list[dict[str, object]] = []
    for _score, address in searcher.search(query, limit, count=False).hits:
        document = searcher.doc(address)
        snippet = highlighter.snippet_from_doc(document).fragment()
        matches.append({"path": document.get_first("path"), "snippet": snippet})
    return matches


def reply(request_id: int, result: object) -> None:
    print(json.dumps({"jsonrpc": "2.0", "id": request_id, "result": result}), flush=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["index", docs, state]:
            build_index(Path(docs), Path(state))
        case ["serve", state]:
            serve(Path(state))
        case _:
            sys.exit(__doc__)
