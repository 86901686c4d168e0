"""Comparing each entry here and on the remote with what the two last agreed on. Texts are never merged."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from wellkept.locales import _
from wellkept.model import GLOBAL, Entry, Problem
from wellkept.rules import names
from wellkept.rules.filters import Filter
from wellkept.rules.markdown import documents
from wellkept.rules.sameness import CONFLICT_TAG, meaning
from wellkept.rules.text import first_line
from wellkept.rules.visibility import EVERYTHING
from wellkept.service.access import Access
from wellkept.service.sync.remote import CONFLICT_KEY, MARKER_NAME, Reader, Remote, RemoteFile, version_of
from wellkept.store.ledger.sync_state import Pair, SyncState
from wellkept.store.vault.workspaces import LABEL_NAME, label_of

MARKER_TEXT = b"This repository holds memory that wellkept syncs. Keep it private.\n"


class Difference(Struct, frozen=True):
    """One entry on both sides. None where it is absent."""

    id: str
    ours: Entry | None
    theirs: RemoteFile | None


class Comparison(Struct, frozen=True):
    local: dict[str, Entry]
    agreed: dict[str, Pair]
    alike: dict[str, Pair] = {}  # changed on both sides, to the same effect
    outgoing: list[Difference] = []
    incoming: list[Difference] = []
    contested: list[Difference] = []  # incoming too, and removed here meanwhile
    # Changed on both sides. Theirs is offered once ours has been pushed as a note.
    conflicts: list[Difference] = []
    problems: dict[str, Problem] = {}  # by path on the remote
    twins: dict[str, str] = {}  # for an entry on the remote, the purged one whose text it has


def version_here(entry: Entry | None) -> str:
    return version_of(entry.path, entry.digest) if entry else ""


def compare(access: Access, reader: Reader, remote: Remote, agreed: dict[str, Pair]) -> Comparison:
    """Only the ledger is asked, so an edit that lies unapproved in the vault plays no part."""
    entries, synced = access.ledger.entries, SyncState(access.ledger.db)
    stored = entries.newest(Filter(EVERYTHING)) + entries.newest(Filter(EVERYTHING, archived=True))
    result = Comparison({entry.id: entry for entry in stored}, agreed, problems=dict(remote.unusable))
    purged, undone = synced.purged(), synced.undone()
    result.twins.update(_twins_of(purged, remote))
    twins = synced.twins() | result.twins
    for entry_id in sorted(result.local.keys() | remote.files.keys() | agreed.keys()):
        ours, theirs = result.local.get(entry_id), remote.files.get(entry_id)
        last = agreed.get(entry_id, Pair())
        present = Pair(version_here(ours), theirs.version if theirs else "")
        # Undoing a batch is a late "no" to it, and no more goes to the remote than a dismissal does.
        changed_here = present.here != last.here and (entry_id not in undone or entry_id not in agreed)
        difference, arrival = Difference(entry_id, ours, theirs), theirs.arrival if theirs else None
        if present == last:
            continue
        if ours and last.there and not theirs and (broken := _broken_file_of(ours, remote)):
            # An unreadable file is not a deleted one, and is not ours to overwrite.
            reason = _("{reason}; until it is mended, the entry {id} is not synced")
            reason = reason.format(reason=broken.reason, id=ours.short_id)
            result.problems[broken.path] = replace(broken, reason=reason)
            continue
        if present.there == last.there:
            if changed_here:
                result.outgoing.append(difference)
        elif meaning(ours) == meaning(arrival.entry if arrival else None):
            result.alike[entry_id] = present
        elif arrival and not ours and purged & {entry_id, arrival.conflict_of, twins.get(entry_id)}:
            reason = _("it was purged here and is not taken back; purge it on the other machines too")
            result.problems[arrival.entry.path] = Problem(arrival.entry.path, reason)
        elif changed_here and ours and not ours.archived:
            copy, content = _second_side(access, ours)
            if objection := reader.objection_to(copy.path, content):
                reason = _(
                    "it conflicts with your version of {id}, which cannot be kept as a note ({reason}); "
                    "edit your version, then sync again"
                )
                path = theirs.path if theirs else ours.path
                result.problems[path] = Problem(path, reason.format(id=ours.short_id, reason=objection))
            else:
                result.conflicts.append(difference)
        else:
            result.incoming.append(difference)
            if changed_here and arrival and not arrival.entry.archived:
                result.contested.append(difference)
    return result


def _twins_of(purged: set[str], remote: Remote) -> dict[str, str]:
    texts = {key: file.arrival.entry.text for key, file in remote.files.items() if file.arrival}
    owners = {texts[key]: key for key in purged & texts.keys()}
    return {key: owners[text] for key, text in texts.items() if text in owners and key not in purged}


def _broken_file_of(entry: Entry, remote: Remote) -> Problem | None:
    """Its id cannot be read, so its name is all there is to go by."""
    ending = names.file_name("", entry.id).removeprefix(names.slug(""))
    named = (problem for path, problem in remote.unusable.items() if path.endswith(ending))
    return remote.unusable.get(entry.path) or next(named, None)


def _second_side(access: Access, ours: Entry) -> tuple[Entry, str]:
    """Our side of a conflict as a note of its own, and that note's file."""
    copy_id = names.new_id(f"{ours.id} {ours.digest}")
    title = first_line(_("Conflicting version: {title}").format(title=ours.title))
    path = f"{names.folder_of(ours.workspace)}/{names.file_name(title, copy_id)}"
    copy = replace(ours, id=copy_id, title=title, path=path)
    fields = {"title": title, "tags": (*ours.tags, CONFLICT_TAG), "pinned": None, "track": ours.track}
    content = access.ledger.entries.content(ours.id)
    return copy, documents.revise(copy, content, {**fields, CONFLICT_KEY: ours.id})


class Names:
    """Gives out paths that are free on one side, even where letter case makes no difference."""

    def __init__(self, taken: set[str]) -> None:
        self._taken = {path.casefold() for path in taken}

    def path_for(self, entry: Entry, current: str | None) -> str:
        """A file keeps its name on each side for as long as it stays in its folder."""
        folder, _slash, name = entry.path.rpartition("/")
        if current and current.rpartition("/")[0] == folder:
            return current
        attempt = 0
        while not names.is_portable(name) or f"{folder}/{name}".casefold() in self._taken:
            name = names.file_name(f"{attempt} {entry.title}" if attempt else entry.title, entry.id)
            attempt += 1
        self._taken.add(f"{folder}/{name}".casefold())
        return f"{folder}/{name}"


class Push:
    """The files of the next commit."""

    def __init__(self, access: Access, remote: Remote, comparison: Comparison) -> None:
        self._access = access
        self._remote = remote
        self._comparison = comparison
        self._names = Names(set(remote.listing))
        self._paths: dict[str, str] = {}  # by entry id
        self.files: dict[str, bytes | None] = {}
        for difference in comparison.outgoing:
            self._send(difference)
        for conflict in comparison.conflicts:
            assert conflict.ours
            self._send_second_side(conflict.ours)
        self._send_labels()
        if self.files and MARKER_NAME not in remote.listing:
            self.files[MARKER_NAME] = MARKER_TEXT

    def pairs(self, blob_ids: Mapping[str, str]) -> dict[str, Pair]:
        """What is agreed once the commit, whose files have these ids, has landed."""
        there = {key: version_of(path, blob_ids[path]) for key, path in self._paths.items()}
        sent = self._comparison.outgoing
        pairs = {each.id: Pair(version_here(each.ours), there.get(each.id, "")) for each in sent}
        for each in self._comparison.conflicts:
            # Our change is dealt with and theirs is not, so from now on it is simply incoming.
            pairs[each.id] = Pair(version_here(each.ours), self._comparison.agreed.get(each.id, Pair()).there)
        return pairs

    def _send(self, difference: Difference) -> None:
        ours, current = difference.ours, difference.theirs.path if difference.theirs else None
        if current:
            self.files[current] = None
        if ours:
            content = self._access.ledger.entries.content(ours.id)
            if not content.startswith(f"---\nid: {ours.id}\n"):
                content = documents.revise(ours, content, {})  # a hand-written file travels with its id
            self._paths[ours.id] = self._names.path_for(ours, current)
            self.files[self._paths[ours.id]] = content.encode()

    def _send_second_side(self, ours: Entry) -> None:
        """From the remote it arrives on every machine, this one too."""
        copy, content = _second_side(self._access, ours)
        if copy.id not in self._remote.files:
            self.files[self._names.path_for(copy, None)] = content.encode()

    def _send_labels(self) -> None:
        stored = self._access.store.workspaces.labels()
        for key in {entry.workspace for entry in self._comparison.local.values()} - {GLOBAL}:
            path = f"{names.folder_of(key)}/{LABEL_NAME}"
            if key not in stored or names.workspace_key(stored[key].path) != key:
                continue
            present = label_of(stored[key].path)
            label = replace(present if present.inode else stored[key], inode=0)
            theirs = self._remote.labels.get(key)
            # A project that has gained a remote since can be recognised by it from now on.
            if theirs is None or not set(label.repository) <= set(theirs.repository):
                known = sorted({*label.repository, *(theirs.repository if theirs else ())})
                self.files[path] = replace(label, repository=tuple(known)).as_file()
