"""What a write did, and what a proposal would do."""

from typing import Any

from msgspec.structs import asdict, replace

from wellkept.errors import WellkeptError
from wellkept.locales import N_, _
from wellkept.model import GLOBAL, Change, Proposal, Stored
from wellkept.rules.approval import resemblance
from wellkept.rules.text import one_line
from wellkept.rules.times import iso, local_day
from wellkept.service.memory import Memory
from wellkept.views.diffs import diff
from wellkept.views.entries import age, label, place
from wellkept.views.lines import Gist, Line, Span, indented, plain_text

MAX_LISTED = 20  # changes of one write that are named one by one

# What has been done, and what is asked for.
_WORDS = {
    "add": (N_("Saved"), N_("Add")),
    "update": (N_("Updated"), N_("Update")),
    "archive": (N_("Archived"), N_("Archive")),
    "remove": (N_("Removed"), N_("Remove")),
    "restore": (N_("Restored"), N_("Restore")),
    "pin": (N_("Pinned"), N_("Pin")),
    "unpin": (N_("Unpinned"), N_("Unpin")),
}


def _kind(change: Change) -> str:
    before, after = change.before, change.after
    if after is None or after.missing:
        return "remove"
    if before and before.missing:
        return "restore"
    if after.archived:
        return "archive"
    if before is None:
        return "add"
    if before.archived:
        return "restore"
    return "update" if before.pinned == after.pinned else "pin" if after.pinned else "unpin"


def outcome(written: Stored, *, diffs: bool = False) -> list[Line]:
    """A line for each entry that changed, and with `diffs` how an updated one did."""
    if written.remark:
        return [[Span(written.remark)]]
    if not written.changes:
        verb = _("Already stored, so nothing changed:")
        return [_done(verb, Change(None, same)) for same in written.entries[:1]]
    lines = []
    for change in written.changes[:MAX_LISTED]:
        lines.append(_done(_(_WORDS[_kind(change)][0]), change))
        if diffs and _kind(change) == "update":
            lines += indented(diff(change, context=1))
    if more := len(written.changes[MAX_LISTED:]):
        lines.append([Span(_("More entries changed: {count}").format(count=more))])
    return lines


def similar(memory: Memory, written: Stored) -> list[Line]:
    """What a person's own new entry resembles, and how to let it take that one's place."""
    lines: list[Line] = []
    for other in memory.related(written) if any(not change.before for change in written.changes) else ():
        lines.append([Span(f"! {resemblance(other, label(other.entry))}", "warning")])
        advice = (
            _("If yours replaces it: wellkept dismiss {id}")
            if other.proposal
            else _("If yours replaces it: wellkept forget {id}")
        )
        lines.append(
            [Span("  " + advice.format(id=other.proposal[:8] or one_line(other.entry.short_id)), "quiet")]
        )
    return lines


def _done(verb: str, change: Change) -> Line:
    entry = change.entry
    about = Span(f"({place(entry)})", "quiet")
    return [Span(f"{verb} "), Span(one_line(entry.short_id), "id"), Span(f"  {label(entry)}  "), about]


def summary(proposal: Proposal, *, folder: bool = False) -> Line:
    """A proposal on one line."""
    return gist(proposal, folder=folder).line()


def gist(proposal: Proposal, *, folder: bool = False, with_text: bool = True) -> Gist:
    changes, main = proposal.plan.changes, _main(proposal)
    source = one_line(proposal.plan.caller.source)
    about = [
        place(main.entry if with_text else replace(main.entry, preset=""), folder=folder),
        source,
        age(proposal.created_at),
    ]
    if len(changes) > 1:
        about.append(_("entries: {count}").format(count=len(changes)))
    if proposal.is_outdated:
        about.append(_("out of date"))
    if proposal.variants:
        about.append(_("variants: {count}").format(count=len(proposal.variants)))
    if proposal.plan.evidence:
        about.append(_("you wrote it on {day}").format(day=local_day(proposal.plan.evidence.at)))
    what = _(_WORDS[_kind(main)][1]) + (f": {label(main.entry)}" if with_text else "")
    if len(proposal.plan.parts) > 1:
        what = _("Tidy memory")
    return Gist(id=proposal.id[:8], text=what, about=" · ".join(about))


def in_full(memory: Memory, proposal: Proposal, *, folder: bool = False) -> list[Line]:
    """All that a person needs to decide: who asks, the whole old and new text, and what it resembles."""
    caller = proposal.plan.caller
    # A batch from sync or an import may reach beyond this workspace.
    keys = {change.entry.workspace for change in proposal.plan.changes} - {GLOBAL}
    folder = folder or len(keys) > 1 or proposal.plan.origin in ("sync", "import")
    asker = _("Proposed {age} by {source}")
    if caller.session:
        asker = _("Proposed {age} by {source}, session {session}")
    if proposal.plan.origin == "outside-edit":
        asker = _("Changed outside wellkept, noticed {age}")
    asker = asker.format(age=age(proposal.created_at), source=caller.source, session=caller.session)
    lines: list[Line] = [[Span(one_line(asker), "quiet")]]
    if proposal.is_outdated:
        lines.append([Span(f"! {why_outdated(proposal)}", "warning")])
    if evidence := proposal.plan.evidence:
        said = _("You wrote on {day}: «{words}»").format(day=local_day(evidence.at), words=evidence.quotation)
        lines.append([Span(one_line(said))])
    reasons = {part.ids[0]: part.reason for part in proposal.plan.parts if part.reason}
    for change in _against_today(proposal):
        if reason := reasons.get(change.entry.id):
            lines.append([Span(one_line(_("Reason given: {reason}").format(reason=reason)), "quiet")])
        target = [Span(" " + one_line(change.before.short_id), "id")] if change.before else []
        verb = Span(_(_WORDS[_kind(change)][1]), "heading")
        lines += [[verb, *target, Span(f"  ({place(change.entry, folder=folder)})", "quiet")], *diff(change)]
    for other in memory.related(proposal.plan, thorough=True):
        lines.append([Span(f"! {resemblance(other, label(other.entry))}", "warning")])
    for number, variant in enumerate(proposal.variants, 1):
        name = _("Earlier variant {number} ({id}):").format(number=number, id=variant.id[:8])
        today = _against_today(replace(variant, changed_since=proposal.changed_since))
        lines += [[Span(name, "quiet")], *indented(line for change in today for line in diff(change))]
    return lines


def why_outdated(proposal: Proposal) -> str:
    if proposal.plan.origin == "sync":
        return _(
            "Out of date: an entry has changed here since this arrived. `wellkept sync` renews the batch."
        )
    if any(entry is None or entry.archived for entry in proposal.changed_since.values()):
        return _("Out of date: the entry has been removed since this was proposed, so it cannot be approved.")
    return _(
        "Out of date: the entry has changed since this was proposed, so it cannot be approved. "
        "It is shown against today's text."
    )


def _against_today(proposal: Proposal) -> list[Change]:
    today, changes = proposal.changed_since, proposal.plan.changes
    return [replace(change, before=today.get(change.entry.id) or change.before) for change in changes]


def mendable(error: WellkeptError) -> bool:
    """Whether changing the text could get a refused edit through."""
    return error.code in ("INVALID_INPUT", "SECRET_DETECTED", "BUDGET_EXCEEDED")


def change_record(memory: Memory, change: Change) -> dict[str, Any]:
    before, after = (side and memory.record(side) for side in (change.before, change.after))
    return {"before": before, "after": after, "diff": plain_text(diff(change))}


def proposal_record(memory: Memory, proposal: Proposal) -> dict[str, Any]:
    plan, entry = proposal.plan, _main(proposal).entry
    return {
        "id": proposal.id,
        "action": plan.action,
        "title": entry.title,
        "text": entry.text,
        "track": entry.track,
        "scope": entry.scope,
        "workspace": plan.caller.workspace,
        "source": plan.caller.source,
        "session": plan.caller.session,
        "createdAt": iso(proposal.created_at),
        "evidence": plan.evidence and {**asdict(plan.evidence), "at": iso(plan.evidence.at)},
        "parts": [asdict(part) for part in plan.parts],
        "outOfDate": proposal.is_outdated,
        "changes": [change_record(memory, change) for change in _against_today(proposal)],
        "variants": [proposal_record(memory, variant) for variant in proposal.variants],
    }


def _main(proposal: Proposal) -> Change:
    """The change that a proposal is known by: of a merge, its result."""
    changes = proposal.plan.changes
    return next((change for change in changes if not change.removes), changes[0])
