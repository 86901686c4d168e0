"""Small rules about text that several modules share."""

import re
import unicodedata

MAX_TITLE = 80

# Controls, direction marks and characters with no width. Joiners stay: emoji and Persian need them.
_HIDDEN = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ufeff"
    "\ufff9-\ufffb\ud800-\udfff\U000e0000-\U000e0fff]"
)

_SEPARATORS = {"tags": "[,，]", "cues": "[,，、;；\n]", "paths": r"[,，\n](?![^{}]{0,260}\})"}


def visible(text: str) -> str:
    """The text with terminal escapes, direction overrides and other hidden characters spelt out."""
    return re.sub(_HIDDEN, lambda found: f"<U+{ord(found[0]):04X}>", text)


def one_line(text: str) -> str:
    """Like `visible`, and with line breaks shown, for a place that has only one line."""
    return visible(text).replace("\n", " ↵ ")


def units(text: str) -> int:
    """Length in UTF-16 units, as dsh-memento's budgets count it."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def folded(text: str) -> str:
    """The form in which substrings are matched."""
    return unicodedata.normalize("NFKC", text).casefold()


def tidy(text: str) -> str:
    """Text as it is stored: Unix line ends, no white space around it."""
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def split_list(key: str, line: str) -> list[str]:
    """The items of `tags`, `cues` or `paths` that are written on one line. Globs keep commas in braces."""
    return [item for item in map(str.strip, re.split(_SEPARATORS[key], line)) if item]


def first_line(text: str) -> str:
    """The title of an entry that has none."""
    line = text.partition("\n")[0]
    line = " ".join(re.sub(r"^#{1,6} +(?=\s*\S)", "", line).split())
    return clipped(line, MAX_TITLE)


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
