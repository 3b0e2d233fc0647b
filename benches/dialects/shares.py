"""How well Pressmark reads real folders: python3 shares.py BINARY FOLDER... [--worst N]

It opens every document on the local page, and compares that with the source. The source is read here by a few
patterns of its own, so that the figures do not depend on the parser that they measure.

words   the share of the source's prose words that the page has. Code, comments, tags and addresses are no prose
markup  the share of pages that show markup outside code
links   the share of links to documents in the folder that lead to one. A link counts if it leads to a document, or if
        its last two names are those of a file or a folder's page here, or its last is an `id` or a `slug`
"""

import argparse
import html
import re
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote, urljoin
from urllib.request import ProxyHandler, build_opener

sys.path.append(str(Path(__file__).parent.parent / "peers"))
from connection import connect  # noqa: E402

FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)\n.*?\n\1\n", re.S)
UNSEEN = re.compile(
    r"^[ \t>]*(?:[-*] |\d+\. )?(`{3,}|~{3,})[^`\n]*\n.*?^[ \t>]*\1`*[ \t]*$|`[^`\n]+`|<!--.*?-->|\{/\*.*?\*/\}"
    r"|\{%-? *comment.*?endcomment *-?%\}|\{\{[<%] *comment.*?/comment *[>%]\}\}|<(script|style|svg)\b.*?</\2>",
    re.S | re.M,
)
NO_PROSE = re.compile(
    r"\{\{.*?\}\}|\{%.*?%\}|<\?.*?>|</?[A-Za-z](?:\"[^\"]*\"|'[^']*'|\{[^}]*\}|[^<>])*>|(?<=\])\((?:[^()]|\([^()]*\))*\)|(?<=\])\[[^\]]*\]"
    r"|^ *\[[^\]^][^\]]*\]:\s+[^\n]*|\[\^[^\]]*\]|\{[#:.][^}]*\}|^(?:import|export) .*?(?:;$|\n\n)|^[ >]*(?::::+|\[!)\w*|&#?\w+;|^ *\d+[.)] ",
    re.S | re.M,
)
MARKUP = re.compile(
    r"\{\{|\{%|%\}|^ *:::|\*\*\S|\S\*\*|\]\(\S|\[\[|\[!\w+\]|</\w+>|<\w+ [\w-]+=|\{#[\w-]+\}|^import .* from |\| *:?---|```|<!--",
    re.M,
)
DEAD_LINK = re.compile(r'<a class="dead" title="[^:]*: ([^"#?]*)')
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]|[^\W_\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
NO_PROXY = build_opener(ProxyHandler({}))


def listed(connection):
    """Each document's URI without its scheme, and its path."""
    page = {"next_cursor": None}
    while "next_cursor" in page:
        arguments = {"cursor": page["next_cursor"]} if page["next_cursor"] else {}
        page = connection.ask("tools/call", {"name": "list_documents", "arguments": arguments})["structuredContent"]
        yield from ((document["uri"].removeprefix("policy://"), document["path"]) for document in page["documents"])


@contextmanager
def browsing(binary, folder):
    with tempfile.TemporaryDirectory() as scratch:
        flags = ["--index", f"{scratch}/index", "--role", "staff"]
        with connect([binary, "serve", folder, *flags], {}) as connection:
            documents = list(listed(connection))
        server = subprocess.Popen([binary, "browse", folder, *flags], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        try:
            address = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
            yield address, documents
        finally:
            server.terminate()
            server.wait()


def article(address):
    """All parts of a document's page."""
    page = NO_PROXY.open(address).read().decode()
    following = re.search(r'<a[^>]* rel="next"[^>]*>', page)
    rest = article(urljoin(address, html.unescape(re.search(r'href="([^"]*)', following[0])[1]))) if following else ""
    return re.search(r"<article.*?>(.*)</article>", page, re.S)[1] + rest


def text_of(markup):
    return html.unescape(re.sub(r"</?(?:a|em|strong|u|del)\b[^>]*>|(<[^>]*>)", lambda tag: "\n" if tag[1] else "", markup))


def words(text):
    return Counter(WORD.findall(text.lower()))


def names_of(path):
    route = re.sub(r"\.(mdx?|markdown|html)$", "", unquote(path).lower())
    return tuple(name for name in route.split("/") if name not in ("", ".", "..", "index", "_index", "readme"))


def measure(binary, folder, worst):
    total, faults = Counter(), {"words": [], "markup": [], "links": []}
    with browsing(binary, folder) as (address, documents):
        sources = {path: Path(folder, path).read_text(errors="replace") for _, path in documents}
        declared = re.findall(r"^(?:id|slug): *['\"]?([^\s'\"]+)", "\n".join(sources.values()), re.M)
        ends = {names_of(path)[-count:] for path in sources for count in (1, 2)} - {()}
        own_names = {names_of(name)[-1:] for name in declared} - {()}
        for uri, path in documents:
            page = article(urljoin(address.rstrip("/") + "/", "document/" + quote(uri)))
            source = UNSEEN.sub(" ", FRONT_MATTER.sub("", sources[path]))
            prose = words(re.sub(r"[*]", "", NO_PROSE.sub(" ", source)))
            lost = prose - words(text_of(page))
            shown = text_of(re.sub(r"<(pre|code)>.*?</\1>", " ", page, flags=re.S))
            markup = [shown[max(0, found.start() - 30) : found.end() + 30] for found in MARKUP.finditer(shown)]
            dead = [html.unescape(target) for target in DEAD_LINK.findall(page) if ":" not in target]
            dead = [target for target in dead if names_of(target)[-2:] in ends or names_of(target)[-1:] in own_names]
            total.update(words=prose.total(), lost=lost.total(), pages=1, marked=bool(markup), dead=len(dead))
            total.update(followed=len(re.findall(r'<a href="/[^"]*/document/', page)))
            faults["words"].append((lost.total(), path, list(lost)[:12]))
            faults["markup"].append((len(markup), path, markup[:2]))
            faults["links"].append((len(dead), path, dead[:6]))
    links = total["followed"] + total["dead"]
    print(
        f"{folder}: words {1 - total['lost'] / max(1, total['words']):.2%} of {total['words']},"
        f" markup {total['marked'] / max(1, total['pages']):.2%} of {total['pages']},"
        f" links {total['followed'] / max(1, links):.2%} of {links}"
    )
    for kind, pages in faults.items():
        for count, path, sample in sorted(pages, reverse=True)[:worst]:
            if count:
                print(f"  {kind} {count} {path} {sample}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--worst", type=int, default=0, help="also name so many of the worst pages of each kind")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        measure(arguments.binary, folder, arguments.worst)
