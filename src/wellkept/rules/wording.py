"""Plain words for the things that the code knows by keys."""

import re
from collections.abc import Mapping
from typing import Any

from wellkept.locales import N_, _
from wellkept.model import Change, Entry, Scope, Track
from wellkept.rules.text import one_line

TRACKS: dict[Track, str] = {"user": N_("about the user"), "agent": N_("about the work")}
SCOPES: dict[Scope, str] = {"workspace": N_("this workspace"), "user-global": N_("every workspace")}
# What a person may call a scope.
SCOPE_NAMES: dict[str, Scope] = {
    "workspace": "workspace",
    "project": "workspace",
    "global": "user-global",
    "user-global": "user-global",
}
CONFIDENCES = {"low": N_("low"), "medium": N_("medium"), "high": N_("high")}

_SOURCES = {
    "cli": N_("the terminal"),
    "command": N_("/memory"),
    "panel": N_("the Memory page"),
    "mcp": N_("an MCP host"),
    "hook": N_("a host's hook"),
    "api": N_("a program"),
    "editor": N_("an editor"),
    "sync": N_("sync"),
    "import": N_("an import"),
    "compaction": N_("a session's summary"),
    "learn": N_("learning"),
    "remember": N_("your request to remember it"),
    "tidy": N_("tidying"),
    "retention": N_("the retention setting"),
}
_HOSTS = {"dsh": "DSH", "memory-tool": "DSH", "claude-code": "Claude Code", "codex": "Codex"}

# Why a write was refused, by its outcome or its error's code.
REFUSALS = {
    "BUDGET_EXCEEDED": N_("there is no room for more facts"),
    "STALE_PLAN": N_("the entry had changed meanwhile"),
    "SECRET_DETECTED": N_("it looked like it held a secret"),
    "ENTRY_NOT_FOUND": N_("the entry was not found"),
    "AMBIGUOUS_MATCH": N_("several entries matched"),
    "PROPOSAL_NOT_FOUND": N_("the proposal was no longer waiting"),
    "CHANGE_NOT_FOUND": N_("there was nothing to undo"),
    "ALREADY_STATED": N_("a rule file says it already"),
    "OWNER_ONLY": N_("only the owner may do that"),
    "INVALID_INPUT": N_("the request was not valid"),
    "dismissed": N_("you had said no to it before"),
    "inbox-full": N_("the inbox was full"),
    "off": N_("your settings forbid it"),
}


def kind(entry: Entry) -> str:
    return _("fact") if entry.pinned else _("note")


def where(entry: Entry, *, folder: bool = False) -> str:
    """Who gets an entry. With `folder`, a workspace is named by its path."""
    is_named = folder and entry.scope == "workspace"
    parts = [entry.project_path or entry.workspace if is_named else _(SCOPES[entry.scope])]
    if entry.preset:
        parts.append(_("preset {name} only").format(name=entry.preset))
    return one_line(" · ".join(parts))


def translated(names: Mapping[Any, str]) -> dict[str, str]:
    return {key: _(name) for key, name in names.items()}


def layer(track: Track, scope: Scope) -> str:
    """The name of a budget."""
    return f"{_(TRACKS[track])} · {_(SCOPES[scope])}"


def described(entry: Entry) -> dict[str, str]:
    """All of an entry but its title and text, in the reader's words."""
    return {
        _("Kind"): kind(entry),
        _("Applies to"): where(entry, folder=True),
        _("Subject"): _(TRACKS[entry.track]),
        _("Tags"): ", ".join(entry.tags),
        _("Also found by"): ", ".join(entry.cues),
        _("Comes with the files"): ", ".join(entry.paths),
        _("Last day"): entry.expires,
        _("Confidence"): _(CONFIDENCES[entry.confidence]),
        _("Id"): _if_free_text(entry.id, "[0-9a-f-]*"),
        _("Source"): _if_free_text(_without_digests(entry.source), "[a-z0-9]*(-[a-z0-9]+)?"),
    }


def _if_free_text(value: str, plain: str) -> str:
    """Empty for an ordinary id or source. Any other could carry a message to a model, so it is shown."""
    return value if len(value) > 36 or not re.fullmatch(plain, value) else ""


def _without_digests(source: str) -> str:
    """Of the `source` that an import writes (see `rules.origin`), only the names of the files."""
    files = re.sub(r"\A[a-z0-9]{1,12}(-[a-z0-9]{1,12})?:(fact|note|excerpt)(:[0-9a-f]{8}){2}:", "", source)
    return source if files == source else files.replace("|", ", ")


def source(name: str, host: str = "") -> str:
    """Where a change came from, in the reader's words. A name that we do not know is shown as it is."""
    if known_host := _HOSTS.get(host or name):
        return known_host
    return _(_SOURCES[name]) if name in _SOURCES else one_line(_without_digests(name))


def refusal(outcome: str) -> str:
    return _(REFUSALS[outcome]) if outcome in REFUSALS else _("memory was not available")


def effect(change: Change) -> str:
    """One of add, update, archive, remove, restore, pin, unpin and move."""
    before, after = change.before, change.after
    if after is None or after.missing:
        return "remove"
    if before and before.missing:
        return "restore"
    if after.archived:
        return "archive"
    if before is None:
        return "add"
    if before.archived:
        return "restore"
    if before.pinned != after.pinned:
        return "pin" if after.pinned else "unpin"
    return "move" if before.workspace != after.workspace else "update"
