"""`wellkept mcp` and `wellkept hook`, which hosts run."""

import gc
import os
import sys

from wellkept.cli.parsing import Args, argument, command, count
from wellkept.cli.terminal import Terminal
from wellkept.hosts.caller import Invoker
from wellkept.hosts.hooks import stdin
from wellkept.hosts.hooks.deadline import answer
from wellkept.hosts.hooks.events import EVENTS, HOSTS, Hook
from wellkept.locales import N_, speaking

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
        from wellkept.hosts.mcp.server import serve

        gc.freeze()
        gc.enable()
        serve(invoker)


@command(
    argument(
        "event",
        metavar="EVENT",
        choices=list(EVENTS),
        help=N_("session-start, subagent-start, user-prompt-submit, post-tool-use or stop"),
    ),
    HOME,
    argument(
        "--host", metavar="HOST", choices=HOSTS, help=N_("claude-code or codex, as `install` sets it up")
    ),
    argument("--part", metavar="N", type=count, help=N_("print only this part of a long snapshot")),
    examples=["wellkept hook session-start"],
    details=N_("Reads the event's JSON and prints the answer as Claude Code and Codex expect it."),
    bare=True,
)
def hook_command(terminal: Terminal, args: Args) -> None:
    data = stdin.read(sys.stdin.buffer) if sys.stdin and not terminal.interactive else b""
    invoker = _hosted(args)
    invoker.defers_scans = True
    answer(Hook(args.event, args.host, args.part), invoker, data)
