"""`wellkept mcp` and `wellkept hook`, which hosts run."""

import gc
import os
import sys

import msgspec

from wellkept.cli.parsing import Args, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.errors import WellkeptError
from wellkept.hosts import hooks
from wellkept.hosts.caller import Invoker
from wellkept.locales import N_, _, speaking

HOME = argument(
    "--home", metavar="DIR", complete="directory", help=N_("where memory is kept, in place of $DSH_HOME")
)


def _hosted(args: Args) -> Invoker:
    """Hosts do not all pass `$DSH_HOME` on, and Claude Code names the folder that its session started in."""
    return Invoker(args.home, getattr(args, "workspace", None) or os.environ.get("CLAUDE_PROJECT_DIR"))


@command(
    HOME,
    examples=["wellkept mcp", "wellkept mcp --workspace ~/shop"],
    details=N_("An MCP host starts this and talks to it on standard input and output."),
    bare=True,
)
def mcp_command(_terminal: Terminal, args: Args) -> None:
    with _hosted(args) as invoker, speaking(invoker.language):
        gc.disable()  # the SDK's many models live for good, and looking through them for garbage is slow
        try:
            from wellkept.hosts.mcp.server import serve
        except ModuleNotFoundError as error:
            message = _("The MCP server needs {module}. Install wellkept with the extra `[mcp]`.")
            raise WellkeptError("MISSING_EXTRA", message.format(module=error.name)) from None
        finally:
            gc.freeze()
            gc.enable()
        serve(invoker)


@command(
    argument("event", metavar="EVENT", choices=["session-start"], help=N_("session-start")),
    HOME,
    examples=['echo \'{"cwd": "."}\' | wellkept hook session-start'],
    details=N_("Reads the event's JSON and prints the snapshot as Claude Code and Codex expect it."),
    bare=True,
)
def hook_command(terminal: Terminal, args: Args) -> None:
    piped = sys.stdin is not None and not terminal.interactive
    with _hosted(args) as invoker, speaking(invoker.language):
        output = hooks.session_start(invoker, sys.stdin.buffer.read(hooks.MAX_INPUT_BYTES) if piped else b"")
    if output:
        print(msgspec.json.encode(output).decode("utf-8"))
