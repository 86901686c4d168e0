"""The inbox as things to decide: each proposal, or each part of a batch, with what a person needs to know."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from wellkept.locales import N_, _, spaced
from wellkept.model import GLOBAL, Entry, Proposal, Related
from wellkept.rules import approval, wording
from wellkept.rules.diffs import diff
from wellkept.rules.lines import Line, Span, indented
from wellkept.rules.text import clipped, one_line
from wellkept.rules.times import local_day
from wellkept.service.memory import Memory
from wellkept.views.changes import against_today
from wellkept.views.decisions import Pick
from wellkept.views.entries import age, label

CONTEXT_LINES = 2
_MAX_SIMILAR = 320  # characters

# In the order in which they are listed. A batch is a group of its own, and comes after these.
_GROUPS = {
    "learning": N_("Learnt from your messages"),
    "call": N_("Proposed by an agent"),
    "outside-edit": N_("Changed outside wellkept"),
    "summary": N_("Summaries of sessions"),
    "tidy": N_("Tidying"),
    "import": N_("An import"),
    "sync": N_("Brought by sync"),
    "outdated": N_("Out of date"),
}


class Item(Struct, frozen=True):
    """A proposal, or a part of a batch, that takes one answer."""

    proposal: Proposal  # cut down to the item, if that is a part
    pick: Pick
    group: str  # a key of `_GROUPS`, or the id of its batch
    heading: str


def items(proposals: Iterable[Proposal]) -> list[Item]:
    """Grouped, and within a group the oldest first."""
    found = [item for proposal in proposals for item in items_of(proposal)]
    order = list(dict.fromkeys([*_GROUPS, *(item.group for item in found)]))
    return sorted(found, key=lambda item: order.index(item.group))


def items_of(proposal: Proposal) -> list[Item]:
    plan, shown, parts = proposal.plan, proposal.digest, proposal.plan.units
    if len(parts) == 1:
        return [whole(proposal)]
    heading = whole(replace(proposal, changed_since={})).heading
    changes, found = {change.entry.id: change for change in plan.changes}, []
    for part in parts:
        piece = replace(plan, changes=tuple(changes[key] for key in part.ids), parts=(part,))
        changed = {key: proposal.changed_since[key] for key in part.ids if key in proposal.changed_since}
        cut = Proposal(piece, proposal.created_at, changed_since=changed)
        found.append(Item(cut, Pick(plan.id, shown, part.ids), plan.id, heading))
    return found


def whole(proposal: Proposal) -> Item:
    plan = proposal.plan
    group: str = "tidy" if plan.action == "tidy" else plan.origin
    group = "outdated" if proposal.is_outdated else group
    return Item(proposal, Pick(plan.id, proposal.digest), group, _(_GROUPS[group]))


def in_full(memory: Memory, proposal: Proposal, *, folder: bool = False) -> list[Line]:
    """All that a person needs to decide: what changes, who asks and why, and what it resembles."""
    lines = [*changed(proposal, folder=folder), *quotation(proposal), *outdated(proposal)]
    lines += map(resemblance, memory.related(proposal.plan, thorough=True))
    for number, variant in enumerate(proposal.variants, 1):
        lines += [variant_name(number, variant), *indented(variant_diff(proposal, variant))]
    return [*lines, [Span(about(proposal), "quiet")]]


def changed(proposal: Proposal, *, folder: bool = False) -> Iterator[Line]:
    """Each change under its heading. Of a merge, the result comes first."""
    plan = proposal.plan
    # A batch from sync or an import may reach beyond this workspace.
    keys = {side.workspace for change in plan.changes for side in change.sides} - {GLOBAL}
    folder = folder or len(keys) > 1 or plan.origin in ("sync", "import")
    reasons = {part.ids[0]: part.reason for part in plan.parts if part.reason}
    changes = against_today(proposal)
    for change in changes if plan.is_batch else sorted(changes, key=lambda each: each.removes):
        target = [Span("  " + one_line(change.before.short_id), "id")] if change.before else []
        yield [Span(approval.heading(change, folder=folder), "heading"), *target]
        yield from diff(change, context=CONTEXT_LINES)
        if reason := reasons.get(change.entry.id):
            yield [Span(one_line(_("Reason given: {reason}").format(reason=reason)), "quiet")]


def about(proposal: Proposal) -> str:
    plan = proposal.plan
    if plan.origin == "outside-edit":
        return _("Changed outside wellkept, noticed {age}").format(age=age(proposal.created_at))
    source = wording.source(plan.caller.source, plan.caller.host)
    return spaced(_("From {source}, {age}").format(age=age(proposal.created_at), source=source))


def quotation(proposal: Proposal) -> list[Line]:
    if not (evidence := proposal.plan.evidence):
        return []
    said = _("You wrote on {day}: «{words}»").format(day=local_day(evidence.at), words=evidence.quotation)
    return [[Span(one_line(said), "quotation")]]


def outdated(proposal: Proposal) -> list[Line]:
    return [[Span(f"! {why_outdated(proposal)}", "warning")]] if proposal.is_outdated else []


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


def resemblance(other: Related) -> Line:
    text = clipped(label(other.entry), _MAX_SIMILAR)
    return [Span(f"! {approval.resemblance(other, text)}", "warning")]


def can_replace(proposal: Proposal, other: Related) -> bool:
    """Whether that entry could take the new text, so that none is added."""
    return proposal.plan.is_lone_add and not other.proposal


def is_plain_swap(proposal: Proposal, old: Entry) -> bool:
    """Whether the line that names a similar entry shows all that replacing it would do."""
    new = proposal.plan.changes[0].entry
    is_whole = old.pinned and new.pinned and len(label(old)) <= _MAX_SIMILAR
    is_kept = not set(old.triggers) & set(new.triggers)
    return is_whole and is_kept and (old.workspace, old.preset) == (new.workspace, new.preset)


def replaceable(memory: Memory, proposal: Proposal) -> Entry | None:
    related = memory.related(proposal.plan, thorough=True) if proposal.plan.is_lone_add else ()
    return next((other.entry for other in related if can_replace(proposal, other)), None)


def variant_name(number: int, variant: Proposal) -> Line:
    return [Span(_("Earlier variant {number} ({id}):").format(number=number, id=variant.id[:8]), "quiet")]


def variant_diff(proposal: Proposal, variant: Proposal) -> list[Line]:
    today = against_today(replace(variant, changed_since=proposal.changed_since))
    return [line for change in today for line in diff(change, context=CONTEXT_LINES)]
