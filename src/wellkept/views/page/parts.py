"""What the page's views share: who looks, the request, pages, buttons, and cards made of display lines."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from wellkept.locales import _
from wellkept.model import SHARED, Scope, Track
from wellkept.rules.lines import Line, Span
from wellkept.rules.policy import is_switched_off
from wellkept.rules.text import visible
from wellkept.service.learning.past import Dsh
from wellkept.service.memory import Memory

SOURCE = "panel"

Answer = dict[str, Any]
Kind = Literal["fact", "note"]
Way = Literal["remove", "overwrite"]


class Viewer(Struct, frozen=True):
    """The person at the page. In DSH they look at one session. Elsewhere they choose the workspace."""

    memory: Memory
    preset: str = SHARED
    dsh: Dsh | None = None

    @property
    def is_read_only(self) -> bool:
        return is_switched_off(SOURCE, self.memory.config)

    def buttons(self, *buttons: Answer | None) -> list[Answer]:
        """Those that only lead somewhere stay on a page that is read-only."""
        return [each for each in buttons if each and ("go" in each or not self.is_read_only)]


class Asked(Struct, frozen=True):
    """A request's query string."""

    view: Literal["wording", "status", "overview", "entries", "entry", "snapshot", "inbox", "audit", "form"]
    since: str = ""  # the revision that the page has
    offset: Annotated[int, Meta(ge=0, le=2**31)] = 0
    limit: Annotated[int, Meta(ge=1)] = 2**31  # entries; `panelEntriesLimit` caps it
    id: str = ""
    q: str = ""
    kind: Kind | None = None
    track: Track | None = None
    scope: Scope | None = None
    tag: str | None = None
    show: Literal["archived", "unused", "expired", "missing", "dismissed", "everything"] | None = None
    form: Literal["add", "edit", "proposal", "replace", "link", "share", "preview"] = "add"
    quick: bool = False  # the inbox without its similar entries, which take most of the time
    part: str = ""  # of a batch, by its first entry
    other: str = ""  # the entry that is to be replaced
    ids: str = ""  # to share, one a line
    to: str = ""
    way: Way | None = None


def button(label: str, do: str, **request: object) -> Answer:
    return {"label": label, "request": {"do": do, **request}}


def form_button(label: str, form: str, **params: str) -> Answer:
    return {"label": label, "form": {"form": form, **params}}


def link(label: str, section: str, **filters: str) -> Answer:
    return {"label": label, "go": {"section": section, **filters}}


def options(labels: dict[Any, str]) -> list[Answer]:
    return [{"value": value, "label": label} for value, label in labels.items()]


def paging(offset: int, size: int, shown: int, total: int | None = None, *, more: bool = False) -> Answer:
    """Where a page stands. Without a `total`, `more` says whether another page follows."""
    more = more if total is None else offset + shown < total
    if total is None and not more:
        total = offset + shown
    summary = _("{first}–{last} of many") if total is None else _("{first}–{last} of {total}")
    return {
        "summary": summary.format(first=offset + 1, last=offset + shown, total=total) if shown else "",
        "previous": max(0, offset - size) if offset else None,
        "next": offset + shown if more else None,
    }


def drawn(lines: Iterable[Line], buttons: Iterable[Answer] = ()) -> list[Answer]:
    """The buttons go with the last line."""
    found: list[Answer] = [
        {"kind": line[0].style, "pieces": [Span(visible(piece.text), piece.style) for piece in line]}
        for line in lines
    ]
    if buttons := list(buttons):
        found[-1]["buttons"] = buttons
    return found
