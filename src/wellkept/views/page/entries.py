"""The page's entries: budgets and filters, a page of the list or of a search, and one entry."""

from functools import partial

from wellkept.locales import _
from wellkept.model import Change, Entry, Usage
from wellkept.rules import wording
from wellkept.rules.diffs import diff
from wellkept.rules.filters import Filters
from wellkept.rules.lines import Span
from wellkept.rules.text import one_line
from wellkept.search.text.snippets import snippet
from wellkept.service.browsing import in_state
from wellkept.service.memory import Memory
from wellkept.views import entries
from wellkept.views.entries import Shown
from wellkept.views.page import history, markdown
from wellkept.views.page.request import Params, Viewer
from wellkept.views.page.widgets import Json, button, form_button, json_lines, link, options, paging
from wellkept.views.search import highlighted, hits, listed, searched

MAX_ROW_TAGS = 3


def overview(viewer: Viewer, params: Params) -> Json:
    # A tag that filters the list stays a choice when its last entry has gone.
    counts = viewer.memory.tags()
    counts |= {params.tag: 0} if params.tag and params.tag not in counts else {}
    tags = {tag: f"{one_line(tag)} ({count})" for tag, count in counts.items()}
    states = {
        "archived": _("Archived"),
        "unused": _("Never used"),
        "expired": _("Expired"),
        "missing": _("File missing"),
    }
    filters = {
        "show": (_("Show"), {"": _("Current entries"), **states}),
        "kind": (_("Kind"), {"": _("Facts and notes"), "fact": _("Facts"), "note": _("Notes")}),
        "track": (_("Subject"), {"": _("Any subject"), **wording.translated(wording.TRACKS)}),
        "scope": (_("Applies to"), {"": _("Here and everywhere"), **wording.translated(wording.SCOPES)}),
        "tag": (_("Tag"), {"": _("Any tag"), **tags}),
    }
    return {
        "budgets": [_budget(usage) for usage in viewer.memory.budgets(viewer.preset)],
        "filters": [
            {"name": name, "label": label, "options": options(each)}
            for name, (label, each) in filters.items()
        ],
        "buttons": viewer.buttons(
            form_button(_("Add…"), "add"),
            form_button(_("Share…"), "share"),
            form_button(_("Link a workspace…"), "link"),
        ),
    }


def _budget(usage: Usage) -> Json:
    return {
        "label": wording.layer(usage.track, usage.scope),
        "used": usage.used,
        "limit": usage.limit,
        "amount": f"{usage.used}/{usage.limit}",
        "tight": entries.is_tight(usage),
    }


def page(viewer: Viewer, params: Params) -> Json:
    memory, offset = viewer.memory, params.offset
    size = min(params.limit, memory.config.panel_entries_limit)
    pinned = None if params.kind is None else params.kind == "fact"
    filters = Filters(scope=params.scope, track=params.track, pinned=pinned, tag=params.tag)
    if params.q.strip() and not params.show:
        matches = searched(memory, params.q, filters, size + 1, offset, substrings=True)
        rows = [_row(match.shown, params.q, match.snippet) for match in matches[:size]]
        pages = paging(offset, size, len(rows), more=len(matches) > size)
    else:
        found, total = _listed(memory, params, filters, size)
        rows = [_row(shown, params.q, snippet(shown.entry.text, params.q)) for shown in found]
        pages = paging(offset, size, len(rows), total)
    return {"rows": rows, "paging": pages, "empty": [] if rows else _nothing(params)}


def _listed(memory: Memory, params: Params, filters: Filters, size: int) -> tuple[list[Shown], int]:
    if params.show in (None, "dismissed", "everything"):
        return listed(memory, filters, size, params.offset)
    found = in_state(memory, params.show, params.q.strip(), params.offset + size, **filters)
    return entries.as_shown(memory, found.entries[params.offset :]), found.total


def _nothing(params: Params) -> list[str]:
    filters = params.q.strip(), params.kind, params.track, params.scope, params.tag, params.show
    if any(filters) or params.offset:
        return [_("Nothing matches."), _("Try other words, or fewer filters.")]
    return [_("Nothing is remembered here yet."), _("Ask the agent to remember something, or add it here.")]


def _row(shown: Shown, query: str, excerpt: str) -> Json:
    entry = shown.entry
    title = excerpt if entry.pinned and not entries.has_own_title(entry) else entry.title
    return {
        "id": entry.id,
        "title": highlighted(title, query),
        "snippet": highlighted(excerpt, query) if excerpt != title else [],
        "badges": _badges(shown),
        "about": _about(entry, query),
    }


def _about(entry: Entry, query: str) -> list[Span]:
    """The line under a row. Matching tags and cues come first, as they may be the only match."""
    labels = [*(f"#{tag}" for tag in entry.tags), *entry.cues]
    matching = [label for label in labels if hits(label, query)]
    others = [f"#{tag}" for tag in entry.tags if f"#{tag}" not in matching]
    lead = [piece for label in matching for piece in (*highlighted(label, query), Span(" · "))]
    rest = [wording.where(entry), entries.age(entry.updated_at), *others[:MAX_ROW_TAGS]]
    return [*lead, Span(one_line(" · ".join(rest)))]


def _badges(shown: Shown) -> list[Json]:
    entry = shown.entry
    badges = {wording.kind(entry): "info" if entry.pinned else "neutral"}
    badges |= {_("archived"): "danger"} if entry.archived else {}
    badges |= dict.fromkeys(entries.warnings(shown), "warning")
    return [{"text": text, "tone": tone} for text, tone in badges.items()]


def one(viewer: Viewer, params: Params) -> Json:
    memory = viewer.memory
    waiting = [shown for shown in entries.unapproved(memory) if shown.entry.id == params.id]
    [shown] = waiting or entries.as_shown(
        memory, memory.entries([params.id]) or [memory.get(params.id, recall=False)]
    )
    entry = shown.entry
    fields = {
        **entries.details(memory, entry),
        _("Sessions that were given it"): str(len(memory.shown_to(entry.id))),
    }
    return {
        "title": highlighted(entry.title, params.q) if entries.has_own_title(entry) else [],
        # Text that is not approved yet is shown literally, without Markdown formatting.
        "text": (markdown.literal if shown.waiting else markdown.formatted)(entry.text, params.q),
        "badges": _badges(shown),
        "about": _about(entry, params.q),
        "warnings": list(entries.warnings(shown).values()),
        "pending": json_lines(diff(Change(shown.approved, entry), context=2) if shown.approved else []),
        "buttons": viewer.buttons(*_buttons(shown)),
        "fields": [(name, highlighted(one_line(value), params.q)) for name, value in fields.items()],
        **history.cards(viewer, entry.id, params.offset),
    }


def _buttons(shown: Shown) -> list[Json]:
    entry = shown.entry
    if shown.waiting:
        return [link(_("Decide in the inbox"), "inbox")]
    restore = button(_("Restore"), "restore", ids=[entry.id])
    if entry.missing:
        return [restore, button(_("I meant to delete it"), "confirm-deleted", ids=[entry.id])]
    if entry.archived:
        return [restore]
    update = partial(button, do="update", id=entry.id, shown=entry.digest)
    buttons = [
        form_button(_("Edit…"), "edit", id=entry.id),
        update(_("Unpin to a note"), kind="note")
        if entry.pinned
        else update(_("Pin as a fact"), kind="fact"),
    ]
    if entry.scope == "user-global":
        buttons.append(update(_("Move to this workspace"), scope="workspace"))
    else:
        buttons.append(update(_("Move to every workspace"), scope="user-global"))
        buttons += [] if entry.preset else [form_button(_("Share…"), "preview", ids=entry.id)]
    return [*buttons, button(_("Archive"), "archive", ids=[entry.id])]
