"""What a person is told after linking or unlinking workspaces."""

from wellkept.locales import _
from wellkept.rules.text import one_line
from wellkept.service.memory import Memory


def linked(path: str) -> str:
    return _("This folder now shares its memory with {path}.").format(path=one_line(path))


def unlinked(path: str) -> str:
    return _("This folder and {path} now have separate memory.").format(path=one_line(path))


def link_warnings(memory: Memory) -> list[str]:
    """Linked workspaces share their budgets, and a link is made even if it overfills one."""
    warning = _("Together their facts exceed a budget. See `wellkept budgets`, and unpin or merge some.")
    return [warning] if any(usage.used > usage.limit for usage in memory.budgets()) else []
