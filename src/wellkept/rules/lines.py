"""Text with styles that say what each part is."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from wellkept.rules.text import visible

Style = Literal[
    "",
    "heading",
    "id",
    "quiet",
    "warning",
    "quotation",
    "field",
    "match",
    "added",
    "removed",
    "added-word",
    "removed-word",
]


class Span(Struct, frozen=True):
    text: str
    style: Style = ""


Line = Sequence[Span]


def plain(line: Line) -> str:
    """The line without styles, with hidden characters spelt out."""
    return visible("".join(span.text for span in line))


def plain_text(lines: Iterable[Line]) -> str:
    return "\n".join(map(plain, lines))


def indented(lines: Iterable[Line]) -> list[Line]:
    return [[Span("    "), *line] for line in lines]
