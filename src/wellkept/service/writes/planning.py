"""Step one of a write: turning what a caller asks for into changes."""

from collections.abc import Mapping, Sequence
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import GLOBAL, SHARED, Change, Draft, Entry
from wellkept.rules import names, operations, validation
from wellkept.rules.markdown import documents
from wellkept.rules.markdown.front_matter import Unreadable, Value
from wellkept.rules.text import folded, one_line
from wellkept.rules.times import iso, now
from wellkept.rules.validation import invalid
from wellkept.rules.visibility import View
from wellkept.service.access import Access
from wellkept.store.ledger.entries import Filter
from wellkept.store.ledger.ledger import Ledger

SAMPLE_ENTRIES = 10
SAMPLE_CHARS = 200


class Planned(Struct, frozen=True):
    changes: tuple[Change, ...]
    entries: tuple[Entry, ...]  # the result, which includes those that are stored already
    undoes: str | None = None


def action_of(operation: operations.Operation) -> str:
    """The operation's name in the ledger."""
    match operation:
        case operations.Add(draft):
            return "add" if draft.pinned else "save"
        case operations.Update(pinned=bool(pinned)):
            return "pin" if pinned else "unpin"
        case operations.Rewrite():
            return "edit"
    return type(operation).__name__.lower()


def stored_twin(ledger: Ledger, entry: Entry, layer: View) -> Entry | None:
    """The entry that already says this, for everyone who would see the new one."""
    for other in ledger.entries.with_text(entry.text, layer):
        if other.preset not in (SHARED, entry.preset) or other.archived != entry.archived:
            continue
        if other.pinned and (other.track == entry.track or not entry.pinned):
            return other
        if not entry.pinned and (other.track, other.title) == (entry.track, entry.title):
            return other
    return None


class Planner:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._config = access.config
        self._ledger = access.ledger
        self._taken: set[str] = set()  # ids and paths that this plan has given out
        self._layers: dict[str | None, tuple[str, str, View]] = {}

    def plan(self, operation: operations.Operation) -> Planned:
        validation.typed(operation)
        match operation:
            case operations.Add(draft):
                return self.create([draft])
            case operations.Seed(drafts):
                return self.create(drafts)
            case operations.Consolidate():
                return self._consolidate(operation)
            case operations.Undo(change_id):
                from wellkept.service.history.log import plan_undo

                return plan_undo(self._access, change_id)
            case operations.Replace():
                target = self._match(operation, operation.match)
                change = self._update(
                    target, operations.Update(target.id, text=operation.text, tags=operation.tags)
                )
            case operations.Remove():
                change = self.archive(self._match(operation, operation.match))
            case operations.Update(entry_id):
                change = self._update(self._access.entry(entry_id), operation)
            case operations.Rewrite():
                change = self._rewrite(operation)
            case operations.Forget(entry_id):
                change = self.archive(self._access.entry(entry_id))
            case operations.Restore(entry_id):
                entry = self._access.entry(entry_id, archived=True)
                change = self._revise(entry, {"archivedAt": None}, folder=names.folder_of(entry.workspace))
        return Planned(
            () if change.before == change.after and not change.found else (change,), (change.entry,)
        )

    def create(self, drafts: Sequence[Draft]) -> Planned:
        changes: dict[object, Change] = {}
        entries = []
        for draft in drafts:
            entry, layer = self._draft(validation.clean_draft(draft, self._config))
            same = (
                entry.workspace,
                entry.preset,
                entry.track,
                entry.archived,
                entry.text,
                entry.pinned or entry.title,
            )
            twin = stored_twin(self._ledger, entry, layer)
            if not twin and same not in changes:
                changes[same] = self._new_file(entry)
            entries.append(twin or changes[same].entry)
        return Planned(tuple(changes.values()), tuple(entries))

    def archive(self, entry: Entry) -> Change:
        return self._revise(
            entry, {"archivedAt": iso(now()), **documents.place_fields(entry)}, folder=names.ARCHIVE
        )

    def _draft(self, draft: Draft) -> tuple[Entry, View]:
        caller = self._access.caller
        workspace, project_path, layer = self._layer(draft)
        preset = caller.preset if draft.preset is None else draft.preset.strip()
        if caller.kind == "agent" and preset != caller.preset:
            raise WellkeptError("OWNER_ONLY", _("An agent cannot write for another preset."))
        created = next(time for time in (draft.created_at, draft.updated_at, now()) if time is not None)
        reusable = draft.id and draft.id not in self._taken and not self._ledger.entries.get(draft.id)
        entry = Entry(
            id=draft.id if draft.id and reusable else names.new_id(),
            title=draft.title,
            text=draft.text,
            pinned=draft.pinned,
            track=draft.track or ("user" if draft.pinned else "agent"),
            workspace=workspace,
            project_path=project_path,
            preset=preset,
            tags=draft.tags,
            confidence=draft.confidence,
            source=(caller.source if draft.source is None else draft.source).strip(),
            created_at=created,
            updated_at=max(created, draft.updated_at or 0),
            archived_at=draft.archived_at,
            version=max(draft.version, 1),
            session=draft.session if draft.id else draft.session or caller.session,
            recall_count=draft.recall_count,
            last_recalled=draft.last_recalled,
        )
        return entry, layer

    def _layer(self, draft: Draft) -> tuple[str, str, View]:
        """The key and directory that a draft goes to, and the view in which it would be a repeat."""
        if draft.scope == "user-global":
            return GLOBAL, "", View(frozenset({GLOBAL}))
        if draft.project_path not in self._layers:
            access = self._access
            workspace = (
                access.store.workspaces.resolve(draft.project_path)
                if draft.project_path
                else access.workspace
            )
            if workspace is None:
                raise invalid(_("There is no workspace here, so only global memory can be written."))
            keys = access.view.workspaces
            if keys is None or workspace.key not in keys:
                keys = workspace.aliases
                if not access.caller.roams:
                    raise WellkeptError("OWNER_ONLY", _("Other workspaces are out of reach from here."))
            self._layers[draft.project_path] = workspace.key, workspace.path, View(keys - {GLOBAL})
        return self._layers[draft.project_path]

    def _new_file(self, entry: Entry) -> Change:
        folder = names.ARCHIVE if entry.archived else names.folder_of(entry.workspace)
        content = documents.render(entry)
        self._taken.add(entry.id)
        return Change(
            None, replace(entry, path=self._free_path(folder, entry), digest=names.digest(content)), content
        )

    def _free_path(self, folder: str, entry: Entry) -> str:
        """An entry keeps its file's name when it moves, if it can."""
        name = entry.path.rpartition("/")[2] or names.file_name(entry.title, entry.id)
        for attempt in count(1):
            path = f"{folder}/{name}"
            # Folded, because two names that differ in case are one file on Windows and macOS.
            taken = path.casefold() in self._taken or self._ledger.entries.at(path)
            if not taken and self._access.store.vault.signature(path) is None:
                break
            name = names.file_name(f"{attempt} {entry.title}", entry.id)
        self._taken.add(path.casefold())
        return path

    def _update(self, entry: Entry, wanted: operations.Update) -> Change:
        text = entry.text if wanted.text is None else validation.clean_text(wanted.text, self._config)
        asked: dict[str, Value | None] = {
            "title": None
            if wanted.title in (None, entry.title)
            else validation.clean_title(wanted.title or ""),
            "tags": None if wanted.tags is None else validation.clean_tags(wanted.tags),
            "confidence": wanted.confidence,
            "pinned": wanted.pinned,
        }
        fields = {key: value for key, value in asked.items() if value not in (None, getattr(entry, key))}
        if not fields and text == entry.text:
            return Change(entry, entry)
        if "pinned" in fields:
            fields["track"] = entry.track  # its default differs between facts and notes
            if not entry.text:
                raise invalid(_("The text is empty."))
        fields["updatedAt"] = iso(max(now(), entry.updated_at))
        return self._revise(entry, fields, None if text == entry.text else text)

    def _revise(
        self,
        entry: Entry,
        fields: Mapping[str, Value | None],
        text: str | None = None,
        *,
        folder: str | None = None,
    ) -> Change:
        content = documents.revise(entry, self._ledger.entries.content(entry.id), fields, text)
        path = self._free_path(folder, entry) if folder else entry.path
        return Change(entry, documents.succeed(entry, read_back(content, path, entry.updated_at)), content)

    def _rewrite(self, operation: operations.Rewrite) -> Change:
        self._access.require_person()
        entry = self._access.entry(operation.id)
        validation.check_size(len(operation.content), self._config)
        opened = names.digest(operation.opened)
        found = None if opened == entry.digest else opened
        if names.digest(operation.content) == entry.digest:
            return Change(entry, entry, operation.content, found)
        edited = read_back(operation.content, entry.path, now())
        content = documents.revise(entry, operation.content, {"updatedAt": iso(max(now(), entry.updated_at))})
        after = replace(edited, digest=names.digest(content), updated_at=now())
        return Change(entry, documents.succeed(entry, after), content, found)

    def _consolidate(self, operation: operations.Consolidate) -> Planned:
        if not 1 <= len(operation.matches) <= validation.MAX_MATCHES:
            raise invalid(_("Consolidating takes 1 to {limit} matches.").format(limit=validation.MAX_MATCHES))
        targets = list(
            {entry.id: entry for entry in (self._match(operation, m) for m in operation.matches)}.values()
        )
        # Merging must neither publish private text nor take shared text away from other presets unasked.
        presets = {target.preset for target in targets} - {SHARED}
        if len(presets) > 1:
            raise invalid(_("These entries are private to different presets and cannot be merged."))
        inherited = list(dict.fromkeys(tag for target in targets for tag in target.tags))[
            : validation.MAX_TAGS
        ]
        draft = Draft(
            text=operation.text,
            pinned=any(target.pinned for target in targets),
            track=operation.track,
            scope=operation.scope,
            tags=operation.tags or (),
        )
        entry, layer = self._draft(validation.clean_draft(draft, self._config))
        entry = replace(entry, preset=next(iter(presets), SHARED))
        if operation.tags is None:
            entry = replace(entry, tags=tuple(inherited))
        twin = stored_twin(self._ledger, entry, layer)
        added = [] if twin else [self._new_file(entry)]
        removed = tuple(self.archive(target) for target in targets if not twin or target.id != twin.id)
        return Planned((*removed, *added), (twin or added[0].entry,))

    def _match(self, layer: operations.InLayer, match: str) -> Entry:
        """The one fact that holds a substring; failing any fact, the one note."""
        validation.check_query(match)
        if not match.strip():
            raise invalid(_("Say which entry is meant: the match is empty."))
        for pinned in (True, False):
            wanted = Filter(self._access.within(layer.scope), pinned, layer.track, substring=match)
            if found := self._ledger.entries.newest(wanted, SAMPLE_ENTRIES):
                break
        if len(found) == 1:
            return found[0]
        details = {"track": layer.track, "scope": layer.scope, "match": match}
        if not found:
            message = _("No entry in {track}/{scope} holds that text. Nothing was changed.")
            raise WellkeptError("ENTRY_NOT_FOUND", message.format(**details), **details)
        total = self._ledger.entries.count(wanted)
        sample = [_excerpt(entry.text, match) for entry in found]
        message = _(
            "{count} entries in {track}/{scope} hold that text. Give more of the one you mean: {sample}"
        )
        listed = " | ".join(
            f"{entry.short_id} {one_line(text)}" for entry, text in zip(found, sample, strict=True)
        )
        raise WellkeptError(
            "AMBIGUOUS_MATCH",
            message.format(count=total, sample=listed, **details),
            candidates=total,
            sample=sample,
            **details,
        )


def read_back(content: str, path: str, modified: int) -> Entry:
    """The entry that a file we are about to write will be read as."""
    try:
        return documents.parse(content, path, modified)
    except Unreadable as error:
        message = _("The file would be unreadable, so nothing was changed. Line {line}: {reason}")
        raise invalid(message.format(line=error.line or 1, reason=error.reason)) from None


def _excerpt(text: str, match: str) -> str:
    start = max(0, min(folded(text).find(folded(match)) - SAMPLE_CHARS // 4, len(text) - SAMPLE_CHARS))
    return text[start : start + SAMPLE_CHARS]
