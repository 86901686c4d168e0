"""What an import or export tells the person."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from wellkept.formats.catalogue import FORMATS
from wellkept.locales import _
from wellkept.model import GLOBAL, Change, Entry
from wellkept.rules.diffs import diff
from wellkept.rules.lines import Line, Span, Style, indented, plain_text
from wellkept.rules.origin import origin_of
from wellkept.rules.text import one_line
from wellkept.service.transfer.exporting import EXPORT_FORMATS, Export
from wellkept.service.transfer.importing import ImportReport

LISTED = 20


def preview_lines(report: ImportReport, limit: int | None = LISTED) -> Iterator[Line]:
    """Each list is cut at `limit`."""
    kind = _("rule file") if report.format == "claude-md" else report.format  # that format covers all hosts
    yield [Span(one_line(report.source), "heading"), Span(f" ({kind})", "quiet")]
    counts = _("New facts: {facts}. New notes: {notes}. For the archive: {archived}.")
    yield [Span(counts.format(facts=report.facts, notes=report.notes, archived=report.archived))]
    places = Counter(map(_place, report.entries))
    yield from _section("", [f"{place}: {count}" for place, count in places.items()], limit)
    if report.elsewhere:
        yield from _section("", [_("other workspaces: {count}").format(count=report.elsewhere)], limit)
    yield from _section(_("Entries: {count}"), [_summary(entry) for entry in report.entries], limit)
    yield from _updates(report.updated, limit)
    heading = _("Archived, because the source has dropped or rewritten them: {count}")
    yield from _section(
        heading, [_summary(replace(entry, archived_at=None)) for entry in report.removed], limit, "warning"
    )
    if report.out_of_reach:
        sentence = _("Left out, because they belong to other workspaces or presets: {count}")
        yield [Span(sentence.format(count=report.out_of_reach), "warning")]
    if report.fills_budget:
        yield from _section(_("Over budget, so kept as notes: {count}"), report.over_budget, limit)
        sentence = _("That budget has little room for new facts. `wellkept unpin ID` turns one into a note.")
        yield [Span(sentence, "warning")]
    else:
        heading = _("Kept as notes, to leave room for new facts: {count}")
        yield from _section(heading, report.over_budget, limit)
    yield from _section(_("Duplicates, left out: {count}"), report.duplicates, limit)
    yield from _section(_("Secrets, left out: {count}"), report.secrets, limit, "warning")
    yield from _section(_("Bad records, left out: {count}"), report.problems, limit, "warning")
    yield from _section(_("Other lines, left out: {count}"), report.left_out, limit)
    yield from _section(_("Dead links: {count}"), report.dead_links, limit)
    yield from _section(_("Remarks: {count}"), report.remarks, limit)


def outcome(report: ImportReport, undo: str) -> str:
    """`undo` is the command that reverts a change where this is shown."""
    if report.dry_run:
        return _("This was a dry run. Nothing was changed.")
    if report.change_id is None:
        return _("There is nothing new to import.")
    sentence = _("Imported: {count}. To take it back: {command} {id}")
    return sentence.format(count=report.changes, command=undo, id=report.change_id)


def import_text(report: ImportReport) -> str:
    undo = "wellkept undo" if report.elsewhere else "/memory undo"
    return plain_text([*preview_lines(report), [Span(outcome(report, undo))]])


def export_text(export: Export) -> str:
    sentence = _("Exported to {path}. Entries: {count}.").format(path=export.path, count=export.count)
    return plain_text([Span(line)] for line in (sentence, *export.remarks))


def formats_text() -> str:
    lines = []
    for format in FORMATS:
        uses = _("import and export") if format.name in EXPORT_FORMATS else _("import")
        lines.append(f"- {', '.join((format.name, *format.aliases))}: {_(format.summary)} ({uses})")
    return "\n".join(lines)


def _place(entry: Entry) -> str:
    return _("global") if entry.workspace == GLOBAL else entry.project_path


def _summary(entry: Entry) -> str:
    """A fact goes into every prompt, so it is shown whole."""
    if entry.archived:
        return _("archived: {title}").format(title=entry.title)
    if entry.pinned:
        return _("fact: {text}").format(text=entry.text)
    if entry.paths:
        return _("note for {paths}: {title}").format(paths=", ".join(entry.paths), title=entry.title)
    return _("note: {title}").format(title=entry.title)


def _updates(changes: Sequence[Change], limit: int | None) -> Iterator[Line]:
    if changes:
        yield [Span(_("Updated: {count}").format(count=len(changes)), "heading")]
    for change in changes[:limit]:
        yield from indented([[Span(one_line(f"{change.entry.short_id} {change.entry.title}"))]])
        # An entry's `source` changes with every update, so only a change of its files is shown.
        old, new = (", ".join(origin.files) if origin else "" for origin in map(origin_of, change.sides))
        if old and old != new:
            moved = _("It came from {old}, and now comes from {new}.").format(old=old, new=new)
            yield from indented(indented([[Span(one_line(moved), "quiet")]]))
        before, after = (replace(side, source="") for side in change.sides)
        yield from indented(indented(diff(Change(before, after), context=1)))
    yield from _rest(len(changes) - len(changes[:limit]))


def _section(heading: str, items: Sequence[object], limit: int | None, style: Style = "") -> Iterator[Line]:
    if items and heading:
        yield [Span(heading.format(count=len(items)), style or "heading")]
    listed = items[:limit]
    yield from indented([Span(one_line(str(item)))] for item in listed)
    yield from _rest(len(items) - len(listed))


def _rest(more: int) -> Iterator[Line]:
    if more:
        rest = _("… and {count} more; `wellkept import --dry-run` lists all").format(count=more)
        yield from indented([[Span(rest, "quiet")]])
