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

# For each flag: a mapping of its allowed values, None if any value is allowed, or {} if it takes no value.
Flags = Mapping[str, Mapping[str, str] | None]

LAYER: Flags = {"track": {track: track for track in TRACKS}, "scope": SCOPE_NAMES}
_QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’", "「": "」", "«": "»"}
_PHRASE = "|".join(rf"{start}[^{end}]+{end}(?!\S)" for start, end in _QUOTES.items())


class BadUsage(Exception):
    """The verb's arguments are wrong. The answer is its usage."""


def flags(text: str, known: Flags) -> tuple[dict[str, Any], str]:
    """Take the flags out of a text, wherever they are. The rest keeps its spacing, which argparse would lose.

    After the first word, an unknown flag such as `--force` is kept as text, unless it looks like a
    misspelling of a known one. A leading `--` ends the flags.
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
            found[name] = _flag_value(word if equals else f"{word} {value}".strip(), value, values, known)
        elif (
            word[0] in "-–—"
            and name
            and (name in known or not kept or (equals and get_close_matches(name.lower(), known)))
        ):
            raise _bad_flag(word, known)
        else:
            kept.append(token[0])
    return found, "".join(kept).strip()


def _flag_value(typed: str, value: str, values: Mapping[str, str] | None, known: Flags) -> str | bool:
    if values == {} and not value:
        return True
    if value and (values is None or value.lower() in values):
        return value if values is None else values[value.lower()]
    raise _bad_flag(typed, known)


def _bad_flag(word: str, known: Flags) -> Exception:
    spelt = (
        f"--{name} {'…' if values is None else '|'.join(values)}".strip() for name, values in known.items()
    )
    sentence = _("`{word}` is not a flag here. Use {flags}, or put `--` before the text.")
    return invalid(sentence.format(word=one_line(word[:40]), flags=", ".join(spelt)))


def phrases(text: str) -> list[str]:
    """Split a text into words, keeping each quoted phrase together."""
    return [found[1][1:-1] if found[1] else found[0] for found in re.finditer(rf"({_PHRASE})|\S+", text)]


def unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(_PHRASE, text) else text


def around_arrow(text: str) -> tuple[str, str]:
    """Split at the first `=>`, preferring one that has spaces around it."""
    head, *tail = re.split(r"\s=>\s" if re.search(r"\s=>\s", text) else "=>", text, maxsplit=1)
    if not tail:
        raise BadUsage
    return head, tail[0]


def bullets(heading: str, items: Iterable[str]) -> str:
    """DSH's chat joins the lines of a folded answer, so bullets are needed to tell them apart."""
    return "\n• ".join([heading, *items])
