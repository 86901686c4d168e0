"""Carrying out a person's answers, one or many, and taking them back."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from msgspec import Struct

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Edit, Plan, Proposal, Refused, Stored
from wellkept.rules.operations import Undo
from wellkept.rules.text import one_line
from wellkept.service.memory import Memory


class Pick(Struct, frozen=True):
    """A proposal as it was shown, or some entries of it."""

    id: str
    shown: str
    only: tuple[str, ...] = ()


class Decision(Struct, frozen=True):
    id: str
    outcome: Literal["approved", "dismissed", "lifted", "skipped", "failed"]
    stored: Stored | None = None
    error: WellkeptError | None = None
    put_back: bool = False  # the no has taken an outside edit out of the vault
    change_id: str | None = None  # what `undo` takes
    plan: Plan | None = None  # what was decided on, as it had waited

    def sentence(self) -> str:
        """What became of it, if nothing was stored."""
        sentences = {
            "dismissed": _("Dismissed {id}, and took it out of the vault.")
            if self.put_back
            else _("Dismissed {id}."),
            "lifted": _("{id} waits in the inbox again."),
        }
        if self.error:
            return f"{one_line(self.id[:8])}: {self.error.message}"
        return sentences.get(self.outcome, _("You changed nothing.")).format(id=self.id[:8])

    @property
    def is_gone(self) -> bool:
        """An earlier answer has settled it too."""
        return self.error is not None and self.error.code == "PROPOSAL_NOT_FOUND"


def tally(decisions: Iterable[Decision]) -> Counter[str]:
    """By outcome. Each part of a batch counts, and a merge is one."""
    return Counter(each.outcome for each in decisions for _unit in (each.plan.units if each.plan else [None]))


def decide(
    memory: Memory,
    proposal_id: str,
    answer: bool,
    shown: str | None = None,
    edit: Edit | None = None,
    only: Collection[str] | None = None,
) -> Decision:
    plan = None
    try:
        if proposal := waiting(memory, proposal_id):
            proposal_id, plan = proposal.id, proposal.plan.with_only(set(only)) if only else proposal.plan
        outcome = memory.decide(proposal_id, answer, shown, only, edit)
    except WellkeptError as error:  # the store's own trouble, which need not hold up the rest either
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


def waiting(memory: Memory, proposal_id: str) -> Proposal | None:
    try:
        return memory.proposal(proposal_id)
    except WellkeptError as error:
        if error.code != "PROPOSAL_NOT_FOUND":
            raise
        return None


def settle(memory: Memory, yes: Sequence[Pick], no: Sequence[Pick]) -> list[Decision]:
    """The approved parts of a batch are stored as one change. One that fails does not hold up the rest."""
    found = {key: waiting(memory, key) for key in {pick.id for pick in (*yes, *no)}}
    renewed: dict[tuple[str, str], str] = {}  # the digest of a batch once some of its parts have left it
    decisions: list[Decision] = []
    # A no spreads to the same words wherever they wait, so it comes last. Only within a batch does it come
    # first, so that a plain `undo` takes back what was approved of that.
    approved = {pick.id for pick in yes}
    first, last = ([pick for pick in no if (pick.id in approved) == is_beside] for is_beside in (True, False))
    for answer, picks in ((False, first), (True, yes), (False, last)):
        for (key, shown), only in _joined(picks).items():
            if (proposal := found[key]) and decisions and not waiting(memory, key):
                continue
            decisions.append(decide(memory, key, answer, renewed.get((key, shown), shown), only=only or None))
            if proposal and only and not decisions[-1].error:
                rest = {change.entry.id for change in proposal.plan.changes} - only
                renewed[key, shown] = Proposal(proposal.plan.with_only(rest), 0).digest
    return decisions


def _joined(picks: Iterable[Pick]) -> dict[tuple[str, str], set[str]]:
    joined: dict[tuple[str, str], set[str]] = {}
    for pick in picks:
        joined.setdefault((pick.id, pick.shown), set()).update(pick.only)
    return joined


def take_back(memory: Memory, decisions: Sequence[Decision]) -> list[Decision]:
    """Undo answers, so that what they settled waits again, under the ids that come back."""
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
        # Sync keeps its own account of what it has offered, and takes the undo for a no.
        if at not in errors and decision.outcome == "approved" and plan and plan.origin != "sync":
            proposal_id = memory.reopen(plan).id
        results.append(
            Decision(proposal_id, "failed" if at in errors else "lifted", error=errors.get(at), plan=plan)
        )
    return results
