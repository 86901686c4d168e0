"""The words in which a plan is put to a person."""

import re
from collections.abc import Sequence

from wellkept.locales import _
from wellkept.model import Change, Entry, Plan, Related
from wellkept.rules.text import first_line, one_line


def describe(plan: Plan, related: Sequence[Related] = ()) -> str:
    """The whole change. Labels and quotation marks carry the structure, as DSH's card drops line breaks."""
    count = len(plan.changes)
    lines = [describe_change(change) for change in plan.changes]
    if count > 1:
        lines = [f"({number}/{count}) {line}" for number, line in enumerate(lines, 1)]
    lines += (f"⚠ {resemblance(other, _quote(other.entry.text))}" for other in related)
    return "\n".join(lines)


def resemblance(other: Related, text: str) -> str:
    """Words cannot tell whether two texts disagree, so this says only that they are alike."""
    sentence = (
        _("Nearly repeats {id}: {text}") if other.relation == "repeats" else _("Similar to {id}: {text}")
    )
    if other.proposal:
        sentence = (
            _("Similar to the waiting proposal {id}: {text}")
            if other.entry.text
            else _("Similar to the waiting proposal {id}.")
        )
    return sentence.format(id=other.proposal[:8] or one_line(other.entry.short_id), text=text)


def describe_change(change: Change) -> str:
    before, after = change.before, change.after
    if after and not before:
        return _("Remember {what}: {text}").format(what=kind(after), text=_whole(after))
    assert before
    if after is None or (after.archived and not before.archived):
        sentence = _("Forget {what}: {text}")
    elif before.archived and not after.archived:
        sentence = _("Restore {what}: {text}")
    else:
        sentence = _("Keep {what}: {text}")
    if after is None or _as_seen(before) == _as_seen(after):
        return sentence.format(what=kind(before), text=_whole(before))
    old, new = _whole(before), _whole(after)
    if kind(before) != kind(after):
        new = f"{kind(after)}: {new}"
    return _("Change {what}.\nFROM {old}\n→ TO {new}").format(what=kind(before), old=old, new=new)


def kind(entry: Entry) -> str:
    """Such as `a fact (user, this workspace)`."""
    place = _("every workspace") if entry.scope == "user-global" else entry.project_path or entry.workspace
    traits = [entry.track, place]
    if entry.preset:
        traits.append(_("preset {name} only").format(name=entry.preset))
    if entry.archived:
        traits.append(_("archived"))
    label = _("a fact ({traits})") if entry.pinned else _("a note ({traits})")
    return label.format(traits=one_line(", ".join(traits)))


def _as_seen(entry: Entry) -> tuple[object, ...]:
    return entry.pinned, entry.track, entry.workspace, entry.preset, _whole(entry)


def _whole(entry: Entry) -> str:
    parts = [_quote(entry.text)]
    if entry.title != first_line(entry.text):
        parts.insert(0, f"{_quote(entry.title)} —")
    if entry.tags:
        parts.append(_("· tags {tags}").format(tags=_quote(", ".join(entry.tags))))
    if entry.confidence != "medium":
        parts.append(_("· confidence {level}").format(level=entry.confidence))
    parts += (f"· {key} {_quote(value)}" for key, value in (entry.triggers | free_text_fields(entry)).items())
    return " ".join(parts)


def free_text_fields(entry: Entry) -> dict[str, str]:
    """A model reads an entry's id and source too, so one that could carry words must be approved."""
    plain = {"id": "[0-9a-f-]*", "source": "[a-z0-9]*(-[a-z0-9]+)?"}
    values = {"id": entry.id, "source": entry.source}
    return {key: text for key, text in values.items() if len(text) > 36 or not re.fullmatch(plain[key], text)}


def _quote(text: str) -> str:
    # The text cannot close its own quotation and go on in our voice.
    return "«" + one_line(text).replace("»", "\\»") + "»"
