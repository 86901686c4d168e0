"""Step one of a write: turning what a caller asks for into changes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import GLOBAL, SHARED, Caller, Change, Draft, Edit, Entry, Plan, Scope
from wellkept.rules import names, operations, sameness, validation
from wellkept.rules.entry_files import Unreadable
from wellkept.rules.markdown import documents, front_matter
from wellkept.rules.markdown.front_matter import Value
from wellkept.rules.sameness import meaning
from wellkept.rules.text import first_line, one_line
from wellkept.rules.times import iso, now, today
from wellkept.rules.validation import invalid
from wellkept.rules.visibility import EVERYTHING
from wellkept.service.access import Access, only, shown_together
from wellkept.service.writes import matching

Fields = Mapping[str, Value | None]  # of the front matter; None removes one


def action_of(operation: operations.Operation) -> str:
    """The operation's name in the ledger."""
    match operation:
        case operations.Add(draft):
            return "add" if draft.pinned else "save"
        case operations.Update(pinned=bool(pinned), text=None):
            return "pin" if pinned else "unpin"
        case operations.Update(scope=str(), text=None):
            return "move"
        case operations.Several((first, *_others)):
            return action_of(first)
        case operations.Rewrite():
            return "edit"
        case operations.ForgetExpired():
            return "forget"
        case operations.Recover():
            return "restore"
    return type(operation).__name__.lower()


def new_plan(caller: Caller, action: str, changes: Iterable[Change], **fields: Any) -> Plan:
    return Plan(id=names.new_change_id(), action=action, changes=tuple(changes), caller=caller, **fields)


def stored_twin(access: Access, entry: Entry, *, exactly: bool = False) -> Entry | None:
    """The entry that already says this, for everyone who would see the new one."""
    for other in access.ledger.entries.with_words(entry.text, EVERYTHING):
        if not sameness.repeats(entry, other, exactly=exactly):
            continue
        if shown_together(access.store, entry.workspace, entry.project_path).admits(other):
            return other
        # A person may be moving a global fact to one workspace. An agent has only overlooked it.
        if other.workspace == GLOBAL and other.pinned and access.caller.kind == "agent" and not exactly:
            return other
    return None


class Planner:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._config = access.config
        self._ledger = access.ledger
        self._taken: set[str | None] = set()  # ids that this plan has given out
        self._workspaces: dict[str | None, tuple[str, str]] = {}

    def plan(self, operation: operations.Write) -> Plan:
        for each in operation.each if isinstance(operation, operations.Several) else [operation]:
            validation.typed(each)
        changes, entries = self._changes(operation)
        action, ids = action_of(operation), tuple(entry.id for entry in entries)
        if isinstance(operation, operations.Add) and not changes:
            action, changes = "update", self._completed(entries[0], operation.draft)
        # A model may not know today's date, and would never see what it has just saved.
        if self._access.caller.kind == "agent" and any(map(_is_born_expired, changes)):
            message = _("`expires` lies in the past; today is {today}. Nothing was stored.")
            raise invalid(message.format(today=today()))
        return new_plan(self._access.caller, action, changes, result=ids)

    def _completed(self, stored: Entry, draft: Draft) -> list[Change]:
        """Saving a stored text again adds its triggers, and renews it if it has expired."""
        # Models word their cues anew each time, and that is no reason to ask the person.
        cues = () if stored.cues and self._access.caller.kind == "agent" else draft.cues
        wanted: dict[str, Any] = {}
        if draft.pinned or not stored.pinned:
            lists = {"cues": cues, "paths": draft.paths}
            wanted = {key: getattr(stored, key) + new for key, new in lists.items() if new}
        if stored.has_expired(today()) or (draft.expires and draft.pinned == stored.pinned):
            wanted["expires"] = draft.expires
        change = self._update(stored, operations.Update(stored.id, **wanted))
        return [] if change.before == change.after else [change]

    def _changes(self, operation: operations.Write) -> tuple[list[Change], list[Entry]]:
        """What changes, and the entries to answer with, which include those that are stored already."""
        match operation:
            case operations.Add(draft):
                return self.create([draft])
            case operations.Seed(drafts):
                return self.create(drafts)
            case operations.Consolidate():
                return self._consolidate(operation)
            case operations.Replace():
                target = matching.to_replace(self._access, operation)
                change = self._update(target, _as_update(target, operation))
            case operations.Remove():
                change = self.archive(matching.to_remove(self._access, operation, operation.match))
            case operations.Update(entry_id):
                change = self._update(as_shown(self._access.entry(entry_id), operation.shown), operation)
            case operations.Rewrite():
                change = self._rewrite(operation)
            case operations.Forget(entry_id):
                change = self.archive(self._access.entry(entry_id))
            case operations.ForgetExpired():
                changes = list(map(self.archive, self._access.expired()))
                return changes, [change.entry for change in changes]
            case operations.Restore(entry_id):
                change = self._restore(entry_id)
            case operations.Several(each):
                done = [self._changes(one) for one in each]
                by_id = {change.entry.id: change for changes, _entries in done for change in changes}
                return list(by_id.values()), list({entry.id: entry for _changes, [entry] in done}.values())
            case operations.Recover(ids):
                changes = list(map(self._recover, self._access.missing(ids)))
                return changes, [change.entry for change in changes]
            case operations.Delete(ids):
                entries = self._access.missing(ids)
                return [Change(entry, None) for entry in entries], entries
        return [] if change.before == change.after and not change.found else [change], [change.entry]

    def create(self, drafts: Sequence[Draft]) -> tuple[list[Change], list[Entry]]:
        changes: dict[object, Change] = {}
        entries = []
        for draft in drafts:
            entry, exactly = self.drafted(draft), bool(draft.id)
            same = sameness.entry_key(entry, exactly=exactly)
            twin = stored_twin(self._access, entry, exactly=exactly)
            if not twin and same not in changes:
                changes[same] = self.new_file(entry)
            entries.append(twin or changes[same].entry)
        return list(changes.values()), entries

    def edited(self, plan: Plan, edit: Edit) -> Plan:
        """A proposal with the person's edits made."""
        validation.typed(edit)
        if not (proposed := plan.new_text):
            raise invalid(_("Only a change that brings one new text can be edited."))
        change, entry = proposed, proposed.entry
        moves = edit.scope not in (None, entry.scope)
        if (change.found and moves) or (edit.replaces and not plan.is_lone_add):
            raise invalid(_("In this proposal you can change only the text, and whether it is a fact."))
        text = entry.text if edit.text is None else validation.clean_text(edit.text, self._config)
        if edit.replaces:
            target = as_shown(self._access.entry(edit.replaces), edit.replaced)
            title = None if entry.pinned or target.pinned else entry.title
            triggers = {key: getattr(entry, key) for key in entry.triggers}
            change = self._update(target, operations.Update(target.id, title, text, **triggers))
            entry, plan = change.entry, replace(plan, action="replace", result=(target.id,))
        fields: dict[str, Value | None] = {}
        if edit.pinned not in (None, entry.pinned):
            fields |= {"pinned": edit.pinned, "track": entry.track}
        if edit.scope not in (None, entry.scope):
            key, path = self._workspace(edit.scope, plan.caller.workspace)
            entry = replace(entry, workspace=key, project_path=path)
            fields |= documents.place_fields(entry)
        if edit.title not in (None, entry.title):
            fields["title"] = validation.clean_title(edit.title or "")
        if fields or text != entry.text:
            change = self._reworked(change, entry, fields, text)
        if change is proposed:
            return plan
        changes = (change if each is proposed else each for each in plan.changes)
        kept = tuple(each for each in changes if each.found or meaning(each.before) != meaning(each.after))
        return replace(plan, changes=kept, edited=True, result=plan.result or (entry.id,))

    def _reworked(self, change: Change, entry: Entry, fields: Fields, text: str) -> Change:
        content = documents.revise(entry, change.content, fields, text)
        reread = read_back(content, entry.path, entry.updated_at)
        edited = ("title", "text", "pinned", "digest", "not_secret")
        after = replace(entry, **{key: getattr(reread, key) for key in edited})
        # A file that is not there yet is named after the person's words, not those that they took out.
        if not (change.before or change.found):
            after = replace(after, path=names.own_path(after))
        return Change(change.before, after, content, change.found)

    def _restore(self, prefix: str) -> Change:
        access = self._access
        found = access.find(prefix, "archived", "missing") if access.caller.kind == "person" else {}
        if found and (entry := found[only(prefix, list(found), "ENTRY_NOT_FOUND", "")]).missing:
            return self._recover(entry)
        entry = access.entry(prefix, archived=True)
        return self.revise(entry, {"archivedAt": None}, folder=names.folder_of(entry.workspace))

    def _recover(self, entry: Entry) -> Change:
        return Change(entry, replace(entry, missing=False), self._ledger.entries.content(entry.id))

    def archive(self, entry: Entry, **more: str) -> Change:
        fields = {"archivedAt": iso(now()), **documents.place_fields(entry), **more}
        return self.revise(entry, fields, folder=names.ARCHIVE)

    def drafted(self, draft: Draft) -> Entry:
        caller, draft = self._access.caller, validation.clean_draft(draft, self._config)
        workspace, project_path = self._workspace(draft.scope, draft.project_path)
        preset = caller.preset if draft.preset is None else draft.preset.strip()
        if caller.kind == "agent" and preset != caller.preset:
            raise WellkeptError("OWNER_ONLY", _("An agent cannot write for another preset."))
        created = next(time for time in (draft.created_at, draft.updated_at, now()) if time is not None)
        reusable = draft.id and draft.id not in self._taken and not self._ledger.entries.get(draft.id)
        self._taken.add(draft.id)
        return Entry(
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
            cues=draft.cues,
            paths=self._relative(draft.paths, project_path),
            expires=draft.expires,
            source=(caller.source if draft.source is None else draft.source).strip(),
            created_at=created,
            updated_at=max(created, draft.updated_at or 0),
            archived_at=draft.archived_at,
            not_secret=draft.not_secret and caller.kind == "person",
            version=max(draft.version, 1),
            session=draft.session if draft.id else draft.session or caller.session,
            recall_count=draft.recall_count,
            last_recalled=draft.last_recalled,
        )

    def _workspace(self, scope: Scope, named: str | None = None) -> tuple[str, str]:
        """The key and directory for a scope. The workspace is the caller's, unless a directory is named."""
        if scope == "user-global":
            return GLOBAL, ""
        if named not in self._workspaces:
            access = self._access
            workspace = access.store.workspaces.resolve(named) if named else access.workspace
            if workspace is None:
                raise invalid(_("There is no workspace here, so only global memory can be written."))
            if workspace.key not in (access.view.workspaces or ()) and not access.caller.roams:
                raise WellkeptError("OWNER_ONLY", _("Other workspaces are out of reach from here."))
            self._workspaces[named] = workspace.key, workspace.path
        return self._workspaces[named]

    def new_file(self, entry: Entry) -> Change:
        content = documents.render(entry)
        return Change(None, replace(entry, path=names.own_path(entry), digest=names.digest(content)), content)

    def _update(self, entry: Entry, wanted: operations.Update) -> Change:
        text = entry.text if wanted.text is None else validation.clean_text(wanted.text, self._config)
        title = None if wanted.title in (None, entry.title) else validation.clean_title(wanted.title or "")
        tags = None if wanted.tags is None else validation.clean_tags(wanted.tags)
        asked = {"title": title, "tags": tags, "confidence": wanted.confidence, "pinned": wanted.pinned}
        fields: dict[str, Any] = {
            key: new for key, new in asked.items() if new not in (None, getattr(entry, key))
        }
        old, new = map(documents.trigger_fields, (entry, self._triggered(entry, wanted)))
        fields |= {key: value for key, value in new.items() if value != old[key]}
        folder = ""
        if wanted.scope not in (None, entry.scope):
            key, path = self._workspace(wanted.scope)
            fields |= documents.place_fields(replace(entry, workspace=key, project_path=path))
            folder = names.folder_of(key)
        if not fields and text == entry.text:
            return Change(entry, entry)
        if entry.pinned and entry.title == first_line(entry.text) and text != entry.text:
            fields.setdefault("title", None)  # a copy of the old first line would keep what was taken out
        if "pinned" in fields:
            fields["track"] = entry.track  # its default differs between facts and notes
            if not entry.text:
                raise invalid(_("The text is empty."))
        fields["updatedAt"] = iso(max(now(), entry.updated_at))
        return self.revise(entry, fields, None if text == entry.text else text, folder=folder)

    def _triggered(self, entry: Entry, wanted: operations.Update) -> Entry:
        if wanted.cues is not None:
            entry = replace(entry, cues=validation.clean_cues(wanted.cues))
        if wanted.paths is not None:
            paths = validation.clean_paths(wanted.paths)
            entry = replace(entry, paths=self._relative(paths, entry.project_path))
        if wanted.expires is not None:
            entry = replace(entry, expires=validation.clean_expires(wanted.expires))
        return entry

    def _relative(self, patterns: tuple[str, ...], project_path: str) -> tuple[str, ...]:
        """Make patterns relative. Agents give full paths, which would match in no other checkout."""
        folders = filter(None, (self._access.caller.workspace, project_path))
        for folder in map(names.normal_path, folders if patterns else ()):
            inside = re.escape(folder.removesuffix("/") + "/").replace("/", r"[/\\]")
            patterns = tuple(re.sub(f"(?i)^{inside}(?=.)", "./", pattern) for pattern in patterns)
        return tuple(dict.fromkeys(patterns))

    def revise(self, entry: Entry, fields: Fields, text: str | None = None, *, folder: str = "") -> Change:
        content = documents.revise(entry, self._ledger.entries.content(entry.id), fields, text)
        path = f"{folder}/{entry.path.rpartition('/')[2]}" if folder else entry.path
        return Change(entry, documents.succeed(entry, read_back(content, path, entry.updated_at)), content)

    def _rewrite(self, operation: operations.Rewrite) -> Change:
        self._access.require_person()
        entry = self._access.entry(operation.id)
        validation.check_size(len(operation.content), self._config)
        opened = names.digest(operation.opened)
        found = None if opened == entry.digest else opened
        if names.digest(operation.content) == entry.digest:
            return Change(entry, entry, operation.content, found)
        after = documents.succeed(entry, read_back(operation.content, entry.path, now()))
        try:
            after = aimed(self._access, after, operation.content)
        except Unreadable as error:
            raise _unreadable(error) from None
        fields: dict[str, Value | None] = {"updatedAt": iso(max(now(), entry.updated_at))}
        fields |= documents.place_fields(after) if after.workspace != entry.workspace else {}
        if operation.not_secret:
            fields[documents.OVERRULED], after = documents.overruling(after), replace(after, not_secret=True)
        content = documents.revise(entry, operation.content, fields)
        after = replace(after, digest=names.digest(content), updated_at=max(now(), entry.updated_at))
        return Change(entry, after, content, found)

    def _consolidate(self, operation: operations.Consolidate) -> tuple[list[Change], list[Entry]]:
        targets = matching.to_merge(self._access, operation)
        # Merging must neither publish private text nor take shared text away from other presets unasked.
        presets = {target.preset for target in targets} - {SHARED}
        if len(presets) > 1:
            raise invalid(_("These entries are private to different presets and cannot be merged."))
        draft = Draft(
            text=operation.text,
            pinned=any(target.pinned for target in targets),
            track=targets[0].track,
            scope=targets[0].scope,
            tags=operation.tags or (),
        )
        entry = self.drafted(draft)
        own_tags = {} if operation.tags is None else {"tags": entry.tags}
        entry = replace(entry, preset=next(iter(presets), SHARED), **inherited(targets) | own_tags)
        entry = self._triggered(entry, _as_update(entry, operation))
        twin = stored_twin(self._access, entry, exactly=True)
        added = [] if twin else [self.new_file(entry)]
        removed = [self.archive(target) for target in targets if not twin or target.id != twin.id]
        return [*removed, *added], [twin or added[0].entry]


def as_shown(entry: Entry, shown: str | None) -> Entry:
    """The entry, provided that it still has the digest that the person was `shown`, if they saw one."""
    if shown not in (None, entry.digest):
        message = _("The entry {id} has changed since it was shown, so nothing was stored.")
        raise WellkeptError("STALE_PLAN", message.format(id=one_line(entry.short_id)), reason="unread")
    return entry


def inherited(sources: Sequence[Entry]) -> dict[str, Any]:
    """A merged entry is found in every way that its sources were, and lasts as long as the last of them."""
    limits = {"tags": validation.MAX_TAGS, "cues": validation.MAX_CUES, "paths": validation.MAX_PATHS}
    fields: dict[str, Any] = {
        key: tuple(dict.fromkeys(item for entry in sources for item in getattr(entry, key)))[:most]
        for key, most in limits.items()
    }
    days = [entry.expires for entry in sources]
    return fields | {"expires": max(days) if all(days) else ""}


def _as_update(entry: Entry, asked: operations.Replace | operations.Consolidate) -> operations.Update:
    return operations.Update(
        entry.id, text=asked.text, tags=asked.tags, cues=asked.cues, paths=asked.paths, expires=asked.expires
    )


def _is_born_expired(change: Change) -> bool:
    is_new_date = change.before is None or change.before.expires != change.entry.expires
    return is_new_date and not change.removes and change.entry.has_expired(today())


def aimed(access: Access, entry: Entry, content: str) -> Entry:
    """A stored entry in the workspace that its edited file asks for, by `scope` or `projectPath`."""
    if entry.archived:
        return entry
    scope, directory = documents.asked_place(access.ledger.entries.content(entry.id), content) or (None, "")
    if scope == "user-global":
        return replace(entry, workspace=GLOBAL, project_path="")
    if not (directory or (scope and entry.workspace == GLOBAL)):
        return entry
    workspace = access.store.workspaces.resolve(directory) if directory else access.workspace
    if workspace is None:
        raise Unreadable(_("`scope: project` needs a `projectPath` that says which project"))
    if entry.workspace in workspace.aliases:
        return entry
    return replace(entry, workspace=workspace.key, project_path=workspace.path)


def as_note(change: Change) -> Change:
    """The same change with a note in place of its fact, for a fact that does not fit its budget."""
    fact = change.entry
    content = front_matter.patch(change.content, {"pinned": None, "track": fact.track})
    return Change(change.before, replace(fact, pinned=False, digest=names.digest(content)), content)


def read_back(content: str, path: str, modified: int) -> Entry:
    """The entry that a file we are about to write will be read as."""
    try:
        return documents.parse(content, path, modified)
    except Unreadable as error:
        raise _unreadable(error) from None


def _unreadable(error: Unreadable) -> WellkeptError:
    message = _("The file would be unreadable, so nothing was changed. Line {line}: {reason}")
    return invalid(message.format(line=error.line or 1, reason=error.reason))
