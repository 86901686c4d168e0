"""`/memory`, which takes dsh-memento's grammar too. What the person types is their consent.

DSH logs the answer and may upload it. So nothing here reaches beyond the session's own workspace, and
only approved text is shown.
"""

import re
from collections.abc import Callable

from wellkept.errors import WellkeptError
from wellkept.hosts.dsh.command.cards import Ask, review
from wellkept.hosts.dsh.command.grammar import Misused, bullets
from wellkept.hosts.dsh.command.verbs import ALIASES, VERBS, Typed
from wellkept.locales import _, speaking
from wellkept.model import SHARED
from wellkept.rules.text import one_line, visible
from wellkept.rules.validation import invalid
from wellkept.service.memory import Memory
from wellkept.tools.records import TASKS
from wellkept.views import reminders

__all__ = ["run"]

Task = Callable[[str], tuple[str | None, str]]  # the text for `learn` or `tidy`, or why there is none
_ONE_ROW = 60  # characters that DSH's chat shows of an answer, at the least


def run(
    memory: Memory, raw_input: str, ask: Ask, task: Task | None = None, preset: str = SHARED
) -> dict[str, str]:
    """Answer one command. `memory` acts as the person in that session. `send` is for its model."""
    verb, rest = [*raw_input.strip().split(maxsplit=1), "", ""][:2]
    verb = ALIASES.get(verb.lower(), verb.lower())
    with speaking(memory.config.language):
        try:
            if task and verb in TASKS and not rest:
                text, why_not = task(verb)
                sent = _("Handed to the agent. What it proposes will wait in /memory review.")
                return _answer("success", sent) | {"send": text} if text else _answer("success", why_not)
            return _answer("success", _carry_out(memory, verb, rest, ask, preset))
        except Misused:
            return _answer("error", _usage(verb))
        except WellkeptError as error:
            return _answer("error", _in_our_terms(error, verb))


def _answer(kind: str, text: str) -> dict[str, str]:
    """DSH lets a row of the chat be opened only if its text has a line break."""
    return {"kind": kind, "text": visible(text) + "\n" * (len(text) > _ONE_ROW and "\n" not in text)}


def _carry_out(memory: Memory, verb: str, rest: str, ask: Ask, preset: str) -> str:
    if verb == "help":
        asked = ALIASES.get(rest.lower(), rest.lower())
        return _usage(asked) if asked in VERBS else _with_waiting(memory, _help())
    if verb not in VERBS:
        raise invalid(_("/memory has no `{verb}`.").format(verb=one_line(verb[:40])) + "\n" + _help())
    if verb == "review" and rest.lower() in ("", "dismissed"):
        return review(memory, ask, dismissed=bool(rest))
    function, arguments, _summary = VERBS[verb]
    if function is None or (rest and not arguments):
        raise Misused
    return _with_waiting(memory, function(Typed(memory, rest, preset)), "" if rest else verb)


def _with_waiting(memory: Memory, text: str, listed: str = "") -> str:
    """What needs the person follows every answer, but the one that has just listed it."""
    waiting, missing = memory.waiting(), memory.count_missing()
    return bullets(
        text,
        reminders.waiting(0 if listed == "proposals" else waiting, "command")
        + reminders.missing(0 if listed == "missing" else missing, "command"),
    )


def _in_our_terms(error: WellkeptError, verb: str) -> str:
    """The service's advice names commands of the terminal. Most of them are verbs here too."""
    if error.code == "SECRET_DETECTED" and verb in ("add", "save"):
        return f"{error.message} {_('If it is no secret, type it again with --not-secret.')}"
    if error.code == "BUDGET_EXCEEDED":
        return f"{error.message} {_('The verbs for that are consolidate, remove, unpin and save.')}"
    if error.code in ("ENTRY_NOT_FOUND", "CHANGE_NOT_FOUND", "STALE_PLAN"):
        return re.sub(rf"`wellkept ({'|'.join([*VERBS, 'log'])})\b", r"`/memory \1", error.message)
    return error.message


def _help() -> str:
    verbs = (
        f"{verb} {arguments}".strip() + f" — {_(summary)}"
        for verb, (_function, arguments, summary) in VERBS.items()
    )
    return bullets(_("Usage: /memory"), [*verbs, _flags_explained()])


def _usage(verb: str) -> str:
    _function, arguments, summary = VERBS[verb]
    flags = [_flags_explained()] if "[flags]" in arguments else []
    return bullets(f"{_('Usage: /memory')} {verb} {arguments}".strip(), [_(summary), *flags])


def _flags_explained() -> str:
    return _(
        "Flags: --scope workspace (or project) or global (or user-global); --track user (about you) or "
        "agent (about the work). Any unique start of an id will do."
    )
