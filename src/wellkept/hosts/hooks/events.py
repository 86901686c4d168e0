"""What a host tells a hook, and how the hosts differ."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from wellkept.errors import WellkeptError
from wellkept.hosts.hooks import stdin
from wellkept.locales import _

# Each event as the command names it, and as the hosts do.
EVENTS = {
    "session-start": "SessionStart",
    "subagent-start": "SubagentStart",
    "user-prompt-submit": "UserPromptSubmit",
    "post-tool-use": "PostToolUse",
    "stop": "Stop",
}
STARTS = ("session-start", "subagent-start")
HOSTS = ("claude-code", "codex")
# Claude Code gets a snapshot through this many hooks. That is enough for the default budgets, even if they
# are filled with facts of ten characters each.
PARTS = 3


class Hook(Struct, frozen=True):
    """How the command was called. A hook that somebody wrote by hand may not name its `host`."""

    event: str
    host: str | None = None
    part: int | None = None


class Event(Struct, frozen=True):
    """What we need of the host's input."""

    session_id: str | None = None
    agent_id: str | None = None  # set only for a subagent
    agent_type: str | None = None
    cwd: str | None = None
    transcript_path: str | None = None
    source: str | None = None
    prompt: str | None = None
    tool_name: str | None = None
    tool_input: Any = None
    stop_hook_active: bool | None = None


def parse(data: bytes) -> Event:
    try:
        return msgspec.convert(stdin.decode(data), Event)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        message = _("The hook's input is not the JSON of an event: {cause}")
        raise WellkeptError("INVALID_INPUT", message.format(cause=error)) from None


def host_of(hook: Hook, event: Event) -> str | None:
    if hook.host:
        return hook.host
    if Path(event.transcript_path or "").name.startswith("rollout-"):
        return "codex"
    return "claude-code" if os.environ.get("CLAUDE_PROJECT_DIR") else None


def reader_of(host: str | None, event: Event) -> str | None:
    """A subagent is a session of its own. Codex's commands and tool calls know it by its own id alone."""
    if event.agent_id and host != "codex":
        return f"{event.session_id}/{event.agent_id}"
    return event.agent_id or event.session_id


def has_rule_files(host: str | None, event: Event) -> bool:
    """Claude Code gives no CLAUDE.md to its Explore and Plan subagents. A custom one may lack it too."""
    return host != "claude-code" or event.agent_type in (None, "general-purpose")


def forked_from(event: Event) -> str | None:
    """The Codex thread whose conversation this one begins with."""
    about = _thread(event)
    parent = about.get("forked_from_id")
    # A fork that keeps only its parent's first row has none of the conversation.
    return str(parent) if parent and about.get("forked_from_ordinal_exclusive") not in (0, 1) else None


def is_printing(host: str | None, event: Event) -> bool:
    """Whether this is `claude -p`, a program on its SDK, or `codex exec`."""
    if host == "codex":
        return _thread(event).get("source") == "exec"
    return os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk-")


def _thread(event: Event) -> dict[str, Any]:
    """What the first row of a Codex transcript says of it."""
    with (
        suppress(OSError, ValueError, LookupError, TypeError),
        Path(event.transcript_path or "").open("rb") as rows,
    ):
        return dict(stdin.decode(rows.readline(stdin.MAX_BYTES))["payload"])
    return {}
