"""`missing`: entries that are withheld because their files have gone."""

from wellkept.cli.options import ALL_WORKSPACES, selected_memory
from wellkept.cli.parsing import Args, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.errors import WellkeptError
from wellkept.locales import N_, _
from wellkept.service.memory import Memory
from wellkept.service.repair import start_vault_again
from wellkept.views import changes, entries


@command(
    argument(
        "action", nargs="?", choices=["restore", "confirm"], metavar="ACTION", help=N_("restore or confirm")
    ),
    argument("ids", nargs="*", metavar="ID", help=N_("only these; by default all that are listed")),
    ALL_WORKSPACES,
    details=N_(
        "While an entry's file is missing, no model is given the entry and sync ignores it.\n"
        "If the file comes back, so does the entry.\n"
        "  restore  write the files again, as you last approved them\n"
        "  confirm  you meant to delete them, and the next sync passes that on\n"
        "`wellkept undo` reverts either action."
    ),
    examples=["wellkept missing", "wellkept missing restore", "wellkept missing confirm 3f2a9c1e"],
)
def missing_command(terminal: Terminal, args: Args) -> None:
    terminal.require_person()
    memory = _open(terminal, args)
    if args.action is None:
        return _list(terminal, memory, args.all_workspaces)
    settle = memory.recover if args.action == "restore" else memory.confirm_deleted
    stored = settle(args.ids or None)
    record = {"change": stored.change_id, "entries": [memory.record(each.entry) for each in stored.changes]}
    return terminal.result(record, changes.outcome(stored) or _("No file is missing here."))


def _open(terminal: Terminal, args: Args) -> Memory:
    try:
        return selected_memory(terminal, args)
    except WellkeptError as error:
        # An unplugged disk looks the same as a lost vault, so only `restore` or `confirm` makes a new one.
        if error.code != "VAULT_MISSING" or args.action is None:
            raise
    start_vault_again(terminal.home, terminal.config)
    return selected_memory(terminal, args)


def _list(terminal: Terminal, memory: Memory, folder: bool) -> None:
    missing = memory.missing()
    lines = [entries.item(entries.Shown(entry), folder=folder) for entry in missing]
    terminal.result(list(map(memory.record, missing)), lines or _("No file is missing here."), is_list=True)
