"""Checking the hash chain, and that replaying it gives the vault."""

import msgspec
from msgspec.structs import replace

from wellkept.locales import _
from wellkept.model import Event
from wellkept.rules.markdown.documents import still_holds
from wellkept.rules.names import top_folder
from wellkept.rules.visibility import EVERYTHING
from wellkept.service.access import Access
from wellkept.service.writes import outside_edits
from wellkept.store.ledger import chain
from wellkept.store.ledger.chain import APPLIED, Link
from wellkept.store.ledger.entries import row_of


def verify(access: Access) -> list[str]:
    """A sentence for each fault. An outside edit that waits in the inbox, or a missing file, is no fault."""
    access.require_person()
    outside_edits.notice(access.store, EVERYTHING, thorough=True)
    with access.store.locked(), access.ledger.db:  # one read transaction, so that all checks see one state
        faults = ledger_faults(access)
        faults += _file_faults(access)
    return faults


def ledger_faults(access: Access) -> list[str]:
    ledger, replay = access.ledger, _Replay()
    with ledger.db:
        faults = [str(line) for line in ledger.column("PRAGMA integrity_check") if line != "ok"]
        for link in ledger.chain.links():
            replay.take(link)
        faults += replay.chain_faults(ledger.chain.head())
        stored = {row[1]: hash((*row[:-1], top_folder(row[-1] or ""))) for row in ledger.entries.all_rows()}
    for entry_id in sorted(stored.keys() | replay.rows.keys()):
        if stored.get(entry_id) != replay.rows.get(entry_id):
            sentence = _("The entry {id} does not match the ledger's history.")
            faults.append(sentence.format(id=entry_id))
    return faults


class _Replay:
    """Checks each row's hashes, and works out what the table of entries should hold."""

    def __init__(self) -> None:
        self.rows: dict[str, int] = {}  # a hash of each entry's row, and of the top folder of its file
        self._links: list[tuple[int, bytes, bytes]] = []
        self._altered: list[int] = []
        self._bodiless: set[int] = set()
        self._erased: set[int] = set()
        self._pruned: dict[str, str] = {}

    def take(self, link: Link) -> None:
        self._links.append((link.seq, link.previous, link.hash))
        intact = link.hash == chain.hash_of(link.previous, link.seq, link.event, link.seal)
        if not intact or (link.body is not None and chain.seal_of(link.body) != link.seal):
            self._altered.append(link.seq)
            return
        if link.seal and link.body is None:
            self._bodiless.add(link.seq)
        try:
            self._apply(link, chain.read_event(link.event))
        except msgspec.DecodeError:
            self._altered.append(link.seq)

    def _apply(self, link: Link, event: Event) -> None:
        if event.action == "prune":
            self._pruned = event.detail
        elif event.action == "purge":
            self._erased.update(map(int, event.detail["erased"].split()))
        if event.entry_id and (event.outcome == APPLIED or event.action == "purge"):
            self.rows.pop(event.entry_id, None)
            if link.body and (change := chain.read_body(link.body).change):
                folder = top_folder(change.after.path if change.after else "")
                self.rows[event.entry_id] = hash((*row_of(link.seq, change), folder))

    def chain_faults(self, head: tuple[int, bytes]) -> list[str]:
        through = int(self._pruned.get("through", 0))
        faults = [_("Ledger row {seq} was altered.").format(seq=seq) for seq in self._altered]
        lost = sorted(seq for seq in self._bodiless - self._erased if seq > through)
        faults += [_("Ledger row {seq} lost its text without a purge.").format(seq=seq) for seq in lost]
        kept = (own for seq, _previous, own in self._links if seq <= through)
        if through and self._pruned["kept"] != chain.hash_of_all(kept):
            faults.append(_("The rows that were kept at the last pruning have changed."))
        last = through, bytes.fromhex(self._pruned.get("anchor", ""))
        for seq, previous, own in self._links:
            if seq > through:
                if (seq - 1, previous) != last:
                    faults.append(_("The chain breaks before ledger row {seq}.").format(seq=seq))
                last = seq, own
        if last != head:
            faults.append(_("The ledger does not end where it should: rows were removed or added."))
        return faults


def _file_faults(access: Access) -> list[str]:
    vault, ledger = access.store.vault, access.ledger
    problems = {problem.path: problem for problem in ledger.file_states.problems()}
    faults = []
    for entry_id, state, path, digest in ledger.entries.files():
        if state == "missing" or ((found := vault.read(path)) and found.digest == digest):
            continue
        entry = ledger.entries.get(entry_id)
        is_only_reformatted = found and entry and still_holds(found.content, entry)
        if not (is_only_reformatted or ledger.proposals.edit_of(entry_id)):
            place = replace(problems[path], path=vault.shown(path)) if path in problems else vault.shown(path)
            faults.append(_("The file differs from its approved version: {path}").format(path=place))
    return faults
