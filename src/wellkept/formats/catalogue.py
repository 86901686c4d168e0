"""The list of formats, and how the format of a source is recognised."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from wellkept.errors import WellkeptError
from wellkept.formats import (
    claude_memory,
    conditions,
    hermes,
    instructions,
    json_records,
    knowledge_graph,
    lite,
    mem0,
    memento,
    native,
    notes,
    source,
)
from wellkept.formats.reading import Options, Reading
from wellkept.locales import N_, _
from wellkept.rules.entry_files import Unreadable

INLINE = "JSON"  # stands for the path of text that was typed into a command


class Format(Struct, frozen=True):
    name: str
    summary: str
    read: Callable[[Reading], None]
    aliases: tuple[str, ...] = ()  # these include dsh-memento's adapter ids


FORMATS = (
    Format("wellkept", N_("wellkept's own JSON, which loses nothing"), native.read, ("json", native.SCHEMA)),
    Format("dsh-memento", N_("dsh-memento's database or export"), memento.read, ("memento", memento.SCHEMA)),
    Format("dsh-memory-lite", N_("a vault of dsh-memory-lite or wellkept"), lite.read, ("lite",)),
    Format(
        "claude-md",
        N_("CLAUDE.md, AGENTS.md and other instruction files"),
        notes.read_rules,
        ("agents-md", "claude-code-memory-md"),
    ),
    Format("claude-memory", N_("Claude Code's auto-memory folder"), claude_memory.read),
    Format("hermes", N_("Hermes' MEMORY.md and USER.md"), hermes.read, ("hermes-memory-md",)),
    Format("mem0", N_("mem0's JSON, or an OpenMemory backup"), mem0.read),
    Format("mcp-memory", N_("the MCP reference memory server's JSON Lines"), knowledge_graph.read, ("mcp",)),
    Format("markdown", N_("a folder of Markdown notes, or one note"), notes.read),
)


def named(name: str) -> Format:
    for format in FORMATS:
        if name.lower() in (format.name, *format.aliases):
            return format
    message = _("There is no format `{name}`. The formats are: {names}.")
    known = ", ".join(format.name for format in FORMATS)
    raise WellkeptError("ADAPTER_NOT_FOUND", message.format(name=name[:80], names=known))


def read(given: Path | str, format_name: str | None, options: Options) -> tuple[Format, Reading]:
    """Read a file or folder, or JSON given as text. A source that cannot be used at all is an error."""
    format = named(format_name) if format_name else None
    label = given if isinstance(given, Path) else INLINE
    try:
        if isinstance(given, Path):
            reading = Reading(_resolved(given), options)
            if options.own_vault and reading.path.is_relative_to(options.own_vault):
                raise Unreadable(_("It is part of the vault that is in use, which needs no import."))
        else:
            reading = Reading(Path(INLINE), options, given)
        format = format or named(_recognise(reading))
        format.read(reading)
    except (Unreadable, source.LimitExceeded, OSError) as error:
        line = error.line if isinstance(error, Unreadable) else None
        cause = error.strerror if isinstance(error, OSError) else error
        message = _("Nothing was imported. {place}: {cause}")
        place = f"{label}:{line}" if line else label
        raise WellkeptError("ADAPTER_PAYLOAD", message.format(place=place, cause=cause), line=line) from None
    return format, reading


def _resolved(path: Path) -> Path:
    try:
        real = Path(os.path.realpath(path, strict=True))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        message = _("There is no file or folder {path}.").format(path=path)
        raise WellkeptError("INVALID_INPUT", message) from None
    # CLAUDE.md is often a link to AGENTS.md, but in a cloned repository it could lead to any private file.
    same_kind = source.is_markdown(path) == source.is_markdown(real)
    harmless = same_kind and real.is_relative_to(path.parent.resolve())
    if path.is_symlink() and not (real.is_dir() or harmless):
        raise Unreadable(_("It is a link to {target}. If you mean that file, name it.").format(target=real))
    return real


def _recognise(reading: Reading) -> str:
    path = reading.path
    if reading.is_folder:
        return _recognise_folder(path)
    if reading.magic == memento.SQLITE_MAGIC:
        return "dsh-memento"
    if reading.magic.startswith(mem0.ZIP_MAGIC):
        return "mem0"
    text = reading.text
    if not text.strip():
        raise Unreadable(_("It is empty."))
    if conditions.has_host_name(path):
        return "claude-md"
    if not source.is_markdown(path):
        if knowledge_graph.recognises(text):
            return "mcp-memory"
        if path.suffix.lower() == ".jsonl":
            return "mem0" if re.search('"(memory|content)"', text[:65536]) else "mcp-memory"
        if json_records.looks_like_json(text) or path.suffix.lower() == ".json" or reading.inline:
            return _recognise_json(text)
        if path.suffix.lower() != ".txt" and not conditions.recognises(path):
            raise _unknown()
    if claude_memory.is_index(path, text):
        return "claude-memory"
    if hermes.recognises(path, text):
        return "hermes"
    return "claude-md" if conditions.recognises(path) or instructions.is_export(text) else "markdown"


def _recognise_folder(folder: Path) -> str:
    names = {child.name.lower() for child in folder.iterdir()}
    documents = {name for name in names if name.endswith(".md")}
    if conditions.is_in_rules_folder(folder):
        return "claude-md"
    if lite.is_project_folder(folder) or lite.recognises(folder):
        return "dsh-memory-lite"
    if "memory.db" in names and not documents:
        return "dsh-memento"
    if _is_hermes(folder) or _is_hermes(folder / "memories"):
        return "hermes"
    return "claude-memory" if "memory.md" in names else "markdown"


def _is_hermes(folder: Path) -> bool:
    """Hermes' memory is global, so a project's folder with the same file names must not be taken for it."""
    documents = sorted(folder.glob("*.md")) if folder.is_dir() and not folder.is_symlink() else []
    if not documents or any(path.name.lower() not in hermes.FILES for path in documents):
        return False
    first = min(documents, key=lambda path: path.name.lower())
    text = source.read_text(first, source.MAX_MARKDOWN_BYTES)
    return hermes.recognises(first, text) and not claude_memory.is_index(first, text)


def _recognise_json(text: str) -> str:
    document = json_records.members(text)
    schema, plugin = (str(json_records.member(document, name)) for name in ("schema", "plugin"))
    if schema.startswith("wellkept-"):
        return "wellkept"
    if schema.startswith("memory-export-") or plugin == "dsh-memento":
        return "dsh-memento"
    if plugin in ("hermes-memory-md", "claude-code-memory-md"):
        return plugin
    if any(name in document for name in mem0.LIST_KEYS):
        return "mem0"
    raise _unknown()


def _unknown() -> Unreadable:
    known = ", ".join(format.name for format in FORMATS)
    return Unreadable(_("Its format is not recognised. Name one of these: {names}.").format(names=known))
