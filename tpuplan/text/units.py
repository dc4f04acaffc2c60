"""Durations and shares, as people type them. Durations are seconds inside the program."""

import re
from decimal import Decimal
from math import floor, log10

from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import quoted

MINUTE, HOUR, DAY = 60, 3600, 86_400
YEAR = 365 * DAY
_NUMBER = r"(?:[0-9]{1,15}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})(?:e[-+]?[0-9]{1,2})?"
_UNIT_NAMES = {
    0.001: "ms",
    1: "s sec secs second seconds",
    MINUTE: "m min mins minute minutes",
    HOUR: "h hr hrs hour hours",
    DAY: "d day days",
    7 * DAY: "w week weeks",
    YEAR: "y yr year years",
}
UNITS = {name: seconds for seconds, names in _UNIT_NAMES.items() for name in names.split()}


def parse_duration(text: str) -> float:
    written = text.strip().lower()
    if re.fullmatch(_NUMBER, written):
        if not float(written):
            return 0.0
        raise BadValue(
            "bad-value",
            f"the duration {written} has no unit; did you mean {written}m, "
            f"{written}h or {written}d? Seconds are {written}s.",
        )
    if re.fullmatch(r"(-[0-9.]+|[0-9]{16,}|[0-9.]+e[-+]?[0-9]{3,}) ?[a-z]*", written):
        raise _out_of_range(text)
    if re.fullmatch(r"[0-9.]+ ?M", text.strip()):
        raise BadValue(
            "bad-value", f"is {quoted(text)} minutes or months? Write m, or days as in 30d"
        )
    parts = re.findall(rf"({_NUMBER}) ?([a-z]+) ?", written[:100])
    spelt = "".join(number + unit for number, unit in parts)
    if not parts or spelt != written.replace(" ", "") or any(u not in UNITS for _, u in parts):
        raise BadValue(
            "bad-value", f"{quoted(text)} is not a duration; write one like 90s, 5m, 12h or 99d"
        )
    seconds = sum(float(number) * UNITS[unit] for number, unit in parts)
    if seconds > 1e9 * YEAR or 0 < seconds < 1e-6:
        raise _out_of_range(text, "limit")
    return seconds


def _out_of_range(text: str, code: str = "bad-value") -> BadValue:
    return BadValue(
        code, f"the duration {quoted(text)} is out of range; give 0, or 0.001ms to 1e9y"
    )


def parse_share(text: str) -> float:
    match = re.fullmatch(rf"({_NUMBER}) ?(%?)", text.strip().lower())
    if not match:
        raise BadValue(
            "bad-value",
            f"{quoted(text)} is not a share; write one from 0 to 1, like 0.995 or 99.5%",
        )
    # In decimal, so that 99.9% and 0.999 are the very same number.
    share = Decimal(match[1]) / (100 if match[2] else 1)
    if share > 1:
        meant = (
            f"did you mean {match[1]}%?" if share <= 100 and not match[2] else "the most is 100%"
        )
        raise BadValue("bad-value", f"the share {match[0]} is more than 1; {meant}")
    return float(share)


def duration_text(seconds: float) -> str:
    for unit, least in (("d", 2 * DAY), ("h", 2 * HOUR), ("m", 2 * MINUTE)):
        if seconds >= least:
            return f"{seconds / UNITS[unit]:,.1f}".removesuffix(".0") + unit
    return f"{seconds:.3g}s"


def chance_text(chance: float) -> str:
    """A probability, never rounded to certainty: near it, it takes more digits."""
    if 0 < chance < 0.00005:
        return "<0.01%"
    for digits in (2, 3, 4):
        if round(100 * chance, digits) < 100:
            return f"{chance:.{digits}%}"
    return ">99.9999%"


def sampled_texts(share: float, interval: tuple[float, float]) -> list[str]:
    """A sampled share and the ends of its interval, with no more digits than that can bear."""
    digits = min(6, max(0, 1 - floor(log10(100 * (interval[1] - interval[0]) or 1))))
    return [f"{value:.{digits}%}" for value in (share, *interval)]


def given_share_text(share: float) -> str:
    return f"{100 * share:.8g}%"
