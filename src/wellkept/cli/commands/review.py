"""`review`: the inbox, one change at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

from wellkept.cli.commands.editing import edit_text
from wellkept.cli.commands.inbox import approve, attempt, dismiss, finish
from wellkept.cli.options import ALL_WORKSPACES, reach
from wellkept.cli.parsing import Args, command
from wellkept.cli.terminal import Terminal
from wellkept.locales import N_, _
from wellkept.model import Proposal
from wellkept.service.memory import Memory
from wellkept.views import changes
from wellkept.views.lines import Line, Span

_ANSWERS = {
    **{word[0]: word for word in ("approve", "edit", "dismiss", "skip", "quit")},
    **{word: word for word in ("approve", "edit", "dismiss", "skip", "quit", "all")},
    "y": "approve",
    "": "skip",
}


@command(
    ALL_WORKSPACES,
    details=N_(
        "Shows each change as a diff. Type an answer and press Enter:\n"
        "  a    approve it\n"
        "  e    edit its text, then approve that\n"
        "  d    dismiss it, so that it is not asked again\n"
        "  s    skip it for now (Enter alone does the same)\n"
        "  1    approve that earlier variant instead, if it has any\n"
        "  all  approve it and all that follow\n"
        "  q    quit"
    ),
    examples=["wellkept review"],
)
def review_command(terminal: Terminal, args: Args) -> int:
    terminal.require_person()
    memory = reach(terminal, args)
    proposals = memory.inbox()
    results = list(_review(terminal, memory, proposals, args.all_workspaces))
    left = memory.waiting()
    terminal.say(_("Still waiting: {count}").format(count=left) if left else _("Nothing is waiting."))
    return finish(terminal, results)


def _review(
    terminal: Terminal, memory: Memory, proposals: list[Proposal], folder: bool
) -> Iterator[dict[str, Any]]:
    for index, proposal in enumerate(proposals):
        heading = [Span(f"[{index + 1}/{len(proposals)}] ", "heading"), Span(proposal.id[:8], "id")]
        terminal.say([heading, *changes.in_full(memory, proposal, folder=folder)])
        result: dict[str, Any] = {"id": proposal.id, "outcome": "skipped"}
        while (answer := _answer(terminal, proposal)) not in ("skip", "quit", "all"):
            result = _carry_out(terminal, memory, proposal, answer)
            is_gone = "error" in result and result["error"]["code"] == "PROPOSAL_NOT_FOUND"
            if is_gone or result["outcome"] in ("approved", "dismissed"):
                break
        if answer == "all":
            yield from (attempt(terminal, memory, rest.id, approve) for rest in proposals[index:])
            return
        yield result
        if answer == "quit":
            return
        terminal.say("")


def _answer(terminal: Terminal, proposal: Proposal) -> str:
    variants = [str(number) for number in range(1, len(proposal.variants) + 1)]
    question = _("[a]pprove, [e]dit, [d]ismiss, [s]kip, approve [all], [q]uit?")
    if variants:
        question = _("[a]pprove, variant [number], [e]dit, [d]ismiss, [s]kip, approve [all], [q]uit?")
    while (typed := terminal.ask(question)) is not None:
        answer = typed if typed in variants else _ANSWERS.get(typed.lower())
        if answer == "edit" and changes.new_text(proposal) is None:
            terminal.note(_("Only a change that brings one new text can be edited."))
        elif answer:
            return answer
    terminal.note("")
    return "quit"


def _carry_out(terminal: Terminal, memory: Memory, proposal: Proposal, answer: str) -> dict[str, Any]:
    def edit_and_approve(memory: Memory, id: str) -> tuple[dict[str, Any], Sequence[Line]]:
        done = edit_text(terminal, f"{changes.new_text(proposal)}\n", lambda text: approve(memory, id, text))
        return done or ({"outcome": "skipped"}, [[Span(_("You changed nothing."))]])

    if answer.isdecimal():
        return attempt(terminal, memory, proposal.variants[int(answer) - 1].id, approve)
    if answer == "edit":
        return attempt(terminal, memory, proposal.id, edit_and_approve)
    return attempt(terminal, memory, proposal.id, approve if answer == "approve" else dismiss)
