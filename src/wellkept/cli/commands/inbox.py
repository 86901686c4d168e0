"""The inbox, for scripts and quick looks."""

from collections.abc import Callable, Sequence
from typing import Any

from wellkept.cli.options import ALL_WORKSPACES, reach
from wellkept.cli.parsing import Args, UsageError, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.errors import WellkeptError
from wellkept.locales import N_, _
from wellkept.service.memory import Memory
from wellkept.views import changes
from wellkept.views.lines import Line, Span

Decision = Callable[
    [Memory, str], tuple[dict[str, Any], Sequence[Line]]
]  # its result for programs and people

IDS = argument("ids", nargs="*", metavar="ID", help=N_("an id from `wellkept inbox`"))
ALL = argument("--all", action="store_true", help=N_("all of them in this workspace, and the global ones"))


@command(
    argument("--diff", action="store_true", help=N_("show each change in full")),
    argument("--dismissed", action="store_true", help=N_("list what you dismissed instead")),
    ALL_WORKSPACES,
    examples=["wellkept inbox", "wellkept inbox --diff --all-workspaces"],
)
def inbox_command(terminal: Terminal, args: Args) -> None:
    terminal.require_person()
    memory = reach(terminal, args)
    proposals = memory.inbox(dismissed=args.dismissed)
    if terminal.json:
        return terminal.print_json([changes.proposal_record(memory, proposal) for proposal in proposals])
    for proposal in proposals:
        terminal.say([changes.summary(proposal, folder=args.all_workspaces)])
        if args.diff:
            terminal.say([*changes.in_full(memory, proposal), []])
    if not proposals:
        terminal.say(_("Nothing is dismissed.") if args.dismissed else _("Nothing is waiting."))
    elif not args.dismissed:
        terminal.note(_("Decide with `wellkept review`, or with `approve ID` and `dismiss ID`."))
    return None


@command(IDS, ALL, ALL_WORKSPACES, examples=["wellkept approve 5d1e8f30", "wellkept approve --all"])
def approve_command(terminal: Terminal, args: Args) -> int:
    return _decide_each(terminal, args, approve)


@command(
    IDS,
    ALL,
    argument("--lift", action="store_true", help=N_("take a dismissal back, so that the change waits again")),
    ALL_WORKSPACES,
    examples=["wellkept dismiss 5d1e8f30", "wellkept dismiss --lift --all"],
)
def dismiss_command(terminal: Terminal, args: Args) -> int:
    return _decide_each(terminal, args, lift if args.lift else dismiss)


def approve(memory: Memory, id: str, text: str | None = None) -> tuple[dict[str, Any], Sequence[Line]]:
    written = memory.approve(id, text=text)
    entries = [memory.record(entry) for entry in written.entries]
    return {"outcome": "approved", "change": written.change_id, "entries": entries}, changes.outcome(written)


def dismiss(memory: Memory, id: str) -> tuple[dict[str, Any], Sequence[Line]]:
    sentence = _("Dismissed {id}.")
    if memory.dismiss(id).plan.is_outside_edit:
        sentence = _(
            "Dismissed {id}, and took it out of the vault. `wellkept dismiss --lift {id}` offers it again."
        )
    return {"outcome": "dismissed"}, [[Span(sentence.format(id=id[:8]))]]


def lift(memory: Memory, id: str) -> tuple[dict[str, Any], Sequence[Line]]:
    memory.lift(id)
    return {"outcome": "lifted"}, [[Span(_("{id} waits in the inbox again.").format(id=id[:8]))]]


def _decide_each(terminal: Terminal, args: Args, decide: Decision) -> int:
    """One that fails does not hold up the rest."""
    if bool(args.ids) == args.all:
        raise UsageError(_("Give either ids or --all."))
    terminal.require_person()
    memory = reach(terminal, args)
    ids = args.ids or [proposal.id for proposal in memory.inbox(dismissed=decide is lift)]
    results = [attempt(terminal, memory, id, decide) for id in dict.fromkeys(ids)]
    if not ids:
        terminal.say(_("There is nothing to decide."))
    return finish(terminal, results)


def attempt(terminal: Terminal, memory: Memory, id: str, decide: Decision) -> dict[str, Any]:
    """Make one decision and say how it went."""
    try:
        result, lines = decide(memory, id)
    except WellkeptError as error:
        terminal.note(f"wellkept: {id[:8]}: {error.message}")
        return {"id": id, "outcome": "failed", "error": error.as_json()}
    if not terminal.json:
        terminal.say(lines)
    return {"id": id, **result}


def finish(terminal: Terminal, results: list[dict[str, Any]]) -> int:
    errors = [result["error"] for result in results if "error" in result]
    terminal.result({"error": errors[0], "results": results} if errors else results, [])
    return 1 if errors else 0
