"""`ui`: the Memory page, for every host."""

import sys
import threading
import webbrowser

from wellkept.cli.parsing import Args, argument, command, count
from wellkept.cli.terminal import Terminal
from wellkept.hosts.caller import owner
from wellkept.locales import N_, _
from wellkept.views.page.request import SOURCE


@command(
    argument("--no-open", action="store_true", help=N_("only print the address")),
    argument(
        "--port", type=count, default=0, metavar="N", help=N_("listen on this port, not on any free one")
    ),
    details=N_(
        "Serves the page to this machine alone, until you press Ctrl+C. Whoever has the\n"
        "address can act as you, so never give it to an agent."
    ),
    examples=["wellkept ui", "wellkept ui --no-open --port 8377"],
    bare=True,
)
def ui_command(terminal: Terminal, args: Args) -> None:
    terminal.require_person(in_any_host=True)  # a model that saw the address could act as the person
    from wellkept.web.server import Server

    server = Server(terminal.memory.acting_as(owner(terminal.workspace, SOURCE)), args.port)
    terminal.result({"url": server.address}, server.address)
    terminal.note(_("The Memory page is at this address until you press Ctrl+C. Keep it to yourself."))
    sys.stdout.flush()
    if not args.no_open:  # some browsers do not return until they are closed
        threading.Thread(target=webbrowser.open, args=(server.single_use_address,), daemon=True).start()
    server.run()
