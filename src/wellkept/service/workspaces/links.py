"""Linking workspaces so that they share their memory, and suggesting links to the owner."""

import os
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from wellkept.locales import _, sentences
from wellkept.model import GLOBAL, Event, Stored
from wellkept.rules import names
from wellkept.rules.commands import shell_line
from wellkept.rules.text import one_line
from wellkept.rules.validation import invalid
from wellkept.service import audit
from wellkept.service.access import Access
from wellkept.service.client import Client, enter
from wellkept.service.workspaces.same_project import REASONS, is_clone, match_absent, match_present
from wellkept.store.vault.workspaces import Label, Workspace, identity_of, is_folder, joined, label_of

MAX_SUGGESTIONS = 3
ARRIVED_LABEL = "label:{key}"  # the ledger's setting for what a remote says of a workspace

Pair = tuple[str, str]  # two keys, or a key and its path


class Listed(Struct, frozen=True):
    """One workspace, as seen from the caller's."""

    key: str
    path: str
    entries: int
    exists: bool
    current: bool
    linked: bool  # shares its memory with the current one


class Suggestion(Struct, frozen=True):
    """Another workspace that may be the same project."""

    path: str
    sentence: str


def suggestions(memory: Client) -> list[str]:
    """Sentences for the person about memory that this folder may be missing. It only reads."""
    advice = _("To share it with this folder, run `{link}`. To stop this message, use `unlink` instead.")
    found = same_projects(memory)
    return [sentences(each.sentence, advice.format(link=link_command(each.path))) for each in found]


def same_projects(memory: Client) -> list[Suggestion]:
    """Other workspaces that may be this project, the likeliest first. An agent gets none."""
    if memory.caller.kind != "person":
        return []
    with enter(memory, look=False) as access:
        return [
            Suggestion(path, _(REASONS[reason]).format(path=one_line(path), count=count))
            for reason, path, count in _matches(access)[:MAX_SUGGESTIONS]
        ]


def clones_among(memory: Client, paths: Sequence[str]) -> list[str]:
    """Of the paths that a sync has brought, the clones of this folder's repository that could be linked."""
    with enter(memory, look=False) as access:
        own, labels = _own(access), access.store.workspaces.labels()
        here, found = label_of(own.path), []
        for path in paths:
            key = names.workspace_key(path)
            label = _synced_label(access, key) or labels.get(key)
            is_settled = key in (access.view.workspaces or ()) or access.ledger.setting(_apart(own.key, key))
            if label and not is_settled and is_clone(here, label):
                found.append(path)
        return found


def link_command(path: str) -> str:
    return one_line(shell_line("wellkept", "workspace", "link", path))


def workspaces(memory: Client) -> list[Listed]:
    """Every workspace that has memory or a waiting proposal, the current one first."""
    with enter(memory, look=False) as access:
        own = _own(access)
    with enter(memory.everywhere()) as everywhere:
        paths = {own.key: own.path} | access.ledger.proposals.folders() | everywhere.store.workspaces.paths()
        listed = []
        for key, path in paths.items():
            count, current = everywhere.ledger.entries.count_in(key), key in own.aliases
            linked = not current and key in (access.view.workspaces or ())
            listed.append(Listed(key, path, count, is_folder(path), current, linked))
    return sorted(listed, key=lambda each: (not each.current, not each.linked, each.path))


def link(memory: Client, path: str) -> str:
    """Let this workspace and another see each other's entries. No file moves. Returns the other's path."""
    with enter(memory.everywhere(), look=False) as access, access.store.locked():
        own, other = _own(access), _other(access, path)
        access.store.require_writable()
        if own.aliases & other.aliases:
            raise invalid(_("{path} is this workspace already.").format(path=one_line(other.path)))
        access.store.workspaces.label(own.key, own.path)
        if other.key not in access.store.workspaces.paths():
            # A link holds keys. The label keeps the path, to list it and to unlink it once it is gone.
            access.store.workspaces.label(other.key, other.path)
        if (pair := _pair(own.key, other.key)) not in access.ledger.links():
            with access.ledger.transaction(durable=True):
                _set(access, "link", names.new_change_id(), (other.key, other.path), [pair])
    return other.path


def unlink(memory: Client, path: str | None = None) -> list[str]:
    """Unlink this workspace from another, or from all, and stop suggesting them. Returns their paths."""
    with enter(memory.everywhere(), look=False) as access:
        own, other = _own(access), None if path is None else _other(access, path)
        access.store.require_writable()
        with access.ledger.transaction(durable=True):
            links = [pair for pair in access.ledger.links() if own.aliases.intersection(pair)]
            paths = access.store.workspaces.paths()
            unlinked = {key: paths.get(key) or key for pair in links for key in set(pair) - own.aliases}
            if other:
                links = [pair for pair in links if other.aliases.intersection(pair)]
                unlinked = {other.key: other.path}
            change_id = names.new_change_id()
            for key, their_path in unlinked.items():
                own_links = [pair for pair in links if other or key in pair]
                _set(access, "unlink", change_id, (key, their_path), own_links)
            if other and other.key in joined(own.aliases, access.ledger.links()):
                message = _(
                    "{path} is linked to this folder through another one, or is this workspace itself."
                )
                raise invalid(message.format(path=one_line(other.path)))
    return list(unlinked.values())


def revert(access: Access, events: list[Event]) -> Stored:
    """Undo a link or an unlink."""
    access.store.require_writable()
    change_id, action = names.new_change_id(), "unlink" if events[0].action == "link" else "link"
    with access.ledger.transaction(durable=True):
        for event in events:
            pairs = msgspec.json.decode(event.detail["links"], type=list[Pair])
            other = event.detail["key"], event.detail["other"]
            _set(access, action, change_id, other, pairs, event.change_id)
    sentence = _("The links with {path} are as they were before.")
    return Stored((), (), change_id, sentence.format(path=one_line(events[0].detail["other"])))


def _set(
    access: Access, action: str, change_id: str, other: Pair, pairs: list[Pair], undoes: str | None = None
) -> None:
    """Make or remove links, and log it. Only an unlink that was asked for ends the suggestions."""
    own, (key, path) = _own(access), other
    for pair in pairs:
        access.ledger.set_link(*pair, action == "link")
    access.ledger.set(_apart(own.key, key), 1 if action == "unlink" and not undoes else None)
    detail = {"path": own.path, "other": path, "key": key, "links": msgspec.json.encode(pairs).decode()}
    audit.record(
        access, action, "done", decided_by="person", change_id=change_id, undoes=undoes, detail=detail
    )


def _own(access: Access) -> Workspace:
    access.require_person()
    if access.workspace is None:
        raise invalid(_("There is no workspace here."))
    return access.workspace


def _other(access: Access, path: str) -> Workspace:
    """The workspace with this path or key. One from a sync counts even before its entries are approved."""
    known = access.store.workspaces.paths()
    if path.isprintable() and (synced := _synced_label(access, names.workspace_key(path))):
        known[names.workspace_key(path)] = synced.path
    if not path.strip() or "\0" in path:
        raise invalid(_("Name the other folder. `wellkept workspace list` shows them."))
    # A path from another machine is taken literally, and is not resolved on this one.
    for key in (path, names.workspace_key(path)):
        if key in known and identity_of(known[key]) is None:
            return Workspace(key, known[key] or key, frozenset({key}))
    other = access.store.workspaces.resolve(known.get(path) or os.path.expanduser(path))  # noqa: PTH111
    if other.aliases & known.keys() or is_folder(other.path):
        return other
    message = _("There is no folder {path}, and no memory of one. `wellkept workspace list` shows the paths.")
    raise invalid(message.format(path=one_line(other.path)))


def _pair(one: str, other: str) -> Pair:
    return min(one, other), max(one, other)


def _apart(one: str, other: str) -> str:
    """The ledger's setting that says not to suggest linking these two."""
    return "apart:" + " ".join(_pair(one, other))


def _synced_label(access: Access, key: str) -> Label | None:
    content = access.ledger.setting(ARRIVED_LABEL.format(key=key))
    return Label.read(content) if content else None


def _matches(access: Access) -> list[tuple[str, str, int]]:
    """The reason, the path and the number of entries of each workspace that may be this project."""
    own, seen = access.workspace, access.view.workspaces
    labels = access.store.workspaces.labels()
    others = {key: label for key, label in labels.items() if label.path and seen and key not in seen}
    if not (own and seen and others):
        return []
    here, found = label_of(own.path), []
    is_new = not labels.keys() & (seen - {GLOBAL})
    for key, label in others.items():
        if identity_of(label.path):
            reason = match_present(here, label.path)
        else:
            reason = match_absent(here, label if label.inode else _synced_label(access, key) or label, is_new)
        if not reason or access.ledger.setting(_apart(own.key, key)):
            continue
        if count := access.ledger.entries.count_in(key):
            found.append((reason, label.path, count))
    return sorted(found, key=lambda each: (list(REASONS).index(each[0]), -len(each[1])))
