"""What a person does with the plans that wait."""

from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Change, Draft, Plan, Proposal, Written
from wellkept.rules import names, validation
from wellkept.rules.markdown import documents
from wellkept.rules.text import tidy, units
from wellkept.rules.times import day, now
from wellkept.rules.visibility import View
from wellkept.service import audit, notices
from wellkept.service.access import Access, only
from wellkept.service.writes import commit, gate, waiting
from wellkept.service.writes.planning import Planner, read_back
from wellkept.store.journal import Step
from wellkept.store.ledger.proposals import SEVERAL_WORKSPACES


def items(access: Access, *, dismissed: bool = False) -> list[Proposal]:
    """Oldest item first. The newest variant stands for its item."""
    access.require_person()
    groups = access.ledger.proposals.items(reach(access), dismissed=dismissed).values()
    return [replace(variants[-1], variants=tuple(variants[:-1])) for variants in groups]


def reach(access: Access) -> View:
    """A batch for several workspaces shows only to those who may see them all."""
    view = access.view
    if view.workspaces is None or not access.caller.roams:
        return view
    return View(view.workspaces | {SEVERAL_WORKSPACES}, view.presets)


def find(access: Access, prefix: str, *, dismissed: bool = False) -> Proposal:
    access.require_person()
    proposals = access.ledger.proposals
    matches = proposals.find(prefix, reach(access), dismissed=dismissed) if names.is_id(prefix) else []
    by_id = {proposal.id: proposal for proposal in matches}
    missing = (
        _("No dismissed proposal has the id {id}.")
        if dismissed
        else _("No proposal with the id {id} is waiting.")
    )
    proposal = by_id[only(prefix, list(by_id), "PROPOSAL_NOT_FOUND", missing)]
    return replace(proposal, variants=tuple(proposals.variants_of(proposal.id)))


def approve(access: Access, prefix: str, text: str | None = None) -> Written:
    """Apply one variant. The others leave the inbox, and stay in the ledger."""
    with access.store.locked(), gate.logging_refusals(access, "approve"):
        proposal = find(access, prefix)
        plan = proposal.plan if text is None else _reworded(access, proposal.plan, text)
        gate.check(access, plan)

        def close_variants() -> None:
            for variant in proposal.variants:
                audit.record_plan(access.ledger, variant.plan, "superseded", "person")
            access.ledger.proposals.remove(variant.id for variant in proposal.variants)

        try:
            return commit.commit(access.store, plan, "person", also=close_variants)
        except WellkeptError as error:
            if error.code != "STALE_PLAN" or error.details["reason"] != "changed":
                raise
            message = _("The entry {id} has changed since this was proposed, so nothing was stored.")
            advice = (
                _("`wellkept sync` renews the batch.") if plan.caller.source == "sync" else _("Dismiss it.")
            )
            raise WellkeptError(
                error.code, f"{message.format(**error.details)} {advice}", **error.details
            ) from None


def dismiss(access: Access, prefix: str) -> Proposal:
    """Say no for good, to every variant. An outside edit is put back."""
    access.store.require_writable()
    with access.store.locked():
        proposal = find(access, prefix)
        plan, refused = proposal.plan, (proposal, *proposal.variants)
        with access.store.journal.commit(
            _putting_back(access, plan.changes[0]) if plan.is_outside_edit else []
        ):
            for each in refused:
                audit.record_plan(access.ledger, each.plan, "dismissed", "person")
            if (
                plan.is_outside_edit
            ):  # from now on an ordinary plan, so that lifting it can bring the file back
                access.ledger.proposals.rewrite(
                    replace(plan, changes=(replace(plan.changes[0], found=None),))
                )
            access.ledger.proposals.set_dismissed((each.id for each in refused), True)
    return proposal


def lift(access: Access, prefix: str) -> Proposal:
    """Take back a dismissal: the item waits again."""
    access.store.require_writable()
    with access.ledger.transaction(durable=True):
        proposal = find(access, prefix, dismissed=True)
        for each in (proposal, *proposal.variants):
            access.ledger.proposals.set_dismissed([each.id], False)
            audit.record_plan(access.ledger, each.plan, "lifted", "person")
    return proposal


def propose_summary(access: Access, summary: str) -> Proposal | None:
    """Queue a session's first compaction summary. No policy stores one unread."""
    ledger, settings, session = access.ledger, access.config.proposals, access.caller.session
    if not settings.enabled or not summary.strip() or (session and ledger.sessions.is_summarised(session)):
        return None
    try:
        with gate.logging_refusals(access, "summary"):
            plan = _summary_plan(access, tidy(summary))
            if plan is None or waiting.is_dismissed(ledger, plan):
                return None
            gate.check(access, plan)
    except WellkeptError as error:
        if error.code.startswith("STORE_"):
            raise
        return None  # logged; nobody asked for this write, so nobody is there to be told
    with ledger.transaction(durable=True):
        workspace, _preset = waiting.place_of(plan, access.view)
        has_room = ledger.proposals.count(workspace, "compaction") < settings.max_pending
        proposal = waiting.enqueue(ledger, plan, access.view) if has_room else None
        if proposal is None:
            notices.count(ledger, "inbox-full" if has_room else "summaries-full")
            audit.record_plan(ledger, plan, "inbox-full")
        elif session:
            ledger.sessions.mark_summarised(session)
    return proposal


def _summary_plan(access: Access, summary: str) -> Plan | None:
    """A fact if it is short and fits its budget; else a note, whole."""
    fact = Draft(text=summary, pinned=True, track="agent", source="compaction")
    note = replace(fact, pinned=False, title=_("Session summary, {date}").format(date=day(now())))
    validation.typed(fact)
    changes = (
        Planner(access)
        .create([fact if units(summary) <= access.config.proposals.max_chars else note])
        .changes
    )
    try:
        commit.check(access.store, changes)
    except WellkeptError:
        changes = Planner(access).create([note]).changes
    caller = replace(access.caller, kind="agent", source="compaction")
    return (
        Plan(id=names.new_change_id(), action="summary", changes=changes, caller=caller) if changes else None
    )


def _reworded(access: Access, plan: Plan, text: str) -> Plan:
    written = [change for change in plan.changes if change.after and not change.after.archived]
    if len(written) != 1:
        raise validation.invalid(_("Only a proposal that writes exactly one entry can be edited."))
    change, entry = written[0], written[0].entry
    validation.typed(Draft(text=text))
    content = documents.revise(entry, change.content, {}, validation.clean_text(text, access.config))
    reread = read_back(content, entry.path, entry.updated_at)
    after = replace(entry, title=reread.title, text=reread.text, digest=reread.digest)
    edited = Change(change.before, after, content, change.found)
    return replace(plan, changes=tuple(edited if each is change else each for each in plan.changes))


def _putting_back(access: Access, edit: Change) -> list[Step]:
    """A step does nothing to a file that has changed again since, so no later edit is lost."""
    approved = access.ledger.entries.get(edit.entry.id)
    if approved is None:
        return [Step(edit.entry.path, None, edit.found)]
    content = access.ledger.entries.content(approved.id)
    if approved.path == edit.entry.path:
        return [Step(approved.path, content, edit.found)]
    return [Step(edit.entry.path, None, edit.found), Step(approved.path, content, None)]
