"""The panel's entries: budgets and filters, a page of the list or of a search, and one entry."""

from wellkept.locales import N_, _
from wellkept.model import Change, Entry, Usage
from wellkept.rules.filters import Filters
from wellkept.rules.text import first_line, one_line
from wellkept.search.text.snippets import snippet
from wellkept.service.memory import Memory
from wellkept.views import entries
from wellkept.views.diffs import diff
from wellkept.views.entries import Shown
from wellkept.views.lines import Gist
from wellkept.views.page.parts import Answer, Asked, card, log_cards, paging
from wellkept.views.search import highlighted, listed, searched

MAX_ROW_TAGS = 3

_TRACKS = {"user": N_("User"), "agent": N_("Agent")}
_SCOPES = {"user-global": N_("Global"), "workspace": N_("Workspace")}


def overview(memory: Memory, _asked: Asked) -> Answer:
    tags = {tag: f"{one_line(tag)} ({count})" for tag, count in memory.tags().items()}
    filters = {
        "kind": (_("Kind"), {"": _("Facts and notes"), "fact": _("Facts"), "note": _("Notes")}),
        "track": (_("Track"), {"": _("Both tracks"), **{key: _(name) for key, name in _TRACKS.items()}}),
        "scope": (_("Scope"), {"": _("Both scopes"), **{key: _(name) for key, name in _SCOPES.items()}}),
        "tag": (_("Tag"), {"": _("Any tag"), **tags}),
    }
    return {
        "budgets": [_budget(usage) for usage in memory.budgets()],
        "filters": [
            {"name": name, "label": label, "options": [{"value": k, "label": v} for k, v in options.items()]}
            for name, (label, options) in filters.items()
        ],
    }


def _budget(usage: Usage) -> Answer:
    return {
        "label": _layer(usage),
        "used": usage.used,
        "limit": usage.limit,
        "amount": f"{usage.used}/{usage.limit}",
        "tight": entries.is_tight(usage),
    }


def _layer(placed: Entry | Usage) -> str:
    return f"{_(_TRACKS[placed.track])} · {_(_SCOPES[placed.scope])}"


def page(memory: Memory, asked: Asked) -> Answer:
    size, offset = min(asked.limit, memory.config.panel_entries_limit), asked.offset
    pinned = None if asked.kind is None else asked.kind == "fact"
    filters = Filters(scope=asked.scope, track=asked.track, pinned=pinned, tag=asked.tag)
    if asked.q.strip():
        matches = searched(memory, asked.q, filters, size + 1, offset, substrings=True)
        rows = [_row(match.shown, asked.q, match.snippet) for match in matches[:size]]
        pages = paging(offset, size, len(rows), more=len(matches) > size)
    else:
        found, total = listed(memory, filters, size, offset)
        rows = [_row(shown, asked.q, snippet(shown.entry.text, asked.q)) for shown in found]
        pages = paging(offset, size, len(rows), total)
    return {"rows": rows, "paging": pages, "empty": [] if rows else _nothing(asked)}


def _nothing(asked: Asked) -> list[str]:
    if asked.q.strip() or asked.kind or asked.track or asked.scope or asked.tag or asked.offset:
        return [_("Nothing matches."), _("Try other words, or fewer filters.")]
    return [
        _("Nothing is remembered here yet."),
        _("Ask the agent to remember something, or type /memory add and a fact."),
    ]


def _row(shown: Shown, query: str, excerpt: str) -> Answer:
    entry = shown.entry
    title = excerpt if entry.pinned and not _is_titled(entry) else entry.title
    tags = [f"#{tag}" for tag in entry.tags[:MAX_ROW_TAGS]]
    return {
        "id": entry.id,
        "title": highlighted(title, query),
        "snippet": highlighted(excerpt, query) if excerpt != title else [],
        "badges": _badges(shown),
        "about": one_line(" · ".join([_layer(entry), entries.age(entry.updated_at), *tags])),
    }


def _is_titled(entry: Entry) -> bool:
    return entry.title != first_line(entry.text)


def _badges(shown: Shown) -> list[Answer]:
    entry = shown.entry
    badges = [
        (entry.pinned, _("fact"), "info"),
        (not entry.pinned, _("note"), "neutral"),
        (entry.preset, one_line(_("preset {name}").format(name=entry.preset)), "neutral"),
        (entry.archived, _("archived"), "danger"),
        (shown.waiting, _("edited outside") if shown.approved else _("added outside"), "warning"),
        (shown.vanished, _("cites a missing file"), "warning"),
    ]
    return [{"text": text, "tone": tone} for applies, text, tone in badges if applies]


def one(memory: Memory, asked: Asked) -> Answer:
    waiting = [shown for shown in entries.unapproved(memory) if shown.entry.id == asked.id]
    [shown] = waiting or entries.as_shown(memory, [memory.get(asked.id, archived=True, recall=False)])
    entry = shown.entry
    versions, pages = log_cards(memory, entry.id, asked.offset)
    pending = diff(Change(shown.approved, entry)) if shown.waiting else []
    fields = {**entries.details(memory, entry), _("sessions shown it"): str(len(memory.shown_to(entry.id)))}
    return {
        "title": highlighted(entry.title, asked.q) if _is_titled(entry) else [],
        "text": highlighted(entry.text, asked.q),
        "badges": _badges(shown),
        "about": f"{_layer(entry)} · {entries.age(entry.updated_at)}",
        "warnings": list(entries.warnings(shown)),
        "edit": card("edit", Gist(text=_("Not approved yet")), pending) if pending else None,
        "versions": versions,
        "paging": pages,
        "fields": [(name, one_line(value)) for name, value in fields.items() if value],
    }
