"""Ranked search, and what builds on it. Its modules load at first use: a session's start needs none."""

from collections.abc import Sequence

from wellkept.model import Change, Entry, Hit, Related
from wellkept.rules.visibility import View
from wellkept.service import audit
from wellkept.service.access import Access
from wellkept.service.recall import embeddings

MAX_RELATED = 3
_FUSED = 50  # matches by words that search by meaning gets to reorder


def search(access: Access, query: str, view: View, limit: int) -> list[Hit]:
    from wellkept.search.text.snippets import snippet

    by_meaning = embeddings.is_on(access.store)
    ranked = access.store.index().search(query, view, max(limit, _FUSED) if by_meaning else limit)
    scores = dict(embeddings.fused(access, query, view, ranked, limit) if by_meaning else ranked)
    entries = access.ledger.entries.live(list(scores), view)
    return [Hit(entry, snippet(entry.text, query), scores[entry.id]) for entry in entries]


def related(access: Access, changes: Sequence[Change], *, thorough: bool = False) -> tuple[Related, ...]:
    """Stored entries that the one new text of a plan nearly repeats or may contradict.

    It goes by the text's opening, unless it is `thorough`, which is for a person who is about to be asked.
    """
    from wellkept.search.text.query import gist
    from wellkept.search.text.similarity import closest

    written = [change.after for change in changes if change.after and not change.after.archived]
    if len(written) != 1:
        return ()
    text, own = written[0].text, {change.entry.id for change in changes}
    entries, index = access.ledger.entries, access.store.index()
    query = gist(text, 24 if thorough else 8)
    matches = index.matches(query, access.view, 8 if thorough else 5, current=False)
    candidates = entries.live([key for key, _match in matches], access.view)
    candidates += [entry for _key, entry in index.lagging() if entry and access.view.admits(entry)]
    stored = list({entry.id: entry for entry in candidates if entry.id not in own}.values())
    found = closest(text, [entry.text for entry in stored], None if thorough else query)
    return tuple(Related(stored[position], how) for position, how in found[:MAX_RELATED])


def hints(access: Access, message: str) -> list[Entry]:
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
