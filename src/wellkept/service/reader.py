"""The half of `Memory` that reads: entries, what a session is given, and what needs the owner."""

import builtins
from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar, Unpack

from wellkept import model
from wellkept.model import Caller, Entry, Hit, Page, Proposal, Scope, Track
from wellkept.rules import budgets, validation
from wellkept.rules.filters import Filters
from wellkept.rules.snapshot_parts import Room
from wellkept.rules.times import iso
from wellkept.service import audit, notices
from wellkept.service.access import Access
from wellkept.service.client import Client, enter
from wellkept.service.learning import turns
from wellkept.service.recall import offers, search, snapshot, stale_paths
from wellkept.service.writes import outside_edits

T = TypeVar("T")
EntriesOf = Callable[[T], Sequence[Entry]]


class Reader(Client):
    """Nothing here changes an entry."""

    # Entries

    def get(self, id: str, *, archived: bool = False, recall: bool = True) -> Entry:
        """An entry by id or unique prefix. With `archived`, it may be in the archive."""
        state = None if archived else False
        return self._read(lambda access: access.entry(id, archived=state), lambda entry: [entry], recall)

    def list(self, *, limit: int | None = None, offset: int = 0, **filters: Unpack[Filters]) -> Page:
        """Newest first."""

        def fetch(access: Access) -> Page:
            validation.check_query("", limit)
            wanted, entries = access.narrowed(**filters), access.ledger.entries
            return Page(tuple(entries.newest(wanted, limit, offset)), entries.count(wanted))

        with enter(self) as access:
            page = self._checked(access, fetch, lambda page: page.entries[:50])
            audit.record_listing(access, page.entries)
            return page

    def query(
        self, text: str = "", *, limit: int | None = None, recall: bool = True, **filters: Unpack[Filters]
    ) -> Page:
        """Entries that hold a substring, the most recalled first."""

        def fetch(access: Access) -> Page:
            validation.check_query(text, limit)
            most = min(limit or self.config.max_entries_per_query, validation.MAX_RESULTS)
            return access.ledger.entries.most_recalled(access.narrowed(text, **filters), most)

        return self._read(fetch, lambda page: page.entries, recall)

    def search(
        self, query: str, *, limit: int = 8, recall: bool = True, **filters: Unpack[Filters]
    ) -> builtins.list[Hit]:
        """The best matches first."""

        def fetch(access: Access) -> list[Hit]:
            validation.check_query(query, limit)
            most = min(limit, validation.MAX_RESULTS)
            return search.search(access, query, access.narrowed(**filters), most)

        def whole(hits: list[Hit]) -> list[Entry]:
            """A model gets only the snippets."""
            return [hit.entry for hit in hits if not self.caller.reader or hit.snippet == hit.text]

        return self._read(fetch, lambda hits: [hit.entry for hit in hits], recall, whole)

    def _read(
        self,
        fetch: Callable[[Access], T],
        entries_of: EntriesOf[T],
        recall: bool,
        whole: EntriesOf[T] | None = None,
    ) -> T:
        with enter(self) as access:
            result = self._checked(access, fetch, entries_of)
            if recall:
                audit.record_recall(access, entries_of(result), (whole or entries_of)(result))
            return result

    def _checked(self, access: Access, fetch: Callable[[Access], T], entries_of: EntriesOf[T]) -> T:
        """Fetch, check the files of the result, and fetch again if one of them had changed."""
        result = fetch(access)
        return fetch(access) if self._recheck(entries_of(result)) else result

    def build_index(self) -> None:
        """Do now what the next search would have to."""
        with enter(self, look=False) as access:
            access.store.index()

    def _recheck(self, entries: Sequence[Entry]) -> bool:
        return outside_edits.recheck(self._store, entries)

    def recalled(self, entries: Sequence[Entry], excerpts: Collection[str] = ()) -> None:
        """Count entries as recalled, for a caller that read with `recall=False` and then chose some.

        `excerpts` are the ids of those that it passed on only in part.
        """
        with enter(self, look=False) as access:
            audit.record_recall(access, entries, [entry for entry in entries if entry.id not in excerpts])

    def vanished(self, entry: Entry) -> builtins.list[str]:
        """The files of its workspace that an entry cites and that are gone."""
        if not (cited := stale_paths.paths_in(entry)):
            return []
        with enter(self, look=False) as access:
            return stale_paths.vanished(access, entry, cited)

    def tags(self) -> dict[str, int]:
        with enter(self) as access:
            return access.ledger.entries.tags(access.view)

    def budgets(self, preset: str | None = None) -> builtins.list[model.Usage]:
        """The budgets of a session with that preset. With no preset, the fullest one counts for each."""
        with enter(self) as access:
            facts = access.ledger.entries.budgeted(access.view)
        facts = [fact for fact in facts if preset is None or fact.preset in (model.SHARED, preset)]
        return budgets.report(facts, self.config.budgets, apart=self._everywhere)

    def usage(self, track: Track, scope: Scope) -> model.Usage:
        return next(usage for usage in self.budgets() if (usage.track, usage.scope) == (track, scope))

    def record(self, entry: Entry) -> dict[str, Any]:
        """An entry as JSON output shows it."""
        return {
            "id": entry.id,
            "title": entry.title,
            "text": entry.text,
            "path": self._store.vault.shown(entry.path),
            "pinned": entry.pinned,
            "track": entry.track,
            "scope": entry.scope,
            "projectPath": entry.project_path or None,
            "agent": entry.preset or None,
            "tags": list(entry.tags),
            "cues": list(entry.cues),
            "paths": list(entry.paths),
            "expires": entry.expires or None,
            "confidence": entry.confidence,
            "source": entry.source,
            "version": entry.version,
            "createdAt": iso(entry.created_at),
            "updatedAt": iso(entry.updated_at),
            "archivedAt": None if entry.archived_at is None else iso(entry.archived_at),
            "recallCount": entry.recall_count,
        }

    # Sessions

    def snapshot(
        self, *, inherit: str | None = None, max_bytes: int | None = None, room: Room | None = None
    ) -> str:
        """The text for the prompt, frozen for the caller's session. A fork inherits its parent's."""
        with enter(self) as access:
            return snapshot.give(
                access, inherit, room if max_bytes is None else Room(max_bytes), self._recheck
            )

    def facts_left_out(self) -> int:
        """How many facts the host had no room for in this session's snapshot."""
        with enter(self, look=False) as access:
            return snapshot.facts_left_out(access)

    def snapshot_left_out(self) -> None:
        """Record that the host gives this session no snapshot."""
        with enter(self, look=False) as access:
            snapshot.left_out(access)

    def snapshot_given(self, session: str) -> str | None:
        with enter(self, look=False) as access:
            return snapshot.given(access, session)

    def snapshot_outcome(self, session: str) -> str | None:
        with enter(self, look=False) as access:
            return snapshot.outcome_for(access, session)

    def session_caller(self, session: str) -> Caller | None:
        with enter(self, look=False) as access:
            return snapshot.session_caller(access, session)

    def shares_with(self, directory: str) -> bool:
        """Whether a directory is the caller's workspace, or is linked to it."""
        with enter(self, look=False) as access:
            return access.store.workspaces.resolve(directory).key in (access.view.workspaces or ())

    # Turns

    def hints(self, message: str) -> builtins.list[Entry]:
        """Notes that match a person's message strongly, and that this session has not seen."""
        with enter(self) as access:
            notes = self._checked(
                access, lambda access: offers.hinted(access, message, with_text=False), list
            )
            offers.record(access, model.Offer("hinted", ids=tuple(note.id for note in notes)))
            return notes

    def offer_for_message(self, message: str) -> model.Offer:
        """The hints, worded for a model. They count as shown only once the host calls `delivered`."""
        with enter(self) as access:
            return offers.for_message(
                access, self._checked(access, lambda access: offers.hinted(access, message), list)
            )

    def has_notes_for(self, paths: Sequence[str], *, opened: bool = False) -> bool:
        """Most files match nothing, and that needs no look at the vault."""
        with enter(self, look=False) as access:
            return bool(offers.matching(access, paths, opened=opened))

    def offer_for_files(self, paths: Sequence[str], *, opened: bool = False) -> model.Offer:
        """The notes whose `paths` match files that the agent has read or edited.

        If they were `opened` by the host's own file tool, the host has added its rule files for them.
        """
        if not self.has_notes_for(paths, opened=opened):
            return model.Offer("path-matched")
        with enter(self) as access:
            return offers.for_files(
                access,
                self._checked(access, lambda access: offers.matching(access, paths, opened=opened), list),
            )

    def delivered(self, offer: model.Offer) -> None:
        with enter(self, look=False) as access:
            offers.record(access, offer)

    def compacted(self) -> None:
        """The session's history has been summarised, so notes that it had may come again."""
        with enter(self, look=False) as access:
            access.ledger.sessions.note_compaction(self.caller.reader)

    def heard(self, message: str = "") -> None:
        """Take note of a typed message. At the turn's end the host calls `catch_request` and `look_back`."""
        with enter(self, look=False) as access:
            turns.heard(access, message)

    def catch_request(self) -> bool:
        """True if the message asked to remember something, nothing was written, and it now waits."""
        with enter(self, look=False) as access:
            return turns.catch(access)

    def look_back(self, *, printing: bool = False) -> str:
        """What to ask under `autoSavePolicy: review`. A `printing` host shows only the last answer."""
        with enter(self, look=False) as access:
            return turns.look_back(access, printing=printing)

    # What needs the owner

    def waiting(self, *, look: bool = True) -> int:
        """How many items wait. Without `look`, outside edits that nothing has noticed yet are not counted."""
        with enter(self, look=look) as access:
            return access.ledger.proposals.count_items(access.inbox_view)

    def has_new_proposals(self) -> bool:
        with enter(self, look=False) as access:
            return notices.has_new_proposals(access)

    def outside_edits(self, *, look: bool = True, **filters: Unpack[Filters]) -> dict[str, Proposal]:
        """The files that were added or edited outside and still wait, by entry id."""
        with enter(self, look=look) as access:
            access.require_person()
            wanted, edits = access.narrowed(**filters), access.ledger.proposals.edits(access.inbox_view)
            files = ((edit.plan.changes[0].entry, edit) for edit in edits)
            return {entry.id: edit for entry, edit in files if not filters or wanted.admits(entry)}

    def missing(self) -> builtins.list[Entry]:
        """The entries that are withheld because their files have gone."""
        with enter(self, thorough=True) as access:
            return access.missing()

    def count_missing(self) -> int:
        """How many files the last read found missing."""
        with enter(self, look=False) as access:
            return access.ledger.entries.count_missing(access.view)

    def expired(self) -> builtins.list[Entry]:
        """The entries that no model gets any more, as the last read found them."""
        with enter(self, look=False) as access:
            return access.expired()

    def file_text(self, id: str) -> str:
        """An entry's file as it is now, approved or not."""
        with enter(self) as access:
            access.require_person()
            return outside_edits.file_text(self._store, access.entry(id))

    def problems(self, *, look: bool = True) -> builtins.list[model.Problem]:
        """Files that cannot be used."""
        with enter(self, look=look) as access:
            return outside_edits.problems(self._store, access.view)

    def notices(self) -> builtins.list[str]:
        """What the person has not been told yet."""
        with enter(self, look=False) as access:
            return notices.take(access) if self.caller.kind == "person" else []
