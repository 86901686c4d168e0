"""`wellkept mcp` and `wellkept hook`, which hosts run."""

import gc
import os
import sys
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING

import msgspec

from wellkept.cli.parsing import Args, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.config import find_home
from wellkept.errors import WellkeptError
from wellkept.hosts import hooks
from wellkept.hosts.caller import run_by_agent
from wellkept.locales import N_, _, speaking
from wellkept.model import Caller

if TYPE_CHECKING:
    from wellkept.service.memory import Memory

HOME = argument(
    "--home", metavar="DIR", complete="directory", help=N_("where memory is kept, in place of $DSH_HOME")
)


def _hosted(args: Args) -> Terminal:
    """Hosts do not all pass `$DSH_HOME` on, and Claude Code names the folder that its session started in."""
    terminal = Terminal()
    terminal.home = find_home(args.home)
    terminal.named_workspace = getattr(args, "workspace", None) or os.environ.get("CLAUDE_PROJECT_DIR")
    return terminal


def _open(terminal: Terminal, source: str, session: str | None) -> "Memory":
    from wellkept.service.memory import Memory

    caller = Caller(kind="agent", workspace=str(terminal.workspace), source=source, session=session)
    return Memory(terminal.home, caller=caller)


@command(
    HOME,
    examples=["wellkept mcp", "wellkept mcp --workspace ~/shop"],
    details=N_("An MCP host starts this and talks to it on standard input and output."),
    bare=True,
)
def mcp_command(_terminal: Terminal, args: Args) -> None:
    with _hosted(args) as terminal, speaking(terminal.language), ExitStack() as opened:
        gc.disable()  # the SDK's many models live for good, and looking through them for garbage is slow
        try:
            from wellkept.hosts.mcp.server import serve
        except ModuleNotFoundError as error:
            message = _("The MCP server needs {module}. Install wellkept with the extra `[mcp]`.")
            raise WellkeptError("MISSING_EXTRA", message.format(module=error.name)) from None
        finally:
            gc.freeze()
            gc.enable()
        session = os.environ.get("CLAUDE_CODE_SESSION_ID") or f"mcp-{os.urandom(8).hex()}"
        # An agent that starts the server from its shell would be answering its own questions.
        in_shell = run_by_agent(os.environ, terminal.home)

        @cache
        def memory() -> "Memory":
            return terminal.memory if in_shell else opened.enter_context(_open(terminal, "mcp", session))

        serve(terminal.config, memory, may_ask=not in_shell)


@command(
    argument("event", metavar="EVENT", choices=["session-start"], help=N_("session-start")),
    HOME,
    examples=['echo \'{"cwd": "."}\' | wellkept hook session-start'],
    details=N_("Reads the event's JSON and prints the snapshot as Claude Code and Codex expect it."),
    bare=True,
)
def hook_command(_terminal: Terminal, args: Args) -> None:
    with _hosted(args) as terminal, speaking(terminal.language):
        try:
            snapshot, for_person = _session_start(terminal)
        except Exception as error:  # whatever is wrong, the host's session goes on
            message = _("This session has no memory: {cause} `wellkept doctor` may say more.")
            snapshot, for_person = "", [message.format(cause=str(error).rstrip(".") + ".")]
    if output := hooks.reply(snapshot, for_person):
        print(msgspec.json.encode(output).decode("utf-8"))


def _session_start(terminal: Terminal) -> tuple[str, list[str]]:
    from wellkept.views.reminders import reminders

    piped = sys.stdin is not None and not terminal.interactive
    event = hooks.read_event(sys.stdin.buffer.read(hooks.MAX_INPUT_BYTES) if piped else b"")
    if not terminal.config.enabled:
        return "", []
    terminal.named_workspace = terminal.named_workspace or event.cwd
    if os.environ.get("DSH_SESSION_ID"):  # DSH calls no hook, so this is its agent, who keeps its own limits
        return terminal.memory.snapshot(max_bytes=hooks.MAX_CONTEXT_BYTES), []
    with _open(terminal, "hook", event.session_id) as memory:
        snapshot = memory.snapshot(max_bytes=hooks.MAX_CONTEXT_BYTES)
        person = Caller(kind="person", workspace=memory.caller.workspace, source="hook", roams=True)
        return snapshot, list(reminders(memory.acting_as(person), waiting=True))
