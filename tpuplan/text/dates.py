"""Dates as people write them. Day and month are told apart by a whole column, or not at all."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from functools import cached_property

from dateutil.parser import parser, parserinfo
from dateutil.relativedelta import relativedelta, weekday

from tpuplan.text.bad_value import BadValue
from tpuplan.text.units import parse_duration
from tpuplan.text.words import quoted

DAY_NUMBER = re.compile(r"[345][0-9]{4}([.,][0-9]+)?")  # from 1982 to 2064
DAY_NUMBER_MEND = "looks like a spreadsheet's day number; format the column as dates"
_NUMERIC = re.compile(r"([0-9]{1,2})([/.-])([0-9]{1,2})\2(?:[0-9]{4}|[0-9]{2})\b")
_YEAR_FIRST_OR_WORDED = re.compile(r"^[0-9]{4}[/.-]|[a-z]{3}", re.IGNORECASE)
_LONGEST = 80
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 3)
_NAMED_DAY = re.compile(r"(?:(last )?([a-z]{3,9}) ?)?(?:([01]?[0-9]|2[0-3]):([0-5][0-9]))?")
_AS_LOGGED = re.compile(r"^[a-z]{3} (?=[0-9]{4}-)| UTC,?$", re.IGNORECASE)  # as `log` prints it


class _FixedCentury(parserinfo):
    """dateutil's own rule for a two-digit year depends on today's date."""

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        return year if year > 99 else year + (2000 if year < 69 else 1900)


_WORDS = _FixedCentury()


class DateColumn:
    """`cells` are gone through only if some date needs them, and then once."""

    def __init__(self, cells: Iterable[str]) -> None:
        self._cells = cells
        self.order = ""  # "day" or "month", once a date was read with that first
        self.lacks_zone = False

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
        if DAY_NUMBER.fullmatch(text):
            raise BadValue("bad-value", f"{quoted(text)} {DAY_NUMBER_MEND}")
        numeric = _NUMERIC.match(text)
        if numeric and int(numeric[1]) != int(numeric[3]):
            if len(self._orders) != 1:
                message = "may be day or month first; write dates like 2027-01-31"
                raise BadValue("bad-value", f"{quoted(text)} {message}")
            (self.order,) = self._orders
        dayfirst = bool(numeric) and self.order == "day"
        with suppress(ValueError, ArithmeticError):
            if len(text) <= _LONGEST and (numeric or _YEAR_FIRST_OR_WORDED.search(text)):
                # dateutil fills in what is missing, so two defaults show whether anything was.
                one, other = (
                    parser(_WORDS).parse(text, default, dayfirst=dayfirst, tzinfos=_zone)
                    for default in _DEFAULTS
                )
                if one == other:
                    return one
        raise BadValue("bad-value", f"{quoted(text)} is not a date; write one like 2027-01-31")

    @cached_property
    def _orders(self) -> set[str]:
        """What some cell must have first."""
        pairs = {(int(m[1]), m[2], int(m[3])) for m in map(_NUMERIC.match, self._cells) if m}
        days = {"day" for first, mark, _ in pairs if first > 12 or mark == "."}
        return days | {"month" for _, _, second in pairs if second > 12}


def _zone(name: str | None, offset: int | None) -> timezone | None:
    if offset is None and name:
        raise ValueError(name)  # such as IST, which is three zones
    return None if offset is None else timezone(timedelta(seconds=offset))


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
    if (number := _WORDS.weekday(day[:3])) is None:
        return None
    moment += relativedelta(weekday=weekday(number, -1))
    is_too_late = moment > now or (last and moment.date() == now.date())
    return moment - timedelta(days=7 * bool(is_too_late))
