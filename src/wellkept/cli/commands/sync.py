"""`sync`: one memory on several machines."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import asdict

from wellkept.cli.commands.workspace import link
from wellkept.cli.parsing import Args, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.errors import WellkeptError
from wellkept.locales import N_, _, sentences
from wellkept.rules.text import one_line
from wellkept.service.sync.exchange import Report, sync
from wellkept.service.workspaces import links
from wellkept.views.changes import MAX_LISTED
from wellkept.views.entries import label


@command(
    argument(
        "remote",
        nargs="?",
        metavar="REMOTE",
        help=N_("a git repository of your own; by default the one used last time"),
    ),
    details=N_(
        "Sends what you have approved. What arrives waits in the inbox as one batch:\n"
        "running this command does not approve it."
    ),
    examples=["wellkept sync git@example.com:me/memory.git", "wellkept sync"],
)
def sync_command(terminal: Terminal, args: Args) -> int:
    terminal.require_person()
    report = sync(terminal.memory, args.remote, interactive=terminal.interactive)
    clones = links.clones_among(terminal.memory, report.elsewhere)
    record, error = _record(terminal, report) | {"clones": clones}, _failure(report)
    terminal.result(
        record | ({"error": error.as_json()} if error else {}), "\n".join(_sentences(report, clones))
    )
    for path in () if terminal.json else clones:
        _offer_link(terminal, path)
    if error:
        terminal.note(f"wellkept: {error.message}")
    return 1 if error else 0


def _offer_link(terminal: Terminal, path: str) -> None:
    sentence = _("Memory arrived for {path}, a clone of this repository.").format(path=one_line(path))
    if terminal.confirm(sentences(sentence, _("Use it in this folder too?"))):
        link(terminal, path)
    else:
        advice = _("To use it in this folder, run `{link}`.").format(link=links.link_command(path))
        terminal.say(advice if terminal.interactive else sentences(sentence, advice))


def _failure(report: Report) -> WellkeptError | None:
    if report.push_error:
        return WellkeptError("SYNC_FAILED", report.push_error)
    if report.outcome == "off":
        message = _("Nothing was changed: {setting} is `off`.").format(setting=report.refused_by)
        return WellkeptError("WRITE_DENIED", message, outcome="off")
    return None


def _record(terminal: Terminal, report: Report) -> dict[str, Any]:
    fields = asdict(report)
    del fields["push_error"]  # it is reported as `error`
    fields["refusedBy"] = fields.pop("refused_by")
    return fields | {
        "conflicts": [terminal.memory.record(entry) for entry in report.conflicts],
        "unpinned": [terminal.memory.record(entry) for entry in report.unpinned],
    }


def _sentences(report: Report, clones: list[str]) -> Iterator[str]:
    yield _("Changes sent to {remote}: {count}.").format(remote=one_line(report.remote), count=report.sent)
    arrived = {
        "waiting": _("Changes that arrived and wait for you as batch {id}: {count}. Run `wellkept review`."),
        "applied": _("Changes that arrived and were applied as {id}, under your `auto` policy: {count}."),
        "nothing": _("Nothing new has arrived."),
        "off": _("Nothing from the remote was stored."),
    }
    yield arrived[report.outcome].format(id=(report.change or "")[:8], count=report.incoming)
    if report.dismissed:
        yield _("Left out, because you dismissed them before: {count}.").format(count=report.dismissed)
    if report.refused_by and report.outcome != "off":
        yield _("Some changes were left out, because {setting} is `off`.").format(setting=report.refused_by)
    conflict = _("Changed both here and on the remote, and both sides are kept for review: {entry}")
    unpinned = _("Arrives as a note, because its budget has no room: {entry}")
    foreign = _("Memory arrived for {path}. If that project has another folder here, run `{link}` in it.")
    for remarks in (
        [conflict.format(entry=label(entry)) for entry in report.conflicts],
        [unpinned.format(entry=label(entry)) for entry in report.unpinned],
        [_("Left on the remote: {problem}").format(problem=one_line(str(each))) for each in report.problems],
        [_("Not sent: {problem}").format(problem=one_line(str(each))) for each in report.unsent],
        [
            foreign.format(path=one_line(path), link=links.link_command(path))
            for path in report.elsewhere
            if path not in clones
        ],
    ):
        yield from remarks[:MAX_LISTED]
        if more := len(remarks[MAX_LISTED:]):
            yield _("More of these: {count}. `--json` lists them all.").format(count=more)
