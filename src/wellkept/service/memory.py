"""Memory: every front end's one door."""

import builtins
import copy
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from msgspec.structs import replace

from wellkept.config import config_path, find_home, load_config
from wellkept.errors import WellkeptError
from wellkept.locales import _, speaking
from wellkept.model import (
    Approver,
    Caller,
    Confidence,
    Draft,
    Entry,
    Hit,
    LogRow,
    Page,
    Plan,
    Problem,
    Progress,
    Proposal,
    Purged,
    Request,
    Scope,
    Track,
    Usage,
    Written,
)
from wellkept.rules import budgets, operations, validation
from wellkept.rules.times import iso
from wellkept.service import audit, notices
from wellkept.service.access import Access, grant
from wellkept.service.history import log
from wellkept.service.recall import search, snapshot, stale_paths
from wellkept.service.writes import gate, inbox, outside_edits
from wellkept.service.writes.planning import Planner, action_of
from wellkept.store.ledger.entries import Filter
from wellkept.store.store import Store

T = TypeVar("T")
StrPath = str | os.PathLike[str]


class Memory:
    """One caller's memory. By default the caller is an agent in `workspace`, so its writes follow policy."""

    def __init__(
        self,
        home: StrPath | None = None,
        *,
        workspace: StrPath | None = None,
        approver: Approver | None = None,
        config: Mapping[str, Any] | None = None,
        config_origin: str = "config",
        caller: Caller | None = None,
        progress: Progress | None = None,
        read_only: bool = False,
    ) -> None:
        self.home = find_home(home)
        self.config = load_config(self.home, config, config_origin)
        self.caller = caller or Caller(workspace=str(Path.cwd()))
        if workspace is not None:
            self.caller = replace(self.caller, workspace=str(Path(workspace).absolute()))
        self._approver = approver
        self._everywhere = False
        with speaking(self.config.language):
            if not self.config.enabled:
                message = _("Memory is switched off (`enabled: false`; see {path}).")
                raise WellkeptError("MEMORY_DISABLED", message.format(path=config_path(self.home)))
            self._store = Store(self.home, self.config, read_only=read_only, progress=progress)
            self.vault = self._store.vault.root
            try:
                with self.access(look=False):
                    self._store.require_vault()
                    outside_edits.reconsider_problems(self._store)
                    log.prune(self._store)
            except BaseException:
                self.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def acting_as(self, caller: Caller, approver: Approver | None = None) -> Self:
        """The same open store, for another caller."""
        other = copy.copy(self)
        other.caller, other._approver, other._everywhere = caller, approver, False
        return other

    def everywhere(self) -> Self:
        """The same caller, seeing every workspace."""
        if not self.caller.roams:
            with speaking(self.config.language):
                raise WellkeptError("OWNER_ONLY", _("Other workspaces are out of reach from here."))
        other = copy.copy(self)
        other._everywhere = True
        return other

    @contextmanager
    def access(self, *, look: bool = True, thorough: bool = False) -> Iterator[Access]:
        """For the service's own modules: the store, in step with the files unless `look` is off."""
        with speaking(self.config.language), self._store.use():
            outside_edits.adopt(self._store)
            access = grant(self._store, self.caller, self._approver, everywhere=self._everywhere)
            if look:
                outside_edits.notice(self._store, access.view, thorough=thorough)
            yield access

    # Writing

    def write(self, operation: operations.Operation) -> Written:
        """Any write, with all that it changed and, for an agent, the entries that it may have to update."""
        return self._write(operation, relate=self.caller.kind == "agent")

    def add(
        self, text: str, *, track: Track = "user", scope: Scope = "workspace", tags: Sequence[str] = ()
    ) -> Entry:
        """Store a fact."""
        return self._one(
            operations.Add(Draft(text=text, pinned=True, track=track, scope=scope, tags=_many(tags)))
        )

    def save(
        self,
        title: str,
        body: str,
        *,
        scope: Scope = "workspace",
        track: Track = "agent",
        tags: Sequence[str] = (),
        confidence: Confidence = "medium",
    ) -> Entry:
        """Store a note."""
        draft = Draft(
            title=title, text=body, track=track, scope=scope, tags=_many(tags), confidence=confidence
        )
        return self._one(operations.Add(draft))

    def seed(self, drafts: Iterable[Draft]) -> list[Entry]:
        return list(self._write(operations.Seed(tuple(drafts))).entries)

    def replace(self, match: str, text: str, *, track: Track = "user", scope: Scope = "workspace") -> Entry:
        return self._one(operations.Replace(match, text, track=track, scope=scope))

    def remove(self, match: str, *, track: Track = "user", scope: Scope = "workspace") -> Entry:
        return self._one(operations.Remove(match, track=track, scope=scope))

    def consolidate(
        self, matches: Sequence[str], text: str, *, track: Track = "user", scope: Scope = "workspace"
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
    ) -> Entry:
        return self._one(
            operations.Update(id, title, body, None if tags is None else _many(tags), confidence)
        )

    def pin(self, id: str) -> Entry:
        return self._one(operations.Update(id, pinned=True))

    def unpin(self, id: str) -> Entry:
        return self._one(operations.Update(id, pinned=False))

    def forget(self, id: str) -> Entry:
        return self._one(operations.Forget(id))

    def restore(self, id: str) -> Entry:
        return self._one(operations.Restore(id))

    def undo(self, change_id: str | None = None) -> Written:
        return self._write(operations.Undo(change_id))

    def _one(self, operation: operations.Operation) -> Entry:
        return self._write(operation).entries[0]

    def _write(self, operation: operations.Operation, *, relate: bool = False) -> Written:
        action = action_of(operation)
        return gate.submit(self.access, action, lambda access: Planner(access).plan(operation), relate=relate)

    # Reading

    def get(self, id: str, *, archived: bool = False, recall: bool = True) -> Entry:
        """An entry by id or unique prefix. With `archived`, it may be in the archive."""
        return self._read(
            lambda access: access.entry(id, archived=None if archived else False),
            lambda entry: [entry],
            recall,
        )

    def list(
        self,
        *,
        scope: Scope | None = None,
        track: Track | None = None,
        pinned: bool | None = None,
        tag: str | None = None,
        archived: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> Page:
        """Newest first."""

        def fetch(access: Access) -> Page:
            validation.check_query(tag or "", limit, track)
            wanted = Filter(access.within(scope), pinned, track, tag, archived)
            entries = access.ledger.entries
            return Page(tuple(entries.newest(wanted, limit, offset)), entries.count(wanted))

        return self._read(fetch, lambda page: page.entries[:50], recall=False)

    def query(
        self,
        text: str = "",
        *,
        track: Track | None = None,
        scope: Scope | None = None,
        limit: int | None = None,
        recall: bool = True,
    ) -> Page:
        """Entries that hold a substring, the most recalled first."""

        def fetch(access: Access) -> Page:
            validation.check_query(text, limit, track)
            wanted = Filter(access.within(scope), track=track, substring=text)
            most = min(limit or self.config.max_entries_per_query, validation.MAX_RESULTS)
            return access.ledger.entries.most_recalled(wanted, most)

        return self._read(fetch, lambda page: page.entries, recall)

    def search(
        self, query: str, *, scope: Scope | None = None, limit: int = 8, recall: bool = True
    ) -> builtins.list[Hit]:
        """The best matches first."""

        def fetch(access: Access) -> list[Hit]:
            validation.check_query(query, limit)
            return search.search(access, query, access.within(scope), min(limit, validation.MAX_RESULTS))

        return self._read(fetch, lambda hits: [hit.entry for hit in hits], recall)

    def _read(
        self, fetch: Callable[[Access], T], entries_of: Callable[[T], Sequence[Entry]], recall: bool
    ) -> T:
        with self.access() as access:
            result = fetch(access)
            if outside_edits.recheck(self._store, entries_of(result)):
                result = fetch(access)
            if recall:
                audit.record_recall(access, entries_of(result))
            return result

    def recalled(self, entries: Sequence[Entry]) -> None:
        """Count entries as recalled, for a caller that read with `recall=False` and then chose some."""
        with self.access(look=False) as access:
            audit.record_recall(access, entries)

    def hints(self, message: str) -> builtins.list[Entry]:
        """Notes that match a person's message strongly, and that this session has not seen."""
        with self.access() as access:
            return search.hints(access, message)

    def vanished(self, entry: Entry) -> builtins.list[str]:
        """The files of its workspace that an entry cites and that are gone."""
        if not stale_paths.paths_in(entry):
            return []
        with self.access(look=False) as access:
            return stale_paths.vanished(access, entry)

    def tags(self) -> dict[str, int]:
        with self.access() as access:
            return access.ledger.entries.tags(access.view)

    def budgets(self) -> builtins.list[Usage]:
        with self.access() as access:
            facts = access.ledger.entries.facts(access.view)
        return budgets.report(facts, self.config.budgets, apart=self._everywhere)

    def usage(self, track: Track, scope: Scope) -> Usage:
        return next(usage for usage in self.budgets() if (usage.track, usage.scope) == (track, scope))

    def record(self, entry: Entry) -> dict[str, Any]:
        """An entry as JSON output shows it."""
        return {
            "id": entry.id,
            "title": entry.title,
            "text": entry.text,
            "path": str(self.vault / entry.path),
            "pinned": entry.pinned,
            "track": entry.track,
            "scope": entry.scope,
            "projectPath": entry.project_path or None,
            "agent": entry.preset or None,
            "tags": list(entry.tags),
            "confidence": entry.confidence,
            "source": entry.source,
            "version": entry.version,
            "createdAt": iso(entry.created_at),
            "updatedAt": iso(entry.updated_at),
            "archivedAt": None if entry.archived_at is None else iso(entry.archived_at),
            "recallCount": entry.recall_count,
        }

    # Sessions

    def snapshot(self, *, inherit: str | None = None, max_bytes: int | None = None) -> str:
        """The text for the prompt, frozen for the caller's session. A fork inherits its parent's."""
        with self.access() as access:
            return snapshot.give(access, inherit, max_bytes)

    def snapshot_given(self, session: str) -> str | None:
        with self.access(look=False) as access:
            return snapshot.given(access, session)

    def session_caller(self, session: str) -> Caller | None:
        with self.access(look=False) as access:
            return snapshot.session_caller(access, session)

    # The inbox

    def inbox(self, *, dismissed: bool = False) -> builtins.list[Proposal]:
        with self.access(thorough=True) as access:
            return inbox.items(access, dismissed=dismissed)

    def waiting(self, *, look: bool = True) -> int:
        """How many items wait. Without `look`, outside edits that nothing has noticed yet are not counted."""
        with self.access(look=look) as access:
            return access.ledger.proposals.count_items(inbox.reach(access))

    def proposal(self, id: str) -> Proposal:
        with self.access() as access:
            return inbox.find(access, id)

    def request(self, plan: Plan) -> Request:
        """A plan as it is put to a person."""
        return gate.request_for(lambda: self.access(look=False), plan, self.config.language)

    def approve(self, id: str, *, text: str | None = None) -> Written:
        with self.access() as access:
            return inbox.approve(access, id, text)

    def dismiss(self, id: str) -> Proposal:
        """Say no, and do not be asked about that text again."""
        with self.access() as access:
            return inbox.dismiss(access, id)

    def lift(self, id: str) -> Proposal:
        with self.access() as access:
            return inbox.lift(access, id)

    def propose_summary(self, text: str) -> Proposal | None:
        with self.access() as access:
            return inbox.propose_summary(access, text)

    def outside_edits(self, *, look: bool = True) -> dict[str, Proposal]:
        """The edits that wait, by entry id."""
        with self.access(look=look) as access:
            access.require_person()
            return {
                edit.plan.changes[0].entry.id: edit
                for edit in access.ledger.proposals.edits(inbox.reach(access))
            }

    def file_text(self, id: str) -> str:
        """An entry's file as it is now, approved or not."""
        with self.access() as access:
            access.require_person()
            return outside_edits.file_text(self._store, access.entry(id))

    def problems(self, *, look: bool = True) -> builtins.list[Problem]:
        """Files that cannot be used."""
        with self.access(look=look) as access:
            return outside_edits.problems(self._store, access.view)

    def notices(self) -> builtins.list[str]:
        """What the person has not been told yet."""
        with self.access(look=False) as access:
            return notices.take(access.ledger) if self.caller.kind == "person" else []

    # History

    def log(
        self, id: str | None = None, *, limit: int | None = None, offset: int = 0
    ) -> builtins.list[LogRow]:
        """Newest first."""
        with self.access() as access:
            return log.log(access, id, limit, offset)

    def shown_to(self, id: str) -> builtins.list[str]:
        with self.access(look=False) as access:
            return access.ledger.sessions.shown_to(log.known_id(access, id))

    def revision(self) -> int:
        """A number that changes whenever anything is logged."""
        with self.access() as access:
            return access.ledger.chain.head()[0]

    def purge(self, id: str) -> Purged:
        from wellkept.service.history.purge import purge

        with self.access(thorough=True) as access:
            return purge(access, id)

    def verify(self) -> builtins.list[str]:
        """The faults in the ledger and between it and the vault."""
        from wellkept.service.history.verify import verify

        with self.access(look=False) as access:
            return verify(access)


def _many(values: Sequence[str]) -> tuple[str, ...]:
    """A lone string is one value, not a sequence of letters."""
    return (values,) if isinstance(values, str) else tuple(values)
