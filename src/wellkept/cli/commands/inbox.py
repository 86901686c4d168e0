"""`inbox`, `approve` and `dismiss`, which ask no questions and so suit scripts."""

from typing import Any

from wellkept.cli.options import ALL_WORKSPACES, selected_memory
from wellkept.cli.parsing import Args, UsageError, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.locales import N_, _
from wellkept.service.memory import Memory
from wellkept.views import changes, inbox
from wellkept.views.decisions import Decision, Verb, decide_by_id

IDS = argument("ids", nargs="*", metavar="ID", help=N_("an id from `wellkept inbox`"))
ALL = argument("--all", action="store_true", help=N_("every change in this workspace, and every global one"))
ONLY = argument(
    "--only",
    action="append",
    default=[],
    metavar="ENTRY",
    help=N_("decide only this entry of a batch; repeat it for more"),
)


@command(
    argument("--diff", action="store_true", help=N_("show each change in full")),
    argument("--dismissed", action="store_true", help=N_("list what you dismissed instead")),
    ALL_WORKSPACES,
    examples=["wellkept inbox", "wellkept inbox --diff --all-workspaces"],
)
def inbox_command(terminal: Terminal, args: Args) -> None:
    terminal.require_person()
    memory = selected_memory(terminal, args)
    proposals = memory.inbox(dismissed=args.dismissed)
    if terminal.json:
        return terminal.print_json([changes.proposal_record(memory, proposal) for proposal in proposals])
    for proposal in proposals:
        terminal.say_list([changes.summary(proposal, folder=args.all_workspaces)])
        if args.diff:
            terminal.say([*inbox.in_full(memory, proposal), []])
    if not proposals:
        terminal.say(_("Nothing is dismissed.") if args.dismissed else _("Nothing is waiting."))
    elif not args.dismissed:
        terminal.note(_("Decide with `wellkept ui`, `wellkept review`, or `approve ID` and `dismiss ID`."))
    return None


@command(IDS, ALL, ONLY, ALL_WORKSPACES, examples=["wellkept approve 5d1e8f30", "wellkept approve --all"])
def approve_command(terminal: Terminal, args: Args) -> int:
    return _decide_each(terminal, args, "approve")


@command(
    IDS,
    ALL,
    ONLY,
    argument("--lift", action="store_true", help=N_("put a dismissed change back in the inbox")),
    ALL_WORKSPACES,
    examples=["wellkept dismiss 5d1e8f30", "wellkept dismiss --lift --all"],
)
def dismiss_command(terminal: Terminal, args: Args) -> int:
    return _decide_each(terminal, args, "lift" if args.lift else "dismiss")


def _decide_each(terminal: Terminal, args: Args, verb: Verb) -> int:
    """Decide each proposal in turn, and go on if one fails."""
    if bool(args.ids) == args.all:
        raise UsageError(_("Give either ids or --all."))
    terminal.require_person()
    memory, decisions = selected_memory(terminal, args), []
    ids = args.ids or [proposal.id for proposal in memory.inbox(dismissed=verb == "lift")]
    for id in dict.fromkeys(ids):
        decision = decide_by_id(memory, verb, id, args.only)
        # Under --all, an earlier decision may have covered this proposal too.
        if args.ids or not decision.is_gone:
            report(terminal, decision)
            decisions.append(decision)
    if not ids:
        terminal.say(_("There is nothing to decide."))
    return finish(terminal, decisions)


def report(terminal: Terminal, decision: Decision) -> None:
    if decision.error:
        terminal.note(f"wellkept: {decision.sentence()}")
        if decision.error.details.get("reason") == "changed" and "id" in decision.error.details:
            terminal.note(
                _("It is out of date, so dismiss it. If it came by sync, `wellkept sync` updates it.")
            )
    elif not terminal.json:
        terminal.say(changes.outcome(decision.stored) if decision.stored else decision.sentence())
        if decision.put_back:
            terminal.say(_("`wellkept dismiss --lift {id}` offers it again.").format(id=decision.id[:8]))


def finish(terminal: Terminal, decisions: list[Decision]) -> int:
    """Print the JSON for all the decisions, and return the exit status."""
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
