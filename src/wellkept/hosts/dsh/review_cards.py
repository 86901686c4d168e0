"""`/memory review`: the inbox on DSH's question cards, which also work under full access."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Proposal
from wellkept.service.memory import Memory
from wellkept.views import changes
from wellkept.views.lines import Line, Span, plain_text

# From DSH's questions to its answers, `{id, selected, custom?}`. None: the card was closed, or never shown.
Ask = Callable[[list[dict[str, Any]]], Sequence[Mapping[str, Any]] | None]


def review(memory: Memory, ask: Ask) -> str:
    """One card at a time, so that closing a card loses no earlier answer."""
    proposals = memory.inbox()
    if not proposals:
        return _("Nothing is waiting.")
    tally: Counter[str] = Counter()
    remarks = []
    approve_all = False
    for index, proposal in enumerate(proposals):
        try:
            choice = "all" if approve_all else _choose(memory, ask, proposal, index, len(proposals))
            if choice is None:
                remarks.append(_("No answer came. You can also use /memory proposals, or `wellkept review`."))
                break
            if choice == "stop":
                break
            approve_all = choice == "all"
            tally[_carry_out(memory, ask, proposal, choice)] += 1
        except WellkeptError as error:
            remarks.append(f"{proposal.id[:8]}: {error.message}")
    counts = _("Approved: {approved}. Dismissed: {dismissed}. Still waiting: {waiting}.")
    counts = counts.format(approved=tally["approved"], dismissed=tally["dismissed"], waiting=memory.waiting())
    return "\n• ".join([counts, *remarks])


def _choose(memory: Memory, ask: Ask, proposal: Proposal, index: int, total: int) -> str | None:
    """The chosen option's word, or a variant's id. Typed text is no consent."""
    options = {_("Approve"): "approve", _("Dismiss"): "dismiss"}
    if changes.new_text(proposal) is not None:
        options[_("Edit, then approve")] = "edit"
    for number, variant in enumerate(proposal.variants, 1):
        options[_("Approve variant {number} instead").format(number=number)] = variant.id
    if index + 1 < total:
        options[_("Approve this and all that follow")] = "all"
        options[_("Stop for now")] = "stop"
    question = {
        "id": proposal.id,
        "header": _("Memory {number}/{total}").format(number=index + 1, total=total),
        "question": _("Approve this change to memory?"),
        "detail": _fenced(changes.in_full(memory, proposal), "diff"),
        "options": [{"label": label} for label in options],
    }
    answer = _answer_to(ask, question)
    if answer is None:
        return None
    selected = answer.get("selected") or []
    return options.get(selected[0], "skip") if len(selected) == 1 else "skip"


def _carry_out(memory: Memory, ask: Ask, proposal: Proposal, choice: str) -> str:
    if choice == "skip":
        return "skipped"
    if choice == "dismiss":
        memory.dismiss(proposal.id)
        return "dismissed"
    if choice == "edit":
        return _edit(memory, ask, proposal)
    memory.approve(proposal.id if choice in ("approve", "all") else choice)
    return "approved"


def _edit(memory: Memory, ask: Ask, proposal: Proposal) -> str:
    """A text that is refused comes back on the next card, so that it need not be typed again."""
    text, prompt = changes.new_text(proposal) or "", _("Type the text to store instead of this.")
    while True:
        detail = _fenced([[Span(text)]], "text")
        answer = _answer_to(
            ask, {"id": proposal.id, "header": _("Edit"), "question": prompt, "detail": detail}
        )
        if not (text := (answer or {}).get("custom") or ""):
            return "skipped"
        try:
            memory.approve(proposal.id, text=text)
        except WellkeptError as error:
            if not changes.mendable(error):
                raise
            prompt = error.message
        else:
            return "approved"


def _answer_to(ask: Ask, question: dict[str, Any]) -> Mapping[str, Any] | None:
    return next((answer for answer in ask([question]) or () if answer.get("id") == question["id"]), None)


def _fenced(lines: Iterable[Line], language: str) -> str:
    """Markdown that shows the lines as they are: the fence is longer than any run of backticks in them."""
    text = plain_text(lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
