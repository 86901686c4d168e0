"""`status`, and what `wellkept` says with no command."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from wellkept.cli.parsing import Args, argument, command, count
from wellkept.cli.terminal import Terminal
from wellkept.locales import N_, _, listed
from wellkept.model import Entry
from wellkept.rules import wording
from wellkept.rules.lines import Line, Span, indented
from wellkept.rules.text import one_line
from wellkept.rules.times import iso
from wellkept.service.use import LATELY_DAYS, Use, use
from wellkept.tools.schema import declarations
from wellkept.views import changes, entries


@command(
    argument("--limit", type=count, metavar="N", help=N_("show at most this many items in each list")),
    details=N_(
        "An entry counts as used when a model looks it up, or is given its text because\n"
        "a message or a file matched it."
    ),
    examples=["wellkept status", "wellkept status --json"],
)
def status_command(terminal: Terminal, args: Args) -> None:
    terminal.require_person()
    memory = terminal.memory
    limit = args.limit or (memory.config.command_list_limit if terminal.json else 5)
    found, waiting, expired = use(memory, limit), memory.inbox(), memory.expired()
    tools = declarations(memory.config)
    sizes = {
        "snapshot": len(found.snapshot),
        "tools": len(msgspec.json.encode(tools).decode()) if tools else 0,
    }
    sizes["total"] = sum(sizes.values())

    def listed(some: Sequence[Entry], total: int) -> dict[str, Any]:
        used = ({"lastUsed": entry.last_recalled and iso(entry.last_recalled)} for entry in some)
        return {
            "count": total,
            "entries": [memory.record(e) | more for e, more in zip(some, used, strict=True)],
        }

    record = {
        "workspace": found.workspace,
        "session": {"facts": found.facts, "titles": found.titles, "tools": len(tools), "characters": sizes},
        "notes": found.notes,
        "notesWithPaths": found.notes_with_paths,
        "hints": memory.config.hints,
        "reviewSteps": found.review_steps,
        "waiting": {"count": len(waiting), "proposals": [each.id for each in waiting[:limit]]},
        "missing": memory.count_missing(),
        "expired": listed(expired[:limit], len(expired)),
        "usedLately": listed(found.lately.entries, found.lately.total),
        "neverUsed": listed(found.never.entries, found.never.total),
    }
    lines = [
        *_session_lines(found, sizes, len(tools), memory.config.hints),
        *_section(
            _("Waiting for you: {count}"), len(waiting), [changes.summary(each) for each in waiting[:limit]]
        ),
        *(_section(_("Expired: {count}"), len(expired), _items(expired[:limit])) if expired else ()),
        *_section(
            _("Used in the last {days} days: {count}"), found.lately.total, _items(found.lately.entries)
        ),
        *_section(_("Notes never used: {count}"), found.never.total, _items(found.never.entries)),
    ]
    terminal.result(record, lines, is_list=True)


@command()
def overview(terminal: Terminal, _args: Args) -> None:
    from wellkept.hosts.known import connected_hosts

    memory = terminal.memory
    facts, notes = (memory.list(pinned=pinned, limit=1).total for pinned in (True, False))
    hosts, waiting = connected_hosts(terminal.home), memory.waiting()
    if waiting:
        step = _("Review the waiting changes, with `wellkept ui` in the browser or `wellkept review` here.")
    elif not hosts:
        step = _("Connect your agent with `wellkept install`.")
    elif not facts + notes:
        step = _("Tell your agent to remember something, or bring in your rules with `wellkept import`.")
    else:
        step = _("Nothing needs your attention. `wellkept ui` shows everything that is remembered.")
    record = {
        "workspace": terminal.workspace,
        "facts": facts,
        "notes": notes,
        "waiting": waiting,
        "hosts": hosts,
    }
    names = listed(wording.source("", host) for host in hosts) or _("none")
    lines = [
        [Span(_("Memory in {path}").format(path=one_line(str(terminal.workspace))), "heading")],
        [Span(_("Facts: {facts}. Notes: {notes}. Waiting for you: {waiting}.").format(**record))],
        [Span(_("Connected hosts: {names}.").format(names=names))],
        [],
        [Span(_("Next: {step}").format(step=step))],
        [Span(_("`wellkept --help` lists the commands, and `wellkept status` tells more."), "quiet")],
    ]
    terminal.result({**record, "next": step}, lines)


def _session_lines(found: Use, sizes: dict[str, int], tools: int, hints: bool) -> Iterator[Line]:
    heading = _("A session in {path} starts with {total} characters of memory and tools")
    yield [Span(heading.format(path=one_line(found.workspace), **sizes), "heading")]
    sentences = [
        _("Snapshot: {snapshot} characters. Facts: {facts}. Titles: {titles} of {notes} notes."),
        _("Tool declarations: {tools} characters. Tools: {count}."),
        _("When your message matches a note, the agent is told of that note.")
        if hints
        else _("Hints are off."),
        _("Notes given to the agent when it opens a matching file: {paths}."),
        *([_("Extra model steps spent here on reviewing sessions: {steps}.")] if found.review_steps else []),
    ]
    numbers = {"facts": found.facts, "titles": found.titles, "notes": found.notes, "count": tools}
    numbers |= {"paths": found.notes_with_paths, "steps": found.review_steps, **sizes}
    yield from indented([Span(sentence.format(**numbers))] for sentence in sentences)


def _items(some: Sequence[Entry]) -> list[Line]:
    return [entries.item(entries.Shown(entry)) for entry in some]


def _section(heading: str, total: int, items: list[Line]) -> list[Line]:
    more: list[Line] = [[Span("…", "quiet")]] if total > len(items) else []
    return [[], [Span(heading.format(count=total, days=LATELY_DAYS), "heading")], *indented([*items, *more])]
