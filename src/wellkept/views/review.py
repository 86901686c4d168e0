"""Going through the inbox, for every front end that can ask one thing at a time."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Literal, Protocol

from msgspec import Struct
from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.model import Edit, Entry, Proposal, Refused, Stored
from wellkept.service.memory import Memory


class Decision(Struct, frozen=True):
    id: str
    outcome: Literal["approved", "dismissed", "lifted", "skipped", "failed"]
    stored: Stored | None = None
    error: WellkeptError | None = None
    put_back: bool = False  # the no has taken an outside edit out of the vault


class Reviewer(Protocol):
    asks_again: bool  # after an answer that settled nothing

    def show(self, proposal: Proposal, number: int, total: int) -> None: ...

    def choose(self, proposal: Proposal, choices: list[str], similar: Entry | None) -> str:
        """One of approve, edit, dismiss, skip, all, quit, replace and pick, or a variant's id."""

    def edit(self, entry: Entry, approve: Callable[[str], Stored]) -> Stored | None:
        """Have the person change a text, for `approve`, which raises if it is refused. None if they don't."""

    def report(self, decision: Decision) -> None: ...


def review(memory: Memory, reviewer: Reviewer) -> list[Decision]:
    ids = [proposal.id for proposal in memory.inbox()]
    decisions, choice = [], ""
    for proposal in still_waiting(memory, ids):
        if choice == "all":
            decision = decide(memory, proposal.id, True)
            reviewer.report(decision)
        else:
            reviewer.show(proposal, ids.index(proposal.id) + 1, len(ids))
            choice, decision = _settle(memory, reviewer, proposal)
        decisions.append(decision)
        if choice == "quit":
            break
    return decisions


def still_waiting(memory: Memory, ids: Iterable[str]) -> Iterator[Proposal]:
    """Each as it is when its turn comes: an earlier answer may have settled it, or put it out of date."""
    for proposal_id in ids:
        try:
            yield memory.proposal(proposal_id)
        except WellkeptError as error:
            if error.code != "PROPOSAL_NOT_FOUND":
                raise


def decide(
    memory: Memory,
    proposal_id: str,
    answer: bool,
    shown: str | None = None,
    edit: Edit | None = None,
    only: Collection[str] | None = None,
) -> Decision:
    try:
        outcome = memory.decide(proposal_id, answer, shown, only, edit)
    except WellkeptError as error:  # the store's own trouble, which need not hold up the rest either
        outcome = Refused(error)
    if isinstance(outcome, Stored):
        return Decision(proposal_id, "approved", outcome)
    if outcome.said_no:
        return Decision(proposal_id, "dismissed", put_back=outcome.put_back)
    return Decision(proposal_id, "failed", error=outcome.error)


def _settle(memory: Memory, reviewer: Reviewer, proposal: Proposal) -> tuple[str, Decision]:
    choices = ["dismiss", "skip", "quit"]
    if not proposal.is_outdated:
        choices += ["approve", "all", *(variant.id for variant in proposal.variants)]
        choices += ["edit"] if proposal.plan.new_text else []
    choices += ["pick"] if len(proposal.plan.parts) > 1 else []
    similar = replaceable(memory, proposal)
    choices += ["replace"] if similar else []
    decision = Decision(proposal.id, "skipped")
    while (choice := reviewer.choose(proposal, choices, similar)) not in ("skip", "quit"):
        chosen = next((variant for variant in proposal.variants if variant.id == choice), proposal)
        if choice == "edit":
            decision = _edit(memory, reviewer, proposal)
        elif choice == "pick":
            return choice, _pick(memory, reviewer, proposal)
        elif choice == "replace" and similar:
            decision = decide(memory, proposal.id, True, proposal.digest, Edit(replaces=similar.id))
        else:
            decision = decide(memory, chosen.id, choice != "dismiss", chosen.digest)
        reviewer.report(decision)
        is_gone = decision.error and decision.error.code in ("PROPOSAL_NOT_FOUND", "STALE_PLAN")
        is_settled = is_gone or decision.outcome in ("approved", "dismissed")
        if is_settled or choice == "all" or not reviewer.asks_again:
            break
    return choice, decision


def _pick(memory: Memory, reviewer: Reviewer, proposal: Proposal) -> Decision:
    """Ask about each part of a batch. Those that get a yes are stored as one change, for one undo."""
    plan, picked = proposal.plan, {"approve": set[str](), "dismiss": set[str]()}
    for number, part in enumerate(plan.parts, 1):
        changed = {key: entry for key, entry in proposal.changed_since.items() if key in part.ids}
        piece = replace(proposal, plan=plan.with_only(part.ids), variants=(), changed_since=changed)
        reviewer.show(piece, number, len(plan.parts))
        choice = reviewer.choose(piece, ["dismiss", "skip", "quit"] + ["approve"] * (not changed), None)
        if choice == "quit":
            break
        picked.get(choice, set()).update(part.ids)
    decision, left = Decision(proposal.id, "skipped"), {change.entry.id for change in plan.changes}
    for choice in (each for each in ("dismiss", "approve") if picked[each]):
        shown = Proposal(plan.with_only(left), 0).digest
        reviewer.report(
            decision := decide(memory, proposal.id, choice == "approve", shown, only=picked[choice])
        )
        left -= picked[choice] if not decision.error else set()
    return decision


def replaceable(memory: Memory, proposal: Proposal) -> Entry | None:
    """The closest stored entry that could take a new text, so that none is added."""
    related = memory.related(proposal.plan, thorough=True) if proposal.plan.is_lone_add else ()
    return next((other.entry for other in related if not other.proposal), None)


def _edit(memory: Memory, reviewer: Reviewer, proposal: Proposal) -> Decision:
    def approve(text: str) -> Stored:
        return memory.require_stored(memory.decide(proposal.id, True, proposal.digest, edit=Edit(text=text)))

    assert proposal.plan.new_text
    try:
        stored = reviewer.edit(proposal.plan.new_text.entry, approve)
    except WellkeptError as error:
        return Decision(proposal.id, "failed", error=error)
    return Decision(proposal.id, "approved" if stored else "skipped", stored)
