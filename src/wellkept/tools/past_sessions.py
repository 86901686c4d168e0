"""The second half of `memory_recall`: what was said and done in recent sessions."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from pathlib import PurePath
from typing import Any

from wellkept.config import Recall
from wellkept.formats.transcripts.transcript import Message, Transcript
from wellkept.locales import _
from wellkept.rules import messages
from wellkept.rules.secrets import find_secret
from wellkept.rules.text import clipped, one_line
from wellkept.rules.times import DAY, local_day, now
from wellkept.search.lexical import scan
from wellkept.search.text.query import parse
from wellkept.search.text.snippets import snippet
from wellkept.service.learning.past import Dsh, Past
from wellkept.service.memory import Memory
from wellkept.tools.results import PAGE_BYTES

MAX_SESSIONS = 1000  # that are read
MAX_REPORTED = 10  # sessions with matches
LATEST = 5  # sessions that are outlined for a question about recent work
_FILES = 12  # changed files that an outline names
_TRIED = 3  # screening for secrets is slow, so only this many messages are tried for each that is wanted

Report = tuple[dict[str, Any], list[str]]  # one session's value and lines
Session = tuple[Transcript, list[Message]]


def recall_history(
    memory: Memory, query: str, limit: int | None, dsh: Dsh | None
) -> tuple[dict[str, Any], str]:
    """The value and text of the history part."""
    past, settings = Past(memory, dsh), memory.config.recall
    if not past.hosts:
        return {"available": False, "sessions": []}, _("Session history is not available in this host.")
    headers = past.headers(max(0, now() - settings.window_days * DAY))
    transcripts = islice(past.read(headers), min(limit or settings.history_limit_default, MAX_SESSIONS))
    sessions = [(each, _before_this_turn(each, memory.caller.session)) for each in transcripts]
    matches, count = _matches(sessions, messages.subject_of(query), settings)
    spoken_in = (each for each in sessions if any(message.typed for message in each[1]))
    others = (each for each in spoken_in if each[0].header.id != memory.caller.session)
    latest = list(islice(others, LATEST)) if messages.is_about_recent_work(query) else []
    lines = [_("Recent sessions read: {read}. With matches: {count}").format(read=len(sessions), count=count)]
    values, room = dict[str, dict[str, Any]](), PAGE_BYTES // 2
    for value, own in _in_turn((_outline(each, settings) for each in latest), matches):
        if (room := room - sum(len(line.encode()) for line in own)) < 0 and values:
            break
        values[value["sessionId"]] = values.get(value["sessionId"], {}) | value
        lines += own
    return {"available": True, "sessions": list(values.values())}, "\n".join(lines)


def _in_turn(outlines: Iterable[Report], matches: Iterable[Report]) -> Iterator[Report]:
    """Alternate the two kinds, so that neither fills the whole result."""
    return filter(None, chain.from_iterable(zip_longest(outlines, matches)))


def _before_this_turn(transcript: Transcript, current: str | None) -> list[Message]:
    """A session's messages. The current turn is left out, since it would only match its own question."""
    said = transcript.messages
    if transcript.header.id != current:
        return said
    return said[: max((at for at, message in enumerate(said) if message.typed), default=0)]


def _matches(sessions: list[Session], query: str, settings: Recall) -> tuple[Iterator[Report], int]:
    """The sessions with the best messages first, and how many have any."""
    terms = parse(query)
    said = [(at, message) for at, (_each, own) in enumerate(sessions) for message in reversed(own)][::-1]
    by_session: dict[int, list[Message]] = {}
    for place, _score in (
        scan.rank([each.searched for _at, each in said], query) if terms.words or terms.characters else ()
    ):
        at, message = said[place]
        by_session.setdefault(at, []).append(message)
    best = islice(by_session.items(), MAX_REPORTED)
    return (_excerpts(sessions[at][0], found, query, settings) for at, found in best), len(by_session)


def _excerpts(transcript: Transcript, found: list[Message], query: str, settings: Recall) -> Report:
    shown = list(islice(_without_secrets(found[: _TRIED * settings.snippet_cap]), settings.snippet_cap))
    snippets = [snippet(message.text, query, max(1, settings.snippet_chars - len("……"))) for message in shown]
    counts = _("Matching messages: {count}. Shown: {shown}").format(count=len(found), shown=len(snippets))
    value, heading = _about(transcript)
    lines = [
        f"  {_speaker(message)} > {one_line(text)}" for message, text in zip(shown, snippets, strict=True)
    ]
    return value | {"matches": len(found), "snippets": snippets}, [f"{heading} {counts}", *lines]


def _outline(session: Session, settings: Recall) -> Report:
    """A session's first request, its last answer, and the files that it changed."""
    transcript, said = session
    first = next(_without_secrets([each for each in said if each.typed][:_TRIED]), None)
    last = next(_without_secrets([each for each in reversed(said) if not each.typed][:_TRIED]), None)
    request, answer = (
        clipped(each.text, 2 * settings.snippet_chars) if each else "" for each in (first, last)
    )
    files = [_relative_path(name, transcript.header.folder) for name in transcript.changed if name]
    value, heading = _about(transcript)
    listed = ", ".join(files[:_FILES]) + ", …" * (len(files) > _FILES)
    parts = {_("First request"): request, _("Last answer"): answer, _("Files changed"): listed}
    lines = [f"  {label} > {one_line(text)}" for label, text in parts.items() if text]
    return value | {"firstRequest": request, "lastAnswer": answer, "files": files[:_FILES]}, [heading, *lines]


def _about(transcript: Transcript) -> tuple[dict[str, Any], str]:
    header = transcript.header
    day = local_day(transcript.messages[-1].at or header.updated)
    heading = _("Session {id}, {day}, in {host}.").format(id=header.id, day=day, host=header.host)
    value = {"sessionId": header.id, "date": day, "host": header.host, "matches": 0, "snippets": []}
    return value, "- " + one_line(heading)


def _without_secrets(said: Iterable[Message]) -> Iterator[Message]:
    return (message for message in said if not find_secret(message.text))


def _speaker(message: Message) -> str:
    return "user" if message.typed else "agent"


def _relative_path(name: str, folder: str) -> str:
    path = PurePath(name)
    return clipped(path.relative_to(folder).as_posix() if path.is_relative_to(folder) else name, 200)
