"""Commands about the history of changes: `log`, `undo`, `purge` and `verify`."""

from collections.abc import Sequence

from wellkept.cli.options import ALL_WORKSPACES, ENTRIES, one_or_all, selected_memory
from wellkept.cli.parsing import Args, argument, command, count
from wellkept.cli.terminal import Terminal
from wellkept.errors import WellkeptError
from wellkept.locales import N_, _, listed
from wellkept.rules.lines import indented
from wellkept.rules.operations import Undo
from wellkept.service.memory import Memory
from wellkept.views import log
from wellkept.views.changes import MAX_LISTED, change_record, outcome
from wellkept.views.entries import label

LOG_ROWS = 30


@command(
    argument("id", nargs="?", metavar="ID", help=N_("show every version of this entry, as diffs")),
    argument(
        "--limit", type=count, metavar="N", help=N_("at most this many rows (30, unless with ID or --json)")
    ),
    argument(
        "--all", action="store_true", help=N_("also show what models were given and what they looked up")
    ),
    argument("--diff", action="store_true", help=N_("show diffs even with no ID")),
    ALL_WORKSPACES,
    details=N_(
        "The newest row comes first. Give the id after the time to `wellkept undo` to\n"
        "revert that change. With --json, every row is printed."
    ),
    examples=["wellkept log", "wellkept log 3f2a9c1e"],
)
def log_command(terminal: Terminal, args: Args) -> None:
    terminal.require_person()  # the log holds texts that were refused
    memory = selected_memory(terminal, args)
    limit = args.limit or (None if args.id or terminal.json else LOG_ROWS)
    rows = memory.log(args.id, limit=limit, reads=args.all or terminal.json)
    if terminal.json:
        shown = {"shownTo": memory.shown_to(args.id)} if args.id else {}
        return terminal.print_json([log.record(memory, row) | shown for row in rows])
    names = log.names_in(memory, rows)
    for row in rows:
        diff = log.changed(memory, row) if args.id or args.diff else ()
        terminal.say([log.summary(row, names), *indented(diff)])
    if args.id:
        terminal.say(_sessions_shown(memory, memory.shown_to(args.id)))
    elif not rows:
        terminal.say(_("Nothing has happened yet."))
    elif len(rows) == LOG_ROWS and not args.limit:
        terminal.note(_("These are the latest rows. `--limit N` shows more."))
    return None


@command(
    argument(
        "change", nargs="?", metavar="CHANGE", help=N_("an id from `wellkept log`; by default the latest")
    ),
    ALL_WORKSPACES,
    details=N_(
        "Reverts a change to entries, a dismissal, a `dismiss --lift` or a workspace link.\n"
        "A purge cannot be undone, nor can what a sync has sent. A whole import or merge\n"
        "is one change. To revert an undo, give its own id."
    ),
    examples=["wellkept undo"],
)
def undo_command(terminal: Terminal, args: Args) -> None:
    memory = selected_memory(terminal, args)
    written = memory.write(Undo(args.change))
    changes = [change_record(memory, change) for change in written.changes]
    terminal.result({"change": written.change_id, "changes": changes}, outcome(written, diffs=True))


@command(
    ENTRIES,
    argument("--yes", action="store_true", help=N_("do not ask first")),
    ALL_WORKSPACES,
    details=N_("This cannot be undone. To put an entry away and keep it, use `wellkept forget`."),
    examples=["wellkept purge 3f2a9c1e --yes"],
)
def purge_command(terminal: Terminal, args: Args) -> None:
    terminal.require_person()
    memory = selected_memory(terminal, args)
    ids = list(dict.fromkeys(map(memory.whole_id, args.ids)))  # a wrong id fails before any is erased
    if not (args.yes or terminal.confirm(_purge_question(memory, ids))):
        raise WellkeptError("WRITE_DENIED", _("Nothing was erased. To purge without being asked, add --yes."))
    results, lines = list(map(memory.purge, ids)), []
    for purged in results:
        lines.append(
            _("Erased {id}. Records erased with it: {count}.").format(id=purged.id, count=purged.rows)
        )
        lines += [_sessions_shown(memory, purged.sessions)] if purged.sessions else []
    remains = dict.fromkeys(sentence for purged in results for sentence in purged.beyond_reach)
    terminal.result(one_or_all(results, args.ids), "\n".join([*lines, *remains]))


def _purge_question(memory: Memory, ids: list[str]) -> str:
    latest = (next((row.change.entry for row in memory.log(id) if row.change), None) for id in ids)
    named = [f"{entry.short_id}  {label(entry)}" for entry in latest if entry]
    return "\n".join([*named, _("Erase this, with every earlier version? That cannot be undone.")])


def _sessions_shown(memory: Memory, sessions: Sequence[str]) -> str:
    if not sessions:
        return _("No session has been shown it.")
    titles = log.session_names(memory, sessions[:MAX_LISTED])
    named = (f"«{titles[each][1]}» ({each})" if each in titles else each for each in sessions[:MAX_LISTED])
    sentence = _("Shown to these sessions: {sessions}").format(sessions=listed(named))
    more = _("More of these: {count}. `--json` lists them all.").format(count=len(sessions) - MAX_LISTED)
    return f"{sentence}\n{more}" if sessions[MAX_LISTED:] else sentence


@command(
    details=N_("Checks the ledger's hash chain, and that replaying the ledger gives the vault."),
    examples=["wellkept verify"],
)
def verify_command(terminal: Terminal, args: Args) -> int:
    terminal.require_person()  # the report names files of every workspace
    faults = terminal.memory.verify()
    text = "\n".join(faults) or _("The history is intact and matches the files.")
    terminal.result({"ok": not faults, "faults": faults}, text)
    return 1 if faults else 0
