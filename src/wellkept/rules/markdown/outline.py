"""A rule file as a row of statements, each with those that govern it.

This reads lines and not all of Markdown: hooks use it, and a full parser takes longer to load than they run.
"""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

Kind = Literal["heading", "item", "prose", "code", "comment"]

_ITEM = re.compile(r"(?:[-*+]|\d{1,9}[.)])(?:[ \t\xa0\u3000]+|$)")
_HEADING = re.compile(r"(#{1,6})(?:[ \t\xa0\u3000]+|$)")
_FENCE = re.compile(r"`{3,}(?=[^`]*$)|~{3,}")
_RULE = re.compile(r"(?:-{2,}|=+|(?:[-*_] ?){3,})$")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?:[\w-]+:.*\n)(?:.*\n){0,100}?---[ \t]*(?:\n|\Z)")
_COMMENT = re.compile(r"(`[^`]*`)|<!--.{0,300}?-->")
_TITLE = re.compile(r"(\*\*|__)[^*_]+\1[:：]?|<\w.*>")  # a line that serves as a heading
_MAX_LEAD = 8  # sentences of a paragraph, so that a long one costs no more than its length
_STOPS = (".", "!", "。", "！")


class Block(Struct):
    """A heading, a list item without those nested in it, a sentence's lines, fenced code or a comment."""

    kind: Kind
    line: int  # the first is 1
    lines: list[str]  # without marks and indentation
    level: int = 0  # of a heading
    parents: tuple[int, ...] = ()  # the places of the list items that it lies in
    closing: str = ""  # what code or a comment lacks, if it was never closed

    @property
    def is_label(self) -> bool:
        """Whether it only announces what follows."""
        is_title = self.kind == "heading" or (self.kind == "prose" and _TITLE.fullmatch(self.lines[0]))
        return bool(is_title) or "".join(self.lines[-1:]).rstrip("*_").endswith((":", "："))

    @property
    def text(self) -> str:
        if self.kind == "code":
            return "```\n" + "\n".join(self.lines).rstrip() + "\n```"
        text = " ".join(self.lines)
        return " ".join((_COMMENT.sub(r"\1", text) if "<!--" in text else text).split())


def blocks(text: str, name: str = "") -> list[Block]:
    """Front matter is passed over. A `name` comes first, as a heading above all others."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    skipped = found[0].count("\n") if (found := _FRONT_MATTER.match(text)) else 0
    reader = _Reader()
    reader.blocks += [Block("heading", 0, [name])] if name else []
    for number, line in enumerate(text.split("\n")[skipped:], skipped + 1):
        reader.take(number, line.expandtabs(4).rstrip())
    return reader.blocks


class _Reader:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._items: list[tuple[int, int]] = []  # the open ones: each one's place, and its text's column
        self._open: Block | None = None  # the block that the next line may continue
        self._column = 0  # of its first line

    def take(self, number: int, line: str) -> None:
        words, block = line.lstrip(), self._open
        indent = len(line) - len(words)
        is_inside = not (words and self._items and indent < self._items[-1][1])
        if block and block.closing and is_inside:
            self._add_literally(block, line[min(indent, self._column) :])
        elif not words:
            self._open = None
        elif _RULE.match(words):
            if block and block.kind == "prose" and is_inside and words[0] in "-=":
                block.kind, block.level = "heading", 1 + (words[0] == "-")
            self._open = None
        elif block and _runs_on(block, words):
            block.lines.append(words)
        else:
            # A line that is wrapped without indentation still belongs to its item.
            if not (block and block.kind in ("item", "prose") and _is_plain(words)):
                self._items = [item for item in self._items if item[1] <= indent]
            self._start(number, words, indent)

    def _start(self, number: int, words: str, column: int) -> None:
        block = Block("prose", number, [words], parents=tuple(place for place, _column in self._items))
        self._open, self._column = block, column
        self.blocks.append(block)
        if mark := _ITEM.match(words):
            rest = words[mark.end() :]
            self._items.append((len(self.blocks) - 1, column + min(max(mark.end(), 2), 4)))
            block.kind, block.lines = "item", [rest]
            if _FENCE.match(rest) or rest.startswith("<!--"):
                block.lines = []
                self._start(number, rest, column + mark.end())
        elif mark := _HEADING.match(words):
            block.kind, block.level, block.lines = "heading", len(mark[1]), [words[mark.end() :].rstrip("# ")]
            self._open = None
        elif mark := _FENCE.match(words):
            block.kind, block.lines, block.closing = "code", [], mark[0]
        elif words.startswith("<!--"):
            block.kind, block.lines, block.closing = "comment", [], "-->"
            self._add_literally(block, words)

    def _add_literally(self, block: Block, line: str) -> None:
        is_fence = line.lstrip().startswith(block.closing) and not line.strip(" `~")
        if block.kind == "comment" or not is_fence:
            block.lines.append(line)
        if block.closing in line if block.kind == "comment" else is_fence:
            block.closing, self._open = "", None


def _is_plain(words: str) -> bool:
    return not (_ITEM.match(words) or _HEADING.match(words) or _FENCE.match(words) or words[:4] == "<!--")


def _runs_on(block: Block, words: str) -> bool:
    """People who write one rule a line seldom leave empty lines between them."""
    if block.closing or not _is_plain(words):
        return False
    last = block.lines[-1]
    return not (last.endswith((*_STOPS, ":", "：")) or _TITLE.fullmatch(last) or _TITLE.fullmatch(words))


def governors(row: list[Block]) -> Iterator[tuple[int, ...]]:
    """For each block, the places of its headings, of the lines that introduce it and of the items around it.

    A title in bold holds until the next one. Any paragraph introduces the list or code after it, and one
    that ends in a colon also the paragraphs after it.
    """
    headings: list[int] = []
    title: tuple[int, ...] = ()
    lead: tuple[int, ...] = ()
    for place, block in enumerate(row):
        if block.parents:
            yield *headings, *title, *lead, *block.parents
            continue
        is_title = block.kind == "prose" and _TITLE.fullmatch(block.lines[0])
        if block.kind == "heading":
            headings = [each for each in headings if row[each].level < block.level]
            title = lead = ()
        elif is_title:
            title = lead = ()
        elif block.kind == "prose" and lead:
            last = row[lead[-1]]
            if last.line + len(last.lines) < block.line:  # a new paragraph
                lead = lead[:1] if row[lead[0]].is_label and lead[-1] == place - 1 else ()
            lead = (*lead[:1], *lead[1:][-_MAX_LEAD:])
        is_prose = block.kind == "prose"
        yield *headings, *title, *(each for each in lead if not is_prose or row[each].is_label)
        if block.kind == "heading":
            headings.append(place)
        elif is_title:
            title = (place,)
        elif block.kind == "prose":
            lead += (place,)
