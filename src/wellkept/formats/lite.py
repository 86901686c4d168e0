"""A vault of dsh-memory-lite or wellkept, other than the one in use."""

import os
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from wellkept.formats import json_records, source
from wellkept.formats.links import check_links
from wellkept.formats.reading import Place, Reading
from wellkept.locales import _
from wellkept.model import GLOBAL, Draft, Entry
from wellkept.rules import names
from wellkept.rules.entry_files import Unreadable
from wellkept.rules.markdown import documents

_FOLDERS = ("global", "projects", names.ARCHIVE)


def recognises(folder: Path) -> bool:
    """Any folder of notes may have `projects`. A vault has no other folders, or has our generated names."""
    children = {child.name for child in folder.iterdir() if not child.name.startswith(".")}
    if "global" in children and children <= {"global", "projects", "README.md"}:
        return True
    keyed = "projects/" + "[0-9a-f]" * 12
    return any(folder.glob(keyed)) or any(folder.glob(".archive/*-????????-????-????.md"))


def is_project_folder(folder: Path) -> bool:
    return folder.parent.name == "projects" and (folder / "project.json").exists()


def read(reading: Reading) -> None:
    if not reading.is_folder:
        raise Unreadable(_("This format is a folder, not one file."))
    if is_project_folder(reading.path):
        vault, folders = reading.path.parent.parent, [reading.path]
    else:
        vault, folders = reading.path, [reading.path / name for name in _FOLDERS]
    files: list[Path] = []
    for folder in filter(os.path.lexists, folders):
        if source.inside(folder, reading.root) == folder:
            files += filter(source.is_markdown, reading.files(folder))
        else:
            reason = _("It is a link, and links are not followed.")
            reading.problems.append(reading.place(folder).problem(reason))
    recorded = cache(_recorded_project)
    for done, path in enumerate(files, 1):
        reading.report_progress(done, len(files))
        parts = path.parts[len(vault.parts) :]
        folder = vault.joinpath(*parts[: 2 if parts[0] == "projects" else 1])
        place = _place(reading, path, parts)
        with reading.record(place):
            if folder == path:
                raise Unreadable(_("It is not inside any project's folder."))
            content = reading.text_of(path)
            name = source.decoded_name(f"{folder.relative_to(vault).as_posix()}/{path.name}")
            entry = documents.parse(content, name, path.stat().st_mtime_ns // 1_000_000)
            project = _project(reading, entry, "" if entry.archived else recorded(folder))
            line = content.count("\n", 0, content.rfind(entry.text)) + 1
            draft = _draft(entry, project)
            if reading.add(draft, place, text_line=line) and not reading.options.hide_titles:
                check_links(reading, path, entry.text, line)


def _place(reading: Reading, path: Path, parts: tuple[str, ...]) -> Place:
    if reading.options.hide_titles and parts[0] != "global":
        return reading.place(path.with_name(f"*{path.name[-7:]}"))  # the name contains the title
    return reading.place(path)


def _recorded_project(folder: Path) -> str:
    try:
        text = source.read_text(folder / "project.json", 65536)
        recorded = json_records.member(json_records.members(text), "path")
    except Unreadable:
        return ""
    return recorded if isinstance(recorded, str) else ""


def _project(reading: Reading, entry: Entry, recorded: str) -> str | None:
    if entry.workspace == GLOBAL:
        return None
    own = reading.options.workspace or ""
    path = entry.project_path or recorded or (own if names.workspace_key(own) == entry.workspace else "")
    if not path:
        raise Unreadable(_("Neither `projectPath` nor project.json says which project it belongs to."))
    return path


def _draft(entry: Entry, project_path: str | None) -> Draft:
    draft = Draft(**{name: getattr(entry, name) for name in Draft.__struct_fields__})
    text, origin = entry.text or entry.title, entry.source or "dsh-memory-lite"
    return replace(draft, text=text, source=origin, project_path=project_path)
