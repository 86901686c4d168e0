"""Telling a formatter's work from an edit.

An edit that is mistaken for formatting would never be proposed or served, so any doubt counts as an edit.
"""

import re
from typing import TYPE_CHECKING

from wellkept.model import Entry
from wellkept.rules.text import first_line

if TYPE_CHECKING:
    from markdown_it.token import Token


def says_the_same(one: Entry, other: Entry) -> bool:
    """Whether two readings of a file differ in nothing but their dates, their place and their layout."""
    return _fields(one) == _fields(other) and _is_same_text(one.text, other.text)


def _fields(entry: Entry) -> object:
    title = "" if entry.title == first_line(entry.text) else entry.title
    lists = [set(items) for items in (entry.tags, entry.cues, entry.paths)]
    filing = entry.pinned, entry.track, entry.preset, entry.expires, entry.confidence, entry.source
    return title, lists, filing


def _is_same_text(one: str, other: str) -> bool:
    return one == other or (_words(one) == _words(other) and _structure(one) == _structure(other))


def _words(text: str) -> list[str]:
    """The parser drops a few things, such as a table's surplus cells, so the words are compared too."""
    return re.findall(r"[^\W_]+", re.sub(r"(?m)^[ \t>]*\d+[.)] ", "", text).replace("[X]", "[x]"))


def _structure(text: str) -> list[object]:
    """What Markdown makes of a text, without the choice of bullets, emphasis marks, padding and gaps."""
    from markdown_it import MarkdownIt

    # A model reads the source. So line breaks, indentation and link definitions stay part of the text,
    # and so does every backslash but those that formatters put before Markdown's own signs.
    parser = MarkdownIt("js-default").disable(["newline", "reference", "entity"])
    source = re.sub(r"\\(?![*_<\[\]#])", r"\\\\", re.sub(r"(?m)(?<![ \t])[ \t]+$", "", text))
    tokens = (token for block in parser.parse(source) for token in block.children or [block])
    return [_comparable(token) for token in tokens if token.type != "text" or token.content]


def _comparable(token: "Token") -> object:
    if token.type in ("fence", "code_block"):
        return token.info.strip(), token.content.rstrip("\n")
    content = token.content
    if token.type == "text":
        content = re.sub(r"(?<![ \n]) {2,}", " ", content).replace("[X]", "[x]")
    return token.type, token.tag, token.attrs, content
