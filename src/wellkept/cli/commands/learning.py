"""`learn` and `tidy`, which print a text for any agent, and `propose`, which takes its answer."""

from typing import Any, get_args

import msgspec

from wellkept.cli.options import given_text
from wellkept.cli.parsing import Args, UsageError, argument, command
from wellkept.cli.terminal import Terminal
from wellkept.config import HostName
from wellkept.errors import WellkeptError
from wellkept.locales import N_, _
from wellkept.model import Caller
from wellkept.rules.validation import invalid
from wellkept.service.learning.learner import Learner
from wellkept.tools import learning


@command(
    argument(
        "--host",
        metavar="HOST",
        choices=get_args(HostName),
        help=N_("the host whose sessions are read: dsh, claude-code or codex"),
    ),
    details=N_(
        "Prints a prompt to give to your agent. It contains the messages that you typed\n"
        "in that host's past sessions."
    ),
    examples=["wellkept learn --host claude-code"],
)
def learn_command(terminal: Terminal, args: Args) -> None:
    own = terminal.shell_of and terminal.shell_of[0]
    if not (own or args.host):
        raise UsageError(_("Use --host to say which host's sessions to read: dsh, claude-code or codex."))
    if own and args.host not in (None, own, *terminal.config.recall.hosts):
        raise WellkeptError(
            "OWNER_ONLY", _("An agent reads only its own host's sessions, and those in `recall.hosts`.")
        )
    _print(terminal, _learner(terminal, args.host or ""), "learn")


@command(details=N_("Prints a prompt to give to your agent."), examples=["wellkept tidy"])
def tidy_command(terminal: Terminal, args: Args) -> None:
    _print(terminal, _learner(terminal), "tidy")


@command(
    argument("run", metavar="RUN", help=N_("the id in the text that `learn` or `tidy` printed")),
    argument("file", nargs="?", metavar="FILE", complete="file", help=N_("the items, if they are in a file")),
    details=N_("Reads the agent's items as a JSON list from standard input. They wait for your review."),
    examples=["wellkept propose 5d1e8f30 items.json"],
)
def propose_command(terminal: Terminal, args: Args) -> int:
    try:
        items = msgspec.json.decode(given_text(terminal, ["-"], args.file), type=list[Any])
    except (ValueError, RecursionError):
        raise invalid(_("The items must be a JSON list.")) from None
    result = learning.propose(_learner(terminal), args.run, items)
    terminal.result(result.value, result.text)
    return 0 if result.value["ok"] else 1


def _learner(terminal: Terminal, host: str = "") -> Learner:
    """The text goes to a model, so it is built with an agent's rights even when the person asks for it."""
    memory = terminal.memory
    as_agent = Caller(workspace=memory.caller.workspace, source="cli", host=host)
    return Learner(memory if terminal.shell_of else memory.acting_as(as_agent))


def _print(terminal: Terminal, learner: Learner, name: str) -> None:
    text, why_not = learning.task(learner, name, by_shell=True)
    terminal.result({"text": text or ""}, text or [])
    if not text:
        terminal.note(why_not)
