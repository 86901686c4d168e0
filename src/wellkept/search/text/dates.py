"""Dates as terms, so that `7 May 2023`, `2023-05-07` and `2023年5月7日` find one another."""

import re
import time

from wellkept.search.text.terms import pattern

MARK = "@"  # no word has it, so date terms meet only each other
_DAY_SECONDS = 86_400
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<month>january|february|march|april|may|june|july|august|september|october|november|december"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?"
)
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_NUMERIC = (
    rf"{_YEAR}[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?(?!\d)",
    rf"(?:{_YEAR} ?[年년] ?)?(?P<month>\d\d?) ?[月월](?: ?(?P<day>\d\d?) ?[日号일])?",
)
_WORDED = (
    rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
    rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
    rf"\b{_MONTH},? {_YEAR}",
    rf"\b(?:in|of|during|since|last) {_MONTH}",
)
_DAYS_AGO = {
    ("today", "今天"): range(1),
    ("yesterday", "昨天"): range(1, 2),
    ("前天",): range(2, 3),
    ("this week", "本周", "这周"): range(7),
    ("last week", "上周"): range(1, 14),
}
_HAS_YEAR = re.compile(r"20\d\d")


def of_time(ms: int) -> list[str]:
    """The terms of a moment's day, in UTC."""
    # Windows knows no time before 1970 or after 3000.
    return _terms(*time.gmtime(min(max(ms // 1000, 0), 2**34))[:3])


def written_in(text: str) -> list[str]:
    """The terms of the dates that a text spells out with their year."""
    places = [found.start() for found in _HAS_YEAR.finditer(text)]
    nearby = (_named(text[max(place - 16, 0) : place + 13].lower())[0] for place in places[:20])
    return [term for terms in nearby for term in terms]


def asked_in(query: str) -> tuple[list[list[str]], str]:
    """The dates that a query names, each as the terms that satisfy it, and the query without them."""
    lower = query.lower()
    terms, rest = _named(lower)
    asked = [[term] for term in terms]
    for words, days in _DAYS_AGO.items():
        for word in words:
            if word in rest:
                asked.append([of_time(int(time.time() - ago * _DAY_SECONDS) * 1000)[0] for ago in days])
                rest = rest.replace(word, " ")
    return asked, rest


def _named(text: str) -> tuple[list[str], str]:
    terms: list[str] = []

    def take(found: re.Match[str]) -> str:
        month, year, day = (found.groupdict().get(name) for name in ("month", "year", "day"))
        assert month
        number = int(month) if month.isdecimal() else _MONTHS.index(month[:3]) + 1
        if not 1 <= number <= 12 or int(day or 1) > 31:
            return found[0]
        terms.extend(_terms(int(year or 0), number, int(day or 0)))
        return " "

    numeric = _NUMERIC if any(map(str.isdecimal, text)) else ()
    worded = _WORDED if any(month in text for month in _MONTHS) and pattern(_MONTH).search(text) else ()
    for source in (*numeric, *worded):
        text = pattern(source).sub(take, text)
    return terms, text


def _terms(year: int, month: int, day: int) -> list[str]:
    """From the most exact to the least, so that a near miss still counts for something."""
    known = [(year and day, f"{year}-{month}-{day}"), (day, f"-{month}-{day}"), (year, f"{year}-{month}")]
    return [MARK + term for given, term in (*known, (month, f"-{month}")) if given]
