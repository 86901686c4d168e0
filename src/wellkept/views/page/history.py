"""The page's audit, and one entry's history."""

from wellkept.locales import _
from wellkept.model import LogRow
from wellkept.views import log
from wellkept.views.page.request import Params, Viewer
from wellkept.views.page.widgets import Json, button, json_lines, options, paging


def audit(viewer: Viewer, params: Params) -> Json:
    answer = cards(viewer, None, params.offset, reads=params.show == "everything")
    nothing = [_("Nothing has happened yet."), _("Every change, decision and refusal is listed here.")]
    choices = {"": _("Changes and decisions"), "everything": _("Everything, with what models read")}
    return answer | {"choices": options(choices), "empty": [] if answer["cards"] else nothing}


def cards(viewer: Viewer, id: str | None, offset: int, *, reads: bool = False) -> Json:
    """One page of the history of an entry, or of all entries if `id` is None."""
    size = viewer.memory.config.panel_audit_limit
    rows = viewer.memory.log(id, limit=size + 1, offset=offset, reads=reads)
    names = log.names_in(viewer.memory, rows, viewer.dsh)
    shown = [_card(viewer, row, names, of_entry=id is not None) for row in rows[:size]]
    return {"cards": shown, "paging": paging(offset, size, len(shown), more=len(rows) > size)}


def _card(viewer: Viewer, row: LogRow, names: log.Names, *, of_entry: bool) -> Json:
    event, title = row.event, log.what(row, names, with_id=False)
    after, is_applied = row.change and row.change.after, event.outcome == "applied"
    if of_entry and is_applied and after and not (after.archived or after.missing):
        title = _("Version {number}").format(number=after.version)
    return {
        "key": str(row.seq),
        "title": title,
        "about": f"{log.when(event)} · {log.who(event, names)}",
        "lines": json_lines(log.changed(viewer.memory, row)),
        "buttons": viewer.buttons(
            button(_("Undo this change"), "undo", id=event.change_id) if row.may_be_undone else None
        ),
    }
