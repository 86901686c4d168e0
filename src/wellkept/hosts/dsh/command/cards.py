"""`/memory review`: the inbox on DSH's question cards, which also work under full access."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from wellkept.errors import WellkeptError
from wellkept.hosts.dsh.command.grammar import bullets
from wellkept.locales import _, sentences
from wellkept.model import Entry, Proposal
from wellkept.rules.lines import Line, Span, plain_text
from wellkept.rules.validation import invalid
from wellkept.service.memory import Memory
from wellkept.views import changes, inbox
from wellkept.views import review as loop
from wellkept.views.decisions import Decision, totals

# Shows DSH's questions and returns its answers, `{id, selected, custom?}`, or None if nobody answered.
Ask = Callable[[list[dict[str, Any]]], Sequence[Mapping[str, Any]] | None]


def review(memory: Memory, ask: Ask, *, dismissed: bool) -> str:
    """Ask on one card at a time, so that closing a card loses no earlier answer. Raises if any failed."""
    cards = _Cards(memory, ask)
    decisions = loop.review(memory, cards, dismissed=dismissed)
    if not cards.was_shown:
        return _("Nothing is dismissed.") if dismissed else _("Nothing is waiting.")
    counts = sentences(*totals(decisions), _("Still waiting: {count}.").format(count=memory.waiting()))
    if failures := [each.sentence() for each in decisions if each.error]:
        raise invalid(bullets(_("Not all of it was stored."), [*failures, counts, *cards.remarks]))
    return bullets(counts, cards.remarks)


class _Cards:
    """The `Reviewer` that asks on DSH's cards."""

    checklist = None

    def __init__(self, memory: Memory, ask: Ask) -> None:
        self.remarks: list[str] = []
        self._memory = memory
        self._ask = ask
        self._card: dict[str, Any] = {}
        self._typed = ""  # what the person wrote on the card in place of choosing
        self._refusal = ""  # why the last answer failed, to be shown on the next card
        self._closed: set[str] = set()  # the choices that have failed for this proposal, or make no sense
        self._chosen = ""

    @property
    def was_shown(self) -> bool:
        return bool(self._card)

    def show(self, proposal: Proposal, number: int, total: int) -> None:
        self._closed = {"all", "quit"} if number == total else set()
        self._card = {
            "id": proposal.id,
            "header": _("Memory {number}/{total}").format(number=number, total=total),
            "detail": _fenced(inbox.in_full(self._memory, proposal), "diff"),
        }

    def choose(self, proposal: Proposal, choices: dict[str, str]) -> str:
        """Typing on the card never approves anything. The text becomes the draft of an edit."""
        options = {label: key for key, label in choices.items() if key not in ("skip", *self._closed)}
        question = (
            _("Approve this change to memory?")
            if "approve" in choices
            else _("What do you want to do with this change?")
        )
        question, self._refusal = sentences(self._refusal, question), ""
        answer = self._answer_to(
            {**self._card, "question": question, "options": [{"label": label} for label in options]}
        )
        if answer is None:
            self.remarks.append(_("No answer came. You can also use the Memory page, or `wellkept review`."))
            return "quit"
        selected, self._typed = answer.get("selected") or [], answer.get("custom") or ""
        self._chosen = options.get(selected[0], "skip") if len(selected) == 1 else "skip"
        if self._typed and "edit" in options.values():
            self._chosen = "edit"
        elif self._typed and "edit" not in self._closed:
            self._closed.add("edit")
            self._refusal = _("Only a change that brings one new text can be edited.")
            return self.choose(proposal, choices)
        return self._chosen

    def edit(self, entry: Entry, approve: Callable[[str], Decision]) -> Decision | None:
        """The plugin's card opens with `draft` in its field. A refused text is offered again as the draft."""
        text, question = self._typed or entry.text, _("Edit the text, then approve it.")
        while True:
            card = {
                "header": _("Edit"),
                "question": question,
                "draft": text,
                "detail": _fenced([[Span(text)]], "text"),
            }
            if not (text := (self._answer_to(self._card | card) or {}).get("custom") or ""):
                return None
            try:
                return approve(text)
            except WellkeptError as error:
                if not changes.is_fixable(error):
                    raise
                question = error.message

    def report(self, decision: Decision) -> None:
        if decision.error:
            self._refusal = _("Your last answer was not carried out. {cause}").format(
                cause=decision.error.message
            )
            self._closed.add(self._chosen)

    def _answer_to(self, card: dict[str, Any]) -> Mapping[str, Any] | None:
        return next((answer for answer in self._ask([card]) or () if answer.get("id") == card["id"]), None)


def _fenced(lines: Iterable[Line], language: str) -> str:
    """Markdown that shows the lines as they are: the fence is longer than any run of backticks in them."""
    text = plain_text(lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
