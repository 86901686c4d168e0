"""The one write path. `submit` takes a plan and never waits for anybody; `decide` takes a person's answer."""

from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Answer, Edit, Outcome, Plan, Proposal, Refused, Stored, Waiting
from wellkept.rules import admission, names
from wellkept.rules.markdown.documents import is_same_version
from wellkept.rules.policy import policy_for
from wellkept.rules.validation import invalid
from wellkept.service import audit, notices
from wellkept.service.access import Access
from wellkept.service.recall.stated import Loaded
from wellkept.service.writes import commit, dismissals, inbox
from wellkept.service.writes.planning import Planner, stored_twin
from wellkept.store.ledger.chain import APPLIED


def submit(access: Access, plan: Plan, *, hold: bool = False, attended: bool = False) -> Outcome:
    """Store a plan, put it in the inbox, or refuse it.

    With `hold`, it waits under any policy. If it is `attended`, somebody is there to be asked: the plan is
    in the inbox before the question is put, so a crash loses nothing, and `conclude` takes the answer.
    """
    if not plan.changes:
        return commit.result(access, plan, (), {})
    if plan.origin in ("adoption", "outside-move"):
        return _acknowledge(access, plan)
    if not plan.is_outside_edit:  # a read-only process records those too, in its copy of the ledger
        access.store.require_writable()
    if refusal := forbidden(access, plan) or _stated(access, plan):
        return refusal
    with access.store.locked():
        is_refused = plan.caller.kind == "agent" and dismissals.refused_in(access, plan)
        decided_by = None if hold or is_refused else _decided_unasked(access, plan)
        # An outside edit's file exists already, so one that cannot be applied must still be shown.
        if plan.is_outside_edit and (not decided_by or commit.obstacle(access.store, plan.changes)):
            return _queue(access, plan)
        if decided_by and plan.caller.kind == "agent" and (error := commit.unseen(access, plan)):
            return refuse(access, plan.action, error)
        if decided_by:
            return _apply(access, plan, decided_by)
        if is_refused:
            return _deny(access, plan, "dismissed")
        if error := commit.obstacle(access.store, plan.changes):  # nobody is asked about what cannot succeed
            return refuse(access, plan.action, error)
        if not attended or plan.caller.never:
            return _queue(access, plan)
        # An open question is not logged and needs no fsync: nobody has been told yet that the plan is kept.
        with access.ledger.transaction():
            return Waiting(inbox.add(access, plan), is_asked=True)


def decide(
    access: Access,
    proposal: Proposal,
    answer: bool,
    shown: str | None,
    only: Collection[str] | None = None,
    edit: Edit | None = None,
) -> Stored | Refused:
    """Carry out a person's yes or no. Read `proposal` under the store's lock, and keep that until this ends.

    `shown` is the digest of the proposal as they saw it, or None if they just named it. `only` names the
    entries of a batch that the answer is for; the others go on waiting.
    """
    access.store.require_writable()
    if not isinstance(answer, bool):
        return Refused(invalid(_("The answer must be True or False.")))
    if shown is not None and shown != proposal.digest:
        return Refused(_overtaken(proposal.id))
    ids = {change.entry.id for change in proposal.plan.changes}
    only = ids if only is None else set(only)
    if not only or not only <= ids or only != proposal.plan.whole_parts(only):
        return Refused(invalid(_("Name entries of this proposal. A merge or an undo is decided whole.")))
    if not answer:
        # On a card the caller is still the agent, whose question it was.
        outcome = "dismissed" if access.caller.kind == "person" else "rejected"
        with access.ledger.transaction():
            proposal = inbox.split(access, proposal, only)
        decision = dismissals.dismiss(access, proposal, outcome)
        return Refused(
            denial(outcome), said_no=True, put_back=proposal.plan.is_outside_edit, change_id=decision
        )
    proposed, rest = inbox.parts(proposal.plan, only)
    try:
        plan = Planner(access).edited(proposed, edit) if edit else proposed
    except WellkeptError as error:
        return refuse(access, "approve", error)
    return forbidden(access, plan) or _apply(access, plan, "person", proposed, rest)


def reopen(access: Access, plan: Plan) -> Proposal:
    """Let a proposal wait again whose approval has been undone. An outside edit's file is gone by then."""
    access.require_person()
    plan = replace(
        plan, id=names.new_change_id(), changes=tuple(replace(each, found=None) for each in plan.changes)
    )
    with access.store.locked(), access.ledger.transaction(durable=True):
        audit.record_plan(access, plan, "reopened", decided_by="person")
        return inbox.add(access, plan)


def conclude(access: Access, proposal_id: str, shown: str, answer: Answer) -> Outcome:
    """Carry out the answer to the question that `submit` left open, or keep the plan if there was none."""
    proposals = access.ledger.proposals
    with access.store.locked():
        if not (proposal := proposals.get(proposal_id)):
            return _decided_elsewhere(access, proposal_id)
        plan = proposal.plan
        if not inbox.is_open_question(access, proposal) or plan.caller.session != access.caller.session:
            return Waiting(proposal)
        if answer in ("allowed-once", "rejected"):
            item = replace(proposal, variants=tuple(proposals.in_item(plan)))
            outcome = decide(access, item, answer == "allowed-once", shown)
            if isinstance(outcome, Refused) and not outcome.said_no:
                with access.ledger.transaction():  # the agent hears why, and can propose something that fits
                    proposals.remove([plan.id])
            return outcome
        with access.ledger.transaction(durable=True):
            proposals.remove([plan.id])
            return _deny(access, plan, answer) if answer == "cancelled" else _queue(access, plan)


def forbidden(access: Access, plan: Plan) -> Refused | None:
    """Refuse, and log, a plan that not even the person's consent allows."""
    objections = (admission.objection(each, access.config, bool(plan.undoes)) for each in plan.changes)
    if error := next(filter(None, objections), None):
        return refuse(access, plan.action, error)
    policy, setting = policy_for(plan, access.config)
    return _deny(access, plan, "off", setting) if policy == "off" else None


def refuse(access: Access, action: str, error: WellkeptError) -> Refused:
    """Log why a write failed. Its text is left out, for it may be a secret."""
    audit.record(access, f"{action}-denied", error.code)
    notices.refused(access, error.code)
    return Refused(error)


def denial(outcome: str, **details: str) -> WellkeptError:
    """`WRITE_DENIED`, as an agent may read it: it names no setting."""
    refused = _("Not stored: the change was refused. Do not retry.")
    messages = {
        "cancelled": _("Not stored: the change got no answer. Do not retry."),
        "dismissed": _(
            "Not stored: the user has refused this before. Do not retry or reword it. If they want it now, "
            "`wellkept inbox --dismissed` shows it, and `wellkept dismiss --lift` offers it again."
        ),
        "inbox-full": _(
            "Not stored: nobody could approve the change, and the review inbox is full. Do not retry. "
            "Tell the user to run `wellkept review`."
        ),
        "unavailable": _(
            "Not stored yet: the change waits in the user's inbox as {proposal}. Do not retry. "
            "Tell the user that `wellkept review` shows it."
        ),
    }
    message = messages.get(outcome, refused).format(**details)
    return WellkeptError("WRITE_DENIED", message, outcome=outcome, **details)


def _stated(access: Access, plan: Plan) -> Refused | None:
    """Refuse a model's new entry if its host already loads the same from a rule file."""
    entry, is_proposed = plan.changes[0].entry, plan.origin in ("call", "learning") and not plan.undoes
    if not (plan.caller.kind == "agent" and is_proposed and plan.is_lone_add):
        return None
    if not (place := Loaded(access).place_of(entry, everywhere=entry.scope == "user-global")):
        return None
    message = _(
        "Not stored, and no need to: {file} says this at line {line}, and your sessions load that file. "
        "Tell the user so."
    )
    where: dict[str, Any] = {"file": str(place[0]), "line": place[1]}
    return refuse(access, plan.action, WellkeptError("ALREADY_STATED", message.format(**where), **where))


def _deny(access: Access, plan: Plan, outcome: str, setting: str | None = None) -> Refused:
    audit.record_plan(access, plan, outcome, decided_by=setting)
    if outcome in ("off", "dismissed"):
        notices.refused(access, outcome)
    if setting and (access.caller.kind == "person" or plan.origin == "outside-edit"):
        message = _("Nothing was changed: {setting} is `off`.").format(setting=setting)
        return Refused(WellkeptError("WRITE_DENIED", message, outcome=outcome))
    return Refused(denial(outcome))


def _decided_unasked(access: Access, plan: Plan) -> str | None:
    if plan.caller.kind == "person":
        return "person"
    policy, setting = policy_for(plan, access.config)
    return setting if policy == "auto" and not (plan.caller.never and access.config.honor_never) else None


def _acknowledge(access: Access, plan: Plan) -> Stored | Refused:
    """Record files as they are: those that were only moved, and those that a new ledger starts from."""
    if plan.action == "restore" and (error := commit.overrun(access.store, plan.changes)):
        return Refused(error)
    commit.record(access, plan, "new ledger" if plan.origin == "adoption" else None)
    return commit.result(access, plan, plan.changes, {})


def _apply(
    access: Access, plan: Plan, decided_by: str, proposed: Plan | None = None, rest: Plan | None = None
) -> Stored | Refused:
    """`proposed` is the plan before the person's edits. `rest` is the part of its batch that still waits."""
    twins = commit.twins(access, plan)
    changes = tuple(change for change in plan.changes if change.entry.id not in twins)
    if error := commit.obstacle(access.store, changes):
        return refuse(access, plan.action, error)
    with commit.committing(access, replace(plan, changes=changes)) as filed:
        if rest:
            access.ledger.proposals.rewrite(rest)
        if proposed and plan.edited:
            audit.record_plan(access, proposed, "edited", decided_by="person")
            inbox.settle(access, proposed)
        if proposed and not changes:  # or `undo` would take an earlier change for the last action
            audit.record(access, "approve", "done", decided_by="person")
        commit.record(access, filed, decided_by)
        inbox.settle(access, plan)
    return commit.result(access, plan, filed.changes, twins)


def _queue(access: Access, plan: Plan) -> Waiting | Refused:
    with access.ledger.transaction(durable=True):
        if earlier := inbox.same_as(access, plan):
            return Waiting(earlier)
        if not plan.is_outside_edit and (limit := inbox.limit_reached(access, plan)):
            notices.count(access.ledger, limit, workspace=access.workspace_key)
            return _deny(access, plan, "inbox-full")
        audit.record_plan(access, plan, "queued")
        return Waiting(inbox.add(access, plan))


def _decided_elsewhere(access: Access, proposal_id: str) -> Stored | Refused:
    """The person may have settled a proposal in the inbox while its question was open."""
    rows = [(row.event.outcome, c) for row in access.ledger.chain.of_change(proposal_id) if (c := row.change)]
    applied = tuple(change for outcome, change in rows if outcome == APPLIED)
    if applied and all(is_same_version(access.ledger.entries.get(c.entry.id), c.after) for c in applied):
        result_first = sorted(applied, key=lambda change: change.removes)
        return Stored(tuple(change.entry for change in result_first), applied, proposal_id)
    superseded = (change for outcome, change in rows if outcome == "superseded" and not change.before)
    twins = [stored_twin(access, change.entry) for change in superseded]
    if twins and all(twins):
        return Stored(tuple(filter(None, twins)))
    if access.ledger.proposals.get(proposal_id, dismissed=True):
        return Refused(denial("dismissed"))
    return Refused(_overtaken(proposal_id))


def _overtaken(proposal_id: str) -> WellkeptError:
    message = _(
        "The proposal {id} was changed or withdrawn after it was shown, so this answer does not count."
    )
    return WellkeptError("STALE_PLAN", message.format(id=proposal_id[:8]), reason="changed")
