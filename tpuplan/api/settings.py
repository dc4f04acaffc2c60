"""The settings of the estimates, as flags or Python keywords give them, and their values."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from tpuplan.model.problem import TpuplanError, refusal, refusing
from tpuplan.model.reliability import PARTS
from tpuplan.text.bad_value import BadValue
from tpuplan.text.times import as_duration
from tpuplan.text.units import parse_duration, parse_share
from tpuplan.text.words import quoted, setting_text, suggestion

Given = Mapping[str, Any]  # by a flag's name, with `_` for `-`
Result = TypeVar("Result")

AVAILABILITIES = tuple(f"{part}_availability" for part in PARTS)
LIFETIMES = tuple(f"{part}_{time}" for part in PARTS for time in ("mtbf", "mttr"))
COSTS = {
    "checkpoint_time": "The time to write a checkpoint.  [default: 5m]",
    "checkpoint_interval": "Work between checkpoints.  [default: the best]",
    "restart_time": "The time to restart from a checkpoint.  [default: 10m]",
    "reconfigure_time": "The time to rewire the switches.  [default: 0]",
}
_TIMES = *LIFETIMES, *COSTS, "job_duration", "published_rates", "max_wait", "lifetime"
_TIMES += ("measured_step",)
_FILES = "jobs", "fault_trace", "arrivals", "requests"
_LEAST = {"runs": 1, "years": 1, "workers": 1, "chips_per_node": 1, "trace_servers": 1}
_LEAST |= {"seed": 0, "spares": 0, "slice_chips": 1, "samples": 1}


def as_flags(defaults: Given, keywords: Given) -> dict[str, Any]:
    """Python's values in the form that the command line gives. A time may be in seconds."""
    given = dict(defaults)
    for name, value in keywords.items():
        if name not in defaults:
            raise usage(f"there is no setting {quoted(name)}; {suggestion(name, list(defaults))}")
        if value is not None:
            given[name] = _as_flag(name, value, defaults[name])
    return given


def _as_flag(name: str, value: Any, default: Any) -> Any:
    if name in _LEAST and not (isinstance(value, int) and value >= _LEAST[name]):
        raise usage(f"{name} takes a whole number, from {_LEAST[name]} up")
    if isinstance(default, bool) and not isinstance(value, bool):
        raise usage(f"{name} takes True or False")
    if isinstance(default, tuple) and isinstance(value, Mapping):  # the flag may be repeated
        return tuple(f"{key}={text}" for key, text in value.items())
    if isinstance(default, tuple):
        return tuple(map(str, value if isinstance(value, list | tuple) else [value]))
    if name in _LEAST or isinstance(default, bool):
        return value
    if name in _FILES:
        return Path(value)
    return as_duration(value) if name in _TIMES else str(value)


def usage(message: str) -> TpuplanError:
    return refusal("usage", message)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def share(text: str, name: str) -> float:
    with refusing(flag(name)):
        return parse_share(text)


def duration(given: Given, name: str) -> float | None:
    with refusing(flag(name)):
        return None if given[name] is None else parse_duration(given[name])


def number(text: str, name: str, least: float = 0, most: float = 1e15) -> float:
    with refusing(flag(name)):
        try:
            value = float(text.lower().removesuffix("x"))
        except ValueError:
            raise BadValue(
                "bad-value", f"{quoted(text)} is not a number; write one like 1.5"
            ) from None
        if not least <= value <= most:
            span = f"{least:g} to {most:g}".replace("e+", "e")
            raise BadValue("bad-value", f"{text} is out of range; give a number from {span}")
        return value


def headings(columns: Sequence[str], option: str = "--column") -> dict[str, str]:
    """The heading that each use of the option gives a field."""
    found: dict[str, str] = {}
    for text in columns:
        field, _, heading = (part.strip() for part in text.partition("="))
        if not field or not heading:
            raise usage(f"{option} {quoted(text)} is not FIELD=HEADING; try start=Began")
        if field.lower() in found:
            raise usage(f"{option} names {quoted(field)} twice; keep one")
        found[field.lower()] = heading
    return found


class SweepRow(NamedTuple):
    values: dict[str, str]  # of the swept options, as they were typed
    given: Given  # all the options, as if those values had been given plainly


@contextmanager
def _in_row(row: SweepRow) -> Iterator[None]:
    """Name the row in whatever is refused."""
    try:
        with refusing():
            yield
    except TpuplanError as error:
        if not row.values:
            raise
        raise TpuplanError(
            replace(problem, message=f"with {setting_text(row.values)}: {problem.message}")
            for problem in error.problems
        ) from None


def each(rows: Sequence[SweepRow], work: Callable[[Given], Result]) -> list[Result]:
    """What `work` makes of each row's options."""
    results = []
    for row in rows:
        with _in_row(row):
            results.append(work(row.given))
    return results
