"""Notes that a session is given unasked: those that match a message, and those that name a file."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from wellkept.model import Entry, Offer
from wellkept.rules import file_patterns, offers
from wellkept.rules.times import now
from wellkept.service import audit
from wellkept.service.access import Access
from wellkept.service.recall import embeddings, stale_paths, stated
from wellkept.store.ledger.sessions import Way
from wellkept.store.vault.checkouts import find_checkout
from wellkept.store.vault.workspaces import checkout_of

MAX_BY_PATH = 24  # notes in one session, or wide patterns would bring some at every step


def hinted(access: Access, message: str, *, with_text: bool = True) -> list[Entry]:
    """Notes that match a message strongly and would tell the session something new, best first."""
    from wellkept.search.lexical import hints
    from wellkept.search.text.query import parse

    embeddings.wake(access.store, access.view)
    if not access.config.hints:
        return []
    index, view = access.store.index(), access.view
    entries = access.ledger.entries
    found = entries.live(hints.best(message, lambda query, limit: index.matches(query, view, limit)), view)
    if not found and len(message) <= hints.TERSE:
        closest = entries.live(
            [key for key, _match in index.matches(parse(message, message=True), view, hints.MAX_HINTS)], view
        )
        found = [entry for entry in closest if hints.is_cued(message, entry.cues)]
    loaded = stated.Loaded(access)
    notes = [entry for entry in found if not (entry.pinned or loaded.has_had(entry))]
    # The best note comes again, with its text, if the session has seen only its title.
    gaining = [
        note for note in notes[:1] if with_text and offers.is_short(note) and not _has_read(access, note)
    ]
    return [note for note in notes if note in gaining or not _has_met(access, note)]


def for_message(access: Access, notes: Sequence[Entry]) -> Offer:
    whole = [note.id for note in notes[:1] if offers.is_short(note)]
    return offers.for_message(notes, whole, _outdated(access, notes))


def matching(access: Access, paths: Sequence[str], *, opened: bool) -> list[Entry]:
    """The notes whose `paths` match one of the files and that the session lacks, the most exact first."""
    ledger, session = access.ledger, access.caller.reader
    patterned = ledger.entries.with_paths(access.view)
    brought = ledger.sessions.brought_by_path(session) if session else []
    if not patterned or len(brought) >= MAX_BY_PATH:
        return []
    folder, usable = access.caller.workspace, (path for path in paths if "\0" not in path)
    names = {name for path in usable for name in _spellings(folder, path)} if folder else ()
    files = list(map(file_patterns.parts_of, names))
    closeness = {seq: file_patterns.closeness(patterns, files) for seq, patterns in patterned}
    rows = sorted(filter(closeness.get, closeness), key=lambda seq: -closeness[seq])
    entries = ledger.entries.in_rows(rows[: 4 * MAX_BY_PATH])
    loaded = stated.Loaded(access, paths if opened else ())
    lacking = (entry for entry in entries if entry.id not in brought and not _has_read(access, entry))
    return [entry for entry in lacking if not loaded.has_had(entry)]


def for_files(access: Access, notes: Sequence[Entry]) -> Offer:
    return offers.for_files(notes, _outdated(access, notes[: offers.MAX_TITLES]))


def record(access: Access, offer: Offer) -> None:
    """A note that came with its text counts as used."""
    sessions, session = access.ledger.sessions, access.caller.reader
    if shown := tuple(entry.id for entry in access.ledger.entries.live(offer.ids, access.view)):
        quoted, whole = ([key for key in shown if key in ids] for ids in (offer.quoted, offer.whole))
        with access.ledger.transaction():
            seq = audit.record(access, offer.action, audit.delivery(access.caller), shown=shown)
            sessions.note_shown(shown, session)
            sessions.note_shown(whole, session, read_at=seq)
            sessions.note_shown(quoted if offer.action == "path-matched" else (), session, Way.BY_PATH)
            sessions.count_recalls(quoted, now())


def _has_met(access: Access, entry: Entry) -> bool:
    session = access.caller.reader
    return bool(session) and access.ledger.sessions.way(entry.id, session) in (Way.POINTED_TO, Way.BY_PATH)


def _has_read(access: Access, entry: Entry) -> bool:
    session = access.caller.reader
    sessions = access.ledger.sessions
    return (
        bool(session and sessions.last_read(entry, session))
        and sessions.way(entry.id, session) != Way.COMPACTED
    )


def _outdated(access: Access, notes: Iterable[Entry]) -> set[str]:
    return {note.id for note in notes if stale_paths.vanished(access, note)}


def _spellings(folder: str, path: str) -> Iterator[str]:
    """A file as a pattern may name it: from the session's folder, or from its work tree's top."""
    # A file in the project may be a link to elsewhere, and the project's own folder may be a link.
    named = Path(os.path.normpath(Path(folder, os.path.expanduser(path))))  # noqa: PTH111 (it never raises)
    real, own = Path(os.path.realpath(named)), checkout_of(folder)
    # Agents work in other work trees of their repository too.
    tops = [
        each.top for each in (own, find_checkout(str(real.parent))) if own and each and each.root == own.root
    ]
    for file, base in ((named, folder), *((real, os.path.realpath(base)) for base in (folder, *tops))):
        if file.is_relative_to(base):
            yield str(file.relative_to(base))
