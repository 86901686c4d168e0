"""The inbox, for scripts and quick looks."""

from collections.abc import Callable
from functools import partial
from typing import Any

from wellkept.cli.options import ALL_WORKSPACES, reach
from wellkept.cli.parsing import Args, UsageError, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.errors import WellkeptError
from wellkept.locales import N_, _
from wellkept.service.memory import Memory
from wellkept.views import changes
from wellkept.views.review import Decision, decide

IDS = argument("ids", nargs="*", metavar="ID", help=N_("an id from `wellkept inbox`"))
ALL = argument("--all", action="store_true", help=N_("all of them in this workspace, and the global ones"))
ONLY = argument(
    "--only", action="append", metavar="ENTRY", help=N_("of a batch, just this entry's part; repeat for more")
)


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


@command(IDS, ALL, ONLY, ALL_WORKSPACES, examples=["wellkept approve 5d1e8f30", "wellkept approve --all"])
def approve_command(terminal: Terminal, args: Args) -> int:
    return _decide_each(terminal, args, partial(_answer, True, args.only))


@command(
    IDS,
    ALL,
    ONLY,
    argument("--lift", action="store_true", help=N_("take a dismissal back, so that the change waits again")),
    ALL_WORKSPACES,
    examples=["wellkept dismiss 5d1e8f30", "wellkept dismiss --lift --all"],
)
def dismiss_command(terminal: Terminal, args: Args) -> int:
    return _decide_each(terminal, args, _lift if args.lift else partial(_answer, False, args.only))


def _answer(answer: bool, named: list[str] | None, memory: Memory, id: str) -> Decision:
    if not named:
        return decide(memory, id, answer)
    plan = memory.proposal(id).plan
    known = {
        name: change.entry.id for change in plan.changes for name in (change.entry.id, change.entry.short_id)
    }
    return decide(memory, id, answer, only=plan.whole_parts([known.get(name, name) for name in named]))


def _lift(memory: Memory, id: str) -> Decision:
    try:
        memory.lift(id)
    except WellkeptError as error:
        return Decision(id, "failed", error=error)
    return Decision(id, "lifted")


def _decide_each(terminal: Terminal, args: Args, carry_out: Callable[[Memory, str], Decision]) -> int:
    """One that fails does not hold up the rest."""
    if bool(args.ids) == args.all:
        raise UsageError(_("Give either ids or --all."))
    terminal.require_person()
    memory, decisions = reach(terminal, args), []
    ids = args.ids or [proposal.id for proposal in memory.inbox(dismissed=carry_out is _lift)]
    for decision in (carry_out(memory, id) for id in dict.fromkeys(ids)):
        # Under --all, an earlier decision may have settled this one with it.
        if args.ids or not (decision.error and decision.error.code == "PROPOSAL_NOT_FOUND"):
            report(terminal, decision)
            decisions.append(decision)
    if not ids:
        terminal.say(_("There is nothing to decide."))
    return finish(terminal, decisions)


def report(terminal: Terminal, decision: Decision) -> None:
    sentences = {
        "dismissed": _("Dismissed {id}."),
        "lifted": _("{id} waits in the inbox again."),
        "skipped": _("You changed nothing."),
    }
    if decision.put_back:
        sentences["dismissed"] = _(
            "Dismissed {id}, and took it out of the vault. `wellkept dismiss --lift {id}` offers it again."
        )
    if decision.error:
        terminal.note(f"wellkept: {decision.id[:8]}: {decision.error.message}")
        if decision.error.details.get("reason") == "changed":
            terminal.note(_("Dismiss it. If it came by sync, `wellkept sync` renews it."))
    elif not terminal.json:
        sentence = sentences.get(decision.outcome, "").format(id=decision.id[:8])
        terminal.say(changes.outcome(decision.stored) if decision.stored else sentence)


def finish(terminal: Terminal, decisions: list[Decision]) -> int:
    results = [_record(terminal.memory, decision) for decision in decisions]
    errors = [result["error"] for result in results if "error" in result]
    terminal.result({"error": errors[0], "results": results} if errors else results, [])
    return 1 if errors else 0


def _record(memory: Memory, decision: Decision) -> dict[str, Any]:
    record: dict[str, Any] = {"id": decision.id, "outcome": decision.outcome}
    if decision.error:
        record["error"] = decision.error.as_json()
    if stored := decision.stored:
        entries = [change.entry for change in stored.changes] or stored.entries
        record |= {"change": stored.change_id, "entries": [memory.record(entry) for entry in entries]}
    return record
