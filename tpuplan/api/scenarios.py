"""From the options of `simulate` to what is simulated."""

from dataclasses import replace
from math import inf

from tpuplan.api import settings
from tpuplan.api.reliability import RELIABILITY_DEFAULTS, ReliabilityReader
from tpuplan.api.settings import Given, usage
from tpuplan.api.traces import TRACE_DEFAULTS, TraceReader
from tpuplan.capacity.simulation.study import full_queue
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import Warn, refusal, refusing
from tpuplan.model.reliability import Lifetime
from tpuplan.model.scenario import FaultPattern, FullQueue, JobTrace, Mix, Queue, Scenario, Setup
from tpuplan.text.names import parse_keyword
from tpuplan.text.units import DAY, HOUR

_PATTERN = "weibull_lives", "weibull_repairs", "repeat_offenders", "offender_factor"
SCENARIO_DEFAULTS: Given = {
    **dict.fromkeys((*_PATTERN, "slice_chips", "load", "job_duration", "spares", "days")),
    **dict.fromkeys(("not_resilient", "preempt"), False),
    **RELIABILITY_DEFAULTS,
    **TRACE_DEFAULTS,
    "queue": Queue.EASY.value,
}
_USUAL_DAYS, _MOST_LOAD = 365, 10
_WEIBULL_SHAPES = 0.2, 20


class Scenarios:
    def __init__(self, fleet: Fleet, warn: Warn | None) -> None:
        self.fleet = fleet
        self._traces, self._faults = TraceReader(warn), ReliabilityReader(fleet, warn, replays=True)

    def scenario(self, given: Given) -> Scenario:
        reliability, days = self._faults.read(given), None
        if given["days"] is not None:
            days = settings.number(given["days"].removesuffix("d"), "days", 0.001)
        elif not given["jobs"]:
            days = reliability.trace.length / DAY if reliability.trace else _USUAL_DAYS
        found = Scenario(
            self.fleet, self._demand(given), days, reliability, not given["not_resilient"]
        )
        return replace(found, pattern=_pattern(given, found.lifetimes))

    def policy(self, given: Given) -> Setup:
        spares = (p.spares if given["spares"] is None else given["spares"] for p in self.fleet.pods)
        return Setup(True, queue_in(given), given["preempt"], tuple(spares))

    def _demand(self, given: Given) -> FullQueue | Mix | JobTrace:
        is_mix = given["load"] or given["job_duration"]
        if (given["slice_chips"] is not None) + bool(given["jobs"]) + bool(is_mix) > 1:
            raise usage("Give one kind of demand: --slice-chips, --jobs, or --load.")
        if given["column"] and not given["jobs"]:
            raise usage("--column names a column of --jobs; give that too.")
        if given["chips_per_node"] and not given["jobs"]:
            raise usage("--chips-per-node sizes the jobs of --jobs; give that too.")
        if given["slice_chips"] is not None:
            return full_queue(
                self.fleet, given["slice_chips"], resilient=not given["not_resilient"]
            )
        if given["jobs"]:
            return self._traces.read(given)
        return Mix(
            _load(given["load"] or "70%"), settings.duration(given, "job_duration") or 4 * HOUR
        )


def queue_in(given: Given) -> Queue:
    with refusing("--queue"):
        return parse_keyword(Queue, "queue", given["queue"])


def _load(text: str) -> float:
    """Not a share: a fleet can be asked for more than it has."""
    digits = text.strip().removesuffix("%")
    number = settings.number(digits, "load", -inf, inf)
    load = number if digits == text.strip() else number / 100
    if not 0 < load <= _MOST_LOAD:
        meant = (
            f". Did you mean {digits}%?" if load == number and 0 < load <= 100 * _MOST_LOAD else ""
        )
        span = f"above 0%, up to {_MOST_LOAD:.0%}"
        raise refusal("bad-value", f"--load: {text} is out of range; give {span}{meant}")
    return load


def _pattern(given: Given, lives: dict[str, Lifetime]) -> FaultPattern:
    for name in _PATTERN:
        if given[name] is not None and not ("host" in lives if "offender" in name else lives):
            raise usage(f"{settings.flag(name)} shapes random faults, and there are none; drop it.")
    share, factor = given["repeat_offenders"], given["offender_factor"]
    if factor is not None and share is None:
        raise usage("--offender-factor needs --repeat-offenders.")
    return FaultPattern(
        _weibull_shape(given, "weibull_lives"),
        _weibull_shape(given, "weibull_repairs"),
        0 if share is None else settings.share(share, "repeat_offenders"),
        FaultPattern.offender_factor
        if factor is None
        else settings.number(factor, "offender_factor", 1),
    )


def _weibull_shape(given: Given, name: str) -> float:
    return 1 if given[name] is None else settings.number(given[name], name, *_WEIBULL_SHAPES)
