"""Commands that only read."""

import sys

from wellkept.cli.options import (
    ALL_WORKSPACES,
    ENTRIES,
    SCOPE_FILTER,
    TRACK_FILTER,
    one_or_all,
    selected_memory,
)
from wellkept.cli.parsing import Args, argument, command, count
from wellkept.cli.terminal import Terminal, shows_colour
from wellkept.errors import WellkeptError
from wellkept.locales import N_, _
from wellkept.rules.filters import Filters
from wellkept.rules.lines import Span, indented
from wellkept.service.memory import Memory
from wellkept.views import entries
from wellkept.views.search import highlighted, listed, searched

LIMIT = argument("--limit", type=count, metavar="N", help=N_("at most this many"))


@command(
    SCOPE_FILTER,
    TRACK_FILTER,
    argument("--facts", dest="pinned", action="store_const", const=True, help=N_("only facts")),
    argument("--notes", dest="pinned", action="store_const", const=False, help=N_("only notes")),
    argument("--tag", help=N_("only those with this tag")),
    argument("--archived", action="store_true", help=N_("list the archive instead")),
    LIMIT,
    ALL_WORKSPACES,
    examples=["wellkept list", "wellkept list --facts --scope global", "wellkept list --archived"],
)
def list_command(terminal: Terminal, args: Args) -> None:
    memory = selected_memory(terminal, args)
    filters = Filters(
        scope=args.scope, track=args.track, pinned=args.pinned, tag=args.tag, archived=args.archived
    )
    shown, total = listed(memory, filters, args.limit)
    _print_list(terminal, memory, shown, total, args.all_workspaces)


@command(
    argument("text", nargs="+", metavar="TEXT", help=N_("the text to look for, in any letter case")),
    SCOPE_FILTER,
    TRACK_FILTER,
    LIMIT,
    ALL_WORKSPACES,
    examples=['wellkept query "from main"'],
)
def query_command(terminal: Terminal, args: Args) -> None:
    memory = selected_memory(terminal, args)
    page = memory.query(" ".join(args.text), track=args.track, scope=args.scope, limit=args.limit)
    _print_list(terminal, memory, entries.as_shown(memory, page.entries), page.total, args.all_workspaces)


def _print_list(
    terminal: Terminal, memory: Memory, shown: list[entries.Shown], total: int, folder: bool
) -> None:
    if terminal.json:
        terminal.print_json([entries.record(memory, one) for one in shown])
    else:
        terminal.say_list(entries.item(one, folder=folder) for one in shown)
    if total > len(shown):
        sentence = _("Shown: {count} of {total}. `--limit N` shows more.")
        terminal.note(sentence.format(count=len(shown), total=total))
    elif not (shown or terminal.json):
        terminal.note(_("No entries."))


@command(
    argument(
        "query", nargs="+", metavar="QUERY", help=N_("words or a question; there are no search operators")
    ),
    SCOPE_FILTER,
    argument("--limit", type=count, default=8, metavar="N", help=N_("at most this many (default 8)")),
    ALL_WORKSPACES,
    examples=["wellkept search how do we release", "wellkept search pnpm --limit 3 --json"],
)
def search_command(terminal: Terminal, args: Args) -> None:
    memory, query = selected_memory(terminal, args), " ".join(args.query)
    matches = searched(memory, query, Filters(scope=args.scope), args.limit)
    if terminal.json:
        found = [(entries.record(memory, one.shown), one.snippet, one.score) for one in matches]
        terminal.print_json([{**record, "snippet": text, "score": score} for record, text, score in found])
        return
    for one in matches:
        terminal.say_list([entries.item(one.shown, folder=args.all_workspaces)])
        if not one.shown.entry.pinned:  # a fact's line has its whole text
            # Finding the matches takes time, and without colour they would not show.
            snippet = highlighted(one.snippet, query) if shows_colour(sys.stdout) else [Span(one.snippet)]
            terminal.say(indented([snippet]))
    if not matches:
        terminal.note(_("Nothing matches."))


@command(
    ENTRIES,
    argument("--archived", action="store_true", help=N_("look in the archive too")),
    ALL_WORKSPACES,
    examples=["wellkept get 3f2a9c1e"],
)
def get_command(terminal: Terminal, args: Args) -> None:
    memory = selected_memory(terminal, args)
    found = [_find(memory, id, args.archived) for id in args.ids]
    lines = [line for shown in found for line in ([], *entries.in_full(memory, shown))]
    terminal.result(one_or_all([entries.record(memory, shown) for shown in found], args.ids), lines[1:])


def _find(memory: Memory, id: str, archived: bool) -> entries.Shown:
    """Find an entry, or else a file that was added outside wellkept and is not approved yet."""
    try:
        return entries.as_shown(memory, [memory.get(id, archived=archived)])[0]
    except WellkeptError as error:
        if error.code != "ENTRY_NOT_FOUND":
            raise
    added = [one for one in entries.unapproved(memory) if id and one.entry.id.startswith(id)]
    if len(added) == 1:
        return added[0]
    entry = memory.get(id, archived=True, recall=False)  # raises if it is not in the archive either
    message = _("{id} is in the archive. Read it with --archived, or bring it back with `wellkept restore`.")
    raise WellkeptError("ENTRY_NOT_FOUND", message.format(id=entry.short_id), id=id)


@command(examples=["wellkept budgets"])
def budgets_command(terminal: Terminal, args: Args) -> None:
    usages = terminal.memory.budgets()
    terminal.result(usages, map(entries.budget_bar, usages))


@command(examples=["wellkept snapshot"])
def snapshot_command(terminal: Terminal, args: Args) -> None:
    text = terminal.memory.snapshot()
    terminal.result({"text": text}, text or [])
    if not (text or terminal.json):
        terminal.note(_("A new session would be told nothing."))
