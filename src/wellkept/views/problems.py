"""Warnings about files in the vault that cannot be used."""

from collections.abc import Sequence

from wellkept.locales import _
from wellkept.model import Problem
from wellkept.rules.text import one_line


def unusable(problems: Sequence[Problem], most: int = 5) -> list[str]:
    """A sentence for each of the first files, and one that counts the rest."""
    named = [_("Cannot use {problem}").format(problem=one_line(str(problem))) for problem in problems[:most]]
    rest = _("More files that cannot be used: {count}. `wellkept doctor` lists them.")
    return [*named, rest.format(count=len(problems) - most)] if len(problems) > most else named
