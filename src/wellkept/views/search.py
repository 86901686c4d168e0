"""Lists and searches for a person's own screen.

A file that was written outside is in no list or index until it is approved, yet its author expects to
find it. `/memory` does not use these, since DSH may upload what it prints.
"""

import re

from msgspec import Struct
from msgspec.structs import asdict

from wellkept.model import Entry, Hit, Scope, Track
from wellkept.rules.text import visible
from wellkept.rules.validation import MAX_RESULTS
from wellkept.search.text.snippets import snippet, spans
from wellkept.service.memory import Memory
from wellkept.views.entries import Shown, as_shown, unapproved
from wellkept.views.lines import Line, Span


class Filters(Struct, frozen=True, kw_only=True):
    scope: Scope | None = None
    track: Track | None = None
    pinned: bool | None = None
    tag: str | None = None
    archived: bool = False

    def admit(self, entry: Entry) -> bool:
        return (
            self.scope in (None, entry.scope)
            and self.track in (None, entry.track)
            and self.pinned in (None, entry.pinned)
            and self.tag in (None, *entry.tags)
            and self.archived == entry.archived
        )


class Match(Struct, frozen=True):
    shown: Shown
    snippet: str
    score: float


def listed(memory: Memory, filters: Filters, limit: int | None, offset: int = 0) -> tuple[list[Shown], int]:
    """A page of the list, which starts with the files added outside, and the whole list's length."""
    page = memory.list(**asdict(filters), limit=limit, offset=offset)  # this also looks at the vault
    added = [one for one in unapproved(memory) if not one.approved and filters.admit(one.entry)]
    if added and offset:
        page = memory.list(**asdict(filters), limit=limit, offset=max(0, offset - len(added)))
    return [*added[offset:], *as_shown(memory, page.entries)][:limit], len(added) + page.total


def searched(
    memory: Memory, query: str, filters: Filters, limit: int, offset: int = 0, *, substrings: bool = False
) -> list[Match]:
    """Ranked hits, then unapproved files.

    With `substrings`, entries that merely hold the typed characters, such as `::`, come between them.
    """
    end = offset + limit
    found = _ranked(memory, query, filters, end)
    if len(found) < end:
        unranked = _holding(memory, query, filters) if substrings else []
        waiting = (one.entry for one in unapproved(memory))
        unranked += [entry for entry in waiting if _hits(f"{entry.title}\n{entry.text}", query)]
        for entry in filter(filters.admit, unranked):
            found.setdefault(entry.id, Hit(entry, "", 0.0))
    hits = list(found.values())[offset:end]
    return [
        Match(
            one, snippet(one.entry.text, query) if one.waiting or not hit.snippet else hit.snippet, hit.score
        )
        for one, hit in zip(as_shown(memory, (hit.entry for hit in hits)), hits, strict=True)
    ]


def _ranked(memory: Memory, query: str, filters: Filters, wanted: int) -> dict[str, Hit]:
    """Search knows only layers. Other filters sift its list, which grows when too few are left."""
    hits = memory.search(query, scope=filters.scope, limit=min(wanted, MAX_RESULTS))
    if len(hits) == wanted < MAX_RESULTS and not all(filters.admit(hit.entry) for hit in hits):
        hits = memory.search(query, scope=filters.scope, limit=MAX_RESULTS)
    return {hit.id: hit for hit in hits if filters.admit(hit.entry)}


def _holding(memory: Memory, query: str, filters: Filters) -> list[Entry]:
    page = memory.query(
        query.strip(), track=filters.track, scope=filters.scope, limit=MAX_RESULTS, recall=False
    )
    return list(page.entries)


def highlighted(text: str, query: str) -> Line:
    """The text cut at each hit."""
    pieces, at = [], 0
    for start, end in _hits(text, query):
        pieces += [Span(visible(text[at:start])), Span(visible(text[start:end]), "match")]
        at = end
    return [piece for piece in (*pieces, Span(visible(text[at:]))) if piece.text]


def _hits(text: str, query: str) -> list[tuple[int, int]]:
    if not query.strip():
        return []
    literal = re.escape(query.strip())
    return spans(text, query) or [found.span() for found in re.finditer(literal, text, re.IGNORECASE)]
