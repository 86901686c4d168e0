"""Carrying out a person's answers to proposals, and undoing them. The CLI, /memory and the page share it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from msgspec import Struct

from wellkept.errors import WellkeptError
from wellkept.locales import N_, _
from wellkept.model import Edit, Plan, Proposal, Refused, Stored
from wellkept.rules.operations import Undo
from wellkept.rules.text import one_line
from wellkept.service.memory import Memory

Verb = Literal["approve", "dismiss", "lift"]  # to lift a dismissal is to put the proposal back in the inbox

_COUNTS = {
    "approved": N_("Approved: {count}."),
    "dismissed": N_("Dismissed: {count}."),
    "lifted": N_("Waiting again: {count}."),
}


class Pick(Struct, frozen=True):
    """A proposal that the person has selected, or some parts of it."""

    id: str
    shown: str  # the proposal's digest when they saw it
    only: tuple[str, ...] = ()  # entry ids; empty for the whole proposal


class Decision(Struct, frozen=True):
    """The result of one answer."""

    id: str
    outcome: Literal["approved", "dismissed", "lifted", "skipped", "failed"]
    stored: Stored | None = None
    error: WellkeptError | None = None
    put_back: bool = False  # the dismissal has reverted an outside edit in the vault
    change_id: str | None = None  # the id to give to `undo`
    plan: Plan | None = None  # the plan as it was in the inbox, before any edit

    def sentence(self) -> str:
        """Describe a decision that stored nothing."""
        if self.error:
            return f"{one_line(self.id[:8])}: {self.error.message}"
        if self.put_back:
            return _("Dismissed {id}, and undid it in the vault.").format(id=self.id[:8])
        sentences = {"dismissed": _("Dismissed {id}."), "lifted": _("{id} waits in the inbox again.")}
        return sentences.get(self.outcome, _("You changed nothing.")).format(id=self.id[:8])

    @property
    def is_gone(self) -> bool:
        """Whether the proposal had left the inbox already, as when an earlier answer covered it too."""
        return self.error is not None and self.error.code == "PROPOSAL_NOT_FOUND"

    @property
    def size(self) -> int:
        """How many items it covers. Each part of a batch counts, and a merge is one."""
        return len(self.plan.units) if self.plan else 1


def totals(decisions: Iterable[Decision]) -> list[str]:
    """A sentence such as "Approved: 3." for each kind of answer that was given."""
    counts = Counter[str](each.outcome for each in decisions for _item in range(each.size))
    return [_(sentence).format(count=counts[key]) for key, sentence in _COUNTS.items() if counts[key]]


def find_waiting(memory: Memory, proposal_id: str) -> Proposal | None:
    try:
        return memory.proposal(proposal_id)
    except WellkeptError as error:
        if error.code != "PROPOSAL_NOT_FOUND":
            raise
        return None


def decide(
    memory: Memory,
    proposal_id: str,
    answer: bool,
    shown: str | None = None,
    edit: Edit | None = None,
    only: Collection[str] | None = None,
) -> Decision:
    """Approve or dismiss one proposal. An error is returned, so that the caller can go on to the next."""
    plan = None
    try:
        if proposal := find_waiting(memory, proposal_id):
            proposal_id, plan = proposal.id, proposal.plan.with_only(set(only)) if only else proposal.plan
        outcome = memory.decide(proposal_id, answer, shown, only, edit)
    except WellkeptError as error:
        outcome = Refused(error)
    if isinstance(outcome, Stored):
        return Decision(proposal_id, "approved", outcome, change_id=outcome.change_id, plan=plan)
    if outcome.said_no:
        return Decision(
            proposal_id, "dismissed", put_back=outcome.put_back, change_id=outcome.change_id, plan=plan
        )
    return Decision(proposal_id, "failed", error=outcome.error, plan=plan)


def lift(memory: Memory, proposal_id: str) -> Decision:
    try:
        proposal = memory.lift(proposal_id)
    except WellkeptError as error:
        return Decision(proposal_id, "failed", error=error)
    return Decision(proposal.id, "lifted", plan=proposal.plan)


def decide_by_id(memory: Memory, verb: Verb, proposal_id: str, only: Sequence[str] = ()) -> Decision:
    """Carry out a typed command. `only` holds entry ids, or unique prefixes of them."""
    if verb == "lift":
        return lift(memory, proposal_id)
    proposal = find_waiting(memory, proposal_id) if only else None
    ids = _parts(proposal.plan, only) if proposal else None
    return decide(memory, proposal_id, verb == "approve", only=ids)


def _parts(plan: Plan, prefixes: Sequence[str]) -> set[str]:
    """The ids in the named parts. A prefix that names no single entry stays, so the service refuses it."""
    ids = set[str]()
    for prefix in prefixes:
        matching = [change.entry.id for change in plan.changes if change.entry.id.startswith(prefix)]
        matching = [prefix] if prefix in matching else matching
        ids |= plan.whole_parts(matching) if len(matching) == 1 else {prefix}
    return ids


def decide_picks(memory: Memory, yes: Sequence[Pick], no: Sequence[Pick]) -> list[Decision]:
    """Approve some picks and dismiss others. The approved parts of a batch are stored as one change."""
    found = {key: find_waiting(memory, key) for key in {pick.id for pick in (*yes, *no)}}
    renewed: dict[tuple[str, str], str] = {}  # the digest of a batch once some of its parts have left it
    decisions: list[Decision] = []
    # A dismissal also removes other proposals with the same text, so dismissals come last. Within a batch
    # they come first, so that a plain `undo` reverts the parts that were approved.
    approved = {pick.id for pick in yes}
    first = [pick for pick in no if pick.id in approved]
    last = [pick for pick in no if pick.id not in approved]
    for answer, picks in ((False, first), (True, yes), (False, last)):
        for (key, shown), only in _by_proposal(picks).items():
            if (proposal := found[key]) and decisions and not find_waiting(memory, key):
                continue  # an earlier answer has covered this one too
            decisions.append(decide(memory, key, answer, renewed.get((key, shown), shown), only=only or None))
            if proposal and only and not decisions[-1].error:
                rest = {change.entry.id for change in proposal.plan.changes} - only
                renewed[key, shown] = Proposal(proposal.plan.with_only(rest), 0).digest
    return decisions


def _by_proposal(picks: Iterable[Pick]) -> dict[tuple[str, str], set[str]]:
    """The picked entry ids, for each proposal id and digest."""
    joined: dict[tuple[str, str], set[str]] = {}
    for pick in picks:
        joined.setdefault((pick.id, pick.shown), set()).update(pick.only)
    return joined


def undo(memory: Memory, decisions: Sequence[Decision]) -> list[Decision]:
    """Undo answers, so that their proposals wait again. Each result has the id that its proposal has now."""
    errors = {}
    for at, decision in reversed(list(enumerate(decisions))):
        try:
            if decision.outcome == "lifted":
                memory.dismiss(decision.id)
            else:
                memory.write(Undo(str(decision.change_id)))
        except WellkeptError as error:
            errors[at] = error
    results = []
    for at, decision in enumerate(decisions):
        proposal_id, plan = decision.id, decision.plan
        # Sync records what it has offered and treats the undo as a dismissal, so its batch is not reopened.
        if at not in errors and decision.outcome == "approved" and plan and plan.origin != "sync":
            proposal_id = memory.reopen(plan).id
        results.append(
            Decision(proposal_id, "failed" if at in errors else "lifted", error=errors.get(at), plan=plan)
        )
    return results
