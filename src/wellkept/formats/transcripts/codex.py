"""Codex's `sessions/YYYY/MM/DD/rollout-*.jsonl`. Only its events show what the person typed."""

import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from msgspec import Raw, Struct

from wellkept.formats.transcripts.transcript import (
    Block,
    Header,
    Transcript,
    last_time,
    rows,
    text_of,
    time_of,
)

_PATCHED = re.compile(r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)$")
_REQUEST = "## My request for Codex:"  # the IDE extension puts the open files before this


class _Item(Struct, frozen=True):
    type: str = ""
    content: tuple[Block, ...] = ()
    fragments: tuple[Block, ...] = ()
    changes: dict[str, Raw] = {}
    status: str = ""


class _Payload(Struct, frozen=True):
    type: str = ""
    id: str | None = None
    cwd: str = ""
    source: Any = None
    item: _Item = _Item()
    # Older releases have these in place of items.
    message: str = ""
    name: str = ""
    input: str = ""


class _Row(Struct, frozen=True):
    type: str
    timestamp: str = ""
    payload: _Payload = _Payload()


def files(root: Path) -> Iterable[Path]:
    return chain(root.glob("sessions/**/rollout-*.jsonl"), root.glob("archived_sessions/rollout-*.jsonl"))


def header(path: Path) -> Header | None:
    with path.open("rb") as lines:
        about = next((row.payload for row in rows(lines, _Row) if row.payload.cwd), None)
    # A subagent's `source` is a record that names its parent. No person types in such a session.
    if about is None or isinstance(about.source, dict):
        return None
    session = about.id or path.stem[-36:]
    return Header(host="codex", id=session, path=path, folder=about.cwd, updated=last_time(path))


def read(header: Header) -> Transcript:
    transcript, older = Transcript(header), Transcript(header)
    with header.path.open("rb") as lines:
        for row in rows(lines, _Row):
            payload, item = row.payload, row.payload.item
            is_completed = payload.type == "item_completed"
            if is_completed and item.type in ("UserMessage", "AgentMessage"):
                _add(transcript, text_of(item.content), item.type == "UserMessage", row)
            elif item.type == "HookPrompt":
                for fragment in item.fragments:
                    transcript.injected(fragment.text)
            elif row.type == "event_msg" and payload.type in ("user_message", "agent_message"):
                _add(older, payload.message, payload.type == "user_message", row)
            elif is_completed and item.type == "FileChange" and item.status == "completed":
                transcript.changed |= dict.fromkeys(item.changes)
            elif payload.name == "apply_patch":
                older.changed |= dict.fromkeys(map(str.strip, _PATCHED.findall(payload.input)))
    # A session that was resumed after an upgrade has both shapes, and some releases wrote each row in both.
    first = transcript.messages[0].at if transcript.messages else header.updated + 2000
    transcript.messages[:0] = [message for message in older.messages if message.at < first - 1000]
    transcript.changed = transcript.changed or older.changed
    return transcript


def _add(transcript: Transcript, text: str, typed: bool, row: _Row) -> None:
    if typed and text.startswith("# Context from my IDE"):
        text = text.rpartition(_REQUEST)[2]
    transcript.add(text, typed=typed, at=time_of(row.timestamp))
