"""The SessionStart hook, which Claude Code and Codex call and read alike."""

from typing import Any

import msgspec
from msgspec import Struct

from wellkept.errors import WellkeptError
from wellkept.hosts.caller import Invoker, owner
from wellkept.locales import _
from wellkept.rules.text import visible
from wellkept.views.reminders import reminders

# Claude Code takes 10,000 characters and Codex about 2,500 tokens. Past that, each cuts where it likes.
MAX_CONTEXT_BYTES = 8000
MAX_INPUT_BYTES = 1_000_000


class SessionStart(Struct, frozen=True):
    """What we need of the host's input."""

    session_id: str | None = None
    cwd: str | None = None


def session_start(invoker: Invoker, data: bytes) -> dict[str, Any]:
    """What to print for the host. Whatever is wrong, its session goes on."""
    try:
        event = _read_event(data)
        if not invoker.config.enabled:
            return {}
        invoker.named_workspace = invoker.named_workspace or event.cwd
        memory = invoker.hosted_memory("hook", event.session_id)
        snapshot = memory.snapshot(max_bytes=MAX_CONTEXT_BYTES)
        person = memory.acting_as(owner(memory.caller.workspace, "hook"))
        return _reply(snapshot, list(reminders(person)) if invoker.is_host("hook") else [])
    except Exception as error:
        message = _("This session has no memory: {cause} `wellkept doctor` may say more.")
        return _reply("", [message.format(cause=str(error).rstrip(".") + ".")])


def _read_event(data: bytes) -> SessionStart:
    try:
        return msgspec.json.decode(data.decode("utf-8-sig").strip() or "{}", type=SessionStart)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        message = _("The hook's input is not the JSON of a SessionStart event: {cause}")
        raise WellkeptError("INVALID_INPUT", message.format(cause=error)) from None


def _reply(snapshot: str, for_person: list[str]) -> dict[str, Any]:
    """The snapshot goes to the model and the rest to the person alone. Codex refuses any other key."""
    output: dict[str, Any] = {}
    if snapshot:
        output["hookSpecificOutput"] = {"hookEventName": "SessionStart", "additionalContext": snapshot}
    if for_person:
        output["systemMessage"] = visible("\n".join(f"wellkept: {line}" for line in for_person))
    return output
