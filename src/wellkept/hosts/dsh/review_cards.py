"""`/memory review`: the inbox on DSH's question cards, which also work under full access."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Entry, Proposal, Stored
from wellkept.service.memory import Memory
from wellkept.views import changes
from wellkept.views import review as loop
from wellkept.views.lines import Line, Span, plain_text

# From DSH's questions to its answers, `{id, selected, custom?}`. None: the card was closed, or never shown.
Ask = Callable[[list[dict[str, Any]]], Sequence[Mapping[str, Any]] | None]


def review(memory: Memory, ask: Ask) -> str:
    """One card at a time, so that closing a card loses no earlier answer."""
    cards = _Cards(memory, ask)
    if not loop.review(memory, cards):
        return _("Nothing is waiting.")
    tally = cards.tally
    counts = _("Approved: {approved}. Dismissed: {dismissed}. Still waiting: {waiting}.")
    counts = counts.format(approved=tally["approved"], dismissed=tally["dismissed"], waiting=memory.waiting())
    return "\n• ".join([counts, *cards.remarks])


class _Cards:
    asks_again = False

    def __init__(self, memory: Memory, ask: Ask) -> None:
        self.remarks: list[str] = []
        self.tally = Counter[str]()
        self._memory = memory
        self._ask = ask
        self._card: dict[str, Any] = {}
        self._is_last = False

    def show(self, proposal: Proposal, number: int, total: int) -> None:
        self._is_last = number == total
        self._card = {
            "id": proposal.id,
            "header": _("Memory {number}/{total}").format(number=number, total=total),
            "question": _("Dismiss it?") if proposal.is_outdated else _("Approve this change to memory?"),
            "detail": _fenced(changes.in_full(self._memory, proposal), "diff"),
        }

    def choose(self, proposal: Proposal, choices: list[str], similar: Entry | None) -> str:
        """Typed text is no consent."""
        labels = {"approve": _("Approve"), "dismiss": _("Dismiss"), "edit": _("Edit, then approve")}
        labels["pick"] = _("Decide part by part")
        if similar:
            labels["replace"] = _("Replace {id} with it").format(id=similar.short_id)
        for number, variant in enumerate(proposal.variants, 1):
            labels[variant.id] = _("Approve variant {number} instead").format(number=number)
        if not self._is_last:
            labels |= {"all": _("Approve this and all that follow"), "quit": _("Stop for now")}
        options = {label: choice for choice, label in labels.items() if choice in choices}
        answer = self._answer_to({**self._card, "options": [{"label": label} for label in options]})
        if answer is None:
            remark = _("No answer came. You can also use /memory proposals, or `wellkept review`.")
            self.remarks.append(remark)
            return "quit"
        selected = answer.get("selected") or []
        return options.get(selected[0], "skip") if len(selected) == 1 else "skip"

    def edit(self, entry: Entry, approve: Callable[[str], Stored]) -> Stored | None:
        """A text that is refused comes back on the next card, so that it need not be typed again."""
        text = entry.text
        card = {**self._card, "header": _("Edit"), "question": _("Type the text to store instead of this.")}
        while answer := self._answer_to({**card, "detail": _fenced([[Span(text)]], "text")}):
            if not (text := answer.get("custom") or ""):
                break
            try:
                return approve(text)
            except WellkeptError as error:
                if not changes.mendable(error):
                    raise
                card["question"] = error.message
        return None

    def report(self, decision: loop.Decision) -> None:
        self.tally[decision.outcome] += 1
        if decision.error:
            self.remarks.append(f"{decision.id[:8]}: {decision.error.message}")

    def _answer_to(self, card: dict[str, Any]) -> Mapping[str, Any] | None:
        return next((answer for answer in self._ask([card]) or () if answer.get("id") == card["id"]), None)


def _fenced(lines: Iterable[Line], language: str) -> str:
    """Markdown that shows the lines as they are: the fence is longer than any run of backticks in them."""
    text = plain_text(lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
