"""What sharing would do to a team's file, and what it has done."""

from wellkept.locales import N_, _, sentences
from wellkept.model import SharedItem, SharePreview
from wellkept.rules.commands import shell_line
from wellkept.rules.diffs import compare
from wellkept.rules.lines import Line, Span, indented
from wellkept.rules.text import one_line, visible

CONTEXT_LINES = 2

_REMARKS = {
    "stated": N_("{id} is left out: line {line} says it already."),
    "edited": N_("{id} was edited in the file, at line {line}. That edit stays."),
    "withdrawn": N_("{id} is no longer a live entry of this project, and stays at line {line}."),
    "conflict": N_(
        "Conflict: {id} has changed both here and in the file, at line {line}. The file's text (-) stays."
    ),
    "deleted": N_("Conflict: {id} was shared before and has been deleted from the file."),
}
_ADVICE = {
    "withdrawn": N_("`{command} --remove` takes it out."),
    "conflict": N_("`{command} --overwrite` puts yours (+) in its place."),
    "deleted": N_("`{command} --overwrite` adds it again."),
}
_UNREAD = {
    "claude-code": N_(
        "Claude Code reads CLAUDE.md here, and not this file. Add the line `@AGENTS.md` to it."
    ),
    "codex": N_("By default Codex reads only the first 32 KB of this file, which is longer."),
}


def preview_lines(preview: SharePreview, *, with_commands: bool = True) -> list[Line]:
    """The file's name and diff, and then what is left alone and why."""
    lines: list[Line] = []
    if preview.after != preview.before:
        lines += [[Span(one_line(preview.path), "heading")], *_diff(preview.before, preview.after)]
        lines += [[Span(_(_UNREAD[host]), "warning")] for host in preview.unread_by]
    for item in preview.items:
        lines += _remark(item, preview.request.to, with_commands)
    return lines


def outcome(done: SharePreview, *, written: bool = True) -> str:
    if done.after == done.before or not written:
        return _("{path} was not changed.").format(path=done.path)
    states = [item.state for item in done.items]
    counts = {state: states.count(state) for state in ("added", "updated", "removed")}
    sentence = _(
        "Wrote {path}: {added} added, {updated} updated, {removed} removed. Commit it for your team."
    )
    return sentence.format(path=done.path, **counts)


def _remark(item: SharedItem, to: str, with_commands: bool) -> list[Line]:
    if item.state not in _REMARKS:
        return []
    command = shell_line("wellkept", "share", item.id, *(["--to", to] if to else []))
    parts = [_REMARKS[item.state]]
    if with_commands and item.state in _ADVICE:
        parts.append(_ADVICE[item.state])
    sentence = one_line(sentences(*map(_, parts)).format(id=item.id, command=command, line=item.line))
    sides = _diff(item.theirs, item.ours) if item.state == "conflict" else []
    return [[Span(sentence, "warning" if item.is_conflict else "quiet")], *indented(sides)]


def _diff(old: str, new: str) -> list[Line]:
    sides = (visible(text.removeprefix("\ufeff").replace("\r\n", "\n")).splitlines() for text in (old, new))
    return list(compare(next(sides), next(sides), CONTEXT_LINES))
