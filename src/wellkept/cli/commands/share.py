"""`share`."""

import os

from wellkept.cli.parsing import Args, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.errors import WellkeptError
from wellkept.locales import N_, _
from wellkept.model import Share
from wellkept.views import sharing


@command(
    argument(
        "ids", metavar="ID", nargs="*", help=N_("entries of this project; with none, update the section")
    ),
    argument("--to", metavar="FILE", complete="file", help=N_("instead of the repository's AGENTS.md")),
    argument("--remove", action="store_true", help=N_("take these entries out of the file")),
    argument("--overwrite", action="store_true", help=N_("replace others' edits of these entries")),
    argument("--dry-run", action="store_true", help=N_("only show the preview")),
    argument("-y", "--yes", action="store_true", help=N_("do not ask after the preview")),
    details=N_("Only a marked section of the file changes. The exit status is 1 if a conflict remains."),
    examples=["wellkept share 3f2a9c1e 7b40d2aa", "wellkept share --to CLAUDE.md 3f2a9c1e"],
)
def share_command(terminal: Terminal, args: Args) -> int:
    terminal.require_person()
    to = os.path.abspath(os.path.expanduser(args.to)) if args.to else ""  # noqa: PTH100, PTH111 (they never raise)
    request = Share(tuple(args.ids), to, args.remove, args.overwrite)
    preview = terminal.memory.preview_share(request)
    terminal.say(sharing.preview_lines(preview))
    is_wanted = preview.after != preview.before and not args.dry_run
    if is_wanted and not (args.yes or terminal.interactive):
        message = _("Nothing was shared: there is no terminal to ask on. Add --yes to share this.")
        raise WellkeptError("WRITE_DENIED", message, outcome="unavailable")
    if written := is_wanted and (args.yes or terminal.confirm(_("Write this?"))):
        terminal.memory.share(request, preview.digest)
    items = [{"id": item.id, "state": item.state, "line": item.line} for item in preview.items]
    value = {"path": preview.path, "written": written, "items": items}
    terminal.result(value, sharing.outcome(preview, written=written))
    return int(any(item.is_conflict for item in preview.items))
