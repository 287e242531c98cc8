"""The manual's code blocks, commands, links and headings."""

import re
import shlex
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt

from tests.support import ROOT

PAGES = ["README.md", *sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/**/*.md"))]


class Command(NamedTuple):
    line: str
    shown: str = ""  # of its output, in a `console` block

    @property
    def words(self):
        return shlex.split(self.line, comments=True)

    @property
    def code(self):
        said = re.search(r"# exits (\d)", self.line)
        return int(said[1]) if said else 0


@cache
def _tokens(page):
    return MarkdownIt("commonmark").enable("table").parse((ROOT / page).read_text("utf-8"))


def blocks(page):
    return [(token.info, token.content) for token in _tokens(page) if token.type in ("fence", "code_block")]


def examples(page, language):
    return [text for info, text in blocks(page) if info == language]


def commands(page):
    for language, text in blocks(page):
        if language == "sh":
            yield from (Command(line) for line in text.splitlines() if line.strip() and not line.startswith("#"))
        elif language == "console":
            before, *steps = re.split(r"^\$ ", text, flags=re.M)
            assert not before, f"{page}: a console block starts with `$ `"
            yield from (Command(*step.partition("\n")[::2]) for step in steps)


def links(page):
    inline = (child for token in _tokens(page) for child in token.children or ())
    return [target for token in inline if (target := token.attrGet("href") or token.attrGet("src"))]


def anchors(page):
    """As GitHub makes them."""
    tokens = _tokens(page)
    titles = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def is_shown(shown, printed):
    """`...` stands for anything, and lines may wrap elsewhere."""
    pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
    return not shown or re.fullmatch(pattern, " ".join(printed.split())) is not None
