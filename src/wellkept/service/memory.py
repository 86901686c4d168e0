"""Memory: every front end's one door.

Hooks and searches start a process each and only read, so the modules that write load at first use.
"""

import builtins
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from wellkept import model
from wellkept.config import cache_settings, config_path, find_home, load_config
from wellkept.errors import WellkeptError
from wellkept.locales import _, speaking
from wellkept.model import Caller, Confidence, Draft, Entry, Proposal, Scope, Stored, Track
from wellkept.rules import operations
from wellkept.service.client import ask_approver, enter
from wellkept.service.history import log
from wellkept.service.reader import Reader
from wellkept.service.writes import outside_edits
from wellkept.store.store import Store

StrPath = str | os.PathLike[str]
_ABOUT_MISSING = operations.Recover | operations.Delete | operations.Restore | operations.Several


class Memory(Reader):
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
        defer_scans: bool = False,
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
        store = Store(folder, settings, read_only=read_only, defer_scans=defer_scans, progress=progress)
        super().__init__(store, caller, approver)
        try:
            with enter(self, look=False) as access:
                access.store.require_vault()
                outside_edits.reconsider_problems(access.store)
                log.prune(access.store)
                if not store.read_only:
                    cache_settings(folder)
        except BaseException:
            self.close()
            raise

    # Writing

    def submit(self, operation: operations.Operation, *, attended: bool = False) -> model.Outcome:
        """Any write. A front end that can ask says `attended`, puts the question, and calls `conclude`."""
        from wellkept.service.history import undo
        from wellkept.service.writes import gate
        from wellkept.service.writes.planning import Planner, action_of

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

    # The inbox

    def inbox(self, *, dismissed: bool = False, thorough: bool = True) -> builtins.list[Proposal]:
        """If `thorough`, it first scans for outside edits even the folders that are being watched."""
        from wellkept.service.writes import inbox

        with enter(self, thorough=thorough) as access:
            return inbox.items(access, dismissed=dismissed)

    def proposal(self, id: str) -> Proposal:
        from wellkept.service.writes import inbox

        with enter(self) as access:
            return inbox.find(access, id)

    def as_edited(self, proposal: Proposal, edit: model.Edit) -> Proposal:
        """What approving it with this edit would do. It changes nothing."""
        from wellkept.service.writes.planning import Planner

        with enter(self) as access:
            access.require_person()
            return Proposal(Planner(access).edited(proposal.plan, edit), proposal.created_at)

    def reopen(self, plan: model.Plan) -> Proposal:
        from wellkept.service.writes import gate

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
        from wellkept.service.writes import gate, inbox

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
        from wellkept.service.writes import dismissals, inbox

        with enter(self) as access, access.store.locked():
            proposal = inbox.find(access, id, dismissed=True)
            dismissals.lift(access, [each.plan for each in (proposal, *proposal.variants)])
            return proposal

    def propose_summary(self, text: str) -> Proposal | None:
        from wellkept.service.writes import summaries

        with enter(self) as access:
            return summaries.propose(access, text)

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
        """Newest first. Without `reads`, it leaves out reads and the person's own refused commands."""
        with enter(self) as access:
            return log.log(access, id, limit, offset, reads)

    def merged_with(self, row: model.LogRow) -> builtins.list[Entry]:
        with enter(self, look=False) as access:
            return log.merged_with(access, row)

    def entries(self, ids: Iterable[str]) -> builtins.list[Entry]:
        """The entries that still exist and are in view, archived or not. It does not count as recall."""
        with enter(self, look=False) as access:
            access.require_person()
            return [
                entry for id in ids if (entry := access.ledger.entries.get(id)) and access.view.admits(entry)
            ]

    def whole_id(self, prefix: str) -> str:
        """The whole id of an entry that is stored, was stored, or was only proposed."""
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
