"""`review`: the inbox, one change at a time."""

import sys
from collections.abc import Callable

from wellkept.cli.commands.editing import edit_text
from wellkept.cli.commands.inbox import finish, report
from wellkept.cli.options import ALL_WORKSPACES, selected_memory
from wellkept.cli.parsing import Args, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.hosts.caller import is_terminal
from wellkept.locales import N_, _
from wellkept.model import Entry, Proposal
from wellkept.rules.lines import Line, Span
from wellkept.rules.text import one_line
from wellkept.service.memory import Memory
from wellkept.views import inbox
from wellkept.views.decisions import Decision, Pick
from wellkept.views.review import review

_SYNONYMS = {"y": "a", "yes": "a", "": "s"}


@command(
    argument(
        "--dismissed",
        action="store_true",
        help=N_("go through dismissed changes, to put some back in the inbox"),
    ),
    ALL_WORKSPACES,
    details=N_(
        "Shows each change as a diff. Type an answer and press Enter:\n"
        "  a    approve it\n"
        "  d    dismiss it, so that it is not asked again\n"
        "  l    tick through a checklist of all that wait\n"
        "  e    edit its text, then approve that\n"
        "  k    approve it as the other kind: a note for a fact, or a fact for a note\n"
        "  w    approve it for every workspace in place of this one, or the reverse\n"
        "  r    let it replace the similar entry, if there is one\n"
        "  p    decide a batch part by part\n"
        "  1    approve that earlier variant instead, if it has any\n"
        "  all  approve it and all that follow\n"
        "  u    undo the last answer\n"
        "  s    skip it for now (Enter alone does the same)\n"
        "  q    quit"
    ),
    examples=["wellkept review", "wellkept review --dismissed"],
)
def review_command(terminal: Terminal, args: Args) -> int:
    terminal.require_person()
    memory = selected_memory(terminal, args)
    decisions = review(memory, _Prompts(terminal, memory, args.all_workspaces), dismissed=args.dismissed)
    if args.dismissed and not decisions:
        terminal.say(_("Nothing is dismissed."))
    left = memory.waiting()
    terminal.say(_("Still waiting: {count}.").format(count=left) if left else _("Nothing is waiting."))
    return finish(terminal, decisions)


class _Prompts:
    """The `Reviewer` that asks on the terminal."""

    def __init__(self, terminal: Terminal, memory: Memory, folder: bool) -> None:
        self._terminal = terminal
        self._memory = memory
        self._folder = folder
        self._explained: set[str] = set()
        self.checklist = self._tick if terminal.interactive and is_terminal(sys.stderr) else None

    def show(self, proposal: Proposal, number: int, total: int) -> None:
        heading = [Span(f"[{number}/{total}] ", "heading"), Span(proposal.id[:8], "id")]
        gap: list[Line] = [[]] if self._explained else []
        self._terminal.say([*gap, heading, *inbox.in_full(self._memory, proposal, folder=self._folder)])

    def choose(self, proposal: Proposal, choices: dict[str, str]) -> str:
        """Each choice is explained the first time that it is offered. An unknown key explains them all."""
        numbers = {variant.id: str(number) for number, variant in enumerate(proposal.variants, 1)}
        keys = {
            numbers.get(choice) or (choice if choice == "all" else choice[0]): choice for choice in choices
        }
        legend = [[Span(f"  {key:4}", "id"), Span(choices[choice])] for key, choice in keys.items()]
        self._terminal.note(line for line in legend if line[1].text not in self._explained)
        self._explained.update(choices.values())
        question = _("Your answer ({keys}, or ? for what they do):").format(keys=", ".join(keys))
        while (typed := self._terminal.ask(question)) is not None:
            key = _SYNONYMS.get(typed.lower(), typed.lower())
            if choice := keys.get(key) or (key in choices and key):
                return choice
            if key in ("a", "approve", "all", "e", "edit") and proposal.is_outdated:
                self._terminal.note(inbox.why_outdated(proposal))
            elif key in ("e", "edit") and "approve" in choices:
                self._terminal.note(_("Only a change that brings one new text can be edited."))
            elif key != "?":
                self._terminal.note(
                    _("`{key}` is not one of the answers. Choose from these:").format(
                        key=one_line(typed[:20])
                    )
                )
            self._terminal.note(legend)
        self._terminal.note("")
        return "quit"

    def edit(self, entry: Entry, approve: Callable[[str], Decision]) -> Decision | None:
        return edit_text(self._terminal, entry.id, f"{entry.text}\n", approve)

    def report(self, decision: Decision) -> None:
        report(self._terminal, decision)

    def _tick(self, items: list[inbox.Item]) -> tuple[list[Pick], list[Pick]]:
        from wellkept.cli.checklist import Checklist

        return Checklist(
            items, lambda item: inbox.in_full(self._memory, item.proposal, folder=self._folder)
        ).run()
