"""`wellkept bridge`, which the DSH plugin starts."""

import json
from pathlib import Path

from wellkept.cli.parsing import Args, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.hosts.dsh.bridge.server import serve
from wellkept.hosts.dsh.setup.bundles import is_current
from wellkept.locales import N_, _


@command(
    argument("--plugin", metavar="DIR", help=N_("the plugin's folder, to check that it is of this version")),
    details=N_(
        "Speaks JSON-RPC on standard input and output until the input ends. The plugin runs it for you."
    ),
    examples=["wellkept bridge"],
    bare=True,
)
def bridge_command(terminal: Terminal, args: Args) -> None:
    terminal.require_person()  # whoever speaks to the bridge can type /memory
    if args.plugin and not is_current(Path(args.plugin)):
        text = _(
            "This plugin and the `wellkept` command are of different versions, so memory may misbehave."
            " Run `wellkept install dsh`, then restart DSH."
        )
        print(json.dumps({"jsonrpc": "2.0", "method": "warn", "params": {"text": text}}), flush=True)
    serve()
