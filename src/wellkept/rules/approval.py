"""The words in which a plan is put to a person. What changes comes first, and what stays is left out."""

from collections.abc import Sequence

from wellkept.locales import N_, _
from wellkept.model import Change, Entry, Plan, Related
from wellkept.rules import wording
from wellkept.rules.diffs import diff
from wellkept.rules.lines import plain
from wellkept.rules.text import clipped, first_line, one_line

MAX_QUOTED = 160  # characters of a stored entry that is only mentioned
_MAX_NAME = 32

# For a fact, and for a note.
_HEADINGS = {
    "add": (N_("Remember for {where}"), N_("Save a note for {where}")),
    "update": (N_("Change a fact in {where}"), N_("Change the note {name} in {where}")),
    "archive": (N_("Forget a fact in {where}"), N_("Forget a note in {where}")),
    "remove": (N_("Delete a fact in {where}"), N_("Delete a note in {where}")),
    "restore": (N_("Bring back a fact in {where}"), N_("Bring back a note in {where}")),
    "move": (N_("Move the fact {name} to {where}"), N_("Move the note {name} to {where}")),
    "pin": (N_("Put {name} into every prompt in {where}"),) * 2,
    "unpin": (N_("Turn {name} into a note in {where}"),) * 2,
}


def describe(plan: Plan, related: Sequence[Related] = ()) -> str:
    """Each line of stored text has a mark or stands in quotation marks, so none passes for wellkept's."""
    # Of a merge, its result matters most.
    changes = sorted(plan.changes, key=lambda change: change.removes)
    blocks = [_described(change, plan.caller.roams) for change in changes]
    if len(blocks) > 1:
        blocks = [f"({number}/{len(blocks)}) {block}" for number, block in enumerate(blocks, 1)]
    return "\n".join([*blocks, *map(warning, related)])


def heading(change: Change, *, folder: bool = False) -> str:
    entry = change.entry
    sentence = _(_HEADINGS[wording.effect(change)][not entry.pinned])
    name = _quote(clipped((change.before or entry).title, _MAX_NAME))
    return sentence.format(name=name, where=wording.where(entry, folder=folder))


def _described(change: Change, folder: bool) -> str:
    head, lines = heading(change, folder=folder), list(map(plain, diff(change, context=0)))
    if wording.effect(change) in ("add", "archive", "remove", "restore") and _is_one_line(change.entry):
        return "\n".join(
            [_("{heading}: {text}").format(heading=head, text=_quote(change.entry.text)), *lines[1:]]
        )
    return "\n".join([_("{heading}:").format(heading=head), *lines])


def _is_one_line(entry: Entry) -> bool:
    return "\n" not in entry.text and entry.title == first_line(entry.text)


def warning(other: Related) -> str:
    entry = other.entry
    is_short = entry.pinned or len(entry.text) <= MAX_QUOTED
    return "⚠ " + resemblance(other, _quote(clipped(entry.text, MAX_QUOTED) if is_short else entry.title))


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


def _quote(text: str) -> str:
    # A stored text must not be able to close the quotation and pass for wellkept's own words.
    return "«" + one_line(text).replace("»", "\\»") + "»"
