"""Writing a project's entries into a rule file of its repository, where teammates' agents find them."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from wellkept.errors import WellkeptError
from wellkept.formats import rule_files
from wellkept.formats.rule_files import real
from wellkept.locales import _
from wellkept.model import GLOBAL, SHARED, Entry, Event, Share, SharedItem, SharePreview, ShareState
from wellkept.rules import names
from wellkept.rules.commands import shell_line
from wellkept.rules.entry_files import Unreadable
from wellkept.rules.shared_section import Item, SharedFile, digest, item_text, key_of, meaning
from wellkept.rules.stating import Statements
from wellkept.rules.text import one_line
from wellkept.rules.times import today
from wellkept.rules.validation import invalid, typed
from wellkept.rules.visibility import EVERYTHING
from wellkept.service import audit
from wellkept.service.access import Access, only
from wellkept.service.host_files import rewrite
from wellkept.service.recall import stated
from wellkept.store.vault.workspaces import checkout_of

_WRITTEN = ("added", "updated")


def preview(access: Access, request: Share) -> SharePreview:
    access.require_person()
    typed(request)
    path = _target(access, request.to)
    try:
        before = _read(path)
        merge = _Merge(access, request, path, before)
    except Unreadable as error:
        message = _("Nothing was shared. {place}: {reason}.")
        place = f"{path}:{error.line}" if error.line else path
        raise invalid(message.format(place=place, reason=error.reason)) from None
    items = tuple(merge.items())
    if not request.ids and (request.remove or request.overwrite or not items):
        raise invalid(_("Name the entries by their ids, which `wellkept list` shows."))
    after = merge.file.changed(merge.changes)
    unread = tuple(rule_files.blind_to(path, after))
    shown = names.digest(repr((path, before, after)))
    return SharePreview(request, str(path), before, after, items, unread, shown)


def share(access: Access, request: Share, shown: str | None) -> SharePreview:
    access.require_person()
    access.store.require_writable()
    with access.store.locked():
        done = preview(access, request)
        if shown not in (None, done.digest):
            message = _("{path} or an entry has changed since the preview, so nothing was shared.")
            raise WellkeptError("STALE_PLAN", message.format(path=done.path), reason="changed")
        if done.after == done.before:
            return done
        with access.ledger.transaction(durable=True):
            for item in (each for each in done.items if each.state in (*_WRITTEN, "removed")):
                action = "share" if item.state in _WRITTEN else "unshare"
                entry_id, detail = item.entry and item.entry.id, {"file": done.path}
                audit.record(access, action, "done", decided_by="person", entry_id=entry_id, detail=detail)
            if not os.path.lexists(done.path):
                Path(done.path).touch()  # so that it gets the usual mode, and not that of a private file
            rewrite(Path(done.path), done.after.encode())
    return done


def entry_of(access: Access, key: str) -> Entry | None:
    """The entry that an item's mark names, if it is known here."""
    found = access.find(key, "live", "archived", "missing").values()
    return next((entry for entry in found if key_of(entry) == key), None)


def _events_of(access: Access, entry_id: str) -> list[Event]:
    """The times that an entry was shared or taken out again, newest first."""
    rows = access.ledger.chain.latest(EVERYTHING, entry_id)
    return [row.event for row in rows if row.event.action in ("share", "unshare")]


class _Merge:
    """What becomes of each item of the section, and of each entry that is named."""

    def __init__(self, access: Access, request: Share, path: Path, text: str) -> None:
        self._access, self._path, self._overwrite = access, path, request.overwrite
        self.file, self._statements = SharedFile(text), Statements(text)
        self.changes: dict[str, str | None] = {}
        self._folder = stated.subfolder(access)
        self._removed = set(map(self._key, request.ids)) if request.remove else set()
        named = () if request.remove else map(self._shareable, request.ids)
        self._named = {key_of(entry): entry for entry in named}

    def items(self) -> Iterator[SharedItem]:
        for key in {**self.file.items, **self._named}:
            item, entry = self.file.items.get(key), self._named.get(key) or entry_of(self._access, key)
            ours = item_text(entry, self._folder) if entry and not _objection(entry) else ""
            if item is None and entry and (line := self._line_saying(entry, ours)):
                yield SharedItem(key, "stated", entry, line, "", ours)
                continue
            state, line = self._state(key, entry, item, ours), item.start + 1 if item else None
            if state in _WRITTEN or state == "removed":
                self.changes[key] = ours if state in _WRITTEN else None
            yield SharedItem(key, state, entry, line, item.text if item else "", ours)

    def _line_saying(self, entry: Entry, ours: str) -> int | None:
        line = self._lines_by_meaning.get(meaning(ours))
        return line or self._statements.line_of_entry(entry, self._folder)

    @cached_property
    def _lines_by_meaning(self) -> dict[tuple[object, ...], int]:
        """The line of each item, except those under a label, which changes what an item means."""
        texts = {item.start + 1: item.text for item in self.file.items.values()}
        return {meaning(text): line for line, text in texts.items() if not self._statements.is_limited(line)}

    def _state(self, key: str, entry: Entry | None, item: Item | None, ours: str) -> ShareState:
        if key in self._removed:
            return "removed"
        if not (entry and ours):
            return "withdrawn" if entry else "foreign"
        overwrite = self._overwrite and key in self._named
        if item is None:
            events = _events_of(self._access, entry.id)
            last = next((each.action for each in events if each.detail["file"] == str(self._path)), None)
            was_there = self.file.has_section and last == "share"
            return "deleted" if was_there and not overwrite else "added"
        if digest(ours) == digest(item.text):
            return "updated" if item.is_edited else "unchanged"  # the mark is renewed
        if overwrite or (not item.is_edited and item.shared in self._known_versions(entry)):
            return "updated"
        return "edited" if item.shared == digest(ours) else "conflict"

    def _known_versions(self, entry: Entry) -> set[str]:
        """The digests of an entry's versions on this machine. Any other version may be newer than ours."""
        rows = self._access.ledger.chain.latest(EVERYTHING, entry.id)
        versions = (side for row in rows if row.change for side in row.change.sides)
        return {digest(item_text(version, self._folder)) for version in versions}

    def _shareable(self, prefix: str) -> Entry:
        entry = self._access.entry(prefix)
        if objection := _objection(entry):
            raise invalid(objection.format(id=one_line(entry.short_id), day=entry.expires))
        return entry

    def _key(self, prefix: str) -> str:
        """An item can be taken out whether or not its entry is known here."""
        keys = [key for key in self.file.items if prefix and (key.startswith(prefix) or prefix[:8] == key)]
        return only(prefix, keys, "ENTRY_NOT_FOUND", _("The shared section has no item with the id {id}."))


def _objection(entry: Entry) -> str:
    if entry.workspace == GLOBAL:
        return _("Nothing was shared: {id} is global, and only a project's entries can be shared.")
    if entry.preset != SHARED:
        return _("Nothing was shared: {id} is private to a preset.")
    if entry.has_expired(today()):
        return _("Nothing was shared: {id} expired on {day}.")
    return _("No entry has the id {id}.") if entry.archived or entry.missing else ""


def _target(access: Access, named: str) -> Path:
    """The file to write. Anybody may have put a link in a repository, so none may lead out of it."""
    if not (folder := access.caller.workspace):
        raise invalid(_("There is no workspace here, so there is nothing to share."))
    checkout = checkout_of(folder)
    top = real(checkout.top if checkout else folder)
    asked = Path(os.path.normpath(real(folder) / named)) if named else top / "AGENTS.md"
    path = real(asked)
    is_outside = not path.is_relative_to(top) and (asked.is_relative_to(top) or not access.caller.roams)
    if is_outside or ".git" in path.parts or path.is_relative_to(access.store.vault.root.resolve()):
        raise invalid(_("Nothing was shared: {path} is not a file of this project.").format(path=path))
    if not path.parent.is_dir():
        raise invalid(_("There is no folder {path}.").format(path=path.parent))
    return path


def _read(path: Path) -> str:
    if not os.path.lexists(path):
        return ""
    if (data := rule_files.read(path)) is None or not os.access(path, os.W_OK):
        raise Unreadable(_("it is not a file of at most 1 MB that can be read and written"))
    try:
        text = data.decode()
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise Unreadable(_("it is not UTF-8 text"))
    # Where git cannot make links, as on most Windows machines, it writes a file with the target's name.
    if text.endswith(".md") and "\n" not in text and os.path.isfile(path.parent / text):  # noqa: PTH113
        raise Unreadable(_("it stands for a link; name the file that it leads to with --to"))
    return text


def copies(access: Access, entry: Entry) -> Iterator[tuple[Path, str]]:
    """Each file that an entry was ever shared in, with the command that takes it out."""
    for file in sorted({event.detail["file"] for event in _events_of(access, entry.id)}):
        yield Path(file), shell_line("wellkept", "share", "--remove", key_of(entry), "--to", file)
