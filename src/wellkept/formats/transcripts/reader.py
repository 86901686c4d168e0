"""Reading any host's transcripts in place. What was read is cached in memory until its file changes."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from wellkept.formats.transcripts import claude_code, codex, dsh
from wellkept.formats.transcripts.transcript import Header, Transcript

_READERS = {"dsh": dsh, "claude-code": claude_code, "codex": codex}
_CACHE_BYTES = 20_000_000

_headers: dict[Path, tuple[object, Header | None]] = {}
_transcripts: dict[Path, tuple[int, Transcript]] = {}  # with its size; the least recently used first


def headers(host: str, root: Path, since: int = 0, ids: Collection[str] = ()) -> Iterator[Header]:
    """The sessions of all workspaces, or only those with these `ids`. Unreadable files are skipped."""
    for path in _READERS[host].files(root):
        if ids and not any(each in path.name or each in path.parent.name for each in ids):
            continue
        with suppress(OSError):
            status = path.stat()
            stamp = status.st_size, status.st_mtime_ns
            if status.st_mtime_ns // 1_000_000 < since or not path.is_file():
                continue
            if _headers.get(path, (None,))[0] != stamp:
                _headers[path] = stamp, _READERS[host].header(path)
            if (header := _headers[path][1]) and header.updated >= since:
                yield header


def read(header: Header) -> Transcript:
    size, transcript = _transcripts.pop(header.path, (0, None))
    if transcript is None or transcript.header is not header:
        try:
            transcript = _READERS[header.host].read(header)
        except OSError:
            return Transcript(header)
        size = sum(len(message.searched) for message in transcript.messages)
        room = _CACHE_BYTES - size
        for path, (own, _other) in reversed(list(_transcripts.items())):
            if (room := room - own) < 0:
                _transcripts.pop(path, None)
    _transcripts[header.path] = size, transcript
    return transcript
