"""Decides whether a file may be an entry. The same rule holds for a write, an outside edit and a sync."""

import re

from wellkept.config import Config
from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Change, Entry
from wellkept.rules.entry_files import Unreadable, check_size
from wellkept.rules.markdown import front_matter
from wellkept.rules.secrets import find_secret
from wellkept.rules.validation import invalid

_FENCE_OR_MARKER = r"(?ms)^[ \t]*```.*?^[ \t]*```|^(?P<marker><{7}|>{7})(?: |\r?$)"


class HoldsSecret(Unreadable):
    def __init__(self, kind: str) -> None:
        super().__init__(_("it holds what looks like a secret ({kind})").format(kind=kind))
        self.kind = kind


def check(entry: Entry, content: str, config: Config) -> None:
    """Raises `Unreadable` if the file is too large, is not plain text, or holds a secret."""
    check_size(len(content.encode()), entry.path, config)
    _check_characters(content)
    _screen(entry, content, config)


def objection(change: Change, config: Config, is_undo: bool = False) -> WellkeptError | None:
    """The reason why a change may not be stored even with consent, or None if it may."""
    before, after = change.before, change.after
    # An entry that today's settings would refuse can still be archived, and its missing file restored.
    is_same = before and after and (before.title, before.text) == (after.title, after.text)
    if after is None or (is_same and (after.archived or any(side.missing for side in change.sides))):
        return None
    if after.scope == "user-global" and not (config.allow_global_scope or after.archived):
        return invalid(_("Global memory is switched off. Save it for this workspace."))
    try:
        check_size(len(change.content.encode()), after.path, config)
        if not (is_same or is_undo):  # a text that was approved under an earlier rule may come back
            _check_characters(change.content)
        _screen(after, change.content, config)
    except HoldsSecret as error:
        message = _(
            "Not stored: it holds what looks like a secret ({kind}). Say where the secret is kept instead."
        )
        return WellkeptError("SECRET_DETECTED", message.format(kind=error.kind), kind=error.kind)
    except Unreadable as error:
        return invalid(_("Not stored: {reason}.").format(reason=error.reason))
    return None


def _check_characters(content: str) -> None:
    if "\0" in content:
        raise Unreadable(_("it holds a NUL character"))
    for found in re.finditer(_FENCE_OR_MARKER, content) if "<" * 7 in content or ">" * 7 in content else ():
        if found["marker"]:
            line = content.count("\n", 0, found.start()) + 1
            raise Unreadable(_("it holds git's conflict markers outside a code fence"), line)


def _screen(entry: Entry, content: str, config: Config) -> None:
    if not config.redact_secrets:
        return
    labels = (*entry.tags, *entry.cues, *entry.paths)
    values = (entry.title, *labels)
    if entry.not_secret:  # the person has vouched for the title and the text, but not for the other fields
        content, values = front_matter.split(front_matter.patch(content, {"title": None})).head, labels
    # YAML's escapes can hide a value from the file's text.
    hidden = (value for value in values if value not in content)
    if kind := find_secret("\n\n".join([content, *hidden])):
        raise HoldsSecret(kind)
