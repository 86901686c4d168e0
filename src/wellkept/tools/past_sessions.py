"""The second half of `memory_recall`: what was said in recent sessions."""

from typing import Any

from wellkept.config import Recall
from wellkept.locales import _
from wellkept.model import SHARED, Caller
from wellkept.rules.secrets import find_secret
from wellkept.rules.text import folded, one_line
from wellkept.rules.times import DAY, now
from wellkept.search.lexical.ranking import rank_texts
from wellkept.search.text.snippets import snippet
from wellkept.tools.results import PAGE_BYTES, literal_first
from wellkept.tools.transcripts import History, PastSession

MAX_SESSIONS = 100


def recall_history(
    caller: Caller, settings: Recall, query: str, limit: int | None, history: History | None
) -> tuple[dict[str, Any], str]:
    """The value and text of the history part. A host that fails costs only this part."""
    if history is None:
        return {"available": False, "sessions": []}, _("Session history is not available in this host.")
    since = max(0, now() - settings.window_days * DAY)
    try:
        sessions = history(since, min(limit or settings.history_limit_default, MAX_SESSIONS))
    except Exception as error:
        text = _("Session history could not be read: {cause}").format(cause=error)
        return {"available": False, "error": str(error), "sessions": []}, one_line(text)
    said = [(session.id, text) for session in reversed(sessions) for text in _said(session, caller)]
    by_session: dict[str, list[str]] = {}
    for place in _ranked([text for _session, text in said], query):
        session, text = said[place]
        by_session.setdefault(session, []).append(text)
    return _report(by_session, query, settings, len(sessions))


def _said(session: PastSession, caller: Caller) -> list[str]:
    messages = session.messages if session.preset in (SHARED, caller.preset) else ()
    if session.id == caller.session:  # the turn in progress is the question, not an answer to it
        messages = messages[: max((at for at, message in enumerate(messages) if message.typed), default=0)]
    return [message.text for message in messages]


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
