"""Notes that a session is given unasked: those that match a message, and those that name a file."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from wellkept.model import Entry, Offer
from wellkept.rules import file_patterns, offers
from wellkept.rules.times import now
from wellkept.service import audit
from wellkept.service.access import Access
from wellkept.service.recall import embeddings, stale_paths
from wellkept.store.ledger.sessions import Way
from wellkept.store.vault.workspaces import checkout_of

MAX_FILES = 50  # of one tool call
MAX_BY_PATH = 24  # notes in one session, or wide patterns would bring some at every step


def hinted(access: Access, message: str, *, with_text: bool = True) -> list[Entry]:
    """Notes that match a message strongly and would tell the session something new, best first."""
    from wellkept.search.lexical import hints

    embeddings.wake(access.store, access.view)
    if not access.config.hints:
        return []
    index, view = access.store.index(), access.view
    ids = hints.best(message, lambda query, limit: index.matches(query, view, limit))
    notes = [entry for entry in access.ledger.entries.live(ids, view) if not entry.pinned]
    # A session that has had only the title of the best one can still gain its text.
    gaining = [
        note for note in notes[:1] if with_text and offers.is_short(note) and not _has_read(access, note)
    ]
    return [note for note in notes if note in gaining or not _has_met(access, note)]


def for_message(access: Access, notes: Sequence[Entry]) -> Offer:
    whole = [note.id for note in notes[:1] if offers.is_short(note)]
    return offers.for_message(notes, whole, _outdated(access, notes))


def matching(access: Access, paths: Sequence[str]) -> list[Entry]:
    """The notes whose `paths` match one of the files and that the session lacks, the most exact first."""
    ledger, session = access.ledger, access.caller.reader
    patterned = ledger.entries.with_paths(access.view)
    brought = ledger.sessions.brought_by_path(session) if session else []
    if not patterned or len(brought) >= MAX_BY_PATH:
        return []
    files = _spellings(access, paths[:MAX_FILES])
    closeness = {seq: file_patterns.closeness(patterns, files) for seq, patterns in patterned}
    rows = sorted(filter(closeness.get, closeness), key=lambda seq: -closeness[seq])
    entries = ledger.entries.in_rows(rows[: 4 * MAX_BY_PATH])
    return [entry for entry in entries if entry.id not in brought and not _has_read(access, entry)]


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
    return bool(session) and access.ledger.sessions.was_pointed_to(entry.id, session)


def _has_read(access: Access, entry: Entry) -> bool:
    session = access.caller.reader
    return bool(session and access.ledger.sessions.last_read(entry, session))


def _outdated(access: Access, notes: Iterable[Entry]) -> set[str]:
    return {note.id for note in notes if stale_paths.vanished(access, note)}


def _spellings(access: Access, paths: Sequence[str]) -> list[list[str]]:
    """Each file as a pattern may name it: from the session's folder, or from its work tree's top."""
    folder = access.caller.workspace
    if not (folder and access.workspace):
        return []
    checkout = checkout_of(folder)
    bases = {Path(os.path.realpath(base)) for base in (folder, checkout.top if checkout else folder)}
    names = set()
    for path in (each for each in paths if "\0" not in each):
        named = os.path.normpath(Path(folder, os.path.expanduser(path)))  # noqa: PTH111 (it never raises)
        # A file in the project may be a link to elsewhere, and the project's own folder may be a link.
        if Path(named).is_relative_to(folder):
            names.add(str(Path(named).relative_to(folder)))
        real = Path(os.path.realpath(named))
        for base in filter(real.is_relative_to, bases):
            names.add(str(real.relative_to(base)))
    return [file_patterns.parts_of(name) for name in sorted(names)]
