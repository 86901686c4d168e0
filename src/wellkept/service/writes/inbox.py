"""The plans that wait for a person."""

from collections.abc import Collection
from operator import attrgetter

from msgspec.structs import replace

from wellkept.locales import _
from wellkept.model import GLOBAL, Plan, Proposal
from wellkept.rules import names
from wellkept.rules.markdown import documents
from wellkept.rules.times import now
from wellkept.rules.visibility import EVERYTHING
from wellkept.service import audit
from wellkept.service.access import Access, grant, only
from wellkept.service.writes import commit
from wellkept.store.ledger.proposals import SEVERAL_WORKSPACES

CAPACITY = 500  # proposals for each workspace


def items(access: Access, *, dismissed: bool = False) -> list[Proposal]:
    """Oldest item first. The newest variant stands for its item."""
    access.require_person()
    groups = access.ledger.proposals.items(access.inbox_view, dismissed=dismissed).values()
    return [in_full(access, variants[-1], variants[:-1]) for variants in groups]


def find(access: Access, prefix: str, *, dismissed: bool = False) -> Proposal:
    access.require_person()
    proposals = access.ledger.proposals
    matches = proposals.find(prefix, access.inbox_view, dismissed=dismissed) if names.is_id(prefix) else []
    by_id = {proposal.id: proposal for proposal in matches}
    missing = _("No proposal with the id {id} is waiting.")
    if dismissed:
        missing = _("No dismissed proposal has the id {id}.")
    proposal = by_id[only(prefix, list(by_id), "PROPOSAL_NOT_FOUND", missing)]
    return in_full(access, proposal, proposals.in_item(proposal.plan, dismissed=dismissed))


def in_full(access: Access, proposal: Proposal, variants: list[Proposal]) -> Proposal:
    """With its variants, and with the entries that have changed since it was made."""
    today = {}
    for before in filter(None, (change.before for change in proposal.plan.changes)):
        current = access.ledger.entries.get(before.id)
        # Today's text is what the person finds in the file, even if they have not approved that yet.
        if (edit := access.ledger.proposals.edit_of(before.id)) and edit.id != proposal.id:
            current = edit.plan.changes[0].after
        if not documents.is_same_version(current, before):
            today[before.id] = current
    return replace(proposal, variants=tuple(variants), changed_since=today)


def add(access: Access, plan: Plan) -> Proposal:
    proposal = Proposal(plan, now())
    access.ledger.proposals.add(proposal, *place_of(access, plan))
    return proposal


def parts(plan: Plan, entry_ids: Collection[str]) -> tuple[Plan, Plan | None]:
    """Some of a batch's entries as a plan of their own, and the rest. A merge or an undo stays whole."""
    taken = plan.whole_parts(set(entry_ids))
    rest = {change.entry.id for change in plan.changes} - taken
    if not rest:
        return plan, None
    plan = replace(plan, result=())
    return replace(plan.with_only(taken), id=names.new_change_id()), plan.with_only(rest)


def split(access: Access, proposal: Proposal, entry_ids: Collection[str]) -> Proposal:
    part, rest = parts(proposal.plan, entry_ids)
    if rest is None:
        return proposal
    access.ledger.proposals.rewrite(rest)
    audit.record_plan(access, part, "queued")
    return in_full(access, add(grant(access.store, part.caller), part), [])


def same_as(access: Access, plan: Plan) -> Proposal | None:
    """The waiting proposal that asks for exactly this. An open question may be cancelled, so it is none."""

    def fields(of: Plan) -> object:
        entries = (change.entry for change in of.changes)
        return list(map(attrgetter("title", "text", "tags", "track", "confidence", "triggers"), entries))

    same = (each for each in access.ledger.proposals.in_item(plan) if fields(each.plan) == fields(plan))
    return next((each for each in same if not is_open_question(access, each)), None)


def is_open_question(access: Access, proposal: Proposal) -> bool:
    """Whether somebody is still being asked. Only after that is a proposal logged."""
    return not access.ledger.chain.change_ids(proposal.id, EVERYTHING)


def limit_reached(access: Access, plan: Plan) -> str | None:
    """The notice to give, if there is no room for a plan."""
    proposals, (workspace, _preset) = access.ledger.proposals, place_of(access, plan)
    most = access.config.proposals.max_pending
    if plan.origin == "summary" and proposals.count(workspace, plan.caller.source) >= most:
        return "summaries-full"
    return "inbox-full" if proposals.count(workspace) >= CAPACITY else None


def settle(access: Access, plan: Plan) -> None:
    """Take an applied plan out of the inbox, with the proposals that it has made pointless."""
    proposals = access.ledger.proposals
    alike = proposals.owning(proposals.marks_like(plan, dismissed=False))
    stored = [each for each in alike if len(commit.twins(access, each.plan)) == len(each.plan.changes)]
    pointless = {each.id: each.plan for each in (*proposals.in_item(plan), *stored)}
    for other in pointless.values():
        audit.record_plan(access, other, "superseded")
    edits = (proposals.edit_of(change.entry.id) for change in plan.changes if change.found)
    proposals.remove([plan.id, *pointless, *(edit.id for edit in edits if edit)])


def place_of(access: Access, plan: Plan) -> tuple[str, str]:
    """The workspace and preset in whose inbox a plan shows."""
    sides = [side for change in plan.changes for side in change.sides]
    keys = {side.workspace for side in sides} - {GLOBAL}
    preset = max(side.preset for side in sides)
    # What sync brings may belong to another machine's folder, whose inbox nobody here would open.
    if (len(keys) > 1 or plan.origin == "sync") and not keys <= (access.view.workspaces or set()):
        return SEVERAL_WORKSPACES, preset
    return max(keys, default=GLOBAL), preset
