"""Dates as people write them. Day and month are told apart by a whole column, or not at all."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from tpuplan.text.bad_value import BadValue
from tpuplan.text.units import parse_duration
from tpuplan.text.words import quoted

_NUMERIC = re.compile(r"([0-9]{1,2})([/.-])([0-9]{1,2})\2[0-9]{2,4}\b")
_WORDED = (
    "%Y/%m/%d",
    "%Y-%m-%d",
    "%Y.%m.%d",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%b %d, %Y",
    "%B %d, %Y",
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NAMED_DAY = re.compile(r"(?:(last )?([a-z]{3,9}) ?)?(?:([01]?[0-9]|2[0-3]):([0-5][0-9]))?")
_AS_LOGGED = re.compile(r"^[a-z]{3} (?=[0-9]{4}-)| UTC,?$", re.IGNORECASE)  # as `log` prints it
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


class DateColumn:
    def __init__(self, cells: Iterable[str]) -> None:
        pairs = [(int(m[1]), m[2], int(m[3])) for cell in cells if (m := _NUMERIC.match(cell))]
        self.day_first = any(first > 12 or mark == "." for first, mark, _ in pairs)
        self.month_first = any(second > 12 for _, _, second in pairs)

    def parse(self, text: str) -> datetime:
        """A time with no zone is taken as UTC."""
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        forms: Iterable[str] = _WORDED
        if numeric := _NUMERIC.match(text):
            if self.day_first == self.month_first and int(numeric[1]) != int(numeric[3]):
                raise BadValue(
                    "bad-value",
                    f"{quoted(text)} may be day or month first; write dates like 2027-01-31",
                )
            order = ("%d", "%m") if self.day_first else ("%m", "%d")
            forms = [numeric[2].join((*order, year)) for year in ("%Y", "%y")]
        for form in forms:
            for time in _TIMES:
                with suppress(ValueError):
                    return datetime.strptime(text, form + time).replace(tzinfo=UTC)
        raise BadValue("bad-value", f"{quoted(text)} is not a date; write one like 2027-01-31")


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
