"""Going through the inbox, for every front end that can ask one thing at a time."""

from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Edit, Entry, Proposal
from wellkept.service.memory import Memory
from wellkept.views import inbox
from wellkept.views.decisions import Decision, Pick, decide, decide_picks, find_waiting, lift, undo


class Reviewer(Protocol):
    """What a front end must provide for a review."""

    def show(self, proposal: Proposal, number: int, total: int) -> None: ...

    def choose(self, proposal: Proposal, choices: dict[str, str]) -> str:
        """Ask the person, and return one key of `choices`. The values are the labels to show."""

    def edit(self, entry: Entry, approve: Callable[[str], Decision]) -> Decision | None:
        """Let the person edit the text and pass it to `approve`, which may raise. None if they give up."""

    def report(self, decision: Decision) -> None: ...

    # A function that lets the person tick what to approve and dismiss. None if the front end has none.
    @property
    def checklist(self) -> Callable[[list[inbox.Item]], tuple[list[Pick], list[Pick]]] | None: ...


def review(memory: Memory, reviewer: Reviewer, *, dismissed: bool = False) -> list[Decision]:
    return _review_dismissed(memory, reviewer) if dismissed else _Review(memory, reviewer).run()


def _review_dismissed(memory: Memory, reviewer: Reviewer) -> list[Decision]:
    proposals, decisions = memory.inbox(dismissed=True), []
    choices = {"lift": _("Offer it again"), "skip": _("Leave it dismissed"), "quit": _("Stop for now")}
    for number, proposal in enumerate(proposals, 1):
        reviewer.show(proposal, number, len(proposals))
        choice = reviewer.choose(proposal, choices)
        decisions.append(lift(memory, proposal.id) if choice == "lift" else Decision(proposal.id, "skipped"))
        if choice == "lift":
            reviewer.report(decisions[-1])
        elif choice == "quit":
            break
    return decisions


class _Review:
    def __init__(self, memory: Memory, reviewer: Reviewer) -> None:
        self._memory, self._reviewer = memory, reviewer
        self._ids = [proposal.id for proposal in memory.inbox()]
        self._at = 0
        self._decisions: list[Decision] = []
        self._last: list[Decision] = []  # the decisions of the latest answer, while it can be undone

    def run(self) -> list[Decision]:
        choice = ""
        while self._at < len(self._ids) and choice != "quit":
            # An earlier answer may have decided it too, or made it out of date.
            proposal = find_waiting(self._memory, self._ids[self._at])
            self._at += 1
            if proposal and choice == "all":
                self._record([decide(self._memory, proposal.id, True)])
            elif proposal:
                self._reviewer.show(proposal, self._at, len(self._ids))
                choice = self._ask_about(proposal)
        return self._decisions

    def _ask_about(self, proposal: Proposal) -> str:
        """Ask about one proposal and return the last choice. If an answer is refused, ask again."""
        similar, latest = inbox.replaceable(self._memory, proposal), Decision(proposal.id, "skipped")
        choices = self._choices(proposal, similar)
        while (choice := self._reviewer.choose(proposal, choices)) not in ("skip", "quit"):
            if choice == "undo":
                self._undo()
                return choice
            if choice == "pick":
                self._ask_about_parts(proposal)
                return choice
            if choice == "list":
                return "quit" if self._run_checklist() else choice
            latest = self._answer(proposal, choice, similar)
            is_over = latest.is_gone or (latest.error and latest.error.code == "STALE_PLAN")
            if is_over or choice == "all" or latest.outcome in ("approved", "dismissed"):
                self._record([latest])
                return choice
            self._reviewer.report(latest)
        self._decisions.append(latest)
        return choice

    def _choices(self, proposal: Proposal, similar: Entry | None) -> dict[str, str]:
        choices, new, has_more = {}, proposal.plan.new_text, self._at < len(self._ids)
        is_batch = len(proposal.plan.units) > 1
        if not proposal.is_outdated:
            choices["approve"] = _("Approve")
            for number, variant in enumerate(proposal.variants, 1):
                choices[variant.id] = _("Approve variant {number} instead").format(number=number)
        choices["dismiss"] = _("Dismiss")
        if similar:
            choices["replace"] = _("Replace {id} with it").format(id=similar.short_id)
        if new and not proposal.is_outdated:
            is_global = new.entry.scope == "user-global"
            choices["edit"] = _("Edit, then approve")
            choices["kind"] = _("Approve as a note") if new.entry.pinned else _("Approve as a fact")
            if not new.found:
                choices["workspace"] = (
                    _("Approve for this workspace only") if is_global else _("Approve for every workspace")
                )
        if is_batch:
            choices["pick"] = _("Decide part by part")
        if self._reviewer.checklist and (has_more or is_batch):
            choices["list"] = _("Tick through a checklist of all")
        if not proposal.is_outdated:
            choices["all"] = _("Approve this and all that follow")
        if self._last:
            choices["undo"] = _("Undo the last answer")
        return choices | {"skip": _("Skip"), "quit": _("Stop for now")}

    def _answer(self, proposal: Proposal, choice: str, similar: Entry | None) -> Decision:
        chosen = next((variant for variant in proposal.variants if variant.id == choice), proposal)
        edit, new = None, proposal.plan.new_text
        if new and choice == "edit":
            return self._edit(proposal, new.entry)
        if new and choice == "kind":
            edit = Edit(pinned=not new.entry.pinned)
        elif new and choice == "workspace":
            edit = Edit(scope="workspace" if new.entry.scope == "user-global" else "user-global")
        elif similar and choice == "replace":
            edit = Edit(replaces=similar.id, replaced=similar.digest)
            if not (inbox.is_plain_swap(proposal, similar) or self._confirms(proposal, edit)):
                return Decision(proposal.id, "skipped")
        return decide(self._memory, chosen.id, choice != "dismiss", chosen.digest, edit)

    def _confirms(self, proposal: Proposal, edit: Edit) -> bool:
        """Show the edit's full effect and ask again. If the edit is impossible, `decide` will say why."""
        with suppress(WellkeptError):
            edited = self._memory.as_edited(proposal, edit)
            self._reviewer.show(edited, self._at, len(self._ids))
            if self._reviewer.choose(edited, {"approve": _("Approve"), "back": _("Back")}) != "approve":
                self._reviewer.show(proposal, self._at, len(self._ids))
                return False
        return True

    def _edit(self, proposal: Proposal, entry: Entry) -> Decision:
        def approve(text: str) -> Decision:
            decision = decide(self._memory, proposal.id, True, proposal.digest, Edit(text=text))
            if decision.error:
                raise decision.error
            return decision

        try:
            return self._reviewer.edit(entry, approve) or Decision(proposal.id, "skipped")
        except WellkeptError as error:
            return Decision(proposal.id, "failed", error=error)

    def _run_checklist(self) -> bool:
        """Returns whether anything was ticked. If not, the current proposal is asked about again."""
        assert self._reviewer.checklist
        yes, no = self._reviewer.checklist(inbox.items(self._memory.inbox()))
        self._record(decide_picks(self._memory, yes, no))
        if not (yes or no):
            self._at -= 1
        return bool(yes or no)

    def _ask_about_parts(self, proposal: Proposal) -> None:
        """Ask about each part of a batch."""
        parts, picked = inbox.items_of(proposal), {"approve": list[Pick](), "dismiss": list[Pick]()}
        others = {"dismiss": _("Dismiss"), "skip": _("Skip"), "quit": _("Stop for now")}
        for number, part in enumerate(parts, 1):
            self._reviewer.show(part.proposal, number, len(parts))
            choices = others if part.proposal.is_outdated else {"approve": _("Approve"), **others}
            if (choice := self._reviewer.choose(part.proposal, choices)) == "quit":
                break
            picked.get(choice, []).append(part.pick)
        self._record(decide_picks(self._memory, picked["approve"], picked["dismiss"]))

    def _record(self, decisions: list[Decision]) -> None:
        self._decisions += decisions
        self._last = [each for each in decisions if each.change_id]
        for decision in decisions:
            self._reviewer.report(decision)

    def _undo(self) -> None:
        """Undo the last answer. Its proposals are asked about again, before the current one."""
        undone, self._last = self._last, []
        self._at -= 1
        for decision, result in reversed(list(zip(undone, undo(self._memory, undone), strict=True))):
            if result.error:
                self._reviewer.report(result)
                continue
            self._decisions.remove(decision)
            self._ids.insert(self._at, result.id)
            if decision.id in self._ids[: self._at]:
                self._ids.remove(decision.id)
                self._at -= 1
