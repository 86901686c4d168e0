"""Notes that a session is pointed to unasked."""

from collections.abc import Sequence

from wellkept.model import Entry
from wellkept.service import audit
from wellkept.service.access import Access
from wellkept.service.recall import embeddings


def offer(access: Access, message: str) -> list[Entry]:
    """Notes that match a message strongly and that the session has not seen."""
    from wellkept.search.lexical import hints
    from wellkept.search.text.query import parse

    embeddings.wake(access.store, access.view)
    if not access.config.hints:
        return []
    index, ledger, session = access.store.index(), access.ledger, access.caller.session
    scores: dict[str, float] = {}
    for question in hints.questions(message):
        matches = index.matches(parse(question, finished=True), access.view, hints.MAX_HINTS)
        for key, match in hints.worth_offering(question, matches):
            scores[key] = max(match.score, scores.get(key, 0))
    return [
        entry
        for entry in ledger.entries.live(sorted(scores, key=lambda key: -scores[key]), access.view)
        if not entry.pinned and not (session and ledger.sessions.was_shown(entry.id, session))
    ][: hints.MAX_HINTS]


def record(access: Access, ids: Sequence[str]) -> None:
    if shown := tuple(entry.id for entry in access.ledger.entries.live(ids, access.view)):
        with access.ledger.transaction():
            audit.record(access, "hinted", audit.delivery(access.caller), shown=shown)
            access.ledger.sessions.note_shown(shown, access.caller.reader)
