"""`wellkept semantic`."""

from wellkept.cli.parsing import Args, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.locales import N_, _
from wellkept.service import models


@command(
    argument(
        "action",
        metavar="ACTION",
        choices=["download", "index", "status"],
        nargs="?",
        default="status",
        help=N_("download, index or status"),
    ),
    examples=["wellkept semantic download", "wellkept semantic status"],
    details=N_(
        "`download` fetches the model that `semantic.model` names, then does `index`.\n"
        "`index` embeds at once the entries that would be embedded in the background.\n"
        "Both need the extra `[semantic]`."
    ),
)
def semantic_command(terminal: Terminal, args: Args) -> None:
    memory = terminal.memory
    if args.action != "status":
        terminal.require_person()
        if args.action == "download":
            models.download(memory.home, memory.config.semantic.model, terminal.progress)
        models.embed_all(memory.everywhere(), terminal.progress)
    status = models.status(memory.everywhere() if memory.caller.roams else memory)
    lines = [_("Model: {model}").format(model=status.model)]
    if status.ready:
        counts = _("Search by meaning is on. Entries embedded: {done} of {total}")
        lines.append(counts.format(done=status.embedded, total=status.entries))
    else:
        lines.append(
            _("Search by meaning is off, so only words are matched. {reason}").format(reason=status.reason)
        )
    terminal.result(status, "\n".join(lines))
