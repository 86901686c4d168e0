"""Dividing a Markdown document into sections that keep their meaning.

An item that is cut from "Never do these" says the opposite. So a document is divided only at its headings,
and each section keeps its full heading path. Its statements serve to quote from one that is too large.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise, takewhile
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from wellkept.formats import rule_words, source
from wellkept.locales import _
from wellkept.rules.entry_files import Unreadable
from wellkept.rules.secrets import find_secret
from wellkept.rules.text import MAX_TITLE, clipped

MAX_LINES = 50_000
_LONG = 1000  # characters; a paragraph this long is usually a list without bullets, and is split
_SHORT = 200  # characters; longer prose counts as an introduction only if its words refer to what follows
_MAX_INTRODUCTIONS = 4  # each is repeated in every subsection
_NEXT_RULE = r"(?<=[.。!！;；])\n(?![a-z\s])|\n(?=[•·●]|\d{1,3}、)"
_LINK = r"@\S+\.m|\]\(|\[\["  # a link or an include, which is followed only from a section's own statements
Kind = Literal["prose", "bullet", "step", "code"]
_KINDS: dict[str, Kind] = dict.fromkeys(("fence", "code_block", "table_open", "hr"), "code")


class Statement(Struct, frozen=True):
    """A paragraph, a list's item with what is nested in it, a table or a block of code."""

    line: int
    text: str
    kind: Kind
    is_spaced: bool = False  # an empty line comes before it

    @property
    def is_item(self) -> bool:
        return self.kind in ("bullet", "step")

    @property
    def last_line(self) -> int:
        return self.line + self.text.count("\n")


class Section(Struct, frozen=True):
    line: int
    headings: tuple[str, ...] = ()
    introductions: tuple[str, ...] = ()  # what the sections above it say about all that follows
    statements: tuple[Statement, ...] = ()

    @property
    def last_line(self) -> int:
        return self.statements[-1].last_line if self.statements else self.line

    @property
    def preamble(self) -> str:
        """The heading path and the introductions, which come before the section's own text."""
        path = " / ".join(self.headings)
        if path and self.statements and path[-1] not in ":：.。!！?？":
            path += "：" if re.match(rule_words.UNSPACED, path[-1]) else ":"
        # A paragraph without a full stop gets an empty line after it, or it would run into the next.
        closed = (each if re.search(r"[.!:。！：*]\Z", each) else f"{each}\n" for each in self.introductions)
        return "\n".join(filter(None, (path, *closed)))

    @property
    def text(self) -> str:
        body = "".join(("\n\n" if each.is_spaced else "\n") + each.text for each in self.statements)
        return (self.preamble + "\n" + body.lstrip("\n")).strip()

    @property
    def title(self) -> str:
        """The heading path. If it is too long, the upper headings are cut, since many sections share them."""
        *above, own = self.headings or ("",)
        start = clipped(" / ".join(above), max(MAX_TITLE - len(own) - 3, MAX_TITLE // 3))
        return clipped(" / ".join(filter(None, (start, own))), MAX_TITLE)

    def only(self, indexes: Iterable[int]) -> "Section":
        return replace(self, statements=tuple(self.statements[index] for index in sorted(indexes)))


def divide(text: str, outer: Section, on_comment: Callable[[int, int], None]) -> Iterator[Section]:
    """The sections of a document that stands under `outer`. Comments are left out, as hosts leave them."""
    blocks = [*_blocks(text, on_comment), (-1, Statement(0, "", "prose"))]  # the last closes every section
    above = [(0, replace(outer, line=blocks[0][1].line, statements=()))]  # the open headings, by level
    statements: list[Statement] = []
    for level, block in blocks:
        if not level:
            statements.append(block)
            continue
        while statements and not statements[-1].text.strip("-*_ \t"):  # a horizontal rule
            statements.pop()
        (own_level, own), line = above[-1], block.line
        if level > own_level:
            carried = _introductions(statements)
            introductions = (*own.introductions, *(each.text for each in carried))
            above[-1] = own_level, replace(own, introductions=introductions)
            # An introduction that is stored only with the subsections counts among the first one's lines.
            while carried and carried.pop() is statements[-1] and not re.search(_LINK, statements[-1].text):
                line = statements.pop().line
            line = line if statements else own.line
        if statements or (own_level and level <= own_level):
            yield replace(own, statements=tuple(statements))
        above = [(depth, each) for depth, each in above if depth < max(level, 1)]
        parent = above[-1][1]
        above.append((level, replace(parent, line=line, headings=(*parent.headings, block.text))))
        statements = []


def _introductions(statements: Sequence[Statement]) -> list[Statement]:
    """The paragraphs just before a section's first subsection that may apply to all of its subsections."""
    closing = list(takewhile(lambda each: each.kind == "prose", reversed(statements)))
    sure = [each for each in closing[:1] if rule_words.is_label(each.text)]
    sure += (each for each in closing if rule_words.limits_what_follows(each.text))
    doubtful = (each for each in closing if len(each.text) <= _SHORT and not find_secret(each.text))
    wanted = dict.fromkeys([*sure, *(each for each in doubtful if not rule_words.governs_nothing(each.text))])
    carried = [each for each in wanted if len(each.text) <= _LONG][:_MAX_INTRODUCTIONS]
    return sorted(carried, key=lambda each: each.line)


def _blocks(text: str, on_comment: Callable[[int, int], None]) -> Iterator[tuple[int, Statement]]:
    """Each heading with its level, and each statement with 0. Together they cover every line."""
    source.check_size(len(text), source.MAX_MARKDOWN_BYTES)
    if text.count("\n") > MAX_LINES:
        raise Unreadable(_("It has more than {limit} lines.").format(limit=MAX_LINES))
    # Pasted text and Chinese input methods put other spaces after a list or heading mark.
    spaced = re.sub("(?m)^( {0,8}(?:[-*+]|#{1,6}|\\d{1,3}\\.))[\xa0\u3000]", r"\1 ", text)
    tokens = source.markdown_parser(blocks_only=True).parse(spaced)
    lines = [line.rstrip() for line in text.split("\n")]
    starts = [
        (token.map[0], index)
        for index, token in enumerate(tokens)
        if token.map and not token.type.endswith("list_open")
        if not token.level or (token.level == 1 and token.type == "list_item_open")
    ]
    for (start, index), (end, _next) in pairwise([*starts, (len(lines), 0)]):
        token, body = tokens[index], "\n".join(lines[start:end]).rstrip()
        # People end a rule with `---` and do not mean to make a heading of it.
        is_separator = token.markup == "-" and (body.count("\n") > 1 or body.split()[-1:] == ["---"])
        if token.type == "heading_open" and not is_separator and len(body) <= _LONG:
            if words := " ".join(tokens[index + 1].content.split()):
                yield int(token.tag[1]), Statement(start + 1, words, "prose")
            continue
        if token.type == "html_block" and body.lstrip().startswith("<!--") and "-->" in body:
            comment, _close, body = body.partition("-->")
            on_comment(start + 1, (start := start + comment.count("\n")) + 1)
        kind = _KINDS.get(token.type, "prose")
        if token.type == "list_item_open":
            kind = "step" if token.info else "bullet"
        is_long = token.type == "paragraph_open" and len(body) > _LONG
        for part in filter(str.strip, re.split(_NEXT_RULE, body) if is_long else [body]):
            yield 0, Statement(start + 1, part, kind, start > 0 and not lines[start - 1].strip())
            start += part.count("\n") + 1
