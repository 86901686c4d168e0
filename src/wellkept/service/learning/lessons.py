"""What a model has learnt becomes proposals, if it can show the person's own words for it."""

import re
from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.formats.transcripts.shape import Transcript
from wellkept.locales import _
from wellkept.model import Draft, Evidence, Plan, Track
from wellkept.rules import messages
from wellkept.rules.operations import Add, Update
from wellkept.rules.secrets import find_secret
from wellkept.rules.text import first_line, folded
from wellkept.rules.validation import converted, invalid
from wellkept.service.access import Access
from wellkept.service.learning import runs
from wellkept.service.writes import commit
from wellkept.service.writes.planning import Planner

SOURCE = "learn"
MIN_QUOTATION = 9  # bytes, or three Chinese characters, unless it is a whole message
MAX_QUOTATION = 600  # characters
_DRESS = r"[\s↵\"'“”‘’「」`]+"  # what a model changes when it copies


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
    verdicts = []
    for item in items:
        try:
            lesson = converted(item, Lesson)
            verdicts.append(hold(access, lesson, _evidence(lesson.quote, transcripts), SOURCE))
        except WellkeptError as error:
            verdicts.append(runs.failure(error))
    return verdicts


def hold(access: Access, lesson: Lesson, evidence: Evidence, source: str) -> runs.Verdict:
    access = replace(access, caller=replace(access.caller, kind="agent", source=source))
    return runs.hold(access, replace(_plan(access, lesson), origin="learning", evidence=evidence))


def _plan(access: Access, lesson: Lesson) -> Plan:
    """A fact that finds no room in its budget comes as a note."""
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


def _evidence(quote: str, transcripts: Sequence[Transcript]) -> Evidence:
    """The quotation as the person spelt it, from the last message that has it."""
    pieces = [
        piece
        for piece in re.split(
            _DRESS, quote[:MAX_QUOTATION].replace("&lt;", "<").replace("＠", "@").strip("…. 。")
        )
        if piece
    ]
    sought = re.compile(f"(?:{_DRESS})?".join(map(re.escape, pieces)), re.IGNORECASE)
    said = [(message, each.header) for each in transcripts for message in each.messages if message.typed]
    for message, header in sorted(said, key=lambda pair: -pair[0].at) if pieces else ():
        words = messages.own_words(message.text)
        found = sought.search(words)
        is_telling = found and (
            len(found[0].encode()) >= MIN_QUOTATION or folded(found[0]) == folded(words).strip(".!。！")
        )
        if found and is_telling and messages.LEFT_OUT not in found[0] and not find_secret(message.text):
            return Evidence(found[0], header.id, message.at or header.updated)
    raise invalid(
        _("The quote is not among the user's own words. Copy a phrase from one message, or drop the item.")
    )
