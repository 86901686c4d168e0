"""What the page polls for: whether anything has changed, the warnings, and its labels."""

import zlib

from msgspec.structs import replace

from wellkept.locales import _
from wellkept.rules.text import one_line, visible
from wellkept.rules.times import today
from wellkept.service.browsing import count_waiting_parts
from wellkept.service.memory import Memory
from wellkept.service.workspaces import links
from wellkept.views import reminders
from wellkept.views.page.request import Params, Viewer
from wellkept.views.page.widgets import Json, button, link, options

MAX_PROBLEMS = 3


def status(viewer: Viewer, params: Params) -> Json:
    """If the page has the current revision already, only that and new notices are returned."""
    memory = viewer.memory
    head, language = memory.revision(), memory.config.language
    problems, proposals = memory.problems(look=False), memory.waiting(look=False)
    revision = f"{head}.{proposals}.{language}.{today()}.{zlib.crc32(repr(problems).encode())}"
    news = {"revision": revision, "notices": [visible(notice) for notice in memory.notices()]}
    if revision == params.since:
        return news
    count = count_waiting_parts(memory)  # as many as the inbox has rows
    sections = {
        "inbox": _("Inbox ({count})").format(count=count) if count else _("Inbox"),
        "entries": _("Entries"),
        "snapshot": _("Snapshot"),
        "audit": _("Audit"),
    }
    return {
        **news,
        "wording": wording(viewer, params),
        "waiting": "".join(reminders.waiting(count, "page")),
        "warnings": _warnings(viewer),
        "sections": options(sections),
        "workspaces": [] if viewer.dsh else options(_workspaces(memory, count)),
    }


def wording(viewer: Viewer, _params: Params) -> Json:
    """The page's labels, and the tools for which the DSH plugin draws its own approval card."""
    config = viewer.memory.config
    return {"language": config.language, "words": _words(viewer.dsh is None), "tools": config.tools}


def _workspaces(memory: Memory, waiting_here: int) -> dict[str, str]:
    """The labels of the workspace switch by path, with the current workspace first."""
    labels = {}
    for each in (each for each in links.workspaces(memory) if each.path):
        count = waiting_here if each.current else count_waiting_parts(in_workspace(memory, each.path))
        name = each.path.rpartition("/")[2]
        label = _("{path} ({count} waiting)").format(path=name, count=count) if count else name
        labels[each.path] = one_line(f"{label} · {each.path}")
    return labels


def in_workspace(memory: Memory, path: str) -> Memory:
    return memory.acting_as(replace(memory.caller, workspace=path))


def _warnings(viewer: Viewer) -> list[Json]:
    """The warnings at the top of the page, each with the buttons that deal with it."""
    memory = viewer.memory
    found: list[tuple[str, list[Json]]] = [(each, []) for each in reminders.unusable(memory, MAX_PROBLEMS)]
    if count := memory.count_missing():
        text = _("Entries whose files are missing, and which no model gets: {count}.").format(count=count)
        ids = [entry.id for entry in memory.missing()]
        settle = [
            button(_("Restore all"), "restore", ids=ids),
            button(_("I meant to delete them"), "confirm-deleted", ids=ids),
        ]
        found.append((text, [link(_("Show"), "entries", show="missing"), *settle]))
    if expired := memory.expired():
        text = _("Entries that have expired, and which no model gets: {count}.").format(count=len(expired))
        archive = button(_("Archive all"), "archive", ids=[entry.id for entry in expired])
        found.append((text, [link(_("Show"), "entries", show="expired"), archive]))
    for other in links.same_projects(memory):
        answers = [
            button(_("Share its memory"), "link", path=other.path),
            button(_("Keep them separate"), "unlink", path=other.path),
        ]
        found.append((other.sentence, answers))
    return [{"text": visible(text), "buttons": viewer.buttons(*buttons)} for text, buttons in found]


def _words(is_standalone: bool) -> dict[str, str]:
    """The fixed labels of the page's scripts, which hold no text of their own."""
    stopped = _("`wellkept ui` has stopped. Start it again, and open its new address.")
    return {
        "title": _("Memory"),
        "close": _("Close"),
        "cancel": _("Cancel"),
        "show": _("Show"),
        "hide": _("Hide"),
        "down": _("Memory is not available right now. If this lasts, run `wellkept doctor`."),
        "unreachable": stopped if is_standalone else _("DSH does not answer."),
        "arrived": _("Arrived after you began ticking, and left waiting: {count}"),
        "retry": _("Try again"),
        "search": _("Search memory"),
        "clear": _("Clear search and filters"),
        "previous": _("Previous"),
        "next": _("Next"),
        "back": _("Back"),
        "choose": _("Choose an entry to read it and its history."),
        "versions": _("History"),
        "details": _("Details"),
        "budgets": _("Budgets for facts"),
        "entries": _("Entries"),
        "workspace": _("Workspace"),
        "tickAll": _("Tick all"),
        "approveTicked": _("Approve {count}"),
        "dismissTicked": _("Dismiss {count}"),
        "settle": _("Approve {count}, dismiss the other {rest}"),
        "keys": _("↑ ↓ move · Space ticks · A approves · D dismisses · E edits · U undoes"),
        "asking": _("The agent wants to change memory"),
        "readOn": _("↓ Read to the end to decide"),
        "allow": _("Allow once"),
        "reject": _("Reject"),
        "later": _("Decide later"),
        "approve": _("Approve"),
    }
