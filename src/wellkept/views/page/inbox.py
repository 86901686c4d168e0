"""The page's inbox: a list to tick through."""

from collections import Counter

from wellkept.locales import _
from wellkept.model import Proposal
from wellkept.views import inbox
from wellkept.views.decisions import Pick
from wellkept.views.page.forms import replace_button
from wellkept.views.page.request import Params, Viewer
from wellkept.views.page.widgets import Json, button, form_button, json_lines, options, paging

_MAX_ROWS = 50  # each costs a search for similar entries, and all are drawn again after a decision
_MAX_LINES = 3000  # of a page. No item is cut, so a page of long ones has fewer.


def page(viewer: Viewer, params: Params) -> Json:
    memory, dismissed = viewer.memory, params.show == "dismissed"
    proposals = memory.inbox(dismissed=dismissed, thorough=params.compared > 0)  # a redraw scans no folder
    # A dismissal is lifted whole, and people mostly look for their latest one.
    items = [inbox.whole(each) for each in reversed(proposals)] if dismissed else inbox.items(proposals)
    size = min(memory.config.panel_entries_limit, _MAX_ROWS)
    offset = params.offset if params.offset < len(items) else 0
    totals, shown, room = Counter(item.group for item in items), 0, _MAX_LINES
    groups: dict[str, Json] = {}
    for item in items[offset : offset + size]:
        if room <= 0:
            break
        row = (
            _dismissed_row(viewer, item) if dismissed else _row(viewer, item, compare=shown < params.compared)
        )
        group = groups.setdefault(
            item.group,
            {"key": item.group, "title": f"{item.heading} ({totals[item.group]})", "buttons": [], "rows": []},
        )
        group["rows"].append(row)
        shown, room = shown + 1, room - len(row["lines"])
    for proposal in proposals:
        if (batch := groups.get(proposal.id)) and len(batch["rows"]) < totals[proposal.id]:
            batch["buttons"] = _whole_batch(viewer, proposal, totals[proposal.id])
    return {
        "choices": options({"": _("Waiting"), "dismissed": _("Dismissed")}),
        "intro": _intro(viewer, dismissed),
        "groups": list(groups.values()),
        "ticks": not (dismissed or viewer.is_read_only),
        "paging": paging(offset, size, shown, len(items)),
        "empty": [] if items else _nothing(dismissed),
    }


def _intro(viewer: Viewer, dismissed: bool) -> str:
    if viewer.is_read_only:
        return _("This page is read-only. Decide with `wellkept review` or /memory review.")
    if dismissed:
        return _("You have said no to these. They are not asked about again unless you offer them again.")
    return _("No model gets these until you approve them.")


def _nothing(dismissed: bool) -> list[str]:
    if dismissed:
        return [_("Nothing is dismissed."), ""]
    return [_("Nothing is waiting."), _("What an agent learns or proposes waits here for your decision.")]


def _row(viewer: Viewer, item: inbox.Item, *, compare: bool) -> Json:
    proposal, pick, is_open = item.proposal, item.pick, not item.proposal.is_outdated
    lines = json_lines([*inbox.changed(proposal), *inbox.quotation(proposal), *inbox.outdated(proposal)])
    for number, variant in enumerate(proposal.variants, 1):
        instead = button(_("Approve this one instead"), "decide", yes=[Pick(variant.id, variant.digest)])
        lines += json_lines(
            [inbox.variant_name(number, variant)], viewer.buttons(instead if is_open else None)
        )
        lines += json_lines(inbox.variant_diff(proposal, variant))
    edit = form_button(_("Edit…"), "proposal", id=pick.id, part="".join(pick.only[:1]))
    return {
        "key": f"{pick.id}:{proposal.digest}",  # so that a row loses its tick when the proposal changes
        "pick": pick,
        "open": is_open,
        "lines": lines,
        "similar": _similar(viewer, item) if compare else None,
        "about": inbox.about(proposal),
        "buttons": viewer.buttons(
            button(_("Approve"), "decide", yes=[pick]) | {"key": "a", "primary": True} if is_open else None,
            edit | {"key": "e"} if is_open and proposal.plan.new_text else None,
            button(_("Dismiss"), "decide", no=[pick]) | {"key": "d"},
        ),
    }


def _similar(viewer: Viewer, item: inbox.Item) -> list[Json]:
    lines = []
    for other in viewer.memory.related(item.proposal.plan, thorough=True):
        replace = replace_button(_("Replace it with this"), item.pick, other.entry)
        if not inbox.is_plain_swap(item.proposal, other.entry):
            part = {"id": item.pick.id, "part": "".join(item.pick.only[:1])}
            replace = form_button(_("Replace it with this…"), "replace", **part, other=other.entry.id)
        lines += json_lines(
            [inbox.resemblance(other)],
            viewer.buttons(replace if inbox.can_replace(item.proposal, other) else None),
        )
    return lines


def _dismissed_row(viewer: Viewer, item: inbox.Item) -> Json:
    proposal = item.proposal
    start = proposal.plan.with_only({change.entry.id for change in proposal.plan.changes[:5]})
    lines = [
        *inbox.changed(Proposal(start, 0, changed_since=proposal.changed_since)),
        *inbox.quotation(proposal),
    ]
    more = len(proposal.plan.changes) - len(start.changes)
    return {
        "key": proposal.id,
        "pick": item.pick,
        "open": False,
        "lines": json_lines(lines),
        "similar": [],
        "about": " · ".join(
            [inbox.about(proposal), *([_("and {count} more").format(count=more)] if more else [])]
        ),
        "buttons": viewer.buttons(button(_("Offer it again"), "lift", id=proposal.id) | {"key": "l"}),
    }


def _whole_batch(viewer: Viewer, proposal: Proposal, count: int) -> list[Json]:
    """Buttons for all of a batch, since an import may have thousands of parts that its owner knows."""
    picks = [Pick(proposal.id, proposal.digest)]
    return viewer.buttons(
        button(_("Approve all {count}, on other pages too").format(count=count), "decide", yes=picks),
        button(_("Dismiss all {count}").format(count=count), "decide", no=picks),
    )
