"""What needs the person's attention, for every front end that can tell them. None of it is for a model."""

from collections.abc import Iterator
from typing import Literal

from wellkept.errors import WellkeptError
from wellkept.locales import N_, _
from wellkept.rules.text import one_line
from wellkept.service.memory import Memory
from wellkept.service.workspaces.links import suggestions

# Where a reminder is shown: `command` is /memory, and `host` is DSH's standard error. `elsewhere` is the
# terminal too, for the counts of other workspaces.
Place = Literal["terminal", "elsewhere", "command", "page", "host"]

_WAITING: dict[Place, str] = {
    "terminal": N_("Waiting for your approval: {count}. Run `wellkept review` or `wellkept ui`."),
    "elsewhere": N_("Waiting in other workspaces: {count}. Run `wellkept review --all-workspaces`."),
    "command": N_("Waiting for your approval: {count}. Run /memory review."),
    "page": N_("Memory changes waiting for your approval: {count}."),
    "host": N_(
        "Changes to memory that wait for your approval: {count}."
        " Run `wellkept review --all-workspaces`, or type /memory review."
    ),
}
_MISSING: dict[Place, str] = {
    "terminal": N_(
        "Entries whose files are missing, and which no model gets: {count}. `wellkept missing` lists them; "
        "then run `wellkept missing restore`, or `wellkept missing confirm` if you meant to delete them."
    ),
    "elsewhere": N_("Missing in other workspaces: {count}. Run `wellkept missing --all-workspaces`."),
    "command": N_("Entries whose files are missing, and which no model gets: {count}. Type /memory missing."),
}


def missing(count: int, place: Place) -> list[str]:
    """A sentence about missing files and how to deal with them from `place`, or none if `count` is 0."""
    return [_(_MISSING[place]).format(count=count)] if count else []


def waiting(count: int, place: Place) -> list[str]:
    """A sentence about waiting proposals and how to review them from `place`, or none if `count` is 0."""
    return [_(_WAITING[place]).format(count=count)] if count else []


def unusable(memory: Memory, most: int) -> list[str]:
    problems = memory.problems(look=False)
    sentence = _("Cannot use {problem}")
    sentences = [sentence.format(problem=one_line(str(each))) for each in problems[:most]]
    if rest := len(problems[most:]):
        more = _("More files that cannot be used: {count}. `wellkept doctor` lists them.")
        sentences.append(more.format(count=rest))
    return sentences


def warnings(memory: Memory) -> list[str]:
    """Unusable files, expired entries, and workspaces that may be this project under another path."""
    sentences = unusable(memory, 5)
    if expired := len(memory.expired()):
        sentence = _(
            "Entries that have expired, and which no model gets: {count}. "
            "`wellkept status` names them, and `wellkept forget --expired` archives them."
        )
        sentences.append(sentence.format(count=expired))
    return sentences + suggestions(memory)


def news(memory: Memory) -> list[str]:
    """What to say at the end of a turn: which writes were refused, and whether new proposals wait."""
    return [
        *memory.notices(),
        *waiting(memory.waiting(look=False) if memory.has_new_proposals() else 0, "terminal"),
    ]


def reminders(memory: Memory, *, inbox_shown: bool = False) -> Iterator[str]:
    """Every reminder, for the end of a command. The command has scanned the vault, so this does not."""
    try:
        yield from memory.notices()
        yield from warnings(memory)
        gone = memory.count_missing()
        yield from missing(gone, "terminal")
        yield from missing(memory.everywhere().count_missing() - gone, "elsewhere")
        here = memory.waiting(look=False)
        yield from waiting(0 if inbox_shown else here, "terminal")
        yield from waiting(memory.everywhere().waiting(look=False) - here, "elsewhere")
    except WellkeptError as error:  # the command has finished, and this must not change its exit status
        yield error.message
