"""A rule file as a list of blocks, and which headings and labels each block stands under.

This is a simple line reader, because hooks use it and a full Markdown parser is slow to load.
"""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

Kind = Literal["heading", "item", "prose", "code", "comment"]

# The patterns are compiled on first use, since most hooks that load this module never parse a file.
_BLOCK_START = (
    r"(?:(?P<item>[-*+]|\d{1,9}[.)])|(?P<heading>#{1,6}))(?:[ \t\xa0\u3000]+|$)"
    r"|(?P<code>`{3,}(?=[^`]*$)|~{3,})|(?P<comment><!--)"
)
_HORIZONTAL_RULE = r"(?:-{2,}|=+|(?:[-*_] ?){3,})$"
_FRONT_MATTER = r"---[ \t]*\n(?:[\w-]+:.*\n)(?:.*\n){0,100}?---[ \t]*(?:\n|\Z)"
_CODE_OR_COMMENT = r"(`[^`]*`)|<!--.{0,300}?-->"
_MAX_INTRODUCTION = 8  # sentences; without a limit, a long paragraph would take quadratic time
_SENTENCE_ENDS = (".", "!", "。", "！", ":", "：")


class Block(Struct):
    """A heading, a list item without its nested items, a sentence of prose, fenced code or a comment."""

    kind: Kind
    line: int  # the first is 1
    lines: list[str]  # without marks and indentation
    level: int = 0  # of a heading
    parents: tuple[int, ...] = ()  # the indexes of the list items that contain it
    closing: str = ""  # the missing end mark of code or a comment that was never closed

    @property
    def is_label(self) -> bool:
        """Whether it only introduces what follows, as a heading or a line that ends in a colon does."""
        is_title = self.kind == "heading" or (self.kind == "prose" and _is_title(self.lines[0]))
        return is_title or "".join(self.lines[-1:]).rstrip("*_").endswith((":", "："))

    @property
    def text(self) -> str:
        if self.kind == "code":
            return "```\n" + "\n".join(self.lines).rstrip() + "\n```"
        text = " ".join(self.lines)
        return " ".join((re.sub(_CODE_OR_COMMENT, r"\1", text) if "<!--" in text else text).split())


def blocks(text: str, name: str = "") -> list[Block]:
    """Parse a text, skipping its front matter. A file's `name` becomes a heading above all others."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    front_matter = text.startswith("---") and re.match(_FRONT_MATTER, text)
    skipped = front_matter[0].count("\n") if front_matter else 0
    reader = _Reader()
    reader.blocks += [Block("heading", 0, [name])] if name else []
    for number, line in enumerate(text.split("\n")[skipped:], skipped + 1):
        reader.take(number, line.expandtabs(4).rstrip())
    return reader.blocks


class _Reader:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._items: list[tuple[int, int]] = []  # for each open list item, its index and its text's column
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
        elif words[0] in "-=*_" and re.match(_HORIZONTAL_RULE, words):
            if block and block.kind == "prose" and is_inside and words[0] in "-=":
                block.kind, block.level = "heading", 1 + (words[0] == "-")
            self._open = None
        elif mark := re.match(_BLOCK_START, words):
            self._close_items(indent)
            self._start(number, words, indent, mark)
        elif block and _is_continued_by(block, words):
            block.lines.append(words)
        else:
            # A line that is wrapped without indentation still belongs to its item.
            if not (block and block.kind in ("item", "prose")):
                self._close_items(indent)
            self._start(number, words, indent, None)

    def _close_items(self, indent: int) -> None:
        self._items = [(index, column) for index, column in self._items if column <= indent]

    def _start(self, number: int, words: str, column: int, mark: re.Match[str] | None) -> None:
        block = Block("prose", number, [words], parents=tuple(index for index, _column in self._items))
        self._open, self._column = block, column
        self.blocks.append(block)
        if mark is None:
            return
        rest = words[mark.end() :]
        if mark["item"]:
            self._items.append((len(self.blocks) - 1, column + min(max(mark.end(), 2), 4)))
            block.kind, block.lines = "item", [rest]
            if (inner := re.match(_BLOCK_START, rest)) and (inner["code"] or inner["comment"]):
                block.lines = []
                self._start(number, rest, column + mark.end(), inner)
        elif mark["heading"]:
            block.kind, block.level, block.lines = "heading", len(mark["heading"]), [rest.rstrip("# ")]
            self._open = None
        elif mark["code"]:
            block.kind, block.lines, block.closing = "code", [], mark["code"]
        else:
            block.kind, block.lines, block.closing = "comment", [], "-->"
            self._add_literally(block, words)

    def _add_literally(self, block: Block, line: str) -> None:
        is_fence = line.lstrip().startswith(block.closing) and not line.strip(" `~")
        if block.kind == "comment" or not is_fence:
            block.lines.append(line)
        if block.closing in line if block.kind == "comment" else is_fence:
            block.closing, self._open = "", None


def _is_title(line: str) -> bool:
    """Whether a line serves as a heading, because it is all bold or is an XML tag."""
    return line.startswith(("*", "_", "<")) and bool(re.fullmatch(r"(\*\*|__)[^*_]+\1[:：]?|<\w.*>", line))


def _is_continued_by(block: Block, words: str) -> bool:
    """A block ends with its sentence, since people often write one rule a line with no empty line between."""
    if block.closing:
        return False
    last = block.lines[-1]
    return not (last.endswith(_SENTENCE_ENDS) or _is_title(last) or _is_title(words))


def ancestors(row: list[Block]) -> Iterator[tuple[int, ...]]:
    """For each block, the indexes of its headings, of the lines that introduce it and of its parent items.

    A title in bold applies until the next one. Any paragraph introduces the list or code after it, and one
    that ends in a colon also introduces the paragraphs after it.
    """
    headings: list[int] = []
    title: tuple[int, ...] = ()
    introduction: tuple[int, ...] = ()
    for index, block in enumerate(row):
        if block.parents or block.kind not in ("heading", "prose"):
            yield *headings, *title, *introduction, *block.parents
        elif block.kind == "heading":
            headings = [each for each in headings if row[each].level < block.level]
            yield tuple(headings)
            headings.append(index)
            title = introduction = ()
        elif _is_title(block.lines[0]):
            yield tuple(headings)
            title, introduction = (index,), ()
        else:
            if introduction and not is_same_paragraph(row[introduction[-1]], block):
                keeps_label = row[introduction[0]].is_label and introduction[-1] == index - 1
                introduction = introduction[:1] if keeps_label else ()
            introduction = (*introduction[:1], *introduction[1:][-_MAX_INTRODUCTION:])
            yield *headings, *title, *(each for each in introduction if row[each].is_label)
            introduction += (index,)


def is_same_paragraph(first: Block, second: Block) -> bool:
    return first.kind == second.kind == "prose" and first.line + len(first.lines) == second.line
