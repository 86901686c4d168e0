"""Rows of the ledger as a person reads them."""

from datetime import datetime
from typing import Any

from wellkept.locales import N_, _
from wellkept.model import Event, LogRow
from wellkept.rules.text import one_line
from wellkept.rules.times import iso
from wellkept.service.memory import Memory
from wellkept.views.changes import change_record
from wellkept.views.diffs import diff
from wellkept.views.entries import label
from wellkept.views.lines import Gist, Line, indented

CONTEXT_LINES = 2

# Other outcomes are error codes, and are shown as they are.
_OUTCOMES = {
    "applied": N_("applied"),
    "done": N_("done"),
    "shown": N_("shown to the model"),
    "returned": N_("given to a program"),
    "nothing-found": N_("nothing found"),
    "left-out": N_("the host left it out of the prompt"),
    "queued": N_("put in the inbox"),
    "lifted": N_("back in the inbox"),
    "dismissed": N_("dismissed"),
    "rejected": N_("rejected"),
    "cancelled": N_("cancelled"),
    "superseded": N_("the same was stored another way"),
    "edited": N_("as proposed, before you edited it"),
    "withdrawn": N_("the file changed again"),
    "inbox-full": N_("refused: the inbox was full"),
    "off": N_("refused by policy"),
}


def summary(row: LogRow) -> Line:
    return gist(row).line()


def gist(row: LogRow) -> Gist:
    """When, which change, what, and on whose word."""
    event = row.event
    when = datetime.fromtimestamp(event.at / 1000).strftime("%Y-%m-%d %H:%M")
    is_open = event.outcome in ("queued", "lifted", "edited")
    what = event.action.removesuffix("-denied") if is_open else event.action
    if row.change:
        what += f" {row.change.entry.short_id}  {label(row.change.entry)}"
    elif "file" in event.detail:
        what += f" {(event.entry_id or '')[:8]}  {event.detail['file']}"
    return Gist(when=when, id=(event.change_id or "")[:8], text=one_line(what), about=_who(event))


def in_full(row: LogRow) -> list[Line]:
    return [summary(row), *indented(changed(row))]


def changed(row: LogRow) -> list[Line]:
    return diff(row.change, context=CONTEXT_LINES) if row.change else []


def _who(event: Event) -> str:
    asker = _("by you through {source}") if event.actor == "person" else _("by an agent through {source}")
    if event.outcome == "returned" or (event.source == "sync" and event.actor == "agent"):
        asker = _("through {source}")
    if event.source == "editor":
        asker = _("outside wellkept")
    if event.edited:
        asker = _("edited by you, from a proposal through {source}")
    outcome = _(_OUTCOMES[event.outcome]) if event.outcome in _OUTCOMES else event.outcome
    parts = [outcome, asker.format(source=event.source)]
    if event.session:
        parts.append(_("session {id}").format(id=event.session))
    if event.decided_by not in (None, "person"):
        parts.append(_("decided by {setting}").format(setting=event.decided_by))
    elif event.decided_by and event.actor != "person":
        parts.append(_("decided by you"))
    if event.undoes:
        parts.append(_("undoes {id}").format(id=event.undoes[:8]))
    return one_line(" · ".join(parts))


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
