"""What each verb of `/memory` does."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.hosts.dsh.command.grammar import (
    LAYER,
    Flags,
    Misused,
    around_arrow,
    bullets,
    flags,
    phrases,
    unquoted,
)
from wellkept.locales import N_, _
from wellkept.model import Draft, Entry, Stored
from wellkept.rules import operations
from wellkept.rules.filters import Filters
from wellkept.rules.lines import Line, plain, plain_text
from wellkept.rules.validation import invalid
from wellkept.rules.wording import SCOPE_NAMES
from wellkept.service.memory import Memory
from wellkept.tools.records import TASKS
from wellkept.views import changes, decisions, entries, log, reminders

_ADAPTER: Flags = {"adapter": None}
_STORING: Flags = {**LAYER, "not-secret": {}}


class Typed(Struct, frozen=True):
    memory: Memory
    rest: str  # what follows the verb
    preset: str  # the session's

    @property
    def ids(self) -> list[str]:
        if not self.rest:
            raise Misused
        return self.rest.split()


def _list(typed: Typed) -> str:
    found, page = flags(typed.rest, {**LAYER, "archived": {}})
    if page and not (page.isdecimal() and len(page) < 7 and int(page)):
        raise Misused
    number, size = int(page or 1), typed.memory.config.command_list_limit
    filters = Filters(scope=found.get("scope"), track=found.get("track"), archived="archived" in found)
    listed = typed.memory.list(**filters, limit=size, offset=(first := (number - 1) * size))
    if not listed.entries:
        return (
            _("No entries.")
            if number == 1
            else _("There is no such page. Entries: {total}").format(total=listed.total)
        )
    last, items = first + len(listed.entries), _items(typed.memory, listed.entries)
    if last < listed.total:
        same = [f"--{name}" + ("" if value is True else f" {value}") for name, value in found.items()]
        items.append(
            _("Next page: {command}").format(command=" ".join(["/memory list", *same, str(number + 1)]))
        )
    heading = _("Entries: {total}") if len(listed.entries) == listed.total else _("{first}–{last} of {total}")
    return bullets(heading.format(first=first + 1, last=last, total=listed.total), items)


def _query(typed: Typed) -> str:
    if not typed.rest:
        raise Misused
    page = typed.memory.query(typed.rest, limit=typed.memory.config.command_list_limit)
    if not page.entries and unquoted(typed.rest) != typed.rest:
        return _query(replace(typed, rest=unquoted(typed.rest)))
    heading = _("Entries: {total}") if page.total == len(page.entries) else _("Shown: {count} of {total}")
    items = _items(typed.memory, page.entries)
    return bullets(heading.format(count=len(items), total=page.total), items) if items else _("No entries.")


def _approved(memory: Memory, some: Iterable[Entry]) -> list[entries.Shown]:
    return [
        replace(one, entry=one.approved or one.entry, vanished=() if one.waiting else one.vanished)
        for one in entries.as_shown(memory, some)
    ]


def _items(memory: Memory, some: Iterable[Entry]) -> list[str]:
    return [plain(entries.item(shown)) for shown in _approved(memory, some)]


def _get(typed: Typed) -> str:
    found = _approved(typed.memory, (typed.memory.get(id, archived=True) for id in typed.ids))
    return "\n\n".join(plain_text(entries.in_full(typed.memory, shown)) for shown in found)


def _add(typed: Typed) -> str:
    found, text = flags(typed.rest, _STORING)
    return _store(typed, found, text, pinned=True)


def _save(typed: Typed) -> str:
    head, text = around_arrow(typed.rest)
    found, title = flags(head, _STORING)
    return _store(typed, found, text, title=unquoted(title))


def _store(typed: Typed, found: dict[str, Any], text: str, **fields: Any) -> str:
    if not text:
        raise Misused
    draft = Draft(text=text, not_secret=found.pop("not-secret", False), **found, **fields)
    written = typed.memory.write(operations.Add(draft))
    return _lines(_written(typed, written), changes.similar(typed.memory, written, "/memory"))


def _remove(typed: Typed) -> str:
    layer, match = flags(typed.rest, LAYER)
    if not match:
        raise Misused
    try:
        return _write(typed, operations.Remove(match, **layer))
    except WellkeptError as error:
        if error.code != "ENTRY_NOT_FOUND":
            raise
        if unquoted(match) != match:
            return _write(typed, operations.Remove(unquoted(match), **layer))
        # No entry holds the words, so they may be ids. A word such as "add" or "bad" is taken for none.
        if re.fullmatch(r"(?:\s*(?=[a-f-]*\d)[0-9a-f-]{1,36}(?!\S))+", match):
            return _each(operations.Forget, replace(typed, rest=match))
        raise


def _consolidate(typed: Typed) -> str:
    head, text = around_arrow(typed.rest)
    layer, matches = flags(head, LAYER)
    if not matches:
        raise Misused
    return _write(typed, operations.Consolidate(tuple(phrases(matches)), text, **layer))


def _each(operation: Callable[[str], Any], typed: Typed) -> str:
    return _write(typed, operations.Several(tuple(map(operation, typed.ids))))


def _move(typed: Typed) -> str:
    found, rest = flags(typed.rest, {"scope": SCOPE_NAMES, "to": SCOPE_NAMES})
    ids, scope = rest.split(), found.get("to") or found.get("scope")
    if not scope and ids:
        scope = SCOPE_NAMES.get(ids.pop().lower())
    if not scope:
        raise Misused
    return _each(partial(operations.Update, scope=scope), replace(typed, rest=" ".join(ids)))


def _write(typed: Typed, operation: operations.Operation) -> str:
    return _written(typed, typed.memory.write(operation))


def _written(typed: Typed, written: Stored) -> str:
    layers = {(change.entry.track, change.entry.scope) for change in written.changes if change.entry.pinned}
    usages = [usage for usage in typed.memory.budgets(typed.preset) if (usage.track, usage.scope) in layers]
    first, *more = map(plain, changes.outcome(written))
    return bullets(first, [*more, *map(entries.budget, usages)])


def _proposals(typed: Typed) -> str:
    verb, *ids = typed.rest.split() or [""]
    if verb in ("approve", "dismiss", "lift"):
        return _decide(verb, replace(typed, rest=" ".join(ids)))
    if ids or verb not in ("", "dismissed"):
        raise Misused
    found = typed.memory.inbox(dismissed=bool(verb))
    [heading] = reminders.waiting(len(found), "command") or [_("Nothing is waiting.")]
    if verb:
        heading = _("Dismissed: {count}. /memory review dismissed shows them, to offer one again.").format(
            count=len(found)
        )
    listed = found[: typed.memory.config.command_list_limit]
    return _lines(heading, (changes.gist(each, with_text=False).line() for each in listed))


def _decide(verb: str, typed: Typed) -> str:
    """One that fails does not hold up the rest."""
    memory, said = typed.memory, []
    made = [
        decisions.lift(memory, id) if verb == "lift" else decisions.decide(memory, id, verb == "approve")
        for id in typed.ids
    ]
    for decision in made:
        said.append(_written(typed, decision.stored) if decision.stored else decision.sentence())
    if error := next((each.error for each in made if each.error), None):
        raise error if len(made) == 1 else invalid(bullets(said[0], said[1:]))
    return bullets(said[0], said[1:])


def _missing(typed: Typed) -> str:
    memory, nothing = typed.memory, _("No file is missing here.")
    match typed.rest.split():
        case []:
            missing = memory.missing()
            heading = _(
                "Missing: {count}. Type /memory missing restore, or confirm if you meant to delete them."
            )
            items = (
                entries.item(entries.Shown(each)) for each in missing[: memory.config.command_list_limit]
            )
            return _lines(heading.format(count=len(missing)), items) if missing else nothing
        case ["restore" | "confirm" as verb, *ids]:
            stored = (memory.recover if verb == "restore" else memory.confirm_deleted)(ids or None)
            return _written(typed, stored) if stored.changes else nothing
    raise Misused


def _undo(typed: Typed) -> str:
    return _write(typed, operations.Undo(typed.rest or None))


def _budgets(typed: Typed) -> str:
    usages = typed.memory.budgets(typed.preset)
    return bullets(_("Characters of facts, used and allowed:"), map(entries.budget, usages))


def _audit(typed: Typed) -> str:
    if typed.rest.lower() not in ("", "all", "--all"):
        raise Misused
    latest = typed.memory.log(limit=typed.memory.config.command_audit_limit, reads=bool(typed.rest))
    rows = [row if row.event.outcome == "applied" else replace(row, change=None) for row in latest]
    names = log.names_in(typed.memory, rows, sessions=False)
    lines = (log.gist(row, names).line() for row in rows)
    return _lines(_("Latest first:"), lines) if rows else _("Nothing has happened yet.")


def _export(typed: Typed) -> str:
    from wellkept.service.transfer.exporting import export_to_file
    from wellkept.views.transfer import export_text

    found, extra = flags(typed.rest, _ADAPTER)
    if extra:
        raise Misused
    export, listed = export_to_file(typed.memory, found.get("adapter")), typed.memory.list(limit=1).total
    why = _(
        "/memory list shows {listed}. An export takes in every workspace, and the archive if its format can."
    )
    return bullets(export_text(export), [why.format(listed=listed)] if listed != export.count else [])


def _import(typed: Typed) -> str:
    from wellkept.service.transfer.importing import import_memory
    from wellkept.views.transfer import import_text

    head, brace, tail = typed.rest.partition("{")  # inline JSON holds no flags
    found, source = flags(head, _ADAPTER)
    source = unquoted(source) + brace + tail
    if not source:
        raise Misused
    return import_text(import_memory(typed.memory, source, format=found.get("adapter")))


def _adapters(_typed: Typed) -> str:
    from wellkept.views.transfer import formats_text

    return formats_text()


def _lines(heading: str, lines: Iterable[Line]) -> str:
    return bullets(heading, map(plain, lines))


# Each verb's function, its arguments, and what it does. Those with none need the cards or the model.
VERBS: dict[str, tuple[Callable[[Typed], str] | None, str, str]] = {
    "list": (_list, "[flags] [--archived] [<page>]", N_("List this workspace's entries and the global ones")),
    "query": (_query, "<text>", N_("Find entries that hold an exact piece of text")),
    "get": (_get, "<id>...", N_("Show entries in full")),
    "add": (_add, "[flags] <text>", N_("Remember a short fact, which is always in the prompt")),
    "save": (_save, "[flags] <title> => <text>", N_("Save a note, which is found by title and by search")),
    "remove": (
        _remove,
        "[flags] <id | text>",
        N_("Archive the entry with this id, or the one that holds this text"),
    ),
    "forget": (partial(_each, operations.Forget), "<id>...", N_("Move entries to the archive")),
    "restore": (partial(_each, operations.Restore), "<id>...", N_("Bring entries back from the archive")),
    "pin": (partial(_each, partial(operations.Update, pinned=True)), "<id>...", N_("Turn notes into facts")),
    "unpin": (
        partial(_each, partial(operations.Update, pinned=False)),
        "<id>...",
        N_("Turn facts into notes"),
    ),
    "move": (_move, "<id>... global | workspace", N_("Make entries global, or keep them to this workspace")),
    "consolidate": (
        _consolidate,
        '[flags] <id | word | "some words">... => <text>',
        N_("Merge several facts into one"),
    ),
    "review": (None, "[dismissed]", N_("Go through the waiting changes one by one")),
    "proposals": (_proposals, "[dismissed]", N_("List the changes that wait for your approval")),
    "approve": (partial(_decide, "approve"), "<id>...", N_("Approve waiting changes")),
    "dismiss": (
        partial(_decide, "dismiss"),
        "<id>...",
        N_("Dismiss waiting changes, so that they are not asked again"),
    ),
    "lift": (partial(_decide, "lift"), "<id>...", N_("Let dismissed changes wait again")),
    **{name: (None, "", about) for name, about in TASKS.items()},
    "missing": (
        _missing,
        "[restore | confirm] [<id>...]",
        N_("List entries whose files have gone; restore them or confirm"),
    ),
    "undo": (_undo, "[<change>]", N_("Revert a change")),
    "budgets": (_budgets, "", N_("Show how much room is left for facts")),
    "audit": (_audit, "[all]", N_("Show what changed, who asked and who approved")),
    "export": (_export, "[--adapter <id>]", N_("Write memory to a file, and name it")),
    "import": (_import, "[--adapter <id>] <path | json>", N_("Bring in memory from a file or another tool")),
    "adapters": (_adapters, "", N_("List the formats of import and export")),
}
ALIASES = {"": "help", "--help": "help", "log": "audit", "inbox": "proposals"}
