"""`wellkept bridge`, which the DSH plugin starts."""

from wellkept.cli.parsing import Args, command
from wellkept.cli.terminal import Terminal
from wellkept.hosts.dsh.bridge.server import serve
from wellkept.locales import N_


@command(
    details=N_(
        "Speaks JSON-RPC on standard input and output until the input ends. The plugin runs it for you."
    ),
    examples=["wellkept bridge"],
    bare=True,
)
def bridge_command(terminal: Terminal, args: Args) -> None:
    terminal.require_person()  # whoever speaks to the bridge can type /memory
    serve()
