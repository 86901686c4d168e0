"""Comparing each entry here and on the remote with what the two last agreed on. Texts are never merged."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from wellkept.locales import _
from wellkept.model import GLOBAL, Entry, Problem
from wellkept.rules import admission, names
from wellkept.rules.entry_files import Unreadable
from wellkept.rules.markdown import documents
from wellkept.rules.sameness import CONFLICT_TAG, meaning
from wellkept.rules.text import first_line
from wellkept.service.access import Access
from wellkept.service.sync.remote import CONFLICT_KEY, MARKER_NAME, Reader, Remote, RemoteFile, version_of
from wellkept.store.ledger.sync_state import Pair, version_at, version_here
from wellkept.store.vault.vault import LABEL_NAME
from wellkept.store.vault.workspaces import label_of

MARKER_TEXT = b"This repository holds memory that wellkept syncs. Keep it private.\n"
_ABSENT = Pair()


class Difference(Struct, frozen=True):
    """One entry on both sides. None where it is absent."""

    id: str
    ours: Entry | None
    theirs: RemoteFile | None


class Comparison(Struct, frozen=True):
    workspaces: set[str]  # that have entries here
    agreed: dict[str, Pair]
    alike: dict[str, Pair] = {}  # changed on both sides, to the same effect
    outgoing: list[Difference] = []
    incoming: list[Difference] = []
    contested: list[Difference] = []  # those of the incoming that were removed here meanwhile
    # Changed on both sides. Our version is pushed as a separate note, and then theirs is offered.
    conflicts: list[Difference] = []
    problems: dict[str, Problem] = {}  # by path on the remote
    unsent: list[Problem] = []  # entries that today's rules refuse, so no other machine would take them
    twins: dict[str, str] = {}  # for an entry on the remote, the purged one whose text it has


def compare(access: Access, reader: Reader, remote: Remote, agreed: dict[str, Pair]) -> Comparison:
    """Only the ledger is asked, so an edit that lies unapproved in the vault plays no part.

    An entry whose file is missing is left as it is on both sides.
    """
    entries, synced = access.ledger.entries, access.ledger.synced
    stored = entries.files()
    here = {entry_id: version_at(path, digest) for entry_id, _state, path, digest in stored}
    missing = {entry_id for entry_id, state, _path, _digest in stored if state == "missing"}
    result = Comparison(entries.workspaces(), agreed, problems=dict(remote.unusable))
    purged = synced.purged()
    result.twins.update(_twins_of(purged, remote))
    twins = synced.twins() | result.twins
    for entry_id in sorted((here.keys() | remote.files.keys() | agreed.keys()) - missing):
        theirs, last = remote.files.get(entry_id), agreed.get(entry_id, _ABSENT)
        present = Pair(here.get(entry_id, ""), theirs.version if theirs else "")
        if present == last:
            continue
        ours, changed_here = entries.get(entry_id), present.here != last.here
        difference, arrival = Difference(entry_id, ours, theirs), theirs.arrival if theirs else None
        if ours and last.there and not theirs and (broken := _broken_file_of(ours, remote)):
            # An unreadable file is not a deleted one, and is not ours to overwrite.
            reason = _("{reason}; until that is fixed, the entry {id} is not synced")
            reason = reason.format(reason=broken.reason, id=ours.short_id)
            result.problems[broken.path] = replace(broken, reason=reason)
            continue
        if present.there == last.there:
            if ours and (problem := _problem_with(access, ours)):
                result.unsent.append(problem)
            else:
                result.outgoing.append(difference)
        elif meaning(ours) == meaning(arrival.entry if arrival else None):
            result.alike[entry_id] = present
        elif arrival and not ours and purged & {entry_id, arrival.conflict_of, twins.get(entry_id)}:
            reason = _("it was purged here, so it is not received again; purge it on the other machines too")
            result.problems[arrival.entry.path] = Problem(arrival.entry.path, reason)
        elif changed_here and ours and not ours.archived:
            copy, content = _conflict_copy(access, ours)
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


def _problem_with(access: Access, entry: Entry) -> Problem | None:
    try:
        admission.check(entry, access.ledger.entries.content(entry.id), access.config)
    except Unreadable as error:
        return Problem(entry.short_id, error.reason, error.line)
    return None


def _twins_of(purged: set[str], remote: Remote) -> dict[str, str]:
    texts = {key: file.arrival.entry.text for key, file in remote.files.items() if file.arrival}
    owners = {texts[key]: key for key in purged & texts.keys()}
    return {key: owners[text] for key, text in texts.items() if text in owners and key not in purged}


def _broken_file_of(entry: Entry, remote: Remote) -> Problem | None:
    """The unreadable remote file of an entry, if any. Its id cannot be read, so it is found by its name."""
    ending = names.file_name("", entry.id).removeprefix(names.slug(""))
    named = (problem for path, problem in remote.unusable.items() if path.endswith(ending))
    return remote.unusable.get(entry.path) or next(named, None)


def _conflict_copy(access: Access, ours: Entry) -> tuple[Entry, str]:
    """Our side of a conflict as a note of its own, and that note's file."""
    copy_id = names.new_id(f"{ours.id} {ours.digest}")
    title = first_line(_("Conflicting version: {title}").format(title=ours.title))
    copy = replace(ours, id=copy_id, title=title)
    copy = replace(copy, path=names.own_path(copy))
    fields = {"title": title, "tags": (*ours.tags, CONFLICT_TAG), "pinned": None, "track": ours.track}
    if ours.not_secret:
        fields[documents.OVERRULED] = documents.overruling(copy)
    content = access.ledger.entries.content(ours.id)
    return copy, documents.revise(copy, content, {**fields, CONFLICT_KEY: ours.id})


class Push:
    """The files of the next commit."""

    def __init__(self, access: Access, remote: Remote, comparison: Comparison) -> None:
        self._access = access
        self._remote = remote
        self._comparison = comparison
        self._taken = set(map(str.casefold, remote.listing))
        self._paths: dict[str, str] = {}  # by entry id
        self.files: dict[str, bytes | None] = {}
        for difference in comparison.outgoing:
            self._send(difference)
        for conflict in comparison.conflicts:
            assert conflict.ours
            self._send_conflict_copy(conflict.ours)
        self._send_labels()
        if self.files and MARKER_NAME not in remote.listing:
            self.files[MARKER_NAME] = MARKER_TEXT

    def pairs(self, blob_ids: Mapping[str, str]) -> dict[str, Pair]:
        """What is agreed once the commit, whose files have these ids, has landed."""
        there = {key: version_of(path, blob_ids[path]) for key, path in self._paths.items()}
        sent = self._comparison.outgoing
        pairs = {each.id: Pair(version_here(each.ours), there.get(each.id, "")) for each in sent}
        for each in self._comparison.conflicts:
            # Our change counts as sent and theirs as not yet seen, so the next comparison offers theirs.
            last = self._comparison.agreed.get(each.id, _ABSENT)
            pairs[each.id] = Pair(version_here(each.ours), last.there)
        return pairs

    def _send(self, difference: Difference) -> None:
        ours, current = difference.ours, difference.theirs.path if difference.theirs else None
        if current:
            self.files[current] = None
        if ours:
            content = self._access.ledger.entries.content(ours.id)
            if not content.startswith(f"---\nid: {ours.id}\n"):
                content = documents.revise(ours, content, {})  # a hand-written file travels with its id
            self._paths[ours.id] = self._path_for(ours, current)
            self.files[self._paths[ours.id]] = content.encode()

    def _send_conflict_copy(self, ours: Entry) -> None:
        """The copy is only pushed. Every machine, this one included, then receives it from the remote."""
        copy, content = _conflict_copy(self._access, ours)
        if copy.id not in self._remote.files:
            self.files[self._path_for(copy, None)] = content.encode()

    def _path_for(self, entry: Entry, current: str | None) -> str:
        """The path on the remote. It comes from the title, since nobody approves the names in the vault."""
        stays = current and names.top_folder(current) == names.home_of(entry)
        folder = current.rpartition("/")[0] if current and stays else names.home_of(entry)
        wanted = f"{folder}/{names.file_name(entry.title, entry.id)}"
        # Folded, because two names that differ in case are one file on Windows and macOS.
        path = names.free_path(wanted, entry, lambda each: each != current and each.casefold() in self._taken)
        self._taken.add(path.casefold())
        return path

    def _send_labels(self) -> None:
        stored = self._access.store.workspaces.labels()
        for key in self._comparison.workspaces - {GLOBAL}:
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
