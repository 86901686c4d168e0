"""Rows of the ledger as a person reads them."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct

from wellkept.locales import N_, _, spaced
from wellkept.model import Event, LogRow
from wellkept.rules import wording
from wellkept.rules.diffs import diff
from wellkept.rules.lines import Line, Span
from wellkept.rules.text import clipped, one_line
from wellkept.rules.times import iso
from wellkept.service.learning.past import Dsh, Past
from wellkept.service.memory import Memory
from wellkept.views.changes import change_record, verb
from wellkept.views.entries import label

CONTEXT_LINES = 2
_MAX_NAMED = 3  # entries of one recall
_MAX_NAME = 40

# What became of a change that was not applied.
_OUTCOMES = {
    "queued": N_("Proposed"),
    "lifted": N_("Offered again"),
    "reopened": N_("Offered again"),
    "dismissed": N_("Dismissed"),
    "rejected": N_("Rejected"),
    "cancelled": N_("Left unanswered"),
    "superseded": N_("Already stored by another change"),
    "edited": N_("Proposed, before your edit"),
    "withdrawn": N_("Withdrawn, as the file changed again"),
}
# Changes that nobody asked for, and that wellkept found in the vault.
_NOTICED = {
    "missing": N_("File went missing"),
    "returned": N_("File came back"),
    "adopt": N_("Found in the vault"),
}
# Rows that change no entry.
_ACTIONS = {
    "snapshot": N_("Given at a session's start"),
    "recalled": N_("Looked up"),
    "hinted": N_("Given because a message matched"),
    "path-matched": N_("Given because a file matched"),
    "learn": N_("Past sessions were given to the agent to learn from"),
    "tidy": N_("Given to the agent to tidy"),
    "link": N_("Linked this workspace with {other}"),
    "unlink": N_("Unlinked this workspace from {other}"),
    "share": N_("Shared an entry in {file}"),
    "unshare": N_("Took an entry out of {file}"),
    "purge": N_("Erased an entry for good"),
    "push": N_("Sent changes by sync"),
    "prune": N_("Removed old history"),
    "approve": N_("Approved what was stored already"),
}
_EMPTY = {
    "nothing-found": N_("Searched, and found nothing"),
    "left-out": N_("A session started without memory"),
}


class Names(Struct, frozen=True):
    """Titles by id. For a session, it is the pair of its host and its title."""

    sessions: dict[str, tuple[str, str]] = {}
    entries: dict[str, str] = {}


def names_in(
    memory: Memory, rows: Sequence[LogRow], dsh: Dsh | None = None, *, sessions: bool = True
) -> Names:
    """Look up the titles that rows refer to. Pass `sessions=False` if a host may upload the output."""
    named = memory.entries(
        {key for row in rows for key in _subjects(row.event)[:_MAX_NAMED] if not row.change}
    )
    ids = {row.event.session for row in rows if row.event.session} if sessions else set()
    return Names(session_names(memory, ids, dsh), {entry.id: entry.title for entry in named})


def session_names(memory: Memory, ids: Collection[str], dsh: Dsh | None = None) -> dict[str, tuple[str, str]]:
    own = {key: key.partition("/")[0] for key in ids}  # a Claude Code subagent has its parent's title
    found = Past(memory, dsh).titles(set(own.values()))
    known = {key: found[session] for key, session in own.items() if session in found}
    return {
        key: (host, one_line(clipped(" ".join(title.split()), _MAX_NAME)))
        for key, (host, title) in known.items()
    }


def summary(row: LogRow, names: Names) -> Line:
    """A row on one line: the time, the change's id, what happened, and who asked and decided."""
    event = row.event
    return [
        Span(f"{when(event)}  ", "quiet"),
        *([Span(f"{event.change_id[:8]}  ", "id")] if event.change_id else []),
        Span(what(row, names)),
        Span(f"  ({who(event, names)})", "quiet"),
    ]


def when(event: Event) -> str:
    return datetime.fromtimestamp(event.at / 1000).strftime("%Y-%m-%d %H:%M")


def changed(memory: Memory, row: LogRow) -> list[Line]:
    """The row's diff, and for a merge the entries that went into it."""
    sentence = _("Merged from {id}: {text}")
    sources = (
        sentence.format(id=one_line(each.short_id), text=label(each)) for each in memory.merged_with(row)
    )
    lines = diff(row.change, context=CONTEXT_LINES) if row.change else []
    return [*lines, *([Span(source, "quiet")] for source in sources)]


def what(row: LogRow, names: Names, *, with_id: bool = True) -> str:
    """What happened. `with_id` adds the id of an entry that changed."""
    if row.event.outcome == "applied":
        return one_line(_applied(row, with_id))
    return one_line(_not_applied(row) if row.event.action.endswith("-denied") else _other(row.event, names))


def _applied(row: LogRow, with_id: bool) -> str:
    if not row.change:
        return _("Changed an entry whose text is not shown")
    action, entry = row.event.action, row.change.entry
    done = _(_NOTICED[action]) if action in _NOTICED else verb(row.change, done=True)
    return f"{done} {entry.short_id}  {label(entry)}" if with_id else f"{done} · {label(entry)}"


def _not_applied(row: LogRow) -> str:
    outcome, change = row.event.outcome, row.change
    # If nobody decided, `dismissed` means that the write was refused because of an earlier dismissal.
    if outcome in _OUTCOMES and (outcome != "dismissed" or row.event.decided_by):
        text = _(_OUTCOMES[outcome])
    else:
        text = _("Refused because {reason}").format(reason=wording.refusal(outcome))
    return f"{text} · {verb(change, done=False)}: {label(change.entry)}" if change else text


def _other(event: Event, names: Names) -> str:
    sentence = _EMPTY.get(event.outcome) or _ACTIONS.get(event.action, event.action)
    text = _(sentence).format(other=event.detail.get("other"), file=event.detail.get("file"))
    about = _subjects(event)
    titles = [
        f"«{clipped(names.entries[key], _MAX_NAME)}»" for key in about[:_MAX_NAMED] if key in names.entries
    ]
    if (more := len(event.shown) - len(titles)) > 0:
        titles.append((_("and {count} more") if titles else _("entries: {count}")).format(count=more))
    return f"{text}: {' '.join(titles)}" if titles else text


def _subjects(event: Event) -> Sequence[str]:
    return event.shown or ([event.entry_id] if event.entry_id else [])


def who(event: Event, names: Names) -> str:
    """Who asked, through which interface and in which session, and who decided."""
    host, title = names.sessions.get(event.session or "", ("", ""))
    source = wording.source(event.source, event.host or (host if event.actor == "agent" else ""))
    parts = [spaced(_asker(event).format(source=source))]
    if title:
        parts.append(_("in «{title}»").format(title=title))
    if event.decided_by not in (None, "person", "new ledger"):
        parts.append(_("decided by the setting {setting}").format(setting=event.decided_by))
    elif event.decided_by == "person" and event.actor != "person":
        parts.append(_("decided by you"))
    if event.undoes:
        parts.append(_("undoes {id}").format(id=event.undoes[:8]))
    return one_line(" · ".join(parts))


def _asker(event: Event) -> str:
    if event.edited:
        return _("edited by you, from a proposal through {source}")
    if event.source == "editor":
        return _("outside wellkept")
    if event.outcome == "returned" or (event.source in ("sync", "retention") and event.actor == "agent"):
        return _("through {source}")  # it happened automatically, and nobody asked
    return (
        _("by you through {source}") if event.actor == "person" else _("asked by an agent through {source}")
    )


def record(memory: Memory, row: LogRow) -> dict[str, Any]:
    event = row.event
    return {
        "seq": row.seq,
        "at": iso(event.at),
        "change": event.change_id,
        "action": event.action,
        "outcome": event.outcome,
        "entry": event.entry_id,
        "actor": event.actor,
        "source": event.source,
        "session": event.session,
        "decidedBy": event.decided_by,
        "editedBy": "person" if event.edited else None,
        "undoes": event.undoes,
        "shown": event.shown,
        "detail": event.detail,
        **(change_record(memory, row.change) if row.change else {}),
    }
