"""Dates as people write them. Day and month are told apart by a whole column, or not at all."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING

from tpuplan.text.bad_value import BadValue
from tpuplan.text.units import parse_duration
from tpuplan.text.words import quoted

if TYPE_CHECKING:
    from dateutil.parser import parser

_NUMERIC = re.compile(r"([0-9]{1,2})([/.-])([0-9]{1,2})\2([0-9]{4}|[0-9]{2})\b")
_YEAR_FIRST = re.compile(r"([0-9]{4})([/.-])([0-9]{1,2})\2 ?([0-9]{1,2})(?![0-9])")
_DAY_AND_CLOCK = re.compile(r"(.+?)(?:,? +|T)([0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?: ?[AaPp][Mm])?)")
_MONTH = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_LONGEST = 80
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 3)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NAMED_DAY = re.compile(r"(?:(last )?([a-z]{3,9}) ?)?(?:([01]?[0-9]|2[0-3]):([0-5][0-9]))?")
_AS_LOGGED = re.compile(r"^[a-z]{3} (?=[0-9]{4}-)| UTC,?$", re.IGNORECASE)  # as `log` prints it


class DateColumn:
    """`cells` are gone through only if some date needs them, and then once."""

    def __init__(self, cells: Iterable[str]) -> None:
        self._cells = cells
        self.order = ""  # "day" or "month", once a date was read with that first
        self.lacks_zone = False
        self._day = lru_cache(maxsize=4096)(self._written)

    def parse(self, text: str) -> datetime:
        """A time with no zone is taken as UTC."""
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            moment = self._other_form(text)
        if moment.tzinfo:
            return moment
        self.lacks_zone = True
        return datetime.combine(moment, moment.time(), UTC)

    def _other_form(self, text: str) -> datetime:
        # dateutil is slow, and a long column has the same days and times of day again and again.
        cause = "is not a date; write one"
        with suppress(ValueError, ArithmeticError):
            if len(text) <= _LONGEST:
                parts = _DAY_AND_CLOCK.fullmatch(text)
                if day := self._day(parts[1] if parts else text):
                    return datetime.combine(day, _clock(parts[2]), day.tzinfo) if parts else day
                cause = "may be day or month first; write dates"
        raise BadValue("bad-value", f"{quoted(text)} {cause} like 2027-01-31")

    def _written(self, text: str) -> datetime | None:
        """None if it is ambiguous. dateutil would guess, so the order is settled here."""
        if found := _YEAR_FIRST.match(text):
            day = date(int(found[1]), int(found[3]), int(found[4]))
        elif found := _NUMERIC.match(text):
            first, second, year = int(found[1]), int(found[3]), _full_year(int(found[4]))
            day_first, month_first = self._orders
            if first != second:
                if day_first == month_first:
                    return None
                self.order = "day" if day_first else "month"
            day = date(year, second, first) if day_first else date(year, first, second)
        elif _MONTH.search(text):
            return _worded(text)
        else:
            raise ValueError(text)
        return _worded(day.isoformat() + text[found.end() :])

    @cached_property
    def _orders(self) -> tuple[bool, bool]:
        """Whether any cell must have its day first, and whether any must have its month first."""
        pairs = {(int(m[1]), m[2], int(m[3])) for m in map(_NUMERIC.match, self._cells) if m}
        day_first = any(first > 12 or mark == "." for first, mark, _ in pairs)
        return day_first, any(second > 12 for _, _, second in pairs)


def _worded(text: str) -> datetime:
    """dateutil fills in what is missing, so two defaults show whether anything was."""
    one, other = (_parser().parse(text, default, tzinfos=_zone) for default in _DEFAULTS)
    if one != other:
        raise ValueError(text)
    return one


@lru_cache(maxsize=2**17)
def _clock(text: str) -> time:
    return _parser().parse(text, _DEFAULTS[0]).time()


@cache
def _parser() -> "parser":
    from dateutil.parser import parser, parserinfo

    class FixedCentury(parserinfo):
        """Its own rule for a two-digit year depends on today's date."""

        def convertyear(self, year: int, century_specified: bool = False) -> int:
            return year if century_specified else _full_year(year)

    return parser(FixedCentury())


def _zone(name: str | None, offset: int | None) -> timezone | None:
    if offset is None and name:
        raise ValueError(name)  # such as IST, which is three zones
    return None if offset is None else timezone(timedelta(seconds=offset))


def _full_year(year: int) -> int:
    return year if year > 99 else year + (2000 if year < 69 else 1900)


def parse_past_moment(text: str, now: datetime) -> datetime:
    """A date, a time, a duration back from now, or the last such day of the week. All in UTC."""
    words = _AS_LOGGED.sub("", text.strip())
    if day := _named_day(words.lower(), now):
        return day
    if re.fullmatch(r"([0-9.]+ ?[a-z]+ ?)+", duration := words.lower().removesuffix(" ago")):
        with suppress(BadValue):
            return now - timedelta(seconds=min(parse_duration(duration), now.timestamp()))
    try:
        moment = DateColumn([words]).parse(words)
    except BadValue as error:
        message = f"{error}, a day such as tuesday, or a duration such as 2d"
        raise BadValue(error.code, message) from None
    return max(moment, datetime.fromtimestamp(0, UTC))


def _named_day(words: str, now: datetime) -> datetime | None:
    """`tue`, `last tuesday`, `yesterday 14:00` or `03:00`."""
    match = _NAMED_DAY.fullmatch(words)
    if not (words and match):
        return None
    last, day, hour, minute = match.groups()
    moment = now.replace(hour=int(hour or 0), minute=int(minute or 0), second=0, microsecond=0)
    if day in ("today", "yesterday"):
        return moment - timedelta(days=day == "yesterday")
    if not day:
        return moment - timedelta(days=moment > now)
    for number, name in enumerate(_WEEKDAYS):
        if name.startswith(day):
            back = (now.weekday() - number) % 7
            return moment - timedelta(days=back or 7 * bool(last or moment > now))
    return None
