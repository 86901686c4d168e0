"""Entries and budgets as a person sees them."""

import math
from collections.abc import Iterable
from datetime import date
from typing import Any, Unpack

from msgspec import Struct

from wellkept.locales import _
from wellkept.model import Entry, Usage
from wellkept.rules import wording
from wellkept.rules.budgets import TIGHT
from wellkept.rules.filters import Filters
from wellkept.rules.lines import Line, Span
from wellkept.rules.text import first_line, one_line
from wellkept.rules.times import local_day, today
from wellkept.service.memory import Memory

BAR_WIDTH = 20


class Shown(Struct, frozen=True):
    """An entry with what a person should know about it."""

    entry: Entry  # as its file is now, even if that is not approved yet
    vanished: tuple[str, ...] = ()  # files that it cites and that no longer exist
    waiting: str | None = None  # the id of the proposal, if its file was edited outside wellkept
    approved: Entry | None = None  # the version that models get until that is approved
    problem: str = ""  # why its file cannot be used


def as_shown(memory: Memory, entries: Iterable[Entry]) -> list[Shown]:
    """Add each entry's warnings. A person also sees unapproved edits to its file; an agent never does."""
    edited = {shown.entry.id: shown for shown in unapproved(memory)}
    broken = {problem.path: problem.reason for problem in memory.problems(look=False)}

    def problem(entry: Entry) -> str:
        return broken.get(memory.record(entry)["path"], "") if broken else ""

    return [
        edited.get(entry.id) or Shown(entry, tuple(memory.vanished(entry)), problem=problem(entry))
        for entry in entries
    ]


def unapproved(memory: Memory, **filters: Unpack[Filters]) -> list[Shown]:
    """Files that were added or edited outside wellkept and await approval. It does not scan the vault."""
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
    days = (date.fromisoformat(today()) - date.fromisoformat(local_day(then))).days
    if days < 2:
        return _("today") if days < 1 else _("yesterday")
    if days < 60:
        return _("{count} days ago").format(count=days)
    if days < 730:
        return _("{count} months ago").format(count=days // 30)
    return _("{count} years ago").format(count=days // 365)


def place(entry: Entry, *, folder: bool = False) -> str:
    """Such as `fact · this workspace`. `folder` names the workspace."""
    return f"{wording.kind(entry)} · {wording.where(entry, folder=folder)}"


def has_own_title(entry: Entry) -> bool:
    """An entry that was given no title uses its first line."""
    return entry.title != first_line(entry.text)


def label(entry: Entry) -> str:
    """One line that stands for an entry: the whole of a fact, the title of a note."""
    if not entry.pinned:
        return one_line(entry.title)
    return one_line(f"{entry.title}: {entry.text}" if has_own_title(entry) else entry.text)


def item(shown: Shown, *, folder: bool = False) -> Line:
    """An entry in a list."""
    entry = shown.entry
    head = [
        Span(one_line(entry.short_id), "id"),
        Span(f"  {label(entry)}"),
        Span(f"  {_about(entry, folder)}", "quiet"),
    ]
    cited = [Span(one_line(f" ({', '.join(shown.vanished)})"), "warning")] if shown.vanished else []
    return [*head, *(Span(f"  ! {mark}", "warning") for mark in warnings(shown)), *cited]


def in_full(memory: Memory, shown: Shown) -> list[Line]:
    entry = shown.entry
    return [
        [Span(one_line(entry.title), "heading"), Span("  " + _about(entry, folder=False), "quiet")],
        *([Span(one_line(f"{name}: {value}"), "quiet")] for name, value in details(memory, entry).items()),
        *([Span(f"! {sentence}", "warning")] for sentence in warnings(shown).values()),
        [],
        *([Span(line)] for line in entry.text.split("\n")),
    ]


def details(memory: Memory, entry: Entry) -> dict[str, str]:
    """An entry's metadata, by label."""
    values = wording.described(entry) | {
        _("Id"): entry.id,
        _("File"): memory.record(entry)["path"],
        _("Source"): wording.source(entry.source),
        _("Version"): str(entry.version),
    }
    return {name: value for name, value in values.items() if value}


def _about(entry: Entry, folder: bool) -> str:
    archived = [_("archived")] if entry.archived else []
    return "(" + " · ".join([place(entry, folder=folder), *archived, age(entry.updated_at)]) + ")"


def warnings(shown: Shown) -> dict[str, str]:
    """Maps a short mark, for lists, to the sentence that explains it."""
    entry, approved, found = shown.entry, shown.approved, {}
    if shown.waiting:
        mark = _("added outside")
        sentence = _("Added outside wellkept. Models do not get it until you approve {id}.")
        if approved:
            mark = _("edited outside") if approved.workspace == entry.workspace else _("moved outside")
            sentence = _("Changed outside wellkept. Models get it as it was until you approve {id}.")
        found[mark] = sentence.format(id=shown.waiting[:8])
    if shown.problem:
        sentence = _("Its file cannot be used: {reason}. Models get the text that you last approved.")
        found[_("broken file")] = sentence.format(reason=one_line(shown.problem))
    if entry.missing:
        found[_("file missing")] = _("Its file has gone, so no model gets it.")
    if entry.has_expired(today()) and not entry.archived:
        found[_("expired")] = _("It expired on {day}, so no model gets it.").format(day=entry.expires)
    if shown.vanished:
        sentence = _("It cites files that no longer exist: {paths}")
        found[_("cites a missing file")] = sentence.format(paths=one_line(", ".join(shown.vanished)))
    return found


def budget(usage: Usage) -> str:
    return f"{usage.used}/{usage.limit}  {wording.layer(usage.track, usage.scope)}"


def is_tight(usage: Usage) -> bool:
    return usage.used >= TIGHT * usage.limit


def budget_bar(usage: Usage) -> Line:
    filled = min(BAR_WIDTH, math.ceil(BAR_WIDTH * usage.used / usage.limit))
    used = Span("#" * filled, "warning" if is_tight(usage) else "added")
    return [Span("["), used, Span("." * (BAR_WIDTH - filled), "quiet"), Span(f"] {budget(usage)}")]
