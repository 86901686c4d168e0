"""Importing memory, with one preview, one approval and one change that can be undone."""

import os
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from wellkept.errors import WellkeptError
from wellkept.formats import catalogue, claude_memory, folders, hermes
from wellkept.formats.json_records import looks_like_json
from wellkept.formats.reading import Options
from wellkept.formats.source import decoded_name
from wellkept.locales import _, speaking
from wellkept.model import Change, Entry, Problem, Scope
from wellkept.rules.policy import policy_for
from wellkept.rules.validation import invalid
from wellkept.service.client import ask_approver, enter
from wellkept.service.memory import Memory
from wellkept.service.transfer.import_plan import ImportPlan
from wellkept.service.writes import gate
from wellkept.service.writes.planning import new_plan

SOURCE = "import"  # as `writePolicies` and the ledger name it
_PROJECT_FILES = (
    *("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md", "GEMINI.md"),
    *(".claude/rules", ".cursor/rules", ".cursorrules", ".windsurfrules", ".clinerules"),
)


class ImportReport(Struct, frozen=True, kw_only=True, rename="camel"):
    """What an import would do, or did. It holds text only of entries that the caller may see."""

    source: str
    format: str
    dry_run: bool
    facts: int
    notes: int
    archived: int
    entries: tuple[Entry, ...]
    updated: tuple[Change, ...]  # entries of an earlier import, whose text in the source has changed
    removed: tuple[Entry, ...]  # those whose text has left the source; they go to the archive
    elsewhere: int  # of the new entries, those in workspaces that the caller does not see
    out_of_reach: int  # left out, because an agent writes only to its own workspace and preset
    over_budget: tuple[Problem, ...]  # facts that become notes
    fills_budget: bool  # the budget is full; otherwise they became notes only to leave room in it
    duplicates: tuple[Problem, ...]
    secrets: tuple[Problem, ...]
    problems: tuple[Problem, ...]
    left_out: tuple[Problem, ...]  # lines that are no memory, such as comments
    dead_links: tuple[Problem, ...]
    remarks: tuple[Problem, ...]
    change_id: str | None = None  # what `undo` takes

    @property
    def new(self) -> int:
        return self.facts + self.notes + self.archived

    @property
    def changes(self) -> int:
        return self.new + len(self.updated) + len(self.removed)

    @property
    def has_failed(self) -> bool:
        """Whether every record was refused. A dry run that finds only secrets has done its job."""
        has_refusals = self.problems or (self.secrets and not self.dry_run)
        return bool(has_refusals) and not (self.changes or self.duplicates)


def import_memory(
    memory: Memory,
    source: str | Path,
    *,
    format: str | None = None,
    scope: Scope | None = None,
    dry_run: bool = False,
    confirm: Callable[[ImportReport], bool] | None = None,
) -> ImportReport:
    """Import a file or folder. A `str` is what someone typed: JSON, or a path from the caller's workspace.

    `scope` places the records that name none. `confirm` sees the preview and may call it off; it does
    not replace the gate, which still decides an agent's import.
    """
    with speaking(memory.config.language):
        with enter(memory, look=False) as access:
            own_view, progress = access.view, access.store.progress
        caller = memory.caller
        options = Options(
            workspace=caller.workspace,
            scope=scope,
            max_text_bytes=memory.config.max_file_bytes,
            screen=memory.config.redact_secrets,
            check_links=dry_run,
            hide_titles=not caller.roams,
            own_vault=memory.vault.resolve(),
            progress=progress,
        )
        given = _json_or_path(source, caller.workspace) if isinstance(source, str) else source
        found_format, reading = catalogue.read(given, format, options)

        # A person's entries go back to their own workspaces, even if the report may not show them here.
        roams = caller.roams or caller.kind == "person"
        importer = memory.acting_as(replace(caller, source=SOURCE, roams=roams), memory.approver)
        with enter(importer) as access:
            plan = ImportPlan(access, reading, found_format.name)
            plan.make()
        entries = tuple(change.entry for change in plan.changes if not change.before)
        shown = entries if caller.roams else tuple(filter(own_view.admits, entries))
        kinds = Counter("archived" if entry.archived else entry.pinned for entry in entries)
        report = ImportReport(
            source=decoded_name(str(reading.path)),
            format=found_format.name,
            dry_run=dry_run,
            facts=kinds[True],
            notes=kinds[False],
            archived=kinds["archived"],
            entries=shown,
            updated=tuple(change for change in plan.changes if change.before and not change.removes),
            removed=tuple(change.entry for change in plan.changes if change.before and change.removes),
            elsewhere=len(entries) - len(shown),
            out_of_reach=plan.out_of_reach,
            over_budget=tuple(plan.over_budget),
            fills_budget=plan.fills_budget,
            duplicates=tuple(plan.duplicates),
            secrets=tuple(reading.secrets),
            problems=tuple(reading.problems),
            left_out=tuple(reading.left_out),
            dead_links=tuple(reading.dead_links),
            remarks=tuple(reading.remarks),
        )
        if dry_run or not plan.changes:
            return report
        batch = new_plan(importer.caller, SOURCE, plan.changes, origin="import")
        del reading, plan  # a large source need not stay in memory through the commit
        # Nobody is asked about an import that the gate will refuse.
        if confirm and policy_for(batch, memory.config)[0] != "off" and not confirm(report):
            raise WellkeptError("WRITE_DENIED", _("Nothing was imported."), outcome="cancelled")
        with enter(importer) as access:
            outcome = gate.submit(access, batch, attended=memory.approver is not None)
        return replace(report, change_id=importer.require_stored(ask_approver(importer, outcome)).change_id)


def _json_or_path(text: str, workspace: str | None) -> Path | str:
    text = text.strip()
    if not text:
        raise invalid(_("Name a file or folder to import, or give JSON."))
    if looks_like_json(text):
        return text
    return Path(workspace or ".", os.path.expanduser(re.sub(r"""^(["'])(.*)\1$""", r"\2", text)))  # noqa: PTH111


def importable(home: Path, workspace: str | os.PathLike[str] | None) -> list[Path]:
    """The files and folders of other tools' memory that exist in their usual places."""
    places = [
        home / "dsh-memento" / "memory.db",
        folders.claude_code() / "CLAUDE.md",
        folders.codex() / "AGENTS.md",
        folders.gemini() / "GEMINI.md",
        hermes.usual_folder(),
    ]
    if workspace is not None:
        project = Path(workspace).absolute()
        places += [*(project / name for name in _PROJECT_FILES), claude_memory.usual_folder(str(project))]
    return list({os.path.realpath(place): place for place in places if _has_content(place)}.values())


def _has_content(path: Path) -> bool:
    try:
        return any(path.glob("*.md*")) if path.is_dir() else path.stat().st_size > 0
    except OSError:
        return False
