"""`import` and `export`."""

from pathlib import Path
from typing import Any

import msgspec

from wellkept.cli import options
from wellkept.cli.parsing import Args, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.errors import WellkeptError
from wellkept.locales import N_, _
from wellkept.rules.lines import Span
from wellkept.service.transfer.exporting import export_memory, export_to_file
from wellkept.service.transfer.importing import ImportReport, import_memory
from wellkept.views import transfer


@command(
    argument("path", metavar="PATH", complete="file", help=N_("a file or folder")),
    argument("--format", metavar="F", help=N_("its format, if it is not recognised")),
    options.scope(N_("global or project, for memory that does not say")),
    argument("--dry-run", action="store_true", help=N_("only report: secrets, duplicates, dead links")),
    argument("-y", "--yes", action="store_true", help=N_("do not ask after the preview")),
    details=N_(
        "Formats: wellkept, dsh-memento, dsh-memory-lite, claude-md (AGENTS.md too),\n"
        "claude-memory, hermes, mem0, mcp-memory, markdown."
    ),
    examples=["wellkept import ~/.dsh/dsh-memento/memory.db", "wellkept import CLAUDE.md --dry-run"],
)
def import_command(terminal: Terminal, args: Args) -> int:
    previewed = False

    def confirm(preview: ImportReport) -> bool:
        nonlocal previewed
        previewed = True
        terminal.say(transfer.preview_lines(preview))
        if args.yes or terminal.memory.caller.kind == "agent":  # the owner decides an agent's, in the inbox
            return True
        if not terminal.interactive:
            message = _("Nothing was imported: there is no terminal to ask on. Add --yes to import this.")
            raise WellkeptError("WRITE_DENIED", message, outcome="unavailable")
        return terminal.confirm(_("Import these?"))

    terminal.read_only = args.dry_run
    source = Path(args.path)
    report = import_memory(
        terminal.memory, source, format=args.format, scope=args.scope, dry_run=args.dry_run, confirm=confirm
    )
    limit = None if args.dry_run else transfer.LISTED
    preview = () if previewed else transfer.preview_lines(report, limit)
    if terminal.json:
        terminal.print_json(_as_json(terminal, report))
    else:
        terminal.say([*preview, [Span(transfer.outcome(report, "wellkept undo"))]])
    return int(report.has_failed)


def _as_json(terminal: Terminal, report: ImportReport) -> dict[str, Any]:
    fields = msgspec.to_builtins(msgspec.structs.replace(report, entries=(), updated=(), removed=()))
    updated = [change.entry for change in report.updated]
    lists = {"entries": report.entries, "updated": updated, "removed": report.removed}
    return {**fields, **{name: list(map(terminal.memory.record, each)) for name, each in lists.items()}}


@command(
    argument(
        "--format", metavar="F", help=N_("wellkept (the default), dsh-memento, mem0, claude-md or hermes")
    ),
    argument(
        "-o",
        "--output",
        metavar="FILE",
        complete="file",
        help=N_("write a file that only you can read"),
    ),
    options.scope(N_("only global memory, or only this project's")),
    options.ALL_WORKSPACES,
    details=N_(
        "The default format holds every workspace and the archive, and loses nothing.\n"
        "With --workspace it holds what that folder sees, and with --scope only a part of that."
    ),
    examples=[
        "wellkept export > memory.json",
        "wellkept export --scope project -o shop.json",
        "wellkept export --format memory-export-v1 -o memento.json",
    ],
)
def export_command(terminal: Terminal, args: Args) -> None:
    is_narrowed = args.scope or terminal.named_workspace
    filters: dict[str, Any] = {"scope": args.scope, "all_workspaces": args.all_workspaces or not is_narrowed}
    if args.output:
        export = export_to_file(terminal.memory, args.format, Path(args.output).absolute(), **filters)
        summary = {name: getattr(export, name) for name in ("path", "format", "count", "remarks")}
        terminal.result(summary, transfer.export_text(export))
        return
    export = export_memory(terminal.memory, args.format, **filters)
    terminal.progress.stop()
    if terminal.json and not export.text.startswith("{"):
        terminal.print_json({"text": export.text})
    else:
        terminal.print_document(export.text)
    terminal.note([Span(remark, "warning")] for remark in export.remarks)
