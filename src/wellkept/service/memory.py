"""Memory: every front end's one door."""

import builtins
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, TypeVar, Unpack

from msgspec.structs import replace

from wellkept import model
from wellkept.config import config_path, find_home, load_config
from wellkept.errors import WellkeptError
from wellkept.locales import _, speaking
from wellkept.model import Caller, Confidence, Draft, Entry, Hit, Page, Proposal, Scope, Stored, Track
from wellkept.rules import budgets, operations, validation
from wellkept.rules.filters import Filters
from wellkept.rules.snapshot_parts import Room
from wellkept.rules.times import iso
from wellkept.service import audit, notices
from wellkept.service.access import Access
from wellkept.service.client import Client, ask_approver, enter
from wellkept.service.history import log, undo
from wellkept.service.learning import turns
from wellkept.service.recall import offers, search, snapshot, stale_paths
from wellkept.service.writes import dismissals, gate, inbox, outside_edits, summaries
from wellkept.service.writes.planning import Planner, action_of
from wellkept.store.store import Store

T = TypeVar("T")
EntriesOf = Callable[[T], Sequence[Entry]]
StrPath = str | os.PathLike[str]
_ABOUT_MISSING = operations.Recover | operations.Delete | operations.Restore | operations.Several


class Memory(Client):
    """One caller's memory. By default the caller is an agent in `workspace`, so its writes follow policy."""

    def __init__(
        self,
        home: StrPath | None = None,
        *,
        workspace: StrPath | None = None,
        approver: model.Approver | None = None,
        config: Mapping[str, Any] | None = None,
        config_origin: str = "config",
        caller: Caller | None = None,
        progress: model.Progress | None = None,
        read_only: bool = False,
    ) -> None:
        folder = find_home(home)
        settings = load_config(folder, config, config_origin)
        caller = caller or Caller(workspace=str(Path.cwd()))
        if workspace is not None:
            caller = replace(caller, workspace=str(Path(workspace).absolute()))
        if not settings.enabled:
            with speaking(settings.language):
                message = _("Memory is switched off (`enabled: false`; see {path}).")
            raise WellkeptError("MEMORY_DISABLED", message.format(path=config_path(folder)))
        super().__init__(Store(folder, settings, read_only=read_only, progress=progress), caller, approver)
        try:
            with enter(self, look=False) as access:
                access.store.require_vault()
                outside_edits.reconsider_problems(access.store)
                log.prune(access.store)
        except BaseException:
            self.close()
            raise

    # Writing

    def submit(self, operation: operations.Operation, *, attended: bool = False) -> model.Outcome:
        """Any write. A front end that can ask says `attended`, puts the question, and calls `conclude`."""
        attended = attended or self.approver is not None
        is_about_missing = isinstance(operation, _ABOUT_MISSING)
        with enter(self, thorough=is_about_missing) as access:
            try:
                if isinstance(operation, operations.Undo):
                    planned = undo.prepare(access, operation)
                else:
                    planned = Planner(access).plan(operation)
            except WellkeptError as error:
                return gate.refuse(access, action_of(operation), error)
            if not isinstance(planned, model.Plan):
                return undo.take_back(access, planned)
            outcome = gate.submit(access, planned, attended=attended)
        return ask_approver(self, outcome)

    def write(self, operation: operations.Operation) -> Stored:
        return self.require_stored(self.submit(operation))

    def add(
        self,
        text: str,
        *,
        track: Track = "user",
        scope: Scope = "workspace",
        tags: Sequence[str] = (),
        cues: Sequence[str] = (),
        paths: Sequence[str] = (),
        expires: str | date = "",
    ) -> Entry:
        """Store a fact."""
        draft = Draft(text=text, pinned=True, track=track, scope=scope, tags=_many(tags))
        return self._one(operations.Add(replace(draft, **_triggers(cues, paths, expires))))

    def save(
        self,
        title: str,
        body: str,
        *,
        scope: Scope = "workspace",
        track: Track = "agent",
        tags: Sequence[str] = (),
        confidence: Confidence = "medium",
        cues: Sequence[str] = (),
        paths: Sequence[str] = (),
        expires: str | date = "",
    ) -> Entry:
        """Store a note."""
        draft = Draft(
            title=title, text=body, track=track, scope=scope, tags=_many(tags), confidence=confidence
        )
        return self._one(operations.Add(replace(draft, **_triggers(cues, paths, expires))))

    def seed(self, drafts: Iterable[Draft]) -> list[Entry]:
        return list(self.write(operations.Seed(tuple(drafts))).entries)

    def replace(
        self, match: str, text: str, *, track: Track | None = None, scope: Scope | None = None
    ) -> Entry:
        return self._one(operations.Replace(match, text, track=track, scope=scope))

    def remove(self, match: str, *, track: Track | None = None, scope: Scope | None = None) -> Entry:
        return self._one(operations.Remove(match, track=track, scope=scope))

    def consolidate(
        self, matches: Sequence[str], text: str, *, track: Track | None = None, scope: Scope | None = None
    ) -> Entry:
        return self._one(operations.Consolidate(_many(matches), text, track=track, scope=scope))

    def update(
        self,
        id: str,
        *,
        title: str | None = None,
        body: str | None = None,
        tags: Sequence[str] | None = None,
        confidence: Confidence | None = None,
        cues: Sequence[str] | None = None,
        paths: Sequence[str] | None = None,
        expires: str | date | None = None,
    ) -> Entry:
        new_tags = None if tags is None else _many(tags)
        return self._one(
            operations.Update(id, title, body, new_tags, confidence, **_triggers(cues, paths, expires))
        )

    def pin(self, id: str) -> Entry:
        return self._one(operations.Update(id, pinned=True))

    def unpin(self, id: str) -> Entry:
        return self._one(operations.Update(id, pinned=False))

    def move(self, id: str, scope: Scope) -> Entry:
        return self._one(operations.Update(id, scope=scope))

    def forget(self, id: str) -> Entry:
        return self._one(operations.Forget(id))

    def restore(self, id: str) -> Entry:
        return self._one(operations.Restore(id))

    def recover(self, ids: Sequence[str] | None = None) -> Stored:
        """Write missing files again: those named, or all that are in view."""
        return self.write(operations.Recover(None if ids is None else _many(ids)))

    def confirm_deleted(self, ids: Sequence[str] | None = None) -> Stored:
        """Say that missing files were meant to go: those named, or all that are in view."""
        return self.write(operations.Delete(None if ids is None else _many(ids)))

    def undo(self, change_id: str | None = None) -> Stored:
        return self.write(operations.Undo(change_id))

    def _one(self, operation: operations.Operation) -> Entry:
        return self.write(operation).entries[0]

    # Reading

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
        """What is fetched, once its files are known to be as the ledger has them."""
        result = fetch(access)
        return fetch(access) if outside_edits.recheck(self._store, entries_of(result)) else result

    def recalled(self, entries: Sequence[Entry], excerpts: Collection[str] = ()) -> None:
        """Count entries as recalled, for a caller that read with `recall=False` and then chose some.

        `excerpts` are the ids of those that it passed on only in part.
        """
        with enter(self, look=False) as access:
            audit.record_recall(access, entries, [entry for entry in entries if entry.id not in excerpts])

    def hints(self, message: str) -> builtins.list[Entry]:
        """Notes that match a person's message strongly, and that this session has not seen."""
        with enter(self) as access:
            notes = self._checked(
                access, lambda access: offers.hinted(access, message, with_text=False), list
            )
            offers.record(access, model.Offer("hinted", ids=tuple(note.id for note in notes)))
            return notes

    def offer_for_message(self, message: str) -> model.Offer:
        """The same, worded for a model. It counts as shown only once the host calls `delivered`."""
        with enter(self) as access:
            return offers.for_message(
                access, self._checked(access, lambda access: offers.hinted(access, message), list)
            )

    def has_notes_for(self, paths: Sequence[str], *, opened: bool = False) -> bool:
        """Most files match nothing, and that needs no look at the vault."""
        with enter(self, look=False) as access:
            return bool(offers.matching(access, paths, opened=opened))

    def offer_for_files(self, paths: Sequence[str], *, opened: bool = False) -> model.Offer:
        """Likewise, the notes whose `paths` match files that the agent has read or edited.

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
        """A host passes on each message that the person types, and calls the next two at the turn's end."""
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

    def vanished(self, entry: Entry) -> builtins.list[str]:
        """The files of its workspace that an entry cites and that are gone."""
        if not stale_paths.paths_in(entry):
            return []
        with enter(self, look=False) as access:
            return stale_paths.vanished(access, entry)

    def tags(self) -> dict[str, int]:
        with enter(self) as access:
            return access.ledger.entries.tags(access.view)

    def budgets(self, preset: str | None = None) -> builtins.list[model.Usage]:
        """For a session of that preset. With none, each is as full as it is for any preset in view."""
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
            return snapshot.give(access, inherit, room if max_bytes is None else Room(max_bytes))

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

    # The inbox

    def inbox(self, *, dismissed: bool = False) -> builtins.list[Proposal]:
        with enter(self, thorough=True) as access:
            return inbox.items(access, dismissed=dismissed)

    def waiting(self, *, look: bool = True) -> int:
        """How many items wait. Without `look`, outside edits that nothing has noticed yet are not counted."""
        with enter(self, look=look) as access:
            return access.ledger.proposals.count_items(inbox.reach(access))

    def has_new_proposals(self) -> bool:
        with enter(self, look=False) as access:
            return notices.has_new_proposals(access)

    def proposal(self, id: str) -> Proposal:
        with enter(self) as access:
            return inbox.find(access, id)

    def as_edited(self, proposal: Proposal, edit: model.Edit) -> Proposal:
        """What approving it with this edit would do. It changes nothing."""
        with enter(self) as access:
            access.require_person()
            return Proposal(Planner(access).edited(proposal.plan, edit), proposal.created_at)

    def reopen(self, plan: model.Plan) -> Proposal:
        with enter(self) as access:
            return gate.reopen(access, plan)

    def decide(
        self,
        id: str,
        answer: bool,
        shown: str | None,
        only: Collection[str] | None = None,
        edit: model.Edit | None = None,
    ) -> Stored | model.Refused:
        """Say yes or no to a proposal. `shown` is its `digest` as the person saw it."""
        with enter(self) as access, access.store.locked():
            try:
                proposal = inbox.find(access, id)
            except WellkeptError as error:
                return gate.refuse(access, "approve" if answer else "dismiss", error)
            return gate.decide(access, proposal, answer, shown, only, edit)

    def approve(self, id: str, *, text: str | None = None) -> Stored:
        edit = None if text is None else model.Edit(text=text)
        return self.require_stored(self.decide(id, True, None, edit=edit))

    def dismiss(self, id: str) -> Proposal:
        """Say no, and do not be asked about that text again."""
        proposal = self.proposal(id)
        outcome = self.decide(proposal.id, False, None)
        if isinstance(outcome, model.Refused) and not outcome.said_no:
            raise outcome.error
        return proposal

    def lift(self, id: str) -> Proposal:
        """Take back a no: the proposal waits again."""
        with enter(self) as access, access.store.locked():
            proposal = inbox.find(access, id, dismissed=True)
            dismissals.lift(access, [each.plan for each in (proposal, *proposal.variants)])
            return proposal

    def propose_summary(self, text: str) -> Proposal | None:
        with enter(self) as access:
            return summaries.propose(access, text)

    def outside_edits(self, *, look: bool = True, **filters: Unpack[Filters]) -> dict[str, Proposal]:
        """The files that were added or edited outside and still wait, by entry id."""
        with enter(self, look=look) as access:
            access.require_person()
            wanted, edits = access.narrowed(**filters), access.ledger.proposals.edits(inbox.reach(access))
            files = ((edit.plan.changes[0].entry, edit) for edit in edits)
            return {entry.id: edit for entry, edit in files if not filters or wanted.admits(entry)}

    def missing(self) -> builtins.list[Entry]:
        """The entries that are withheld because their files have gone."""
        with enter(self, thorough=True) as access:
            return access.missing()

    def count_missing(self) -> int:
        """As the last read found them."""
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

    # Teams

    def preview_share(self, request: model.Share) -> model.SharePreview:
        """What `share` would do. Nothing is written."""
        from wellkept.service import sharing

        with enter(self) as access:
            return sharing.preview(access, request)

    def share(self, request: model.Share, shown: str | None) -> model.SharePreview:
        """Write entries into a team's file. `shown` is the preview's `digest` as the person saw it."""
        from wellkept.service import sharing

        with enter(self) as access:
            return sharing.share(access, request, shown)

    # History

    def log(
        self, id: str | None = None, *, limit: int | None = None, offset: int = 0, reads: bool = True
    ) -> builtins.list[model.LogRow]:
        """Newest first. Without `reads`, what was only read is left out, and so are the person's slips."""
        with enter(self) as access:
            return log.log(access, id, limit, offset, reads)

    def merged_with(self, row: model.LogRow) -> builtins.list[Entry]:
        with enter(self, look=False) as access:
            return log.merged_with(access, row)

    def entries(self, ids: Iterable[str]) -> builtins.list[Entry]:
        """Those that are still there and in view, archived or not. It is no recall."""
        with enter(self, look=False) as access:
            access.require_person()
            return [
                entry for id in ids if (entry := access.ledger.entries.get(id)) and access.view.admits(entry)
            ]

    def whole_id(self, prefix: str) -> str:
        """Of an entry that is or was stored, or was only proposed."""
        with enter(self, thorough=True) as access:
            return log.known_id(access, prefix)

    def shown_to(self, id: str) -> builtins.list[str]:
        with enter(self, look=False) as access:
            return access.ledger.sessions.shown_to(log.known_id(access, id))

    def revision(self) -> int:
        """A number that changes whenever anything is logged."""
        with enter(self) as access:
            return access.ledger.chain.head()[0]

    def purge(self, id: str) -> model.Purged:
        from wellkept.service.history.purge import purge

        with enter(self, thorough=True) as access:
            return purge(access, id)

    def verify(self) -> builtins.list[str]:
        """The faults in the ledger and between it and the vault."""
        from wellkept.service.history.verify import verify

        with enter(self, look=False) as access:
            return verify(access)


def _triggers(
    cues: Sequence[str] | None, paths: Sequence[str] | None, expires: str | date | None
) -> dict[str, Any]:
    lists = {
        key: None if values is None else _many(values) for key, values in (("cues", cues), ("paths", paths))
    }
    return {**lists, "expires": expires.isoformat() if isinstance(expires, date) else expires}


def _many(values: Sequence[str]) -> tuple[str, ...]:
    """A lone string is one value, not a sequence of letters."""
    return (values,) if isinstance(values, str) else tuple(values)
