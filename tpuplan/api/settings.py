"""The settings of the estimates, as flags or Python keywords give them, and their values."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from tpuplan.model.problem import TpuplanError, refusal, refusing
from tpuplan.model.reliability import PUBLISHED_MTBF, JobCosts, Lifetime
from tpuplan.text.bad_value import BadValue
from tpuplan.text.times import as_duration
from tpuplan.text.units import DAY, parse_duration, parse_share
from tpuplan.text.words import quoted, setting_text, suggestion

Given = Mapping[str, Any]  # by a flag's name, with `_` for `-`
Result = TypeVar("Result")

PARTS = ("host", "link", "switch")
LIFETIMES = tuple(f"{part}_{time}" for part in PARTS for time in ("mtbf", "mttr"))
COSTS = {
    "checkpoint_time": "The time to write a checkpoint.",
    "checkpoint_interval": "Work between checkpoints.  [default: the best]",
    "restart_time": "The time to restart from a checkpoint.",
    "reconfigure_time": "The time to rewire the switches.",
}
_TIMES = *LIFETIMES, *COSTS, "job_duration", "published_rates", "max_wait", "lifetime"
_FILES = "jobs", "fault_trace"
_LEAST = {"runs": 1, "years": 1, "workers": 1, "chips_per_node": 1, "trace_servers": 1}
_LEAST |= {"seed": 0, "spares": 0, "slice_chips": 1}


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


def mtbf(given: Given, part: str) -> float | None:
    seconds = duration(given, f"{part}_mtbf")
    if seconds == 0:
        raise refusal("bad-value", f"--{part}-mtbf must be more than 0; write one like 99d")
    return seconds


def lifetime(given: Given, part: str) -> Lifetime | None:
    """A repair time alone goes with the published failure rate."""
    works, mended = mtbf(given, part), duration(given, f"{part}_mttr")
    return None if mended is None else Lifetime(works or PUBLISHED_MTBF[part], mended)


def availabilities(given: Given, part: str, *, mtbf_has_a_use: bool = False) -> list[float]:
    """From --PART-availability, or else from the MTBF and MTTR."""
    name, life = f"{part}_availability", lifetime(given, part)
    texts = [given[name]] if isinstance(given[name], str) else given[name] or ()
    if life and texts:
        raise refusal("usage", f"give {flag(name)} or --{part}-mttr, not both")
    if given[f"{part}_mtbf"] and not life and not mtbf_has_a_use:
        raise refusal("usage", f"--{part}-mtbf needs --{part}-mttr; no repair time is public")
    return [life.availability] if life else [share(text, name) for text in texts]


def optics(given: Given) -> tuple[float, float]:
    link, switch = ((availabilities(given, part) or [1.0])[0] for part in PARTS[1:])
    return link, switch


def published_rates_used(given: Given) -> list[str]:
    parts = [part for part in PARTS if given[f"{part}_mttr"] and not given[f"{part}_mtbf"]]
    return [
        f"A {part} fails at the published rate, {DAY / PUBLISHED_MTBF[part]:.3%} a day."
        for part in parts
    ]


def job_costs(given: Given) -> JobCosts | None:
    costs = {name: seconds for name in COSTS if (seconds := duration(given, name)) is not None}
    if costs.get("checkpoint_interval") == 0:
        raise refusal("bad-value", "--checkpoint-interval must be more than 0; write one like 2h")
    return JobCosts(**costs) if costs else None


def headings(columns: Sequence[str]) -> dict[str, str]:
    """The heading that each `--column` gives a field."""
    found: dict[str, str] = {}
    for text in columns:
        field, _, heading = (part.strip() for part in text.partition("="))
        if not field or not heading:
            raise refusal(
                "usage", f"--column {quoted(text)} is not FIELD=HEADING; try duration=Runtime"
            )
        if field.lower() in found:
            raise refusal("usage", f"--column names {quoted(field)} twice; keep one")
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
