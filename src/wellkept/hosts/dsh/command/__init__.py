"""`/memory`, which takes dsh-memento's grammar too. What the person types is their consent.

DSH logs the answer and may upload it. So nothing here reaches beyond the session's own workspace, and
only approved text is shown.
"""

import re
from collections.abc import Callable

from wellkept.errors import WellkeptError
from wellkept.hosts.dsh.command.cards import Ask
from wellkept.hosts.dsh.command.grammar import BadUsage, bullets
from wellkept.hosts.dsh.command.verbs import ALIASES, VERBS, Invocation
from wellkept.locales import _, sentences, speaking
from wellkept.model import SHARED
from wellkept.rules.text import one_line, visible
from wellkept.rules.validation import invalid
from wellkept.service.memory import Memory
from wellkept.tools.records import TASKS
from wellkept.views import reminders

__all__ = ["run"]

Task = Callable[[str], tuple[str | None, str]]  # the text for `learn` or `tidy`, or why there is none
_ONE_ROW = 60  # DSH's chat always shows at least this many characters of an answer


def run(
    memory: Memory, raw_input: str, ask: Ask, task: Task | None = None, preset: str = SHARED
) -> dict[str, str]:
    """Answer one command. `memory` acts as the person in that session. DSH gives `send` to the model."""
    verb, rest = [*raw_input.strip().split(maxsplit=1), "", ""][:2]
    verb = _verb(verb)
    with speaking(memory.config.language):
        try:
            if task and verb in TASKS and not rest:
                text, why_not = task(verb)
                if not text:
                    return _answer("success", why_not)
                sent = _("The agent has been asked. Its proposals will wait in /memory review.")
                return _answer("success", sent) | {"send": text}
            return _answer("success", _carry_out(verb, Invocation(memory, rest, preset, ask)))
        except BadUsage:
            return _answer("error", _usage(verb))
        except WellkeptError as error:
            return _answer("error", _with_advice(error, verb))


def _verb(word: str) -> str:
    return ALIASES.get(word.lower(), word.lower())


def _answer(kind: str, text: str) -> dict[str, str]:
    """DSH lets a row of the chat be opened only if its text has a line break."""
    if len(text) > _ONE_ROW and "\n" not in text:
        text += "\n"
    return {"kind": kind, "text": visible(text)}


def _carry_out(verb: str, call: Invocation) -> str:
    if verb == "help":
        topic = _verb(call.rest)
        return _usage(topic) if topic in VERBS else bullets(_help(), _reminders(call.memory))
    if verb not in VERBS:
        raise invalid(_("/memory has no verb `{verb}`.").format(verb=one_line(verb[:40])) + "\n" + _help())
    if call.rest and not VERBS[verb].arguments:
        raise BadUsage
    text = VERBS[verb].run(call)
    return text if verb == "review" else bullets(text, _reminders(call.memory, "" if call.rest else verb))


def _reminders(memory: Memory, listed: str = "") -> list[str]:
    """These follow an answer. The one for a list that the answer has just shown is left out."""
    waiting, missing = memory.waiting(), memory.count_missing()
    return [
        *reminders.waiting(0 if listed == "proposals" else waiting, "command"),
        *reminders.missing(0 if listed == "missing" else missing, "command"),
    ]


def _with_advice(error: WellkeptError, verb: str) -> str:
    """The error's message, with advice that names verbs of /memory instead of terminal commands."""
    if error.code == "SECRET_DETECTED" and verb in ("add", "save"):
        return sentences(error.message, _("If it is not a secret, type it again with --not-secret."))
    if error.code == "BUDGET_EXCEEDED":
        return sentences(
            error.message, _("The verbs that make room are consolidate, remove, unpin and save.")
        )
    if error.code in ("ENTRY_NOT_FOUND", "CHANGE_NOT_FOUND", "STALE_PLAN"):
        return re.sub(rf"`wellkept ({'|'.join([*VERBS, 'log'])})\b", r"`/memory \1", error.message)
    return error.message


def _help() -> str:
    verbs = (f"{name} {verb.arguments}".strip() + f" — {_(verb.summary)}" for name, verb in VERBS.items())
    return bullets(_("Usage: /memory"), [*verbs, _flags_explained()])


def _usage(name: str) -> str:
    verb = VERBS[name]
    flags = [_flags_explained()] if "[flags]" in verb.arguments else []
    return bullets(_("Usage: /memory") + f" {name} {verb.arguments}".rstrip(), [_(verb.summary), *flags])


def _flags_explained() -> str:
    return _(
        "Flags: --scope workspace (or project) or global (or user-global); --track user (about you) or "
        "agent (about the work). Any unique start of an id will do."
    )
