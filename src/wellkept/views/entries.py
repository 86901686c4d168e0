"""Entries and budgets as a person sees them."""

from collections.abc import Iterable, Iterator
from typing import Any, Unpack

from msgspec import Struct

from wellkept.locales import _
from wellkept.model import Entry, Usage
from wellkept.rules.budgets import TIGHT
from wellkept.rules.filters import Filters
from wellkept.rules.text import first_line, one_line
from wellkept.rules.times import DAY, now, today
from wellkept.service.memory import Memory
from wellkept.views.lines import Line, Span, indented

BAR_WIDTH = 20


class Shown(Struct, frozen=True):
    """An entry with what a person should know about it."""

    entry: Entry  # as its file stands, even if that is not approved yet
    vanished: tuple[str, ...] = ()
    waiting: str | None = None  # the proposal that holds an outside edit
    approved: Entry | None = None  # what models get meanwhile


def as_shown(memory: Memory, entries: Iterable[Entry]) -> list[Shown]:
    """A person gets the text of a file that was edited outside; an agent only ever the approved text."""
    edited = {shown.entry.id: shown for shown in unapproved(memory)}
    return [edited.get(entry.id) or Shown(entry, tuple(memory.vanished(entry))) for entry in entries]


def unapproved(memory: Memory, **filters: Unpack[Filters]) -> list[Shown]:
    """Files that were added or edited outside and still wait, as the last read of `memory` found them."""
    edits = memory.outside_edits(look=False, **filters).values() if memory.caller.kind == "person" else ()
    return [
        Shown(change.entry, tuple(memory.vanished(change.entry)), edit.id, change.before)
        for edit in edits
        for change in edit.plan.changes
    ]


def record(memory: Memory, shown: Shown) -> dict[str, Any]:
    fields = {**memory.record(shown.entry), "vanished": shown.vanished}
    if shown.waiting:
        approved = shown.approved and shown.approved.text
        fields["outsideEdit"] = {"proposal": shown.waiting, "approvedText": approved}
    return fields


def age(then: int) -> str:
    days = (now() - then) // DAY
    if days < 2:
        return _("today") if days < 1 else _("yesterday")
    if days < 60:
        return _("{count} days ago").format(count=days)
    if days < 730:
        return _("{count} months ago").format(count=days // 30)
    return _("{count} years ago").format(count=days // 365)


def place(entry: Entry, *, folder: bool = False) -> str:
    """Such as `fact · user/workspace · preset coder`. `folder` names the workspace too."""
    parts = [_("fact") if entry.pinned else _("note"), f"{entry.track}/{entry.scope}"]
    if folder and entry.scope == "workspace":
        parts.append(entry.project_path or entry.workspace)
    if entry.preset:
        parts.append(_("preset {name}").format(name=entry.preset))
    return one_line(" · ".join(parts))


def label(entry: Entry) -> str:
    """One line that stands for an entry: the whole of a fact, the title of a note."""
    if not entry.pinned:
        return one_line(entry.title)
    return one_line(entry.text if entry.title == first_line(entry.text) else f"{entry.title}: {entry.text}")


def item(shown: Shown, *, folder: bool = False, snippet: Line = ()) -> list[Line]:
    """An entry in a list."""
    entry = shown.entry
    about = Span(_about(entry, folder), "quiet")
    head = [Span(one_line(entry.short_id), "id"), Span(f"  {label(entry)}  "), about]
    return [head, *indented([snippet] if snippet else []), *indented(_warning_lines(shown))]


def in_full(memory: Memory, shown: Shown) -> list[Line]:
    entry = shown.entry
    return [
        [Span(one_line(entry.title), "heading"), Span("  " + _about(entry, folder=False), "quiet")],
        *([Span(one_line(f"{name}: {value}"), "quiet")] for name, value in details(memory, entry).items()),
        *_warning_lines(shown),
        [],
        *([Span(line)] for line in entry.text.split("\n")),
    ]


def details(memory: Memory, entry: Entry) -> dict[str, str]:
    """The small print of an entry, by name."""
    values = {
        _("id"): entry.id,
        _("file"): memory.record(entry)["path"],
        _("tags"): ", ".join(entry.tags),
        _("cues"): ", ".join(entry.cues),
        _("paths"): ", ".join(entry.paths),
        _("expires"): entry.expires,
        _("confidence"): entry.confidence,
        _("source"): entry.source,
        _("version"): str(entry.version),
    }
    return {name: value for name, value in values.items() if value}


def _about(entry: Entry, folder: bool) -> str:
    archived = [_("archived")] if entry.archived else []
    return "(" + " · ".join([place(entry, folder=folder), *archived, age(entry.updated_at)]) + ")"


def _warning_lines(shown: Shown) -> list[Line]:
    return [[Span(f"! {sentence}", "warning")] for sentence in warnings(shown)]


def warnings(shown: Shown) -> Iterator[str]:
    if shown.waiting:
        sentence = (
            _("Edited outside wellkept. Models get the earlier text until you approve {id}.")
            if shown.approved
            else _("Added outside wellkept. Models do not get it until you approve {id}.")
        )
        yield sentence.format(id=shown.waiting[:8])
    if shown.entry.has_expired(today()) and not shown.entry.archived:
        sentence = _("It expired on {day}, so no model gets it. `wellkept forget {id}` archives it.")
        yield sentence.format(day=shown.entry.expires, id=one_line(shown.entry.short_id))
    if shown.vanished:
        sentence = _("It cites files that no longer exist: {paths}")
        yield sentence.format(paths=one_line(", ".join(shown.vanished)))


def budget(usage: Usage) -> str:
    return f"{usage.track}/{usage.scope}: {usage.used}/{usage.limit}"


def is_tight(usage: Usage) -> bool:
    return usage.used >= TIGHT * usage.limit


def budget_bar(usage: Usage) -> Line:
    filled = min(BAR_WIDTH, -(-BAR_WIDTH * usage.used // usage.limit))
    bar = Span("#" * filled, "warning" if is_tight(usage) else "added")
    return [Span("["), bar, Span("." * (BAR_WIDTH - filled), "quiet"), Span(f"] {budget(usage)}")]
