"""What the person is told after any command."""

from collections.abc import Iterator

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.service.memory import Memory
from wellkept.service.workspaces.links import suggestions
from wellkept.views.problems import unusable


def reminders(memory: Memory, *, waiting: bool) -> Iterator[str]:
    """`waiting` is false after a command that has just shown this workspace's inbox.

    The command has looked at the vault already, so nothing here scans it again.
    """
    try:
        yield from memory.notices()
        yield from unusable(memory.problems(look=False))
        yield from suggestions(memory)
        yield from _waiting(memory, waiting)
    except WellkeptError as error:  # the command itself is over, and its status stands
        yield error.message


def _waiting(memory: Memory, here_too: bool) -> Iterator[str]:
    here = memory.waiting(look=False)
    if here and here_too:
        yield _("Waiting for your approval: {count}. Run `wellkept review`.").format(count=here)
    if elsewhere := memory.everywhere().waiting(look=False) - here:
        sentence = _("Waiting in other workspaces: {count}. Run `wellkept review --all-workspaces`.")
        yield sentence.format(count=elsewhere)
