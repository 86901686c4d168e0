"""A person's no. Until it is lifted, it refuses the same words however they are proposed."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from wellkept.model import GLOBAL, Change, Plan, Proposal
from wellkept.rules import names, sameness
from wellkept.service import audit
from wellkept.service.access import Access, grant, shown_together
from wellkept.service.writes import inbox
from wellkept.service.writes.planning import stored_twin
from wellkept.store.journal import Step
from wellkept.store.ledger.proposals import Mark


def refused_in(access: Access, plan: Plan) -> set[str]:
    """The ids of the plan's entries that the person has said no to."""
    nos = access.ledger.proposals.marks_like(plan, dismissed=True)
    return {entry_id for _no, entry_id in _holding(access, plan, nos)}


def _holding(access: Access, plan: Plan, nos: Sequence[Mark]) -> Iterator[tuple[Mark, str]]:
    """Each no that holds against a plan, with the id of the entry that it refuses.

    A no holds in its own workspace and those linked to it. One to a global entry holds in all.
    """
    by_mark: dict[str, list[Mark]] = {}
    for no in nos:
        by_mark.setdefault(no.mark, []).append(no)
    for mark, title, entry in sameness.marks(plan) if nos else ():
        for no in (each for each in by_mark.get(mark, ()) if not title or each.title in ("", title)):
            if entry.workspace == GLOBAL:  # then what counts is where it is proposed from
                view = grant(access.store, plan.caller).view
            else:
                view = shown_together(access.store, entry.workspace, entry.project_path)
            if no.workspace in (GLOBAL, *(view.workspaces or ())):
                yield no, entry.id


def dismiss(access: Access, proposal: Proposal, outcome: str, undoes: str | None = None) -> str:
    """Say no to an item, and to its words wherever else they wait. Returns the id that `undo` takes."""
    proposals, plan, decision = access.ledger.proposals, proposal.plan, names.new_change_id()
    first = plan.changes[0]
    with access.store.journal.commit(_putting_back(access, first) if plan.is_outside_edit else []):
        if plan.is_outside_edit:  # from now on an ordinary plan, so that lifting it can bring the file back
            plan = replace(plan, changes=(replace(first, found=None),))
            proposals.rewrite(plan)
        refused = [plan, *(variant.plan for variant in proposal.variants)]
        # Clearing away what is out of date, or a stray copy of a file, says nothing about its words.
        is_copy = plan.origin == "outside-edit" and not first.before and stored_twin(access, first.entry)
        for each in refused if proposal.is_outdated or is_copy else ():
            proposals.unmark(each.id)
        _set(access, refused, outcome, decision, undoes)
        nos = proposals.marks_of(plan.id)
        for other in proposals.owning(proposals.marks_like(plan, dismissed=False)):
            ids = {entry_id for _no, entry_id in _holding(access, other.plan, nos)}
            # Dismissing an outside edit would remove a file that the person has not seen.
            if ids and not other.plan.is_outside_edit:
                _set(access, [inbox.split(access, other, ids).plan], outcome, decision, undoes)
    return decision


def lift(access: Access, plans: Sequence[Plan], undoes: str | None = None) -> str:
    """Let dismissed plans wait again, and lift any other no that would still refuse their words."""
    access.store.require_writable()
    proposals, decision = access.ledger.proposals, names.new_change_id()
    lifted = {plan.id: plan for plan in plans}
    with access.ledger.transaction(durable=True):
        for plan in plans:
            proposals.rewrite(plan)  # one that was out of date gets its marks back
            nos = [no for no, _id in _holding(access, plan, proposals.marks_like(plan, dismissed=True))]
            for other in (each for each in proposals.owning(nos) if each.id not in lifted):
                part = inbox.split(access, other, {no.entry_id for no in nos if no.proposal == other.id})
                lifted[part.id] = part.plan
        _set(access, lifted.values(), "lifted", decision, undoes)
    return decision


def _set(access: Access, plans: Iterable[Plan], outcome: str, decision: str, undoes: str | None) -> None:
    """A proposal may be dismissed and lifted many times, so each decision has an id of its own."""
    for plan in plans:
        access.ledger.proposals.set_dismissed(plan.id, outcome != "lifted")
        about = {"change_id": decision, "undoes": undoes, "detail": {"proposal": plan.id}}
        audit.record_plan(access, plan, outcome, decided_by="person", **about)


def _putting_back(access: Access, edit: Change) -> list[Step]:
    """A step does nothing to a file that has changed again since, so no later edit is lost."""
    approved = access.ledger.entries.get(edit.entry.id)
    if approved is None:
        return [Step(edit.entry.path, None, edit.found)]
    content = access.ledger.entries.content(approved.id)
    if approved.path == edit.entry.path:
        return [Step(approved.path, content, edit.found)]
    return [Step(edit.entry.path, None, edit.found), Step(approved.path, content, None)]
