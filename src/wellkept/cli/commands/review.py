"""`review`: the inbox, one change at a time."""

from collections.abc import Callable

from wellkept.cli.commands.editing import edit_text
from wellkept.cli.commands.inbox import finish, report
from wellkept.cli.options import ALL_WORKSPACES, reach
from wellkept.cli.parsing import Args, command
from wellkept.cli.terminal import Terminal
from wellkept.locales import N_, _
from wellkept.model import Entry, Proposal, Stored
from wellkept.service.memory import Memory
from wellkept.views import changes
from wellkept.views.lines import Line, Span
from wellkept.views.review import Decision, review

_WORDS = ("approve", "edit", "replace", "pick", "dismiss", "skip", "quit")
_ANSWERS = {key: word for word in _WORDS for key in (word, word[0])} | {
    "all": "all",
    "y": "approve",
    "": "skip",
}


@command(
    ALL_WORKSPACES,
    details=N_(
        "Shows each change as a diff. Type an answer and press Enter:\n"
        "  a    approve it\n"
        "  e    edit its text, then approve that\n"
        "  r    let it replace the similar entry, if there is one\n"
        "  p    pick among the parts of a batch from `tidy`\n"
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
    decisions = review(memory, _Prompts(terminal, memory, args.all_workspaces))
    left = memory.waiting()
    terminal.say(_("Still waiting: {count}").format(count=left) if left else _("Nothing is waiting."))
    return finish(terminal, decisions)


class _Prompts:
    asks_again = True

    def __init__(self, terminal: Terminal, memory: Memory, folder: bool) -> None:
        self._terminal = terminal
        self._memory = memory
        self._folder = folder

    def show(self, proposal: Proposal, number: int, total: int) -> None:
        heading = [Span(f"[{number}/{total}] ", "heading"), Span(proposal.id[:8], "id")]
        gap: list[Line] = [[]] if number > 1 else []
        self._terminal.say([*gap, heading, *changes.in_full(self._memory, proposal, folder=self._folder)])

    def choose(self, proposal: Proposal, choices: list[str], similar: Entry | None) -> str:
        answers = _ANSWERS | {str(number): each.id for number, each in enumerate(proposal.variants, 1)}
        labels = {
            "approve": _("[a]pprove"),
            **{variant.id: _("variant [number]") for variant in proposal.variants[:1]},
            "pick": _("[p]ick parts"),
            "replace": _("[r]eplace {id} with it").format(id=similar and similar.short_id),
            "edit": _("[e]dit"),
            "dismiss": _("[d]ismiss"),
            "skip": _("[s]kip"),
            "all": _("approve [all]"),
            "quit": _("[q]uit"),
        }
        question = ", ".join(label for choice, label in labels.items() if choice in choices) + "?"
        while (typed := self._terminal.ask(question)) is not None:
            if (choice := answers.get(typed.lower(), "")) in choices:
                return choice
            if choice and proposal.is_outdated:
                self._terminal.note(changes.why_outdated(proposal))
            elif choice == "edit":
                self._terminal.note(_("Only a change that brings one new text can be edited."))
        self._terminal.note("")
        return "quit"

    def edit(self, entry: Entry, approve: Callable[[str], Stored]) -> Stored | None:
        return edit_text(self._terminal, entry.id, f"{entry.text}\n", approve)

    def report(self, decision: Decision) -> None:
        report(self._terminal, decision)
