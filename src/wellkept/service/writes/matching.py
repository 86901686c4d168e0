"""Finding the entry that a piece of its text stands for."""

from collections.abc import Iterator

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Entry
from wellkept.rules import operations, snapshot, validation, wording
from wellkept.rules.replacing import is_partial
from wellkept.rules.text import folded, one_line, visible
from wellkept.rules.validation import invalid
from wellkept.service.access import Access

SAMPLE_ENTRIES = 10
SAMPLE_CHARS = 200
SHORT_NOTE = 200  # characters; a longer one says much that a word of it does not stand for


def to_replace(access: Access, operation: operations.Replace) -> Entry:
    entry = _find(access, operation, operation.match)
    if not _is_whole(entry, operation.match) and is_partial(entry.text, operation.match, operation.text):
        message = _(
            "Nothing was changed: a replace takes the place of the whole entry, and this would drop the "
            "rest of it. Send the whole new text. To drop the rest, give the whole entry as the match. "
            "It reads: {text}"
        )
        raise WellkeptError("INVALID_INPUT", message.format(text=visible(entry.text)), text=entry.text)
    return entry


def to_remove(access: Access, layer: operations.InLayer, match: str) -> Entry:
    entry = _find(access, layer, match)
    is_named = match in (entry.id, entry.short_id) or _squeezed(entry.title) == _squeezed(match)
    if not (entry.pinned or is_named or _is_whole(entry, match) or len(entry.text) <= SHORT_NOTE):
        message = _(
            "No fact holds that text, and nothing was changed. The note {id} ({title}) mentions it. "
            "If you mean that whole note, give its title as the match."
        )
        about = {"id": one_line(entry.short_id), "title": one_line(entry.title)}
        raise WellkeptError("ENTRY_NOT_FOUND", message.format(**about), match=match)
    return entry


def to_merge(access: Access, operation: operations.Consolidate) -> list[Entry]:
    if not 1 <= len(operation.matches) <= validation.MAX_MATCHES:
        raise invalid(_("Consolidating takes 1 to {limit} matches.").format(limit=validation.MAX_MATCHES))
    matched = (to_remove(access, operation, match) for match in operation.matches)
    targets = list({entry.id: entry for entry in matched}.values())
    if len(layers := {wording.layer(entry.track, entry.scope) for entry in targets}) > 1:
        message = _("Only entries of one track and scope can be merged, and these differ: {layers}.")
        raise invalid(message.format(layers="; ".join(sorted(layers))))
    return targets


def _find(access: Access, layer: operations.InLayer, match: str) -> Entry:
    """The one entry that the match is the whole of. Failing that, the one that holds it."""
    validation.check_query(match)
    if not match.strip():
        raise invalid(_("Say which entry is meant: the match is empty."))
    if named := _by_id(access, match):
        return named
    found, total = next((each for each in _candidates(access, layer, match) if each[0]), (list[Entry](), 0))
    best = [entry for entry in found if _is_whole(entry, match)] or found
    if len(best) == 1:
        return best[0]
    details = {"track": layer.track or "*", "scope": layer.scope or "*", "match": match}
    if not found:
        message = _("No entry holds that text. Nothing was changed.")
        if layer.track or layer.scope:
            message = _("No entry of that track and scope holds that text. Nothing was changed.")
        raise WellkeptError("ENTRY_NOT_FOUND", message, **details)
    found = found[:SAMPLE_ENTRIES]
    sample = [_excerpt(entry.text, match) for entry in found]
    listed = (
        f"{entry.short_id} ({wording.layer(entry.track, entry.scope)}) {one_line(text)}"
        for entry, text in zip(found, sample, strict=True)
    )
    message = _("{count} entries hold that text. Give more of the one you mean: {sample}")
    message = message.format(count=total, sample=" | ".join(listed))
    raise WellkeptError("AMBIGUOUS_MATCH", message, candidates=total, sample=sample, **details)


def _by_id(access: Access, match: str) -> Entry | None:
    """A person may give an id as lists show it. Less of one could as well be a word."""
    found = access.find(match, "live") if access.caller.kind == "person" else {}
    is_id = any(match in (entry.id, entry.short_id) for entry in found.values())
    return access.entry(match) if is_id else None


def _candidates(access: Access, layer: operations.InLayer, match: str) -> Iterator[tuple[list[Entry], int]]:
    """Where to look, in order, each with its count: facts before notes, and the usual layer before others."""
    entries, usual = access.ledger.entries, (layer.track or "user", layer.scope or "workspace")
    facts = entries.newest(access.narrowed(track=layer.track, scope=layer.scope, pinned=True))
    # A model copies from its snapshot, where a fact has a dash, indentation and perhaps a month.
    needle = _squeezed(match)
    holding = [
        fact for fact in facts if _is_whole(fact, match) or any(needle in form for form in _forms(fact))
    ]
    for found in (
        [fact for fact in holding if (fact.track, fact.scope) == usual and _is_whole(fact, match)],
        [fact for fact in holding if _is_whole(fact, match)],
        [fact for fact in holding if (fact.track, fact.scope) == usual],
        holding,
    ):
        yield found, len(found)
    for track, scope in (usual, (layer.track, layer.scope)):
        wanted = access.narrowed(match, track=track, scope=scope, pinned=False)
        yield entries.newest(wanted, SAMPLE_ENTRIES), entries.count(wanted)


def _is_whole(entry: Entry, match: str) -> bool:
    return _squeezed(match).rstrip(".。") in (form.rstrip(".。") for form in _forms(entry))


def _forms(entry: Entry) -> list[str]:
    shown = snapshot.fact_lines(entry)
    return [_squeezed(text) for text in (entry.text, shown, shown.removeprefix("- "))]


def _squeezed(text: str) -> str:
    return " ".join(folded(text).split())


def _excerpt(text: str, match: str) -> str:
    start = max(0, min(folded(text).find(folded(match)) - SAMPLE_CHARS // 4, len(text) - SAMPLE_CHARS))
    return text[start : start + SAMPLE_CHARS]
