"""Puts our MCP server and SessionStart hook into a host's settings, and takes exactly those out again."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from wellkept.hosts.caller import install_record
from wellkept.hosts.settings.files import SettingsFile
from wellkept.locales import _
from wellkept.rules.commands import own_command
from wellkept.service.host_files import rewrite

NAME = "wellkept"
HOOK_SECONDS = 60  # the first start on a large vault reads every file
_EVENT = ["hooks", "SessionStart"]
_SERVER_WORDS = "-m wellkept mcp --home"
_HOOK_WORDS = "-m wellkept hook session-start --home"


def command_line(home: Path, *words: str) -> list[str]:
    return own_command(*words, "--home", str(home))


class Wiring(Struct, frozen=True, kw_only=True):
    """Where and how one host keeps servers and hooks."""

    host: str
    servers: SettingsFile
    servers_key: str
    server: dict[str, Any]  # what it wants beside `command` and `args`
    hooks: SettingsFile
    handler: dict[str, Any]  # how it runs our hook


def install(home: Path, wiring: Wiring) -> list[str]:
    """Repeatable. Both files are understood before either is written."""
    # The files and containers that we add are noted, so that uninstalling leaves no empty ones behind.
    made = _made(home, wiring.host)
    made |= {str(file.path) for file in (wiring.servers, wiring.hooks) if not file.existed}
    lines = _put_server(home, wiring, made)
    _put_hook(wiring, made)
    rewrite(install_record(home, wiring.host), msgspec.json.encode(sorted(made)))
    for file in (wiring.servers, wiring.hooks):
        sentence = _("Added wellkept to {path}.") if file.save() else _("Nothing to change in {path}.")
        lines.append(sentence.format(path=file.path))
    if not find_spec("mcp_types"):
        lines.append(_("The tools will not start until you install wellkept with the extra `[mcp]`."))
    return lines


def _made(home: Path, host: str) -> set[str]:
    try:
        return msgspec.json.decode(install_record(home, host).read_bytes(), type=set[str])
    except (FileNotFoundError, msgspec.DecodeError):
        return set()


def _container(file: SettingsFile, path: list[str], kind: type, made: set[str]) -> Any:
    if file.get(path, kind) is None:
        file.put(path, kind())
        made.add(".".join(path))
    return file.get(path, kind) or kind()


def _is_ours(entry: Any, words: str) -> bool:
    if not isinstance(entry, dict):
        return False
    arguments = entry.get("args")
    line = [entry.get("command"), *(arguments if isinstance(arguments, list) else [])]
    return words in " ".join(map(str, line))


def _put_server(home: Path, wiring: Wiring, made: set[str]) -> list[str]:
    file, path = wiring.servers, [wiring.servers_key, NAME]
    program, *arguments = command_line(home, "mcp")
    wanted = {"command": program, "args": arguments}
    present = _container(file, path[:1], dict, made).get(NAME)
    if present is None:
        file.put(path, wanted | wiring.server)
    elif _is_ours(present, _SERVER_WORDS):
        _update(file, path, present, wanted)
    else:
        return [_("{path} has a server named wellkept that you wrote. It stays.").format(path=file.path)]
    return []


def _update(file: SettingsFile, path: list[Any], present: dict[str, Any], wanted: dict[str, Any]) -> None:
    """Follow a moved interpreter or home, and keep what the user has added to our entry."""
    for key in ("command", "args"):
        if key in wanted and present.get(key) != wanted[key]:
            file.put([*path, key], wanted[key])


def _our_hooks(file: SettingsFile) -> list[tuple[int, int, list[Any]]]:
    """The place of each of our handlers: its group's index, its own, and the group's handlers."""
    return [
        (group_at, at, group["hooks"])
        for group_at, group in enumerate(file.get(_EVENT, list) or [])
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for at, handler in enumerate(group["hooks"])
        if _is_ours(handler, _HOOK_WORDS)
    ]


def _put_hook(wiring: Wiring, made: set[str]) -> None:
    file = wiring.hooks
    _container(file, _EVENT[:1], dict, made)
    groups = _container(file, _EVENT, list, made)
    ours = _our_hooks(file)
    for group_at, at, handlers in ours:
        _update(file, [*_EVENT, group_at, "hooks", at], handlers[at], wiring.handler)
    if not ours:
        handler = {"type": "command", **wiring.handler, "timeout": HOOK_SECONDS}
        file.put([*_EVENT, len(groups)], {"hooks": [handler]})


def uninstall(home: Path, wiring: Wiring) -> list[str]:
    servers, hooks, key = wiring.servers, wiring.hooks, wiring.servers_key
    if _is_ours((servers.get([key], dict) or {}).get(NAME), _SERVER_WORDS):
        servers.remove([key, NAME])
    for group_at, at, handlers in reversed(_our_hooks(hooks)):
        hooks.remove([*_EVENT, group_at] if len(handlers) == 1 else [*_EVENT, group_at, "hooks", at])
    made = _made(home, wiring.host)
    for file, path, kind in ((servers, [key], dict), (hooks, _EVENT, list), (hooks, _EVENT[:1], dict)):
        if ".".join(path) in made and file.get(path, kind) == kind():
            file.remove(path)
    lines = []
    for file in (servers, hooks):
        if file.save():
            lines.append(_("Removed wellkept from {path}.").format(path=file.path))
            if str(file.path) in made and file.text.strip() == file.EMPTY.strip():
                file.path.unlink()
    install_record(home, wiring.host).unlink(missing_ok=True)
    return [*lines, _("Your memory is kept.")] if lines else [_("wellkept was not installed there.")]
