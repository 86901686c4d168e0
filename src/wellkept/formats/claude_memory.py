"""Claude Code's auto-memory folder: one note to a file, and MEMORY.md as their index."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from wellkept.formats import folders, instructions, notes
from wellkept.formats.reading import Reading
from wellkept.formats.sections import Section
from wellkept.formats.source import inside, is_markdown
from wellkept.formats.transcripts import claude_code
from wellkept.locales import _
from wellkept.model import Draft
from wellkept.rules.text import MAX_TITLE, clipped

SOURCE = "claude-memory"
_INDEX_LINE = (
    r"(?m)^(?P<bullet> {0,8}(?:[-*+] +)?)(?P<emphasis>[*_]{0,2})"
    r"\[(?P<title>[^\]\n]{0,300})\]\((?P<file>[^)\n]{1,300}\.md)\)(?P<summary>.*)"
)


def usual_folder(workspace: str) -> Path:
    return folders.claude_code() / "projects" / _name(workspace) / "memory"


def all_folders(root: Path, workspaces: Iterable[str]) -> dict[Path, str | None]:
    """Every memory folder under Claude Code's `root`, with its project, or None if that is gone or ambiguous.

    A folder is named for a repository's root, which may lie above the workspaces that are known.
    """
    found: dict[Path, str | None] = {}
    known = list(workspaces)
    for folder in sorted({file.parent for file in root.glob("projects/*/memory/*.md")}):
        starts = map(Path, [*known, *_worked_in(folder.parent)])
        places = {str(place) for start in starts for place in (start, *start.parents)}
        fitting = [place for place in places if _is_named_for(folder.parent, place) and os.path.isdir(place)]  # noqa: PTH112
        found[folder] = fitting[0] if len(fitting) == 1 else None
    return found


def _worked_in(project: Path) -> list[str]:
    """The folder in which one of its sessions began. Only transcripts record that for headless sessions."""
    for transcript in project.glob("*.jsonl"):
        with suppress(OSError):
            if header := claude_code.header(transcript):
                return [header.folder]
    return []


def _is_named_for(project: Path, workspace: str) -> bool:
    return project.name.lower()[:200] == _name(workspace).lower()[:200]


def _name(workspace: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", workspace)


def is_index(path: Path, text: str) -> bool:
    in_place = path.parent.name == "memory" and path.parent.parent.parent.name == "projects"
    return path.name.lower() == "memory.md" and (in_place or bool(re.search(_INDEX_LINE, text)))


def read(reading: Reading) -> None:
    """Read a whole folder, or an index and the files that it lists."""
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
        reason = _("It seems to belong to another project, but would be imported into this workspace.")
        reading.remark(reason)


def _read_index(reading: Reading, index: Path) -> dict[Path, str]:
    """Add the index as facts, since every session gets it. Returns the listed files with their titles."""
    titles: dict[Path, str] = {}

    def unlinked(line: re.Match[str]) -> str:
        """A line without its link. The linked file becomes a note, which a model finds by this title."""
        target = None if reading.inline else inside(index.parent / line["file"], reading.root)
        if not (target and os.path.lexists(target)):
            return line[0]
        summary = line["summary"].lstrip("*_ \t-—–:：")
        if summary and line["title"] in ("", target.name, target.stem):
            titles.setdefault(target, clipped(summary, MAX_TITLE))
            return line["bullet"] + summary
        titles.setdefault(target, line["title"])
        return line["bullet"] + line["emphasis"] + line["title"] + line["summary"]

    template = Draft(text="", pinned=True, track="agent", scope=reading.scope("workspace"), source=SOURCE)
    text = re.sub(_INDEX_LINE, unlinked, reading.text_of(index))
    instructions.add_document(reading, index, text, template, Section(1))
    return titles
