"""DSH's `sessions/<folder>/<session>/session.v<format>.jsonl`, which is usually compressed."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from wellkept.formats.transcripts.transcript import Block, Header, Transcript, rows, text_of

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_EDITING = ("write", "edit")
_NAME = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")


class _Source(Struct, frozen=True):
    kind: str = ""


class _Message(Struct, frozen=True):
    content: tuple[Block, ...] = ()
    source: _Source = _Source()


class _Data(_Message, frozen=True, rename="camel"):
    message: _Message = _Message()
    name: str = ""
    arguments: str = ""
    title: str = ""
    agent_preset: str = ""


class _Arguments(Struct, frozen=True):
    file_path: str


class _Row(Struct, frozen=True, rename="camel"):
    type: str
    time: int = 0
    data: _Data = _Data()
    # Only the first row has these.
    id: str = ""
    cwd: str = ""
    created_at: int = 0
    origin: str = ""
    agent_preset: str = ""


def files(root: Path) -> Iterable[Path]:
    """When DSH migrates a session, it leaves the older format beside the new one."""
    named = ((path, _NAME.fullmatch(path.name)) for path in root.glob("*/*/session*"))
    by_format = sorted((int(name[1] or 0), path) for path, name in named if name)
    return {path.parent: path for _format, path in by_format}.values()


def header(path: Path) -> Header | None:
    first = next(rows(_lines(path), _Row), None)
    if first is None or not first.cwd or first.origin == "subagent":
        return None
    return Header(
        host="dsh", id=first.id, path=path, folder=first.cwd, updated=path.stat().st_mtime_ns // 1_000_000
    )


def read(header: Header) -> Transcript:
    transcript, created = Transcript(header), 0
    for row in rows(_lines(header.path), _Row):
        data, created = row.data, created or row.created_at
        if row.type in ("session", "agent-preset/selected"):
            transcript.preset = row.agent_preset or data.agent_preset
        elif row.type == "session/title":
            transcript.title = data.title
        elif row.time < created:  # a fork starts with its parent's events
            continue
        # Plugins also write in the user's role: our hints, runtime context, compaction summaries.
        elif row.type == "user/message" and data.source.kind == "user":
            transcript.add(text_of(data.content), typed=True, at=row.time)
        elif row.type == "user/message":
            transcript.injected(text_of(data.content))
        elif row.type == "assistant/message":
            transcript.add(text_of(data.message.content), typed=False, at=row.time)
        elif row.type == "tool/call" and data.name in _EDITING:
            transcript.changed |= {
                each.file_path: None for each in rows([data.arguments.encode()], _Arguments)
            }
    return transcript


def _lines(path: Path) -> Iterator[bytes]:
    """The file's lines, up to any half-written end, which it has while DSH appends to it."""
    with (
        zstd.open(path) if path.suffix == ".zstd" else path.open("rb") as file,
        suppress(EOFError, zstd.ZstdError),
    ):
        yield from file
