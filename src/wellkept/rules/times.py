"""Reading and writing dates and times. A time is an integer of milliseconds since 1970."""

import time
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

DAY = 86_400_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def now() -> int:
    return time.time_ns() // 1_000_000


def iso(ms: int) -> str:
    return (_EPOCH + timedelta(milliseconds=ms)).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def day(ms: int) -> str:
    return iso(ms)[:10]


def today() -> str:
    return local_day(now())


def local_day(ms: int) -> str:
    """The date in this machine's time zone."""
    return date.fromtimestamp(min(max(ms, DAY), 2**44) / 1000).isoformat()


def parse_time(text: str) -> int:
    """Read a date or time, in UTC if it names no zone. ValueError if it is none, or is ambiguous."""
    moment = _moment(text)
    try:
        moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
        return (moment - _EPOCH) // timedelta(milliseconds=1)
    except OverflowError:
        raise ValueError("out of range") from None


def parse_last_day(text: str) -> str:
    """The day that a text names, in its own time zone. Empty for none; ValueError as for `parse_time`."""
    text = text.strip()
    return "" if text.lower() in ("", "never", "none", "no", "false") else _moment(text).date().isoformat()


def _moment(text: str) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    from dateutil import parser  # slow to import, and seldom needed

    text = text[:100].translate({ord("年"): "-", ord("月"): "-", ord("日"): " "})
    year_first = text[:4].isdigit()
    try:
        # It is parsed with two sets of defaults. They agree only if the date is complete and unambiguous.
        one = parser.parse(text, default=datetime(2000, 1, 1), tzinfos=_zone)
        other = parser.parse(text, default=datetime(2004, 3, 3), tzinfos=_zone, dayfirst=not year_first)
    except ArithmeticError:
        raise ValueError("out of range") from None
    if one != other:
        raise ValueError("ambiguous")
    return one


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError("unknown time zone")
    return offset
