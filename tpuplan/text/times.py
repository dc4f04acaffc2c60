"""Moments, to and from text. Inside the program they are whole seconds since 1970."""

import re
import time
from datetime import UTC, datetime, timedelta
from math import ceil

from tpuplan.text.bad_value import BadValue
from tpuplan.text.units import DAY, HOUR, MINUTE, YEAR, parse_duration
from tpuplan.text.words import quoted

Moment = datetime | str | float
_EXAMPLE = "2027-01-05T06:00Z"
_LAST = 1000 * YEAR


def seconds_of(moment: Moment | None) -> int:
    """With none, it is the wall clock's."""
    if isinstance(moment, datetime):
        moment = moment.isoformat()
    if isinstance(moment, str):
        return parse_moment(moment)
    return int(time.time() if moment is None else moment)


def parse_moment(text: str) -> int:
    """A date alone is its start in UTC. A time of day must say its zone."""
    written = re.sub(
        r" ?(UTC|GMT)$| (?=[Z+-][0-9:]*$)", lambda m: "Z" * bool(m[1]), text.strip().upper()
    )
    try:
        moment = datetime.fromisoformat(written)
    except ValueError:
        raise BadValue(
            "bad-value", f"{quoted(text)} is not a time; write one like {_EXAMPLE}"
        ) from None
    if not moment.tzinfo and len(written) > len("2027-01-05"):
        mend = f"add Z for UTC, or an offset such as +01:00, as in {_EXAMPLE}"
        raise BadValue("bad-value", f"{quoted(text)} has no time zone; {mend}")
    if not 0 <= (seconds := moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()) < _LAST:
        raise BadValue("bad-value", f"{quoted(text)} is out of range; check its year")
    return int(seconds)


def moment_text(seconds: float) -> str:
    """In this one form, the order of the text is the order in time."""
    return datetime.fromtimestamp(int(min(seconds, 2 * _LAST)), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def when(seconds: float) -> str:
    """For a sentence."""
    return moment_text(seconds).replace(":00Z", "Z")


def parse_length(text: str) -> int:
    """How long a job or a piece of work lasts. Slurm's `1-12:00:00` is clear too."""
    clock = re.fullmatch(r"(?:([0-9]+)-)?([0-9]+):([0-5][0-9]):([0-5][0-9])", text.strip())
    written = "{}d{}h{}m{}s".format(*clock.groups("0")) if clock else text
    if text.strip().startswith("-") or not 0 < (seconds := parse_duration(written)) <= 100 * YEAR:
        raise BadValue("bad-value", f"{quoted(text)} is out of range; give 1s to 100y, such as 6h")
    return ceil(seconds)


def as_duration(value: str | float | timedelta) -> str:
    """Python may give a duration as seconds."""
    value = value.total_seconds() if isinstance(value, timedelta) else value
    return value if isinstance(value, str) else f"{value:f}s"


def length_text(seconds: int) -> str:
    """Exact, unlike `duration_text`."""
    units = {"d": DAY, "h": HOUR, "m": MINUTE, "s": 1}
    return next(f"{seconds // size}{unit}" for unit, size in units.items() if not seconds % size)
