"""`wellkept demo`."""

from wellkept.cli.parsing import Args, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.locales import N_, _
from wellkept.service.installation import require_extra


@command(
    argument("--yes", action="store_true", help=N_("approve the example's memory without asking")),
    examples=["wellkept demo", "wellkept demo --yes"],
    details=N_("Runs the real DeepSeek Harness with a scripted model.\nIt needs no API key and no network."),
)
def demo_command(terminal: Terminal, args: Args) -> None:
    require_extra("dsh")
    from wellkept.hosts.dsh.demo.story import play

    def approve() -> bool:
        if terminal.interactive and not args.yes:
            return terminal.confirm("   " + _("Approve it?"))
        terminal.say("   " + _("Approve it? The demo says yes for you (--yes, or no terminal to ask)."))
        return True

    terminal.result(play(terminal.say, approve, terminal.language), [])
