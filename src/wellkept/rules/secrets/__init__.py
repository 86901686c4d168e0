"""Recognises credentials by their shape, place or label. Talk about passwords and keys is no secret.

Every write and every adopted file comes through here, so a pattern is compiled and run only when
a substring test finds one of its markers. Each repetition in a pattern is bounded, or backtracking cannot
enter it again, so the time is linear in the text's length.
"""

from wellkept.locales import _
from wellkept.rules.secrets.issued import find_issuer
from wellkept.rules.secrets.labels import find_labelled
from wellkept.rules.secrets.places import find_placed


def find_secret(text: str) -> str | None:
    """The kind of the first credential in `text`, never its value."""
    if issuer := find_issuer(text):
        return _("{issuer} credential").format(issuer=issuer)
    kind = find_placed(text) or find_labelled(text)
    return _(kind) if kind else None
