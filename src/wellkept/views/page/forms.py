"""The page's forms: their fields, and the request that their values complete."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from wellkept.locales import _
from wellkept.model import Edit, Entry, Share
from wellkept.rules import wording
from wellkept.rules.text import clipped, one_line
from wellkept.rules.validation import invalid
from wellkept.service.workspaces import links
from wellkept.views import inbox, sharing
from wellkept.views.decisions import Pick
from wellkept.views.entries import has_own_title, label
from wellkept.views.page.request import Params, Viewer, Way
from wellkept.views.page.widgets import Json, button, form_button, json_lines, options


def form(viewer: Viewer, params: Params) -> Json:
    forms = {
        "add": _add,
        "edit": _edit,
        "proposal": _proposal,
        "replace": _replace,
        "link": _link,
        "share": _share,
        "preview": _preview,
    }
    return forms[params.form](viewer, params)


def _add(_viewer: Viewer, _params: Params) -> Json:
    blank = Entry(id="", title="", text="", pinned=True, workspace="here", track="user")
    track = _choice("track", _("Subject"), blank.track, wording.translated(wording.TRACKS))
    not_secret = {
        "name": "notSecret",
        "label": _("It is not a secret; store it"),
        "kind": "check",
        "value": "",
        "after": "SECRET_DETECTED",
    }
    fields = [*_text_fields(blank), *_placement_fields(blank), track, *_search_fields(blank), not_secret]
    return {"title": _("Add to memory"), "fields": fields, "submit": button(_("Save"), "add")}


def _edit(viewer: Viewer, params: Params) -> Json:
    entry = viewer.memory.get(params.id, recall=False)
    fields = [*_text_fields(entry), *_placement_fields(entry), *_search_fields(entry)]
    return {
        "title": _("Edit"),
        "fields": fields,
        "submit": button(_("Save"), "update", id=entry.id, shown=entry.digest),
    }


def _item(viewer: Viewer, params: Params) -> inbox.Item:
    items = inbox.items_of(viewer.memory.proposal(params.id))
    for item in items:
        if len(items) == 1 or params.part in item.pick.only:
            return item
    raise invalid(_("That part of the batch has been decided already."))


def _replace(viewer: Viewer, params: Params) -> Json:
    item, old = _item(viewer, params), viewer.memory.get(params.other, recall=False)
    edited = viewer.memory.as_edited(item.proposal, Edit(replaces=old.id, replaced=old.digest))
    return {
        "title": _("Replace it with this"),
        "lines": json_lines(inbox.changed(edited)),
        "fields": [],
        "submit": replace_button(_("Approve"), item.pick, old),
    }


def replace_button(caption: str, pick: Pick, old: Entry) -> Json:
    return button(caption, "decide", yes=[pick], replaces=old.id, shown=old.digest)


def _proposal(viewer: Viewer, params: Params) -> Json:
    item = _item(viewer, params)
    if not (new := item.proposal.plan.new_text):
        raise invalid(_("Only a change that brings one new text can be edited."))
    # A file that was edited outside wellkept stays in its folder, so its scope cannot be chosen.
    fields = [*_text_fields(new.entry), *_placement_fields(new.entry)[: 1 if new.found else 2]]
    return {
        "title": _("Edit, then approve"),
        "fields": fields,
        "submit": button(_("Approve"), "decide", yes=[item.pick]),
    }


def _link(viewer: Viewer, _params: Params) -> Json:
    others = [each for each in links.workspaces(viewer.memory) if not each.current]
    field = _text("path", _("The other folder"), "") | {
        "suggestions": [each.path for each in others if not each.linked]
    }
    return {
        "title": _("Link a workspace"),
        "intro": _("Linked folders share their memory. No file is moved, and you can unlink them again."),
        "fields": [field],
        "buttons": [
            button(_("Unlink {path}").format(path=one_line(each.path)), "unlink", path=each.path)
            for each in others
            if each.linked
        ],
        "submit": button(_("Link"), "link"),
    }


def _share(viewer: Viewer, params: Params) -> Json:
    here = viewer.memory.list(scope="workspace", limit=viewer.memory.config.panel_entries_limit).entries
    labels = {entry.id: clipped(label(entry), 100) for entry in here if not entry.preset}
    return {
        "title": _("Share with the team"),
        "intro": _(
            "The entries go into a marked section of a file in the repository. You see the change first."
        ),
        "fields": [
            _choice("ids", _("Entries"), params.ids, labels) | {"kind": "checks"},
            _text("to", _("File, if not the repository's AGENTS.md"), params.to),
        ],
        "submit": form_button(_("Preview"), "preview"),
    }


def _preview(viewer: Viewer, params: Params) -> Json:
    ids = params.ids.split("\n") if params.ids else []
    preview = viewer.memory.preview_share(share_request(ids, params.to, params.way))
    lines, is_changed = sharing.preview_lines(preview, with_commands=False), preview.after != preview.before
    buttons = [form_button(_("Choose entries or file…"), "share", ids=params.ids, to=params.to)]
    preview_button = partial(form_button, form="preview", to=params.to)
    named = [item for item in preview.items if item.entry and item.entry.id in ids]
    if any(item.is_conflict or item.state == "edited" for item in named):
        buttons.append(preview_button(_("Overwrite with my version…"), ids=params.ids, way="overwrite"))
    in_file = [
        item.id for item in preview.items if item.theirs and (item in named or item.state == "withdrawn")
    ]
    if in_file and not params.way:
        buttons.append(preview_button(_("Take out of the file…"), ids="\n".join(in_file), way="remove"))
    write = button(
        _("Write the file"), "share", ids=ids, path=params.to, way=params.way, shown=preview.digest
    )
    return {
        "title": _("Share with the team"),
        "intro": "" if is_changed else sharing.outcome(preview),
        "lines": json_lines(lines),
        "fields": [],
        "buttons": buttons,
        "submit": write if is_changed else None,
    }


def share_request(ids: Sequence[str], to: str, way: Way | None) -> Share:
    return Share(tuple(ids), to.strip(), remove=way == "remove", overwrite=way == "overwrite")


def _text_fields(entry: Entry) -> list[Json]:
    title = entry.title if has_own_title(entry) else ""
    return [
        _text("text", _("Text"), entry.text) | {"kind": "area"},
        _text("title", _("Title (optional)"), title),
    ]


def _placement_fields(entry: Entry) -> list[Json]:
    kinds = {"fact": _("Fact: always in the prompt"), "note": _("Note: found when it is needed")}
    return [
        _choice("kind", _("Kind"), "fact" if entry.pinned else "note", kinds),
        _choice("scope", _("Applies to"), entry.scope, wording.translated(wording.SCOPES)),
    ]


def _search_fields(entry: Entry) -> list[Json]:
    return [
        _text("tags", _("Tags"), ", ".join(entry.tags)),
        _text("cues", _("Also found by"), ", ".join(entry.cues)),
        _text("paths", _("Comes with the files"), ", ".join(entry.paths)),
        _text("expires", _("Last day"), entry.expires) | {"kind": "date"},
    ]


def _text(name: str, caption: str, value: str) -> Json:
    return {"name": name, "label": caption, "kind": "text", "value": value}


def _choice(name: str, caption: str, value: str, labels: dict[Any, str]) -> Json:
    return {"name": name, "label": caption, "kind": "choice", "value": value, "options": options(labels)}
