"""`sync`: send what is approved to a git remote, and offer what others have sent.

Each commit is built on the remote's newest and holds only our own changes, so a change that is unreviewed or
dismissed here is never reverted there. The versions that a push or an approval will make agreed are stored
beforehand, so a sync can be killed at any point without harm.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Literal

import apsw
from msgspec import Struct

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import GLOBAL, Entry, Problem, Proposal, Refused, Stored, Waiting
from wellkept.rules.policy import policy_for
from wellkept.rules.validation import invalid
from wellkept.rules.visibility import EVERYTHING
from wellkept.service import audit
from wellkept.service.access import Access, grant
from wellkept.service.client import Client, enter
from wellkept.service.sync.batch import Batch
from wellkept.service.sync.merge import Comparison, Push, compare
from wellkept.service.sync.remote import MARKER_NAME, Reader, Remote
from wellkept.service.workspaces.links import ARRIVED_LABEL
from wellkept.service.writes import gate
from wellkept.store import database, files
from wellkept.store.git import Repository, clean_remote, failed, without_credentials
from wellkept.store.ledger.sync_state import ACTION

MAX_PUSHES = 8

_LAST_COMMIT = "sync-commit"

Outcome = Literal["nothing", "waiting", "applied", "off"]


class Report(Struct, kw_only=True):
    """What one sync did."""

    remote: str  # without credentials
    sent: int = 0
    push_error: str | None = None
    incoming: int = 0
    outcome: Outcome = "nothing"
    change: str | None = None  # the batch's id, in the inbox or in the log
    dismissed: int = 0  # left out, because they were dismissed before
    refused_by: str | None = None  # the setting that is `off` for some or all
    conflicts: list[Entry] = []
    unpinned: list[Entry] = []
    problems: list[Problem] = []
    unsent: list[Problem] = []  # entries that no other machine would take
    elsewhere: list[str] = []  # projects in the batch that this home has never known


def sync(memory: Client, remote: str | None = None, *, interactive: bool = False) -> Report:
    """With no remote, the last one is used. Git may ask for a password only if `interactive`."""
    with enter(memory.everywhere(), look=False) as access:
        access.require_person()
        access.store.require_writable()
        # The guards that keep agents from the ledger also cover every path that starts with its name.
        folder = access.store.ledger_path.with_name(f"{access.store.ledger_path.name}.sync")
        saved = folder / "remote"
        with _sync_lock(folder / "lock"):
            for leftover in files.leftovers(folder):
                leftover.unlink()
            address = clean_remote(_saved_remote(saved) if remote is None else remote)
            repository = Repository(memory.vault, address, interactive=interactive)
            repository.prepare()
            return _Sync(memory, repository, address, saved).run()


def _saved_remote(file: Path) -> str:
    if not file.exists():
        advice = _("Name the remote the first time: `wellkept sync REMOTE`. An empty git repository will do.")
        raise invalid(advice)
    return file.read_text(encoding="utf-8", errors="replace").strip()


@contextmanager
def _sync_lock(path: Path) -> Iterator[None]:
    with closing(database.open_lock(path)) as lock:
        lock.set_busy_handler(None)
        try:
            lock.execute("BEGIN IMMEDIATE")
        except apsw.BusyError:
            raise failed(_("Another sync is running. Try again when it has finished.")) from None
        yield


class _Sync:
    def __init__(self, memory: Client, repository: Repository, address: str, saved: Path) -> None:
        self._owner = memory.everywhere()
        self._repository = repository
        self._address = address
        self._saved = saved
        self._reader = Reader(repository, memory.config)
        self._report = Report(remote=without_credentials(address))
        self._has_received = False

    def run(self) -> Report:
        head, refusal = self._send(self._repository.fetch())
        if not self._has_received:  # even if the push failed, as it does on a read-only remote
            with enter(self._owner, look=False) as access, self._compared(access, head) as compared:
                self._receive(access, *compared)
        if head:
            self._repository.mark_synced(head)
        self._report.push_error = refusal
        return self._report

    def _send(self, head: str | None) -> tuple[str | None, str | None]:
        """The remote's newest commit afterwards, and why the push failed if it did."""
        for _attempt in range(MAX_PUSHES):
            with enter(self._owner, thorough=True) as access:
                with self._compared(access, head) as (remote, comparison):
                    push = Push(access, remote, comparison)
                    if not (push.files or comparison.outgoing or comparison.conflicts):
                        self._receive(access, remote, comparison)  # nothing to send, so reuse it
                        return head, None
                commit = self._repository.commit(head, push.files) if push.files else head
                listing = self._repository.listing(commit) if push.files else remote.listing
                pairs = push.pairs({path: blob.id for path, blob in listing.items()})
                self._report.conflicts = [each.ours for each in comparison.conflicts if each.ours]
                with access.ledger.transaction(durable=True):
                    if commit is None or listing == remote.listing:
                        access.ledger.synced.agree(pairs)
                        return head, None
                    access.ledger.synced.note_push(commit, pairs)
                try:
                    self._repository.push(commit)
                except WellkeptError as error:
                    before, head = head, self._repository.fetch()
                    if head == before:
                        return head, error.message
                    continue  # another machine pushed first
                self._report.sent = len(comparison.outgoing) + len(comparison.conflicts)
                detail = {"commit": commit, "entries": str(self._report.sent)}
                audit.record(access, "push", "done", workspace=GLOBAL, decided_by="person", detail=detail)
                return commit, None
        return head, _("The remote kept changing while this sync tried to push. Run it again.")

    def _receive(self, access: Access, remote: Remote, comparison: Comparison) -> None:
        report, self._has_received = self._report, True
        batch = Batch(access, remote, comparison)
        known = {*access.store.workspaces.paths(), *chain(*access.ledger.links())}
        known.update(access.workspace.aliases if access.workspace else ())
        with access.ledger.transaction(durable=True):
            access.ledger.synced.note_offers(batch.pairs())
            access.ledger.synced.note_twins(batch.twins)
            if batch.refused_by:
                audit.record(access, f"{ACTION}-denied", "off", workspace=GLOBAL, decided_by=batch.refused_by)
            for key, label in remote.labels.items():
                access.ledger.set(ARRIVED_LABEL.format(key=key), label.as_file().decode())
        report.outcome, report.change = self._offer(access, batch)
        offered = {change.entry.id: change.entry for change in batch.changes}
        report.incoming, report.dismissed = len(offered), batch.dismissed
        report.refused_by, report.unpinned = batch.refused_by, batch.unpinned
        report.conflicts += [offered[each.id] for each in comparison.contested if each.id in offered]
        report.unsent = comparison.unsent
        report.problems = [*comparison.problems.values(), *batch.problems]
        paths = {entry.project_path for entry in offered.values() if entry.workspace not in known}
        report.elsewhere = sorted(paths - {""})

    def _offer(self, access: Access, batch: Batch) -> tuple[Outcome, str | None]:
        """Submit the batch. At most one waits in the inbox, so it replaces an earlier one."""
        proposals, plan = access.ledger.proposals, batch.plan(batch.changes)
        pending = chain(*proposals.items(EVERYTHING).values())
        waiting = [each for each in pending if each.plan.origin == "sync"]
        is_same = [each.digest for each in waiting] == [Proposal(plan, 0).digest]
        if is_same and policy_for(plan, access.config)[0] == "ask":
            return "waiting", waiting[0].id
        with access.ledger.transaction():
            for each in waiting:
                proposals.remove([each.id])
                audit.record(access, f"{ACTION}-denied", "superseded", workspace=GLOBAL, change_id=each.id)
        match gate.submit(grant(access.store, plan.caller), plan):
            case Waiting(proposal):
                return "waiting", proposal.id
            case Stored(change_id=str(change_id)):
                return "applied", change_id
            case Refused(error):
                raise error
        return "off" if batch.refused_by else "nothing", None

    @contextmanager
    def _compared(self, access: Access, head: str | None) -> Iterator[tuple[Remote, Comparison]]:
        """Compare both sides. The block holds the store's lock, so no approval can come in between."""
        synced, listing = access.ledger.synced, self._repository.listing(head)
        last = access.ledger.setting(_LAST_COMMIT)
        continues = last is not None and self._repository.contains(head, last)
        if not continues and not self._reader.is_memory(listing):
            message = _(
                "{remote} holds other files and no memory, so nothing was sent. Use an empty repository. "
                "If it does hold memory and nothing else, commit a file named {marker} to it."
            )
            raise failed(message.format(remote=self._report.remote, marker=MARKER_NAME))
        if not self._saved.exists() or _saved_remote(self._saved) != self._address:
            files.write_atomically(self._saved, f"{self._address}\n".encode())
        with access.store.locked(), access.ledger.transaction():
            if last and not continues:
                # This is another remote, or its history was rewritten. Entries that it lacks are sent again.
                synced.forget_all()
            for commit in synced.pushes():
                synced.settle_push(commit, landed=self._repository.contains(head, commit))
            access.ledger.set(_LAST_COMMIT, head)
        # Reading the files is slow. The reader caches them, so this is done once before taking the lock.
        self._reader.read(listing, synced.agreed(), synced.purged())
        with access.store.locked():
            with access.ledger.transaction():
                agreed = synced.agreed()
                remote = self._reader.read(listing, agreed, synced.purged())
                comparison = compare(access, self._reader, remote, agreed)
                synced.agree(comparison.alike)
                synced.note_twins(comparison.twins)
            yield remote, comparison
