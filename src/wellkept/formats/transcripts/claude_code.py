"""Claude Code's `projects/<folder>/<session>.jsonl`. Subagents' transcripts are left out."""

import re
from collections.abc import Iterable
from pathlib import Path

from msgspec import Raw, Struct

from wellkept.formats.transcripts.transcript import (
    MAX_MESSAGE,
    TASK_MARK,
    Block,
    Header,
    Transcript,
    last_time,
    rows,
    time_of,
)

_EDITING = ("Edit", "MultiEdit", "Write", "NotebookEdit")
# In older releases, only the start of the text shows that a row is the host's and not the person's.
_FROM_THE_HOST = re.compile(
    r"\s*(?:<(?:command-|local-command-|bash-|task-notification|user-prompt-submit-hook|teammate-message)"
    r"|\[Request interrupted|Caveat: The messages below"
    r"|This session is being continued from|Stop hook feedback:)"
)
_ARGUMENTS = re.compile(r"(?s)<command-name>(.*?)</command-name>.*<command-args>(\s*\S.*)</command-args>")
_INSERTED = re.compile(r"(?s)<(system-reminder|ide_opened_file|ide_selection)>.*?(?:</\1>|\Z)")


class _Input(Struct, frozen=True):
    file_path: str = ""
    notebook_path: str = ""


class _Block(Block, frozen=True):
    name: str = ""
    input: _Input | None = None


class _Message(Struct, frozen=True):
    content: str | tuple[_Block, ...] = ()
    model: str = ""


class _Origin(Struct, frozen=True):
    kind: str = "human"


class _Attachment(Struct, frozen=True, rename="camel"):
    type: str = ""
    prompt: str | tuple[_Block, ...] = ()
    command_mode: str = "prompt"
    hook_event: str = ""
    content: Raw = Raw()
    origin: _Origin = _Origin()


class _Row(Struct, frozen=True, rename="camel"):
    type: str = ""
    cwd: str = ""
    timestamp: str = ""
    message: _Message = _Message()
    attachment: _Attachment = _Attachment()
    origin: _Origin = _Origin()
    row_source: str = ""
    prompt_source: str = ""
    is_sidechain: bool = False
    is_meta: bool = False
    is_compact_summary: bool = False


def files(root: Path) -> Iterable[Path]:
    return root.glob("projects/*/*.jsonl")


def header(path: Path) -> Header | None:
    with path.open("rb") as lines:
        first = next((row for row in rows(lines, _Row) if row.cwd), None)
    if first is None or first.is_sidechain:
        return None
    return Header(host="claude-code", id=path.stem, path=path, folder=first.cwd, updated=last_time(path))


def read(header: Header) -> Transcript:
    transcript, began = Transcript(header), None
    with header.path.open("rb") as lines:
        for row in rows(lines, _Row):
            if began is None and row.timestamp:
                began = row.timestamp if row.type == "queue-operation" else ""
            # A fork queues its first prompt, and then copies its parent's rows with their older times.
            is_inherited = row.timestamp < (began or "") and not transcript.messages
            if not (is_inherited or row.is_sidechain or row.is_compact_summary):
                _take(transcript, row)
    return transcript


def _take(transcript: Transcript, row: _Row) -> None:
    queued = row.attachment  # typed while the agent was at work
    is_queued_prompt = queued.type == "queued_command" and queued.command_mode == "prompt"
    is_queued = is_queued_prompt and queued.origin.kind == "human"
    content = queued.prompt if is_queued else row.message.content
    blocks = (_Block("text", content),) if isinstance(content, str) else content
    texts = [block.text for block in blocks if block.type == "text"]
    if row.attachment.hook_event == "Stop" and TASK_MARK.encode() in bytes(row.attachment.content):
        transcript.injected(TASK_MARK)
    if row.is_meta:
        transcript.injected("".join(texts[:1]))
        return
    if row.type == "assistant" and row.message.model != "<synthetic>":
        transcript.add("\n".join(texts), typed=False, at=time_of(row.timestamp) if texts else 0)
        for edit in (block.input for block in blocks if block.name in _EDITING and block.input):
            transcript.changed[edit.file_path or edit.notebook_path] = None
    is_local = row.row_source in ("local", "harness") and not row.prompt_source
    is_prompt = row.type == "user" and row.origin.kind == "human" and not is_local
    # A command that goes to the model starts with this tag. The host's own, such as /model, do not.
    if row.type == "user" and texts and texts[0].startswith("<command-message>"):
        command = _ARGUMENTS.search(texts[0][:MAX_MESSAGE])
        transcript.add(" ".join(command.groups()) if command else "", typed=True, at=time_of(row.timestamp))
    elif (is_prompt or is_queued) and not any(block.type == "tool_result" for block in blocks):
        typed = (_INSERTED.sub("", text) for text in texts if not _FROM_THE_HOST.match(text))
        transcript.add("\n".join(typed), typed=True, at=time_of(row.timestamp))
