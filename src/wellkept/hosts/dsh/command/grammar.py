"""Reading what is typed after `/memory`, and laying out its answer."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from wellkept.locales import _
from wellkept.model import TRACKS
from wellkept.rules.text import one_line
from wellkept.rules.validation import invalid
from wellkept.rules.wording import SCOPE_NAMES

# For each flag: what its values mean, None if it takes any, or nothing if it takes none.
Flags = Mapping[str, Mapping[str, str] | None]

LAYER: Flags = {"track": {track: track for track in TRACKS}, "scope": SCOPE_NAMES}
_QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’", "「": "」", "«": "»"}
_PHRASE = "|".join(rf"{start}[^{end}]+{end}(?!\S)" for start, end in _QUOTES.items())


class BadUsage(Exception):
    """What follows the verb is not what it takes."""


def flags(text: str, known: Flags) -> tuple[dict[str, Any], str]:
    """The flags, wherever they stand, and the rest of the text as it was typed.

    After the first word, `--force` is text, for it resembles none of our flags. `--` ends the flags.
    """
    found: dict[str, Any] = {}
    kept: list[str] = []
    tokens = re.finditer(r"(\S+)\s*", text)
    for token in tokens:
        word = token[1]
        if word == "--" and not kept:
            return found, text[token.end() :]
        name, equals, value = word.lstrip("-–—").partition("=")
        if word.startswith(f"--{name}") and name in known and name not in found:
            values = known[name]
            if not equals and values != {}:
                value = next((each[1] for each in tokens), "")
            found[name] = _meaning(word if equals else f"{word} {value}".strip(), value, values, known)
        elif (
            word[0] in "-–—"
            and name
            and (name in known or not kept or (equals and get_close_matches(name.lower(), known)))
        ):
            raise _no_flag(word, known)
        else:
            kept.append(token[0])
    return found, "".join(kept).strip()


def _meaning(typed: str, value: str, values: Mapping[str, str] | None, known: Flags) -> str | bool:
    if values == {} and not value:
        return True
    if value and (values is None or value.lower() in values):
        return value if values is None else values[value.lower()]
    raise _no_flag(typed, known)


def _no_flag(word: str, known: Flags) -> Exception:
    spelt = (
        f"--{name} {'…' if values is None else '|'.join(values)}".strip() for name, values in known.items()
    )
    sentence = _("`{word}` is not a flag here. Use {flags}, or put `--` before the text.")
    return invalid(sentence.format(word=one_line(word[:40]), flags=", ".join(spelt)))


def phrases(text: str) -> list[str]:
    """Words, or runs of them in quotation marks."""
    return [found[1][1:-1] if found[1] else found[0] for found in re.finditer(rf"({_PHRASE})|\S+", text)]


def unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(_PHRASE, text) else text


def around_arrow(text: str) -> tuple[str, str]:
    head, *tail = re.split(r"\s=>\s" if re.search(r"\s=>\s", text) else "=>", text, maxsplit=1)
    if not tail:
        raise BadUsage
    return head, tail[0]


def bullets(heading: str, items: Iterable[str]) -> str:
    """DSH's chat runs the lines together until the row is opened."""
    return "\n• ".join([heading, *items])
