"""`wellkept demo`."""

from wellkept.cli.parsing import Args, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.locales import N_, _, speaking
from wellkept.service.installation import require_extra


@command(
    argument("--yes", action="store_true", help=N_("approve the example's memory without asking")),
    argument("--language", choices=["en", "zh"], help=N_("in place of the `language` setting")),
    examples=["wellkept demo", "wellkept demo --yes --language zh"],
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

    language = args.language or terminal.language
    with speaking(language):
        terminal.result(play(terminal.say, approve, language), [])
