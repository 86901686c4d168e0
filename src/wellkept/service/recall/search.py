"""Ranked search, and the entries that are related to a new text.

The modules of `search/` are imported at first use, because a session's start needs none of them.
"""

from collections.abc import Sequence

from wellkept.model import Change, Entry, Hit, Related
from wellkept.rules.filters import Filter
from wellkept.rules.sameness import words
from wellkept.rules.validation import MAX_RESULTS
from wellkept.service.access import Access
from wellkept.service.recall import embeddings

MAX_RELATED = 3
_WAITING_COMPARED = 50  # the newest; comparing all would make a full inbox slow to list
_FUSED = 50  # matches by words that search by meaning gets to reorder


def search(access: Access, query: str, wanted: Filter, limit: int) -> list[Hit]:
    from wellkept.search.text.snippets import snippet

    # The index knows only the view. Other filters and expiry thin out its results, so more are asked for.
    view, most = wanted.view, limit if wanted == Filter(wanted.view) else MAX_RESULTS
    most += len(access.ledger.entries.expired(view, view.day))
    by_meaning = embeddings.is_on(access.store)
    ranked = access.store.index().search(query, view, max(most, _FUSED) if by_meaning else most)
    scores = dict(embeddings.fused(access, query, view, ranked, most) if by_meaning else ranked)
    entries = list(filter(wanted.admits, access.ledger.entries.live(list(scores), view)))
    return [Hit(entry, snippet(entry.text, query), scores[entry.id]) for entry in entries[:limit]]


def related(
    access: Access, changes: Sequence[Change], *, thorough: bool = False, waiting: bool = False
) -> tuple[Related, ...]:
    """Entries that are like the one new text of a plan: stored ones, and if asked for, `waiting` ones.

    A `thorough` search, for a person who is about to be asked, uses more words and reads every candidate.
    """
    from wellkept.search.text.query import gist
    from wellkept.search.text.similarity import closest

    written = [change.after for change in changes if change.after and not change.removes]
    if len(written) != 1:
        return ()
    text, own = written[0].text, {change.entry.id for change in changes}
    entries, index = access.ledger.entries, access.store.index()
    query = gist(text, 24 if thorough else 8)
    matches = index.matches(query, access.view, 8 if thorough else 5, current=False)
    candidates = entries.live([key for key, _match in matches], access.view)
    candidates += [entry for _key, entry in index.lagging() if entry and access.view.shows(entry)]
    stored = list({entry.id: entry for entry in candidates if entry.id not in own}.values())
    found = [
        Related(stored[at], "repeats" if how == "repeats" else "similar")
        for at, how in closest(text, [entry.text for entry in stored], None if thorough else query)
    ][:MAX_RELATED]
    others = _waiting(access, written[0]) if waiting else []
    for at, _how in closest(text, [entry.text for _id, entry in others], query)[:MAX_RELATED]:
        proposal_id, entry = others[at]
        if words(entry.text) == words(text):  # it is shown as a variant
            continue
        # A host may upload an agent's question and a command's answer, and this text is not approved.
        may_read = thorough and access.caller.kind == "person"
        shown = entry if may_read else Entry(id=entry.id, title="", text="")
        found.append(Related(shown, "similar", proposal_id))
    return tuple(found)


def _waiting(access: Access, new: Entry) -> list[tuple[str, Entry]]:
    latest = access.ledger.proposals.latest_short(access.view, _WAITING_COMPARED)
    texts = ((each.id, each.plan.new_text.entry) for each in latest if each.plan.new_text)
    return [(key, entry) for key, entry in texts if entry.text != new.text and entry.id != new.id]
