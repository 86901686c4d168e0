"""Claude Code's auto-memory folder: one note to a file, and MEMORY.md as their index."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from wellkept.formats import folders, instructions, notes
from wellkept.formats.reading import Reading
from wellkept.formats.sections import Section
from wellkept.formats.source import inside, is_markdown
from wellkept.locales import _
from wellkept.model import Draft
from wellkept.rules.text import MAX_TITLE, clipped

SOURCE = "claude-memory"
_POINTER = (
    r"(?m)^(?P<bullet> {0,8}(?:[-*+] +)?)(?P<stress>[*_]{0,2})"
    r"\[(?P<title>[^\]\n]{0,300})\]\((?P<file>[^)\n]{1,300}\.md)\)(?P<summary>.*)"
)


def usual_folder(workspace: str) -> Path:
    return folders.claude_code() / "projects" / _name(workspace) / "memory"


def all_folders(workspaces: Iterable[str]) -> dict[Path, str | None]:
    """Every folder that holds memory, with its project. That is None if it is gone or cannot be told.

    A folder is named for a repository's root, which may lie above the workspaces that are known.
    """
    found: dict[Path, str | None] = {}
    known = list(workspaces)
    for folder in sorted({file.parent for file in folders.claude_code().glob("projects/*/memory/*.md")}):
        starts = map(Path, [*known, *_worked_in(folder.parent)])
        places = {str(place) for start in starts for place in (start, *start.parents)}
        fitting = [place for place in places if _is_named_for(folder.parent, place) and os.path.isdir(place)]  # noqa: PTH112
        found[folder] = fitting[0] if len(fitting) == 1 else None
    return found


def _worked_in(project: Path) -> list[str]:
    """Where one of its sessions began. Those without a screen are listed nowhere else."""
    for transcript in project.glob("*.jsonl"):
        with suppress(OSError, ValueError), transcript.open("rb") as rows:
            if found := re.search(rb'"cwd": ?("(?:[^"\\]|\\.)*")', rows.read(200_000)):
                return [json.loads(found[1])]
    return []


def _is_named_for(project: Path, workspace: str) -> bool:
    return project.name.lower()[:200] == _name(workspace).lower()[:200]


def _name(workspace: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", workspace)


def is_index(path: Path, text: str) -> bool:
    in_place = path.parent.name == "memory" and path.parent.parent.parent.name == "projects"
    return path.name.lower() == "memory.md" and (in_place or bool(re.search(_POINTER, text)))


def read(reading: Reading) -> None:
    """From the folder, or from its index and the files that the index lists."""
    files = [path for path in reading.files(reading.root) if is_markdown(path)] if reading.is_folder else []
    indexes = [path for path in files if path.name.lower() == "memory.md"] if files else [reading.path]
    titles: dict[Path, str] = {}
    for index in indexes:
        with reading.record(reading.place(index)):
            titles |= _read_index(reading, index)
    files = [path for path in dict.fromkeys([*files, *titles]) if path not in indexes]
    notes.read_files(reading, files, files, SOURCE, titles)

    # The folder's name is made from the project's path, and cannot be turned back into it.
    project = reading.root.parent
    if project.parent.name == "projects" and not _is_named_for(project, reading.options.workspace or ""):
        reason = _("Its folder is named for another project than this workspace, which it would join.")
        reading.remarks.append(reading.place().problem(reason))


def _read_index(reading: Reading, index: Path) -> dict[Path, str]:
    """Claude Code gives all of it to every session. Returns the files that it lists, with their titles."""
    titles: dict[Path, str] = {}

    def unlinked(pointer: re.Match[str]) -> str:
        """The file becomes a note, which a model finds by this title."""
        target = None if reading.inline else inside(index.parent / pointer["file"], reading.root)
        if not (target and os.path.lexists(target)):
            return pointer[0]
        summary = pointer["summary"].lstrip("*_ \t-—–:：")
        if summary and pointer["title"] in ("", target.name, target.stem):
            titles.setdefault(target, clipped(summary, MAX_TITLE))
            return pointer["bullet"] + summary
        titles.setdefault(target, pointer["title"])
        return pointer["bullet"] + pointer["stress"] + pointer["title"] + pointer["summary"]

    like = Draft(text="", pinned=True, track="agent", scope=reading.scope("workspace"), source=SOURCE)
    instructions.add_document(
        reading, index, re.sub(_POINTER, unlinked, reading.text_of(index)), like, Section(1)
    )
    return titles
