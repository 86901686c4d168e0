"""Translation. Wrap every sentence that a person or a model reads: `_("No {id}.").format(id=...)`."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from gettext import NullTranslations, translation
from pathlib import Path

_BETWEEN_SCRIPTS = "(?<=[\u4e00-\u9fff])(?=[A-Za-z])|(?<=[A-Za-z])(?=[\u4e00-\u9fff])"
_language = ContextVar("language", default="en")


@cache
def _catalogue(language: str) -> NullTranslations:
    return translation("wellkept", Path(__file__).parent, [language], fallback=True)


def _(message: str) -> str:
    """The message in the current language."""
    language = _language.get()
    return message if language == "en" else _catalogue(language).gettext(message)


def N_(message: str) -> str:
    """Mark a constant for the catalogue; `_` translates it where it is used."""
    return message


def spaced(sentence: str) -> str:
    """For a sentence filled with a name in either script: Chinese has a space beside Latin letters."""
    return sentence if sentence.isascii() else re.sub(_BETWEEN_SCRIPTS, " ", sentence)


def sentences(*parts: str) -> str:
    """Sentences on one line. Chinese punctuation has its space built in."""
    return "".join(part if part[-1] in "。！？" else part + " " for part in parts if part).removesuffix(" ")


def listed(names: Iterable[str]) -> str:
    """Names within a sentence."""
    return ("、" if _language.get() == "zh" else ", ").join(names)


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Use a language within a block. A new thread starts in English."""
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)
