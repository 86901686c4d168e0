"""Writing memory out, for a backup or for another tool."""

import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict, replace

from wellkept.config import exports_folder
from wellkept.errors import WellkeptError
from wellkept.formats import catalogue, instructions, mem0, memento, native
from wellkept.locales import _, speaking
from wellkept.model import SCOPES, TRACKS, Entry, Scope, Usage
from wellkept.rules.filters import Filter
from wellkept.rules.text import units
from wellkept.rules.times import today
from wellkept.rules.validation import invalid
from wellkept.service import audit
from wellkept.service.client import enter
from wellkept.service.memory import Memory
from wellkept.store import files

_MARKDOWN = ("claude-md", "hermes")
_WRITERS = {"wellkept": native.write, "mem0": mem0.write, **dict.fromkeys(_MARKDOWN, instructions.write)}
EXPORT_FORMATS = ("wellkept", "dsh-memento", "mem0", *_MARKDOWN)


class Export(Struct, frozen=True):
    format: str
    text: str
    count: int
    remarks: tuple[str, ...] = ()  # what the format could not take
    path: Path | None = None


def export_memory(
    memory: Memory, format: str | None = None, *, scope: Scope | None = None, all_workspaces: bool = True
) -> Export:
    """Export what the caller sees, or every workspace if the caller may see them all and asks for that."""
    with speaking(memory.config.language):
        name = catalogue.named(format or "wellkept").name
        if name not in EXPORT_FORMATS:
            message = _("`{name}` can only be imported. The export formats are: {names}.")
            known = ", ".join(EXPORT_FORMATS)
            raise WellkeptError("ADAPTER_NOT_FOUND", message.format(name=name, names=known))
        # Markdown cannot say which workspace an entry belongs to.
        is_wide = all_workspaces and memory.caller.roams and name not in _MARKDOWN
        reach = memory.everywhere() if is_wide else memory
        entries = _entries(reach, scope, archive_too=name == "wellkept")
        if name == "dsh-memento":
            export = _for_memento(memory, entries)
        else:
            export = Export(name, _WRITERS[name](entries), len(entries))
        return replace(export, remarks=(*export.remarks, *_lost_fields(name, entries)))


def _lost_fields(format: str, entries: Sequence[Entry]) -> Iterator[str]:
    if format != "wellkept" and (count := sum(bool(entry.expires) for entry in entries)):
        yield _("This format has no expiry date. Entries that lose theirs: {count}.").format(count=count)
    if format == "mem0" and (count := sum(bool(entry.paths) for entry in entries)):
        yield _("This format has no `paths`. Entries that lose theirs: {count}.").format(count=count)


def export_to_file(
    memory: Memory,
    format: str | None = None,
    path: Path | None = None,
    *,
    scope: Scope | None = None,
    all_workspaces: bool = True,
) -> Export:
    """Export into a private file. No model sees its content, so a person gets every workspace in it."""
    if memory.caller.kind == "person":
        memory = memory.acting_as(replace(memory.caller, roams=True))
    export = export_memory(memory, format, scope=scope, all_workspaces=all_workspaces)
    path = path or _unused_name(exports_folder(memory.home), export.format)
    with speaking(memory.config.language):
        try:
            if path.exists() and not path.is_file():  # a rename would replace a device such as /dev/null
                raise invalid(_("{path} is not an ordinary file. Nothing was exported.").format(path=path))
            files.write_atomically(Path(os.path.realpath(path)), export.text.encode("utf-8"))
        except OSError as error:
            message = _("Cannot write {path}: {cause}").format(path=path, cause=error.strerror)
            raise WellkeptError("STORE_UNAVAILABLE", message) from None
    return replace(export, path=path)


def _unused_name(folder: Path, format: str) -> Path:
    stem, suffix = f"{format}-{time.strftime('%Y%m%d-%H%M%S')}", ".md" if format in _MARKDOWN else ".json"
    path, attempt = folder / f"{stem}{suffix}", 1
    while path.exists():
        attempt += 1
        path = folder / f"{stem}-{attempt}{suffix}"
    return path


def _entries(memory: Memory, scope: Scope | None, *, archive_too: bool) -> list[Entry]:
    with enter(memory, thorough=True) as access:
        paths = access.store.workspaces.paths()
        # A backup keeps what has expired, unless a model is to read it. Other formats would lose the date.
        day = "" if archive_too and not memory.caller.reader else today()
        view = replace(access.narrowed(scope=scope).view, day=day)
        entries = access.ledger.entries.newest(Filter(view, archived=False))
        if archive_too:
            entries += access.ledger.entries.newest(Filter(view, archived=True))
        audit.record_listing(access, entries)
    # A hand-written file may lack `projectPath`, and then its folder says which project it belongs to.
    placed = (
        replace(entry, project_path=entry.project_path or paths.get(entry.workspace, ""))
        for entry in reversed(entries)
    )
    return sorted(placed, key=lambda entry: entry.created_at)


def _for_memento(memory: Memory, entries: Sequence[Entry]) -> Export:
    """Facts only: dsh-memento puts every entry into the prompt, and refuses an import beyond its budgets."""
    facts = [entry for entry in entries if entry.pinned]
    used: Counter[tuple[str, str]] = Counter()
    for fact in facts:
        used[fact.track, fact.scope] += units(fact.text)
    limit = memory.config.budgets.limit
    budgets = [Usage(*layer, used[layer], limit(*layer)) for layer in product(TRACKS, SCOPES)]
    message = _("dsh-memento adds all workspaces together. Raise its {track}/{scope} budget to {used} first.")
    remarks = [message.format(**asdict(layer)) for layer in budgets if layer.used > layer.limit]
    if notes := len(entries) - len(facts):
        remarks.append(_("This format holds facts only. Notes left out: {count}.").format(count=notes))
    return Export("dsh-memento", memento.write(facts, budgets), len(facts), tuple(remarks))
