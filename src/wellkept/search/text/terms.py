"""Text to terms: stems for scripts that space their words, characters for those that do not."""

import re
import threading
import unicodedata
from functools import cache, lru_cache
from itertools import chain

import Stemmer

from wellkept.search.text.stopwords import STOP_WORDS

MAX_WORD = 64
# Thai, Lao, kana, Han and Hangul. Korean has spaces, but glues its particles to its words.
UNSPACED = (
    "\u0e01-\u0eff\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U000323af"
)
FIRST_UNSPACED = "\u0e01"

_LANGUAGE_SIGN = r"(?:(?<=\b[CcFfGg])(?:\+\+|#))?"  # C++ and C# are not C
_ASCII_WORD = re.compile(rf"\w+(?:'[a-z]{{1,2}}\b)?{_LANGUAGE_SIGN}", re.ASCII)
_PART = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[A-Z]|[0-9]+")
_stemming = threading.Lock()  # a stemmer keeps state between calls


@cache
def pattern(source: str) -> re.Pattern[str]:
    """A regex compiled at first use: one with wide character ranges costs milliseconds."""
    return re.compile(source)


def word_pattern(text: str) -> re.Pattern[str]:
    """The pattern that finds this text's spaced words."""
    if text.isascii():
        return _ASCII_WORD
    return pattern(rf"(?:[^\W{UNSPACED}]++[\u0300-\u036f]*+)++(?:['’][a-z]{{1,2}}\b)?{_LANGUAGE_SIGN}")


def normal(text: str) -> str:
    """Full-width and decomposed forms made ordinary. Case stays, since it marks an identifier's parts."""
    if text.isascii():
        return text
    # With these few out of the way, most Chinese passes the quick check that skips the slow work.
    for wide, narrow in zip("，：；（）？！", ",:;()?!", strict=True):
        text = text.replace(wide, narrow)
    return unicodedata.normalize("NFKC", text)


def runs(text: str) -> list[str]:
    """The stretches of a normal text that are written without spaces."""
    return [] if text.isascii() else pattern(f"[{UNSPACED}]+").findall(text)


def stems(text: str) -> list[str]:
    """The terms of a normal text's spaced words, in order."""
    return list(chain.from_iterable(map(stems_of_word, word_pattern(text).findall(text))))


@lru_cache(maxsize=16384)
def stems_of_word(word: str) -> tuple[str, ...]:
    """A word's stem; for an identifier, its parts' too. Nothing for a stop word."""
    return tuple(map(stem, forms(word)))


def forms(word: str) -> list[str]:
    """A word and its parts in lower case, with no accents, stop words left out."""
    if not word.isascii():
        word = _unaccented(normal(word)).replace("’", "'")
    if word.casefold() in STOP_WORDS:
        return []
    if word.isalpha() and word[1:].islower():  # most words have no parts
        return [word.casefold()[:MAX_WORD]]
    word = word.partition("'")[0]
    parts = _PART.findall(word) if word.isascii() else word.split("_")
    whole = word.replace("_", "")
    found = [whole, *parts] if len(parts) > 1 and len(whole) <= MAX_WORD else [whole]
    return [
        form for form in (part.casefold()[:MAX_WORD] for part in found) if form and form not in STOP_WORDS
    ]


@lru_cache(maxsize=4096)
def stem(form: str) -> str:
    if form.isascii():
        language, form = "english", _irregular().get(form, form)
    elif "а" <= form[0] <= "я":
        language = "russian"
    else:
        return form
    with _stemming:
        return str(_stemmer(language).stemWord(form)) or form


def _unaccented(word: str) -> str:
    # Cyrillic й is a letter of its own, and the Russian stemmer needs it.
    bare = pattern("(?<![иИ])[\u0300-\u036f]+").sub("", unicodedata.normalize("NFD", word))
    return normal(bare).translate(_STROKED)


_STROKED = str.maketrans("øØłŁđĐı", "oOlLdDi")


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)


@cache
def _irregular() -> dict[str, str]:
    """English forms that no suffix rule reaches."""
    families = (
        "begin began begun,break broke broken,bring brought,build built,buy bought,catch caught,"
        "child children,choose chose chosen,come came,draw drew drawn,drive drove driven,eat ate eaten,"
        "fall fell fallen,feel felt,find found,fly flew flown,forget forgot forgotten,freeze froze frozen,"
        "get got gotten,give gave given,go went gone goes,grow grew grown,hang hung,hear heard,"
        "hide hid hidden,hold held,index indices,keep kept,know knew known,lose lost,make made,mean meant,"
        "meet met,override overrode overridden,pay paid,person people,rebuild rebuilt,"
        "rewrite rewrote rewritten,run ran,say said,see saw seen,sell sold,send sent,show shown,sleep slept,"
        "speak spoke spoken,spend spent,stick stuck,take took taken,teach taught,tell told,think thought,"
        "throw threw thrown,understand understood,wear wore worn,win won,write wrote written"
    )
    return {form: base for base, *others in map(str.split, families.split(",")) for form in others}
