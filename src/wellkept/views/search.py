"""Lists and searches for a person's own screen.

A file that was written outside wellkept is in no list or index until it is approved. Its author still
expects to find it, so these functions add it. `/memory` does not use them, as DSH may upload its output.
"""

import re

from msgspec import Struct

from wellkept.model import Entry, Hit
from wellkept.rules.filters import Filters
from wellkept.rules.lines import Line, Span
from wellkept.rules.text import visible
from wellkept.rules.validation import MAX_RESULTS
from wellkept.search.text.snippets import snippet, spans
from wellkept.service.memory import Memory
from wellkept.views.entries import Shown, as_shown, unapproved


class Match(Struct, frozen=True):
    shown: Shown
    snippet: str
    score: float


def listed(memory: Memory, filters: Filters, limit: int | None, offset: int = 0) -> tuple[list[Shown], int]:
    """Returns one page of the list and the list's total length. Files added outside come first."""
    page = memory.list(**filters, limit=limit, offset=offset)  # this also scans the vault
    added = [one for one in unapproved(memory, **filters) if not one.approved]
    if added and offset:
        page = memory.list(**filters, limit=limit, offset=max(0, offset - len(added)))
    return [*added[offset:], *as_shown(memory, page.entries)][:limit], len(added) + page.total


def searched(
    memory: Memory, query: str, filters: Filters, limit: int, offset: int = 0, *, substrings: bool = False
) -> list[Match]:
    """Ranked hits, then unapproved files.

    With `substrings`, entries that merely hold the typed characters, such as `::`, come between them.
    """
    end = offset + limit
    found = {hit.id: hit for hit in memory.search(query, limit=end, **filters)}
    if len(found) < end:
        holding: tuple[Entry, ...] = ()
        if substrings:
            holding = memory.query(query.strip(), limit=MAX_RESULTS, recall=False, **filters).entries
        waiting = (one.entry for one in unapproved(memory, **filters))
        matching = [entry for entry in waiting if hits(f"{entry.title}\n{entry.text}", query)]
        for entry in (*holding, *matching):
            found.setdefault(entry.id, Hit(entry, "", 0.0))
    page = list(found.values())[offset:end]
    matches = []
    for one, hit in zip(as_shown(memory, (hit.entry for hit in page)), page, strict=True):
        excerpt = hit.snippet if hit.snippet and not one.waiting else snippet(one.entry.text, query)
        matches.append(Match(one, excerpt, hit.score))
    return matches


def highlighted(text: str, query: str) -> Line:
    """The text as spans, with the `match` style on those that match the query."""
    pieces, at = [], 0
    for start, end in hits(text, query):
        pieces += [Span(visible(text[at:start])), Span(visible(text[start:end]), "match")]
        at = end
    return [piece for piece in (*pieces, Span(visible(text[at:]))) if piece.text]


def hits(text: str, query: str) -> list[tuple[int, int]]:
    """The start and end of each match of the query's words, or else of its exact characters."""
    if not query.strip():
        return []
    literal = re.escape(query.strip())
    return spans(text, query) or [found.span() for found in re.finditer(literal, text, re.IGNORECASE)]
