"""What a write did, and what a proposal would do."""

from typing import Any

from msgspec.structs import asdict, replace

from wellkept.errors import WellkeptError
from wellkept.locales import N_, _
from wellkept.model import Change, Proposal, Stored
from wellkept.rules import wording
from wellkept.rules.approval import resemblance
from wellkept.rules.diffs import diff
from wellkept.rules.lines import Line, Span, indented, plain_text
from wellkept.rules.text import one_line
from wellkept.rules.times import iso, local_day
from wellkept.service.memory import Memory
from wellkept.views.entries import age, label, place

MAX_LISTED = 20  # changes of one write that are named one by one

# For each effect: the word for a change that was made, and the word for one that is proposed.
_WORDS = {
    "add": (N_("Saved"), N_("Add")),
    "update": (N_("Updated"), N_("Update")),
    "archive": (N_("Archived"), N_("Archive")),
    "remove": (N_("Removed"), N_("Remove")),
    "restore": (N_("Restored"), N_("Restore")),
    "pin": (N_("Pinned"), N_("Pin")),
    "unpin": (N_("Unpinned"), N_("Unpin")),
    "move": (N_("Moved"), N_("Move")),
}


def verb(change: Change, *, done: bool) -> str:
    past, proposed = _WORDS[wording.effect(change)]
    return _(past) if done else _(proposed)


def outcome(written: Stored, *, diffs: bool = False) -> list[Line]:
    """A line for each entry that changed. With `diffs`, an updated entry's diff follows its line."""
    if written.remark:
        return [[Span(written.remark)]]
    if not written.changes:
        return [
            _done(_("Already stored, so nothing changed:"), Change(None, same))
            for same in written.entries[:MAX_LISTED]
        ]
    lines = []
    for change in written.changes[:MAX_LISTED]:
        lines.append(_done(verb(change, done=True), change))
        if diffs and wording.effect(change) == "update":
            lines += indented(diff(change, context=1))
    if more := len(written.changes[MAX_LISTED:]):
        lines.append([Span(_("More entries changed: {count}").format(count=more))])
    return lines


def similar(memory: Memory, written: Stored, program: str = "wellkept") -> list[Line]:
    """Warn of entries that resemble a new one. If `program` is given, add its command to remove each."""
    lines: list[Line] = []
    for other in memory.related(written) if any(not change.before for change in written.changes) else ():
        lines.append([Span(f"! {resemblance(other, label(other.entry))}", "warning")])
        verb, id = ("dismiss", other.proposal[:8]) if other.proposal else ("forget", other.entry.short_id)
        advice = _("If yours replaces it: {command}").format(command=f"{program} {verb} {one_line(id)}")
        lines += [[Span(f"  {advice}", "quiet")]] if program else []
    return lines


def _done(verb: str, change: Change) -> Line:
    entry = change.entry
    about = Span(f"({place(entry)})", "quiet")
    return [Span(f"{verb} "), Span(one_line(entry.short_id), "id"), Span(f"  {label(entry)}  "), about]


def summary(proposal: Proposal, *, folder: bool = False, with_text: bool = True) -> Line:
    """A proposal on one line. Pass `with_text=False` where unapproved text must not appear."""
    changes, main = proposal.plan.changes, _main(proposal)
    source = wording.source(proposal.plan.caller.source, proposal.plan.caller.host)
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
    what = verb(main, done=False) + (f": {label(main.entry)}" if with_text else "")
    if len(proposal.plan.parts) > 1:
        what = _("Tidy memory")
    return [Span(f"{proposal.id[:8]}  ", "id"), Span(what), Span(f"  ({' · '.join(about)})", "quiet")]


def against_today(proposal: Proposal) -> list[Change]:
    """A proposal's changes, compared with the entries as they are now, if those have changed since."""
    today, changes = proposal.changed_since, proposal.plan.changes
    return [replace(change, before=today.get(change.entry.id) or change.before) for change in changes]


def is_fixable(error: WellkeptError) -> bool:
    """Whether a refused edit might be accepted with a different text."""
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
        "changes": [change_record(memory, change) for change in against_today(proposal)],
        "variants": [proposal_record(memory, variant) for variant in proposal.variants],
    }


def _main(proposal: Proposal) -> Change:
    """The change that stands for a proposal in a list. For a merge, that is the merged entry."""
    changes = proposal.plan.changes
    return next((change for change in changes if not change.removes), changes[0])
