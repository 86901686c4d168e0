"""Turning the items that a model has learnt into proposals. Each must quote the person's own words."""

import re
from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.formats.transcripts.transcript import Header, Message, Transcript
from wellkept.locales import _
from wellkept.model import Draft, Evidence, Plan, Track
from wellkept.rules import messages
from wellkept.rules.operations import Add, Update
from wellkept.rules.secrets import find_secret
from wellkept.rules.text import first_line
from wellkept.rules.validation import converted, invalid
from wellkept.service.access import Access
from wellkept.service.learning import runs
from wellkept.service.writes import commit
from wellkept.service.writes.planning import Planner

SOURCE = "learn"
MIN_QUOTATION = 6  # bytes, or two Chinese characters, unless it is a whole message
MAX_QUOTATION = 600  # characters
_SEPARATOR = r"[\W_]"  # a model changes spacing and punctuation when it copies
_CLAUSE_END = r"[.!?;,](?:\s|$)|[\n。！？；，]|\[…\]"
_WIDENED = 80  # characters on each side

Said = tuple[str, Message, Header]  # the words of a message that may be quoted, and where they stand


class Lesson(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    text: str
    quote: str
    title: str = ""
    track: Track | None = None
    scope: Literal["project", "workspace", "global", "user-global"] = "project"
    tags: tuple[str, ...] = ()
    cues: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    expires: str = ""
    replaces: str = ""


def propose(access: Access, items: Sequence[Any], transcripts: Sequence[Transcript]) -> list[runs.Verdict]:
    verdicts, said = [], _said_in(transcripts)
    for item in items:
        try:
            lesson = converted(item, Lesson)
            verdicts.append(hold(access, lesson, _evidence(lesson.quote, said), SOURCE))
        except WellkeptError as error:
            verdicts.append(runs.failure(error))
    return verdicts


def hold(access: Access, lesson: Lesson, evidence: Evidence, source: str) -> runs.Verdict:
    access = replace(access, caller=replace(access.caller, kind="agent", source=source))
    return runs.hold(access, replace(_plan(access, lesson), origin="learning", evidence=evidence))


def _plan(access: Access, lesson: Lesson) -> Plan:
    """A fact that does not fit its budget is proposed as a note."""
    triggers: dict[str, Any] = {"cues": lesson.cues, "paths": lesson.paths, "expires": lesson.expires}
    if lesson.replaces:
        given = {key: value for key, value in triggers.items() if value}
        return Planner(access).plan(Update(lesson.replaces, lesson.title or None, lesson.text, **given))
    draft = Draft(
        text=lesson.text,
        title=lesson.title,
        pinned=not lesson.title,
        track=lesson.track,
        scope="user-global" if lesson.scope.endswith("global") else "workspace",
        tags=lesson.tags,
        **triggers,
    )
    plan = Planner(access).plan(Add(draft))
    if not commit.overrun(access.store, plan.changes):
        return plan
    return Planner(access).plan(Add(replace(draft, pinned=False, title=first_line(lesson.text.strip()))))


def _said_in(transcripts: Sequence[Transcript]) -> list[Said]:
    """What the person typed, the latest first."""
    typed = [(message, each.header) for each in transcripts for message in each.messages if message.typed]
    typed.sort(key=lambda pair: -pair[0].at)
    return [(messages.own_words(message.text), message, header) for message, header in typed]


def _evidence(quote: str, said: Sequence[Said]) -> Evidence:
    """Find a quote in the latest message that has it, and return it as the person typed it."""
    letters = re.findall(r"[^\W_]", quote[:MAX_QUOTATION].replace("&lt;", "<"))
    sought = re.compile(f"{_SEPARATOR}{{0,20}}".join(letters), re.IGNORECASE)
    cause = _(
        "The quote is not among the user's own words. Copy a phrase from one message, or drop the item."
    )
    if not letters:
        raise invalid(cause)
    for words, message, header in said:
        found = sought.search(words)
        if not found or messages.LEFT_OUT in found[0] or find_secret(message.text):
            continue
        if len(found[0].encode()) >= MIN_QUOTATION or found[0] == words.strip(".!。！"):
            return Evidence(_clause_of(found), header.id, message.at or header.updated)
        cause = _("The quote is too short to show anything. Copy more of that message.")
    raise invalid(cause)


def _clause_of(found: re.Match[str]) -> str:
    """The whole clause around a match, so that "unsafe to push" cannot be quoted as "safe to push"."""
    before = re.split(_CLAUSE_END, found.string[: found.start()])[-1]
    after = re.split(_CLAUSE_END, found.string[found.end() :])[0]
    return (before[-_WIDENED:] + found[0] + after[:_WIDENED]).strip()
