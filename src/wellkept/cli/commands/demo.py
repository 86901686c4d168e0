"""`wellkept demo`."""

from importlib.util import find_spec

from wellkept.cli.parsing import Args, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.errors import WellkeptError
from wellkept.locales import N_, _


@command(
    argument("--yes", action="store_true", help=N_("approve the example's memory without asking")),
    examples=["wellkept demo", "wellkept demo --yes"],
    details=N_("Runs the real DeepSeek Harness with a scripted model.\nIt needs no API key and no network."),
)
def demo_command(terminal: Terminal, args: Args) -> None:
    if find_spec("deepseek_harness") is None:
        message = _("The demo needs DeepSeek Harness. Install wellkept with its [dsh] extra.")
        raise WellkeptError("MISSING_EXTRA", message, extra="dsh")
    from wellkept.hosts.dsh.demo.story import play

    def approve() -> bool:
        if terminal.interactive and not args.yes:
            return terminal.confirm(_("Allow it?"))
        terminal.say(_("Allow it? Yes: approved by the example (--yes, or no terminal to ask)."))
        return True

    terminal.result(play(terminal.say, approve, terminal.language), [])
