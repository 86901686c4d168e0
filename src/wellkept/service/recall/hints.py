"""Notes that a session is pointed to unasked."""

from wellkept.model import Entry
from wellkept.service import audit
from wellkept.service.access import Access
from wellkept.service.recall import embeddings


def offer(access: Access, message: str) -> list[Entry]:
    """Notes that match a message strongly and that the session has not seen. Offering one is logged."""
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
    offered = [
        entry
        for entry in ledger.entries.live(sorted(scores, key=lambda key: -scores[key]), access.view)
        if not entry.pinned and not (session and ledger.sessions.was_shown(entry.id, session))
    ][: hints.MAX_HINTS]
    if offered:
        ids = tuple(entry.id for entry in offered)
        with ledger.transaction():
            audit.record(access, "hinted", "shown", shown=ids)
            ledger.sessions.note_shown(ids, session)
    return offered
