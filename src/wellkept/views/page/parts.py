"""What the panel's views share: the request, pages, and cards made of display lines."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from wellkept.locales import _
from wellkept.model import LogRow, Scope, Track
from wellkept.rules.text import visible
from wellkept.service.memory import Memory
from wellkept.views import log
from wellkept.views.lines import Gist, Line, Span

Answer = dict[str, Any]


class Asked(Struct, frozen=True):
    """A request's query string."""

    view: Literal["status", "overview", "entries", "entry", "snapshot", "inbox", "audit"]
    since: str = ""  # the revision that the page has
    offset: Annotated[int, Meta(ge=0, le=2**31)] = 0
    limit: Annotated[int, Meta(ge=1)] = 2**31  # entries; `panelEntriesLimit` caps it
    id: str = ""
    q: str = ""
    kind: Literal["fact", "note"] | None = None
    track: Track | None = None
    scope: Scope | None = None
    tag: str | None = None


def paging(offset: int, size: int, shown: int, total: int | None = None, *, more: bool = False) -> Answer:
    """Where a page stands. Without a `total`, `more` says whether another page follows."""
    more = more if total is None else offset + shown < total
    if total is None and not more:
        total = offset + shown
    summary = _("{first}–{last} of many") if total is None else _("{first}–{last} of {total}")
    return {
        "summary": summary.format(first=offset + 1, last=offset + shown, total=total) if shown else "",
        "previous": max(0, offset - size) if offset else None,
        "next": offset + size if more else None,
    }


def card(key: str, head: Gist, lines: Iterable[Line], commands: Sequence[str] = ()) -> Answer:
    """A heading with small print, over lines such as a diff."""
    return {
        "key": key,
        "title": visible(head.text),
        "about": visible(" · ".join(filter(None, (head.when, head.id, head.about)))),
        "lines": [_drawn(line) for line in lines],
        "commands": commands,
    }


def _drawn(line: Line) -> Answer:
    """A terminal's indent is dropped: the page has margins."""
    pieces = line[1:] if len(line) > 1 and line[0].text.isspace() else line
    return {
        "kind": pieces[0].style if pieces else "",
        "pieces": [Span(visible(piece.text), piece.style) for piece in pieces],
    }


def log_cards(memory: Memory, id: str | None, offset: int) -> tuple[list[Answer], Answer]:
    """A page of the ledger, or of one entry's rows in it, and where that page stands."""
    size = memory.config.panel_audit_limit
    rows = memory.log(id, limit=size + 1, offset=offset)
    cards = []
    for row in rows[:size]:
        head = log.gist(row)
        cards.append(card(str(row.seq), _as_version(row, head) if id else head, log.changed(row)))
    return cards, paging(offset, size, len(cards), more=len(rows) > size)


def _as_version(row: LogRow, head: Gist) -> Gist:
    """Within one entry's history, a version's number says more than the entry's name."""
    after = row.change and row.change.after
    if not after or after.archived or row.event.outcome != "applied":
        return head
    return replace(head, text=_("Version {number}").format(number=after.version))
