"""What the Memory panel of DSH's web page shows. It only reads, and never counts as recall.

Answers are finished text in styled pieces; plugin/panel.d.ts gives their shapes.
"""

import zlib
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.locales import _, speaking
from wellkept.model import Proposal
from wellkept.rules.text import visible
from wellkept.rules.validation import converted
from wellkept.service.memory import Memory
from wellkept.views import changes, reminders
from wellkept.views.lines import Span
from wellkept.views.page import entries
from wellkept.views.page.parts import Answer, Asked, card, log_cards, paging

MAX_PROBLEMS = 3  # named above the composer


def respond(memory: Memory, params: dict[str, str]) -> Answer:
    """The answer to one request of the page. `params` is its query string; an error is an answer too."""
    with speaking(memory.config.language):
        try:
            asked = converted({name: value for name, value in params.items() if value}, Asked, strict=False)
            answer = _VIEWS[asked.view](memory, asked)
        except WellkeptError as error:
            answer = {"error": {"code": error.code, "message": visible(error.message)}}
    return dict(msgspec.to_builtins(answer))


def _words() -> dict[str, str]:
    return {
        "title": _("Memory"),
        "close": _("Close"),
        "show": _("Show"),
        "hide": _("Hide"),
        "down": _("Memory is not available right now. If this lasts, run `wellkept doctor`."),
        "retry": _("Try again"),
        "search": _("Search memory"),
        "clear": _("Clear search and filters"),
        "previous": _("Previous"),
        "next": _("Next"),
        "back": _("Back"),
        "choose": _("Choose an entry to read it and its history."),
        "versions": _("History"),
        "budgets": _("Budgets for facts"),
        "entries": _("Entries"),
    }


def _status(memory: Memory, asked: Asked) -> Answer:
    """The page polls this, so it does little while nothing changes."""
    head, language = memory.revision(), memory.config.language
    problems, count = memory.problems(look=False), memory.waiting(look=False)
    revision = f"{head}.{count}.{language}.{zlib.crc32(repr(problems).encode())}"
    news = {"revision": revision, "notices": [visible(notice) for notice in memory.notices()]}
    if revision == asked.since:
        return news
    warnings = reminders.missing(memory.count_missing(), "command") + reminders.warnings(memory, MAX_PROBLEMS)
    sections = {
        "entries": _("Entries"),
        "inbox": _("Inbox ({count})").format(count=count) if count else _("Inbox"),
        "snapshot": _("Snapshot"),
        "audit": _("Audit"),
    }
    return {
        **news,
        "wording": {"language": language, "words": _words()},
        "waiting": "".join(reminders.waiting(count, "page")),
        "warnings": list(map(visible, warnings)),
        "sections": [{"value": value, "label": label} for value, label in sections.items()],
    }


def _snapshot(memory: Memory, _asked: Asked) -> Answer:
    session = memory.caller.session
    text = memory.snapshot_given(session) if session else None
    if text is None:
        intro = _("This session has been given no memory yet. It gets its snapshot with its first message.")
    elif not text:
        intro = _("This session's snapshot is empty. What is saved now reaches the next session.")
    else:
        intro = _("The exact text in this session's prompt. It stays fixed; new sessions get later changes.")
    return {"intro": intro, "text": visible(text or "")}


def _inbox(memory: Memory, asked: Asked) -> Answer:
    waiting, size = memory.inbox(), memory.config.panel_audit_limit
    offset = asked.offset if asked.offset < len(waiting) else 0
    cards = [_proposal(memory, proposal) for proposal in waiting[offset : offset + size]]
    nothing = [
        _("Nothing is waiting."),
        _("Changes wait here when nobody could be asked, or when a file was edited outside wellkept."),
    ]
    return {
        "intro": _("No model gets these until you approve them. Type /memory review to go through them."),
        "cards": cards,
        "paging": paging(offset, size, len(cards), len(waiting)),
        "empty": [] if cards else nothing,
    }


def _proposal(memory: Memory, proposal: Proposal) -> Answer:
    """A batch may change thousands of entries, so only its start is drawn."""
    plan, most = proposal.plan, changes.MAX_LISTED
    lines = changes.in_full(memory, replace(proposal, plan=replace(plan, changes=plan.changes[:most])))
    if more := len(plan.changes[most:]):
        sentence = _("More entries in this change: {count}. `wellkept review` shows them all.")
        lines.append([Span(sentence.format(count=more), "warning")])
    verbs = ("dismiss",) if proposal.is_outdated else ("approve", "dismiss")
    commands = [f"/memory proposals {verb} {proposal.id[:8]}" for verb in verbs]
    return card(proposal.id, changes.gist(proposal), lines, commands)


def _audit(memory: Memory, asked: Asked) -> Answer:
    cards, pages = log_cards(memory, None, asked.offset)
    nothing = [_("Nothing has happened yet."), _("Every write, refusal, recall and snapshot is listed here.")]
    return {
        "intro": _("Newest first. To revert a change, type /memory undo and the id beside its time."),
        "cards": cards,
        "paging": pages,
        "empty": [] if cards else nothing,
    }


_VIEWS: dict[str, Callable[[Memory, Asked], Answer]] = {
    "status": _status,
    "overview": entries.overview,
    "entries": entries.page,
    "entry": entries.one,
    "snapshot": _snapshot,
    "inbox": _inbox,
    "audit": _audit,
}
