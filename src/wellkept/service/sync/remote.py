"""Reading the remote's files. They are not trusted, as anyone who can push may have written them."""

import re
from collections.abc import Collection, Mapping

from msgspec import Struct
from msgspec.structs import replace

from wellkept.config import Config
from wellkept.locales import _
from wellkept.model import Entry, Problem
from wellkept.rules import admission, entry_files, names
from wellkept.rules.entry_files import Unreadable
from wellkept.rules.markdown import documents, front_matter
from wellkept.rules.secrets import find_secret
from wellkept.rules.times import now
from wellkept.store.git import Blob, Repository
from wellkept.store.ledger.sync_state import Pair
from wellkept.store.vault.vault import LABEL_NAME
from wellkept.store.vault.workspaces import Label

CONFLICT_KEY = "conflictOf"  # in the front matter of a conflict's copy: the id of the original entry
MARKER_NAME = ".wellkept"  # says that a repository holds memory
MAX_LABEL_BYTES = 8192

_PROJECT = rf"projects/(?!{names.RESERVED}/)[a-z0-9_-]{{1,64}}"
_PLACE = re.compile(rf"(?s)(?:global|\.archive|{_PROJECT})/.+")
_LABEL = re.compile(rf"{_PROJECT}/{re.escape(LABEL_NAME)}")
_BOILERPLATE = re.compile(r"(?i)(?:readme|licen[cs]e|\.git)[^/]*")


class Arrival(Struct, frozen=True):
    """A file that may be offered to the person."""

    entry: Entry
    content: str
    conflict_of: str | None


class RemoteFile(Struct, frozen=True):
    path: str
    version: str
    arrival: Arrival | None  # None for an agreed version that need not be read


class Remote(Struct, frozen=True):
    """One commit of the remote."""

    listing: dict[str, Blob]
    files: dict[str, RemoteFile]  # by entry id
    unusable: dict[str, Problem]  # by path
    labels: dict[str, Label]  # by workspace key


def version_of(path: str, content_id: str) -> str:
    return names.digest(f"{path}\0{content_id}")[:24]


class Reader:
    """Reads each version of a file once, however often the remote is looked at."""

    def __init__(self, repository: Repository, config: Config) -> None:
        self._versions: tuple[object, dict[str, str]] = None, {}
        self._repository = repository
        self._config = config
        self._read: dict[str, Arrival | Problem] = {}

    def is_memory(self, listing: Mapping[str, Blob]) -> bool:
        """False for a repository of something else. Folder names prove nothing: code has `global/` too."""
        is_empty = all(map(_BOILERPLATE.fullmatch, listing))
        return MARKER_NAME in listing or is_empty or bool(self._labels(listing))

    def read(self, listing: dict[str, Blob], agreed: Mapping[str, Pair], purged: Collection[str]) -> Remote:
        """An agreed file is read only if its entry was purged here, to recognise copies of its text."""
        known = {pair.there: entry_id for entry_id, pair in agreed.items()}
        if self._versions[0] is not listing:
            entries = ((path, blob) for path, blob in listing.items() if _is_entry(path))
            self._versions = listing, {path: version_of(path, blob.id) for path, blob in entries}
        versions = self._versions[1]
        wanted = (path for path, each in versions.items() if each not in known or known[each] in purged)
        self._load({path: listing[path] for path in wanted if versions[path] not in self._read})
        files = {
            known[each]: RemoteFile(path, each, self._arrival(each) if known[each] in purged else None)
            for path, each in versions.items()
            if each in known
        }
        # Archived files come last, so that a live file wins if two have the same id.
        new = [path for path in versions if versions[path] not in known]
        new.sort(key=lambda path: (path[0] == ".", path))
        unusable = {}
        for path in new:
            found = self._read[versions[path]]
            if isinstance(found, Problem):
                unusable[path] = found
            elif found.entry.id in files:
                unusable[path] = Problem(path, _("another file has the same id"))
            else:
                files[found.entry.id] = RemoteFile(path, versions[path], found)
        return Remote(listing, files, unusable, self._labels(listing))

    def objection_to(self, path: str, content: str) -> str | None:
        """Why a new file would not be taken in, if it were on the remote."""
        try:
            self._parse(path, content.encode())
        except Unreadable as error:
            return error.reason
        return None

    def _arrival(self, version: str) -> Arrival | None:
        found = self._read[version]
        return found if isinstance(found, Arrival) else None

    def _load(self, blobs: Mapping[str, Blob]) -> None:
        # What is too large to be an entry is not even fetched from git.
        contents = self._repository.read(
            blob
            for path, blob in blobs.items()
            if blob.regular and blob.size <= entry_files.size_limit(path, self._config)
        )
        for path, blob in blobs.items():
            version = version_of(path, blob.id)
            try:
                if not blob.regular:
                    raise Unreadable(_("it is a link or a submodule, not a regular file"))
                entry_files.check_size(blob.size, path, self._config)
                self._read[version] = self._parse(path, contents[blob.id])
            except Unreadable as error:
                self._read[version] = Problem(path, error.reason, error.line)

    def _parse(self, path: str, data: bytes) -> Arrival:
        if not _PLACE.fullmatch(path):
            raise Unreadable(_("it lies in a folder that a vault cannot have"))
        content = entry_files.decode(data, path, self._config)
        entry = documents.parse(content, path, now())
        admission.check(entry, content, self._config)
        fields = front_matter.split(content).fields if CONFLICT_KEY in content else {}
        field = fields.get(CONFLICT_KEY.lower())
        return Arrival(entry, content, str(field.value) if field else None)

    def _labels(self, listing: Mapping[str, Blob]) -> dict[str, Label]:
        blobs = {
            path.split("/")[1]: blob
            for path, blob in listing.items()
            if _LABEL.fullmatch(path) and blob.regular and blob.size <= MAX_LABEL_BYTES
        }
        contents = self._repository.read(blobs.values())
        texts = {key: contents[blob.id].decode("utf-8", "replace") for key, blob in blobs.items()}
        labels = {key: Label.read(text) for key, text in texts.items()}
        # A label's path must match its key, or it could move entries into another folder's workspace.
        return {
            key: replace(label, inode=0)
            for key, label in labels.items()
            if names.workspace_key(label.path) == key and self._is_harmless(label)
        }

    def _is_harmless(self, label: Label) -> bool:
        words = "\n\n".join([label.path, label.name, label.subfolder, *label.repository])
        return label.path.isprintable() and not (self._config.redact_secrets and find_secret(words))


def _is_entry(path: str) -> bool:
    in_vault = path.startswith(("global/", "projects/", f"{names.ARCHIVE}/"))
    return in_vault and "/." not in path and entry_files.is_entry_name(path.rpartition("/")[2])
