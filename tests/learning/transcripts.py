"""A conversation as each host writes it. A turn is a message, its answer, and perhaps a tool's output."""

import json
import os
import re
import uuid
from pathlib import Path

from wellkept.formats.transcripts.dsh import zstd
from wellkept.rules.times import DAY, iso, now

HOSTS = ("dsh", "claude-code", "codex")


def write(host, home, folder, turns, *, days_ago=1, session=None, edited=(), user=None, **header):
    session, at = session or str(uuid.uuid4()), now() - int(days_ago * DAY)
    steps = [(at + 10 * place, *turn, "")[:4] for place, turn in enumerate(turns)]
    path, rows = _WRITERS[host](home, user or Path.home(), str(folder), session, at, steps, edited, header)
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = [json.dumps(row, ensure_ascii=False).encode() + b"\n" for row in rows]
    path.write_bytes(b"".join(map(zstd.compress, lines) if host == "dsh" else lines))
    os.utime(path, ((last := (at + 10 * len(turns)) / 1000), last))
    return session, path


def _text(text, kind="text"):
    return [{"type": kind, "text": text}]


def _dsh(home, _user, folder, session, at, steps, edited, header):
    rows = [{"type": "session", "version": 4, "id": session, "createdAt": at, "cwd": folder, **header}]
    for time, typed, answer, output in steps:
        events = [
            ("user/message", {"content": _text(typed), "source": {"kind": "user"}}),
            ("user/message", {"content": _text("Injected context"), "source": {"kind": "runtime"}}),
            ("tool/result", {"message": {"role": "tool", "content": _text(output)}}),
            *(
                ("tool/call", {"name": "edit", "arguments": json.dumps({"file_path": each})})
                for each in edited
            ),
            ("assistant/message", {"message": {"role": "assistant", "content": _text(answer)}}),
        ]
        rows += [{"type": kind, "time": time, "data": data} for kind, data in events]
    return home / "sessions" / "--project--" / session / "session.v4.jsonl.zstd", rows


def _claude_code(_home, user, folder, session, at, steps, edited, header):
    rows = [{"type": "summary", "summary": "Injected summary"}]
    edits = [
        {"type": "tool_use", "name": "Edit", "input": {"file_path": f"{folder}/{each}"}} for each in edited
    ]
    for time, typed, answer, output in steps:
        events = [
            ("user", typed, {}),
            ("user", "Injected context", {"isMeta": True}),
            ("user", [{"type": "tool_result", "content": output}], {"toolUseResult": output}),
            ("assistant", [*edits, *_text(answer)], {}),
        ]
        about = {"cwd": folder, "timestamp": iso(time), **header}
        rows += [{"type": kind, "message": {"content": said}, **about, **more} for kind, said, more in events]
    return user / ".claude" / "projects" / re.sub("[^A-Za-z0-9]", "-", folder) / f"{session}.jsonl", rows


def _codex(_home, user, folder, session, at, steps, edited, header):
    rows = [("session_meta", at, {"id": session, "cwd": folder, "source": "cli", **header})]
    changes = {f"{folder}/{each}": {"type": "update"} for each in edited}
    for time, typed, answer, output in steps:
        items = [
            {"type": "UserMessage", "content": _text(typed)},
            {"type": "CommandExecution", "aggregated_output": output},
            {"type": "FileChange", "status": "completed", "changes": changes},
            {"type": "AgentMessage", "content": _text(answer, "Text")},
        ]
        injected = {"type": "message", "role": "user", "content": _text("Injected context", "input_text")}
        rows.append(("response_item", time, injected))
        rows += [("event_msg", time, {"type": "item_completed", "item": item}) for item in items]
    path = (
        user / ".codex" / "sessions" / "2027" / "01" / "02" / f"rollout-2027-01-02T10-00-00-{session}.jsonl"
    )
    return path, [{"type": kind, "timestamp": iso(time), "payload": payload} for kind, time, payload in rows]


_WRITERS = {"dsh": _dsh, "claude-code": _claude_code, "codex": _codex}
