"""`/memory`, with dsh-memento's grammar. What the person types is their consent.

DSH shows the answer on one collapsed line, logs it and may upload it. So each item starts with a bullet,
nothing here reaches beyond the session's own workspace, and only approved text is shown.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.hosts.dsh.review_cards import Ask, review
from wellkept.locales import N_, _, speaking
from wellkept.model import SCOPES, TRACKS, Draft, Page, Stored
from wellkept.rules.operations import Add, Consolidate, Remove, Undo
from wellkept.rules.text import one_line, visible
from wellkept.rules.validation import invalid
from wellkept.service.memory import Memory
from wellkept.tools.records import TASKS
from wellkept.views import changes, entries, log, reminders
from wellkept.views.lines import Line, plain

Flags = Mapping[str, Sequence[str] | None]  # each flag's values; None takes any

Task = Callable[[str], tuple[str | None, str]]  # the text for `learn` or `tidy`, or why there is none
LAYER: Flags = {"track": TRACKS, "scope": SCOPES}
ADAPTER: Flags = {"adapter": None}

LAYER_FLAGS = " ".join(f"--{name}={'|'.join(values or ())}" for name, values in LAYER.items())


def run(memory: Memory, raw_input: str, ask: Ask, task: Task | None = None) -> dict[str, str]:
    """Answer one command. `memory` acts as the person in that session. `send` is for its model."""
    verb, rest = [*raw_input.strip().split(maxsplit=1), "", ""][:2]
    with speaking(memory.config.language):
        try:
            if task and verb.lower() in TASKS and not rest:
                text, why_not = task(verb.lower())
                sent = _("Handed to the agent. What it proposes will wait in /memory review.")
                return (
                    {"kind": "success", "text": sent, "send": text}
                    if text
                    else {"kind": "success", "text": why_not}
                )
            return {"kind": "success", "text": visible(_answer(memory, verb.lower(), rest, ask))}
        except WellkeptError as error:
            advice = _("If it is no secret, store it in a terminal with `wellkept add --not-secret`.")
            may_overrule = error.code == "SECRET_DETECTED" and verb.lower() == "add"
            return {
                "kind": "error",
                "text": visible(f"{error.message} {advice}" if may_overrule else error.message),
            }


def _answer(memory: Memory, verb: str, rest: str, ask: Ask) -> str:
    if verb in ("", "help", "--help"):
        return _with_waiting(memory, _usage())
    if verb not in GRAMMAR:
        raise invalid(_("/memory has no `{verb}`.").format(verb=one_line(verb[:40])) + "\n" + _usage())
    function, arguments, _summary = GRAMMAR[verb]
    if rest and not arguments:
        raise _misused(verb)
    if function is None:
        return review(memory, ask)
    text = function(memory, rest)
    return _with_waiting(memory, text, "" if rest else verb)


def _with_waiting(memory: Memory, text: str, listed: str = "") -> str:
    """What needs the person follows every answer, but the one that has just listed it."""
    waiting, missing = memory.waiting(), memory.count_missing()
    return _bullets(
        text,
        reminders.waiting(0 if listed == "proposals" else waiting, "command")
        + reminders.missing(0 if listed == "missing" else missing, "command"),
    )


def _list(memory: Memory, _rest: str) -> str:
    return _page(memory, memory.list(limit=memory.config.command_list_limit))


def _query(memory: Memory, rest: str) -> str:
    if not rest:
        raise _misused("query")
    return _page(memory, memory.query(rest, limit=memory.config.command_list_limit))


def _page(memory: Memory, page: Page) -> str:
    if not page.entries:
        return _("No entries.")
    heading = _("Entries: {total}") if page.total == len(page.entries) else _("Shown: {count} of {total}")
    approved = (
        replace(one, entry=one.approved or one.entry, vanished=() if one.waiting else one.vanished)
        for one in entries.as_shown(memory, page.entries)
    )
    items = (" ".join(map(plain, entries.item(shown))) for shown in approved)
    return _bullets(heading.format(count=len(page.entries), total=page.total), items)


def _add(memory: Memory, rest: str) -> str:
    layer, text = _flags(rest, LAYER)
    if not text:
        raise _misused("add")
    written = memory.write(Add(Draft(text=text, pinned=True, **layer)))
    return _lines(_written(memory, written), changes.similar(memory, written))


def _remove(memory: Memory, rest: str) -> str:
    layer, match = _flags(rest, LAYER)
    if not match:
        raise _misused("remove")
    return _written(memory, memory.write(Remove(match, **layer)))


def _consolidate(memory: Memory, rest: str) -> str:
    head, *tail = re.split(r"\s=>\s", rest, maxsplit=1)
    layer, matches = _flags(head, LAYER)
    if not (matches and tail):
        raise _misused("consolidate")
    return _written(memory, memory.write(Consolidate(tuple(matches.split()), tail[0], **layer)))


def _undo(memory: Memory, rest: str) -> str:
    return _written(memory, memory.write(Undo(rest or None)))


def _written(memory: Memory, written: Stored) -> str:
    layers = {(change.entry.track, change.entry.scope) for change in written.changes if change.entry.pinned}
    usages = (entries.budget(memory.usage(*layer)) for layer in sorted(layers))
    first, *more = map(plain, changes.outcome(written))
    return _bullets(first, [*more, *usages])


def _proposals(memory: Memory, rest: str) -> str:
    match rest.split():
        case []:
            waiting = memory.inbox()
            [heading] = reminders.waiting(len(waiting), "command") or [_("Nothing is waiting.")]
            listed = waiting[: memory.config.command_list_limit]
            return _lines(heading, (changes.gist(each, with_text=False).line() for each in listed))
        case ["approve", id]:
            return _written(memory, memory.approve(id))
        case ["dismiss", id]:
            memory.dismiss(id)
            return _("Dismissed {id}.").format(id=id[:8])
    raise _misused("proposals")


def _missing(memory: Memory, rest: str) -> str:
    nothing = _("No file is missing here.")
    match rest.split():
        case []:
            missing = memory.missing()
            heading = _(
                "Missing: {count}. Type /memory missing restore, or confirm if you meant to delete them."
            )
            items = (
                entries.item(entries.Shown(each))[0] for each in missing[: memory.config.command_list_limit]
            )
            return _lines(heading.format(count=len(missing)), items) if missing else nothing
        case ["restore" | "confirm" as verb, *ids]:
            stored = (memory.recover if verb == "restore" else memory.confirm_deleted)(ids or None)
            return _written(memory, stored) if stored.changes else nothing
    raise _misused("missing")


def _budgets(memory: Memory, _rest: str) -> str:
    return _bullets(_("Characters of facts, used and allowed:"), map(entries.budget, memory.budgets()))


def _audit(memory: Memory, _rest: str) -> str:
    latest = memory.log(limit=memory.config.command_audit_limit)
    rows = [row if row.event.outcome == "applied" else replace(row, change=None) for row in latest]
    return _lines(_("Latest first:"), map(log.summary, rows)) if rows else _("Nothing has happened yet.")


def _export(memory: Memory, rest: str) -> str:
    from wellkept.service.transfer.exporting import export_to_file
    from wellkept.views.transfer import export_text

    flags, extra = _flags(rest, ADAPTER)
    if extra:
        raise _misused("export")
    return export_text(export_to_file(memory, flags.get("adapter")))


def _import(memory: Memory, rest: str) -> str:
    from wellkept.service.transfer.importing import import_memory
    from wellkept.views.transfer import import_text

    head, brace, tail = rest.partition("{")  # inline JSON holds no flags
    flags, source = _flags(head, ADAPTER)
    source += brace + tail
    if not source:
        raise _misused("import")
    return import_text(import_memory(memory, source, format=flags.get("adapter")))


def _adapters(_memory: Memory, _rest: str) -> str:
    from wellkept.views.transfer import formats_text

    return formats_text()


# Each verb's function, its arguments, and what it does. Those with none need the cards or the model.
GRAMMAR: dict[str, tuple[Callable[[Memory, str], str] | None, str, str]] = {
    "list": (_list, "", N_("List this workspace's entries and the global ones")),
    "query": (_query, "<text>", N_("Find entries that hold an exact piece of text")),
    "add": (_add, "[flags] <text>", N_("Remember a short fact, which is always in the prompt")),
    "remove": (_remove, "[flags] <substring>", N_("Archive the one fact that holds this text")),
    "consolidate": (_consolidate, "[flags] <word>... => <text>", N_("Merge several facts into one")),
    "proposals": (_proposals, "[approve <id> | dismiss <id>]", N_("List the waiting changes, or decide one")),
    "review": (None, "", N_("Go through the waiting changes one by one")),
    **{name: (None, "", about) for name, about in TASKS.items()},
    "missing": (
        _missing,
        "[restore | confirm] [<id>...]",
        N_("List entries whose files have gone; restore them or confirm"),
    ),
    "undo": (_undo, "[<change>]", N_("Revert a change")),
    "budgets": (_budgets, "", N_("Show how much room is left for facts")),
    "audit": (_audit, "", N_("Show what changed, who asked and who approved")),
    "export": (_export, "[--adapter=<id>]", N_("Write memory to a file, and name it")),
    "import": (_import, "[--adapter=<id>] <path | json>", N_("Bring in memory from a file or another tool")),
    "adapters": (_adapters, "", N_("List the formats of import and export")),
}


def _flags(text: str, known: Flags) -> tuple[dict[str, Any], str]:
    """The flags, wherever they stand, and the rest of the text as it was typed.

    After the first word, `--force` is text, for it resembles none of our flags. `--` ends the flags.
    """
    found: dict[str, Any] = {}
    kept: list[str] = []
    for token in re.finditer(r"(\S+)\s*", text):
        word = token[1]
        if word == "--" and not kept:
            return found, text[token.end() :]
        name, equals, value = word.lstrip("-–—").partition("=")
        values = known.get(name, ())
        is_flag = word.startswith(f"--{name}=") and value and (values is None or value in values)
        resembles = name in known or (equals and get_close_matches(name.lower(), known))
        if is_flag and name not in found:
            found[name] = value
        elif word[0] in "-–—" and name and (resembles or not kept):
            choices = LAYER_FLAGS if known is LAYER else "--adapter=<id>"
            sentence = _("`{word}` is not a flag here. Use {flags}, or put `--` before the text.")
            raise invalid(sentence.format(word=one_line(word[:40]), flags=choices))
        else:
            kept.append(token[0])
    return found, "".join(kept).strip()


def _usage() -> str:
    verbs = (f"{verb} {arguments}".strip() for verb, (_function, arguments, _summary) in GRAMMAR.items())
    return _bullets(_("Usage: /memory"), [*verbs, _("flags: {flags}").format(flags=LAYER_FLAGS)])


def _misused(verb: str) -> WellkeptError:
    return invalid(f"{_('Usage: /memory')} {verb} {GRAMMAR[verb][1]}".strip())


def _lines(heading: str, lines: Iterable[Line]) -> str:
    return _bullets(heading, map(plain, lines))


def _bullets(heading: str, items: Iterable[str]) -> str:
    return "\n• ".join([heading, *items])
