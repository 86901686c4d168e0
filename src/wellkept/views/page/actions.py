"""What the page's buttons do. They make the same calls as the command line, as the person."""

import secrets
from typing import Literal

from msgspec import Struct

from wellkept.errors import WellkeptError
from wellkept.locales import _, sentences
from wellkept.model import Change, Draft, Edit, Scope, Stored, Track
from wellkept.rules import operations
from wellkept.rules.diffs import diff
from wellkept.rules.lines import plain, plain_text
from wellkept.rules.text import clipped, first_line, one_line, split_list, tidy
from wellkept.rules.validation import invalid
from wellkept.service.memory import Memory
from wellkept.service.workspaces import links
from wellkept.views import changes, decisions, sharing, workspaces
from wellkept.views.decisions import Decision, Pick
from wellkept.views.entries import Shown, has_own_title, label, warnings
from wellkept.views.page.forms import share_request
from wellkept.views.page.request import Kind, Viewer, Way
from wellkept.views.page.widgets import Json, button

_MAX_NAME = 60
_MAX_UNDOABLE = 20
# The latest decisions, by the key in their Undo button. The inbox does not keep a decided proposal.
_undoable: dict[str, list[Decision]] = {}


class Action(Struct, frozen=True, rename="camel"):
    """A button's request, with the values of its form. Each kind fills the few fields that it needs."""

    do: Literal[
        "decide", "lift", "take-back", "undo", "add", "update", "archive", "restore",
        "confirm-deleted", "link", "unlink", "share",
    ]  # fmt: skip
    yes: tuple[Pick, ...] = ()
    no: tuple[Pick, ...] = ()
    id: str = ""
    ids: tuple[str, ...] = ()
    shown: str = ""  # the digest of the entry that is to change, as the person saw it
    replaces: str | None = None
    path: str = ""
    way: Way | None = None
    text: str | None = None
    title: str = ""
    kind: Kind | None = None
    scope: Scope | None = None
    track: Track | None = None
    tags: str | None = None
    cues: str | None = None
    paths: str | None = None
    expires: str | None = None
    not_secret: bool = False

    @property
    def pinned(self) -> bool | None:
        return None if self.kind is None else self.kind == "fact"

    def listed(self, key: str, was: tuple[str, ...] = ()) -> tuple[str, ...]:
        """Split a comma-separated field. If it was not edited, keep `was`, whose items may hold commas."""
        line = getattr(self, key)
        return was if line in (None, ", ".join(was)) else tuple(split_list(key, line))


def act(viewer: Viewer, action: Action) -> Json:
    """Carry out an action. Returns a message, any warnings, and an Undo button if there is one."""
    memory = viewer.memory
    if viewer.is_read_only:
        raise WellkeptError(
            "WRITE_DENIED", _("Nothing was changed: this page is read-only by your settings.")
        )
    match action.do:
        case "decide":
            return _decided(_decide(memory, action))
        case "lift":
            return _decided([decisions.lift(memory, action.id)])
        case "take-back":
            return _take_back(memory, action.id)
        case "link":
            path = links.link(memory, action.path)
            undo = button(_("Undo"), "unlink", path=path)
            return _done(workspaces.linked(path), workspaces.link_warnings(memory), undo)
        case "unlink":
            [path] = links.unlink(memory, action.path)
            return _done(workspaces.unlinked(path))
        case "share":
            request = share_request(action.ids, action.path, action.way)
            return _done(sharing.outcome(memory.share(request, action.shown)))
    return _written(memory, _write(memory, action))


def _operation(memory: Memory, action: Action) -> operations.Operation:
    match action.do:
        case "add":
            draft = Draft(
                text=action.text or "",
                title=action.title.strip(),
                pinned=bool(action.pinned),
                scope=action.scope or "workspace",
                track=action.track,
                tags=action.listed("tags"),
                cues=action.listed("cues"),
                paths=action.listed("paths"),
                expires=action.expires or "",
                not_secret=action.not_secret,
            )
            return operations.Add(draft)
        case "update":
            entry = memory.get(action.id, recall=False)
            # If the person has cleared the title, the first line becomes the title.
            is_cleared = action.text and has_own_title(entry)
            return operations.Update(
                entry.id,
                shown=action.shown,
                title=action.title.strip() or (first_line(tidy(action.text or "")) if is_cleared else None),
                text=action.text,
                pinned=None if action.pinned == entry.pinned else action.pinned,
                scope=action.scope,
                tags=action.listed("tags", entry.tags),
                cues=action.listed("cues", entry.cues),
                paths=action.listed("paths", entry.paths),
                expires=action.expires,
            )
        case "archive":
            return operations.Several(tuple(map(operations.Forget, action.ids)))
        case "restore":
            return operations.Several(tuple(map(operations.Restore, action.ids)))
        case "confirm-deleted":
            return operations.Delete(action.ids)
    return operations.Undo(action.id)


def _decide(memory: Memory, action: Action) -> list[Decision]:
    if action.text is None and not action.replaces:
        return decisions.decide_picks(memory, action.yes, action.no)
    if len(action.yes) != 1 or action.no:
        raise invalid(_("Only a change that brings one new text can be edited."))
    [pick] = action.yes
    edit = Edit(
        text=action.text, title=action.title.strip() or None, scope=action.scope, pinned=action.pinned
    )
    if action.replaces:
        edit = Edit(replaces=action.replaces, replaced=action.shown)
    decision = decisions.decide(memory, pick.id, True, pick.shown, edit, pick.only or None)
    if decision.error:  # raising it keeps the form open, with the person's text
        raise decision.error
    return [decision]


def _write(memory: Memory, action: Action) -> Stored:
    """If the entry changed while its form was open, fail with the diff. A second Save then overwrites it."""
    try:
        return memory.write(_operation(memory, action))
    except WellkeptError as error:
        if error.details.get("reason") != "unread" or action.text is None:
            raise
        rows = [row.change for row in memory.log(action.id) if row.change and row.event.outcome == "applied"]
        seen = next((side for change in rows for side in change.sides if side.digest == action.shown), None)
        today = memory.get(action.id, recall=False)
        lines = [
            error.message,
            plain_text(diff(Change(seen, today), context=1)),
            _("Save again to store your version in its place."),
        ]
        raise WellkeptError(error.code, "\n".join(lines), again={"shown": today.digest}) from None


def _decided(made: list[Decision]) -> Json:
    said = sentences(*decisions.totals(made))
    if said and sum(each.size for each in made) == 1:
        said += f" «{_name(made[0])}»"
    undo = None
    if undoable := [each for each in made if each.change_id or each.outcome == "lifted"]:
        _undoable[key := secrets.token_hex(8)] = undoable
        undo = button(_("Undo"), "take-back", id=key)
        for old in list(_undoable)[:-_MAX_UNDOABLE]:
            _undoable.pop(old, None)
    return _done(said, [_failure(each, each.error) for each in made if each.error], undo)


def _take_back(memory: Memory, key: str) -> Json:
    if (made := _undoable.pop(key, None)) is None:
        raise invalid(_("That can no longer be undone from here. Undo each change in the Audit section."))
    failures = [_failure(each, each.error) for each in decisions.undo(memory, made) if each.error]
    return _done(_("Undone.") if len(failures) < len(made) else "", failures)


def _failure(decision: Decision, error: WellkeptError) -> str:
    return f"«{_name(decision)}» — {error.message}" if decision.plan else error.message


def _name(decision: Decision) -> str:
    """The start of the first entry that the decision was about."""
    proposed = [change.entry for change in decision.plan.changes] if decision.plan else []
    entries = decision.stored.entries if decision.stored else proposed
    return clipped(label(entries[0]), _MAX_NAME) if entries else ""


def _written(memory: Memory, written: Stored) -> Json:
    said = written.remark or _("Nothing needed to change.")
    if written.changes:
        first, more = written.changes[0], len(written.changes) - 1
        said = f"{changes.verb(first, done=True)} · {clipped(label(first.entry), _MAX_NAME)}"
        said += " " + _("and {count} more").format(count=more) if more else ""
    undo = button(_("Undo"), "undo", id=written.change_id) if written.change_id else None
    remarks = [each for entry in written.entries[:1] for each in warnings(Shown(entry)).values()]
    return _done(said, [*remarks, *map(plain, changes.similar(memory, written, ""))], undo)


def _done(said: str, remarks: list[str] | None = None, undo: Json | None = None) -> Json:
    return {"said": said, "warnings": list(map(one_line, remarks or ())), "buttons": [undo] if undo else []}
