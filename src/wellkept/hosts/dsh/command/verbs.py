"""What each verb of `/memory` does."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple, get_args

from msgspec import Struct
from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.hosts.dsh.command import cards
from wellkept.hosts.dsh.command.grammar import (
    LAYER,
    BadUsage,
    Flags,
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


class Invocation(Struct, frozen=True):
    """One use of a verb."""

    memory: Memory
    rest: str  # what follows the verb
    preset: str  # the session's
    ask: cards.Ask

    @property
    def ids(self) -> list[str]:
        if not self.rest:
            raise BadUsage
        return self.rest.split()


def _list(call: Invocation) -> str:
    found, page = flags(call.rest, {**LAYER, "archived": {}})
    if page and not (page.isdecimal() and len(page) < 7 and int(page)):
        raise BadUsage
    number, size = int(page or 1), call.memory.config.command_list_limit
    filters = Filters(scope=found.get("scope"), track=found.get("track"), archived="archived" in found)
    listed = call.memory.list(**filters, limit=size, offset=(first := (number - 1) * size))
    if not listed.entries and number == 1:
        return _("No entries.")
    if not listed.entries:
        return _("There is no such page. Entries: {total}").format(total=listed.total)
    last, items = first + len(listed.entries), _items(call.memory, listed.entries)
    if last < listed.total:
        same = [f"--{name}" + ("" if value is True else f" {value}") for name, value in found.items()]
        items.append(
            _("Next page: {command}").format(command=" ".join(["/memory list", *same, str(number + 1)]))
        )
    heading = _("Entries: {total}") if len(listed.entries) == listed.total else _("{first}–{last} of {total}")
    return bullets(heading.format(first=first + 1, last=last, total=listed.total), items)


def _query(call: Invocation) -> str:
    if not call.rest:
        raise BadUsage
    page = call.memory.query(call.rest, limit=call.memory.config.command_list_limit)
    if not page.entries and unquoted(call.rest) != call.rest:
        return _query(replace(call, rest=unquoted(call.rest)))
    heading = _("Entries: {total}") if page.total == len(page.entries) else _("Shown: {count} of {total}")
    items = _items(call.memory, page.entries)
    return bullets(heading.format(count=len(items), total=page.total), items) if items else _("No entries.")


def _approved(memory: Memory, some: Iterable[Entry]) -> list[entries.Shown]:
    """Like `entries.as_shown`, but with only the approved text, because DSH may upload the answer."""
    return [
        replace(one, entry=one.approved or one.entry, vanished=() if one.waiting else one.vanished)
        for one in entries.as_shown(memory, some)
    ]


def _items(memory: Memory, some: Iterable[Entry]) -> list[str]:
    return [plain(entries.item(shown)) for shown in _approved(memory, some)]


def _get(call: Invocation) -> str:
    found = _approved(call.memory, (call.memory.get(id, archived=True) for id in call.ids))
    return "\n\n".join(plain_text(entries.in_full(call.memory, shown)) for shown in found)


def _add(call: Invocation) -> str:
    found, text = flags(call.rest, _STORING)
    return _store(call, found, text, pinned=True)


def _save(call: Invocation) -> str:
    head, text = around_arrow(call.rest)
    found, title = flags(head, _STORING)
    return _store(call, found, text, title=unquoted(title))


def _store(call: Invocation, found: dict[str, Any], text: str, **fields: Any) -> str:
    if not text:
        raise BadUsage
    draft = Draft(text=text, not_secret=found.pop("not-secret", False), **found, **fields)
    written = call.memory.write(operations.Add(draft))
    return _lines(_written(call, written), changes.similar(call.memory, written, "/memory"))


def _remove(call: Invocation) -> str:
    layer, match = flags(call.rest, LAYER)
    if not match:
        raise BadUsage
    try:
        return _write(call, operations.Remove(match, **layer))
    except WellkeptError as error:
        if error.code != "ENTRY_NOT_FOUND":
            raise
        if unquoted(match) != match:
            return _write(call, operations.Remove(unquoted(match), **layer))
        # No entry contains the words, so they may be ids. An id must have a digit: "add" is hexadecimal too.
        if re.fullmatch(r"(?:\s*(?=[a-f-]*\d)[0-9a-f-]{1,36}(?!\S))+", match):
            return _forget(replace(call, rest=match))
        raise


def _consolidate(call: Invocation) -> str:
    head, text = around_arrow(call.rest)
    layer, matches = flags(head, LAYER)
    if not matches:
        raise BadUsage
    return _write(call, operations.Consolidate(tuple(phrases(matches)), text, **layer))


def _each(operation: Callable[[str], Any], call: Invocation) -> str:
    return _write(call, operations.Several(tuple(map(operation, call.ids))))


def _move(call: Invocation) -> str:
    found, rest = flags(call.rest, {"scope": SCOPE_NAMES, "to": SCOPE_NAMES})
    ids, scope = rest.split(), found.get("to") or found.get("scope")
    if not scope and ids:
        scope = SCOPE_NAMES.get(ids.pop().lower())
    if not scope:
        raise BadUsage
    return _each(partial(operations.Update, scope=scope), replace(call, rest=" ".join(ids)))


def _write(call: Invocation, operation: operations.Operation) -> str:
    return _written(call, call.memory.write(operation))


def _written(call: Invocation, written: Stored) -> str:
    layers = {(change.entry.track, change.entry.scope) for change in written.changes if change.entry.pinned}
    usages = [usage for usage in call.memory.budgets(call.preset) if (usage.track, usage.scope) in layers]
    first, *more = map(plain, changes.outcome(written))
    return bullets(first, [*more, *map(entries.budget, usages)])


def _proposals(call: Invocation) -> str:
    match call.rest.split():
        case []:
            found = call.memory.inbox()
            [heading] = reminders.waiting(len(found), "command") or [_("Nothing is waiting.")]
        case ["dismissed"]:
            found = call.memory.inbox(dismissed=True)
            sentence = _("Dismissed: {count}. /memory review dismissed shows them, to offer one again.")
            heading = sentence.format(count=len(found))
        case [verb, *ids] if verb in get_args(decisions.Verb):  # dsh-memento's spelling of these verbs
            return VERBS[verb].run(replace(call, rest=" ".join(ids)))
        case _:
            raise BadUsage
    listed = found[: call.memory.config.command_list_limit]
    return _lines(heading, (changes.summary(each, with_text=False) for each in listed))


def _review(call: Invocation) -> str:
    if call.rest.lower() not in ("", "dismissed"):
        raise BadUsage
    return cards.review(call.memory, call.ask, dismissed=bool(call.rest))


def _task(_call: Invocation) -> str:
    """`learn` and `tidy` send a text to the model, so `run` handles them. They get here only if misused."""
    raise BadUsage


def _decide(verb: decisions.Verb, call: Invocation) -> str:
    """Decide each proposal in turn, and go on if one fails."""
    made = [decisions.decide_by_id(call.memory, verb, id) for id in call.ids]
    said = [_written(call, each.stored) if each.stored else each.sentence() for each in made]
    if error := next((each.error for each in made if each.error), None):
        raise error if len(made) == 1 else invalid(bullets(said[0], said[1:]))
    return bullets(said[0], said[1:])


def _missing(call: Invocation) -> str:
    memory, nothing = call.memory, _("No file is missing here.")
    match call.rest.split():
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
            return _written(call, stored) if stored.changes else nothing
    raise BadUsage


def _undo(call: Invocation) -> str:
    return _write(call, operations.Undo(call.rest or None))


def _budgets(call: Invocation) -> str:
    usages = call.memory.budgets(call.preset)
    return bullets(_("Characters of facts, used and allowed:"), map(entries.budget, usages))


def _audit(call: Invocation) -> str:
    if call.rest.lower() not in ("", "all", "--all"):
        raise BadUsage
    latest = call.memory.log(limit=call.memory.config.command_audit_limit, reads=bool(call.rest))
    rows = [row if row.event.outcome == "applied" else replace(row, change=None) for row in latest]
    names = log.names_in(call.memory, rows, sessions=False)
    lines = (log.summary(row, names) for row in rows)
    return _lines(_("Latest first:"), lines) if rows else _("Nothing has happened yet.")


def _export(call: Invocation) -> str:
    from wellkept.service.transfer.exporting import export_to_file
    from wellkept.views.transfer import export_text

    found, extra = flags(call.rest, _ADAPTER)
    if extra:
        raise BadUsage
    export, listed = export_to_file(call.memory, found.get("adapter")), call.memory.list(limit=1).total
    why = _(
        "/memory list shows {listed}. An export takes in every workspace, and the archive if its format can."
    )
    return bullets(export_text(export), [why.format(listed=listed)] if listed != export.count else [])


def _import(call: Invocation) -> str:
    from wellkept.service.transfer.importing import import_memory
    from wellkept.views.transfer import import_text

    head, brace, tail = call.rest.partition("{")  # flags are not looked for in inline JSON
    found, source = flags(head, _ADAPTER)
    source = unquoted(source) + brace + tail
    if not source:
        raise BadUsage
    return import_text(import_memory(call.memory, source, format=found.get("adapter")))


def _adapters(_call: Invocation) -> str:
    from wellkept.views.transfer import formats_text

    return formats_text()


def _lines(heading: str, lines: Iterable[Line]) -> str:
    return bullets(heading, map(plain, lines))


class Verb(NamedTuple):
    run: Callable[[Invocation], str]
    arguments: str  # as the help shows them
    summary: str


_forget, _restore = partial(_each, operations.Forget), partial(_each, operations.Restore)
_pin, _unpin = (partial(_each, partial(operations.Update, pinned=pinned)) for pinned in (True, False))
_approve, _dismiss, _lift = (partial(_decide, verb) for verb in get_args(decisions.Verb))

VERBS = {
    "list": Verb(_list, "[flags] [--archived] [<page>]", N_("List global entries and this workspace's")),
    "query": Verb(_query, "<text>", N_("Find entries that hold an exact piece of text")),
    "get": Verb(_get, "<id>...", N_("Show entries in full")),
    "add": Verb(_add, "[flags] <text>", N_("Remember a short fact, which is always in the prompt")),
    "save": Verb(
        _save, "[flags] <title> => <text>", N_("Save a note, which is found by title and by search")
    ),
    "remove": Verb(_remove, "[flags] <id | text>", N_("Archive the one entry that has this id or text")),
    "forget": Verb(_forget, "<id>...", N_("Move entries to the archive")),
    "restore": Verb(_restore, "<id>...", N_("Bring entries back from the archive")),
    "pin": Verb(_pin, "<id>...", N_("Turn notes into facts")),
    "unpin": Verb(_unpin, "<id>...", N_("Turn facts into notes")),
    "move": Verb(
        _move, "<id>... global | workspace", N_("Make entries global, or keep them to this workspace")
    ),
    "consolidate": Verb(
        _consolidate, '[flags] <id | word | "some words">... => <text>', N_("Merge several facts into one")
    ),
    "review": Verb(_review, "[dismissed]", N_("Go through the waiting changes one by one")),
    "proposals": Verb(_proposals, "[dismissed]", N_("List the changes that wait for your approval")),
    "approve": Verb(_approve, "<id>...", N_("Approve waiting changes")),
    "dismiss": Verb(_dismiss, "<id>...", N_("Dismiss waiting changes, so that they are not asked again")),
    "lift": Verb(_lift, "<id>...", N_("Put dismissed changes back in the inbox")),
    **{name: Verb(_task, "", summary) for name, summary in TASKS.items()},
    "missing": Verb(
        _missing,
        "[restore | confirm] [<id>...]",
        N_("List entries whose files have gone; restore them or confirm"),
    ),
    "undo": Verb(_undo, "[<change>]", N_("Revert a change")),
    "budgets": Verb(_budgets, "", N_("Show how much room is left for facts")),
    "audit": Verb(_audit, "[all]", N_("Show what changed, who asked and who approved")),
    "export": Verb(_export, "[--adapter <id>]", N_("Write memory to a file, and show its path")),
    "import": Verb(
        _import, "[--adapter <id>] <path | json>", N_("Bring in memory from a file or another tool")
    ),
    "adapters": Verb(_adapters, "", N_("List the formats of import and export")),
}
ALIASES = {"": "help", "--help": "help", "log": "audit", "inbox": "proposals"}
