"""The second half of `memory_recall`: what was said in recent sessions."""

from collections.abc import Callable, Iterator
from typing import Any

import msgspec
from msgspec import Struct

from wellkept.config import Recall
from wellkept.locales import _
from wellkept.model import SHARED, Caller
from wellkept.rules.secrets import find_secret
from wellkept.rules.text import folded, one_line
from wellkept.rules.times import DAY, now
from wellkept.search.lexical.ranking import rank_texts
from wellkept.search.text.snippets import snippet
from wellkept.tools.results import PAGE_BYTES, literal_first

# Given a time and a count, the host returns that many of this workspace's sessions begun since then,
# newest first, as JSON in the shape of `list[PastSession]`.
History = Callable[[int, int], object]

MAX_SESSIONS = 100


class Block(Struct, frozen=True):
    type: str
    text: str = ""


class Source(Struct, frozen=True):
    kind: str = ""


class Message(Struct, frozen=True):
    """A message as DSH logs it."""

    role: str
    content: tuple[Block, ...] = ()
    source: Source = Source()

    @property
    def typed(self) -> bool:
        """Plugins also write in the user's role: our hints, runtime context, compaction summaries."""
        return self.role == "user" and self.source.kind == "user"


class PastSession(Struct, frozen=True):
    id: str
    messages: tuple[Message, ...]
    preset: str | None = None


def recall_history(
    caller: Caller, settings: Recall, query: str, limit: int | None, history: History | None
) -> tuple[dict[str, Any], str]:
    """The value and text of the history part. A host that fails costs only this part."""
    if history is None:
        return {"available": False, "sessions": []}, _("Session history is not available in this host.")
    since = max(0, now() - settings.window_days * DAY)
    try:
        given = history(since, min(limit or settings.history_limit_default, MAX_SESSIONS))
        sessions = msgspec.convert(given, list[PastSession])
    except Exception as error:
        text = _("Session history could not be read: {cause}").format(cause=error)
        return {"available": False, "error": str(error), "sessions": []}, one_line(text)
    said = [(session.id, text) for session in reversed(sessions) for text in _said(session, caller)]
    by_session: dict[str, list[str]] = {}
    for place in _ranked([text for _session, text in said], query):
        session, text = said[place]
        by_session.setdefault(session, []).append(text)
    return _report(by_session, query, settings, len(sessions))


def _said(session: PastSession, caller: Caller) -> Iterator[str]:
    """Only the conversation: tool calls and results hold refused, forgotten and purged memory."""
    if session.preset not in (None, SHARED, caller.preset):
        return
    messages = session.messages
    if session.id == caller.session:  # the turn in progress is the question, not an answer to it
        messages = messages[: max((at for at, message in enumerate(messages) if message.typed), default=0)]
    for message in messages:
        if message.typed or message.role == "assistant":
            yield "\n".join(part.text for part in message.content if part.type == "text")


def _ranked(texts: list[str], query: str) -> list[int]:
    """Of equals, the later comes first."""
    phrase = folded(query)
    literal = [place for place, text in enumerate(texts) if phrase in folded(text)][::-1]
    return literal_first(literal, [place for place, _score in rank_texts(texts, query)])


def _report(
    by_session: dict[str, list[str]], query: str, settings: Recall, read: int
) -> tuple[dict[str, Any], str]:
    room = PAGE_BYTES // 2
    values = []
    counts = _("Recent sessions read: {read}. With matches: {count}")
    lines = [counts.format(read=read, count=len(by_session))]
    for session, texts in by_session.items():
        snippets: list[str] = []
        for text in texts:
            if len(snippets) == settings.snippet_cap or room <= 0:
                break
            if not find_secret(text):
                snippets.append(snippet(text, query, max(1, settings.snippet_chars - len("……"))))
                room -= len(one_line(snippets[-1]).encode("utf-8"))
        values.append({"sessionId": session, "matches": len(texts), "snippets": snippets})
        heading = _("Session {id}. Matching messages: {count}. Shown: {shown}")
        lines.append("- " + one_line(heading.format(id=session, count=len(texts), shown=len(snippets))))
        lines += [f"  > {one_line(text)}" for text in snippets]
    return {"available": True, "sessions": values}, "\n".join(lines)
