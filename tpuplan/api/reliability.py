"""The faults and costs of an estimate: the defaults, then the fleet's, then the flags'."""

from dataclasses import replace
from pathlib import Path

from tpuplan.api import settings
from tpuplan.api.settings import AVAILABILITIES, COSTS, LIFETIMES, Given, flag, usage
from tpuplan.model.fault_trace import FaultTrace
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import Warn, refusal
from tpuplan.model.reliability import (
    DEFAULT_MTTR,
    DEFAULT_RELIABILITY,
    PARTS,
    PUBLISHED_MTBF,
    JobCosts,
    Lifetime,
    Reliability,
)

_SOURCES = *LIFETIMES, *AVAILABILITIES, "published_rates", "fault_trace"
_OF_A_TRACE = "fault_trace", "trace_servers", "fault_column"
RELIABILITY_DEFAULTS: Given = {
    **dict.fromkeys((*_SOURCES, *COSTS, "trace_servers")),
    "fault_column": (),
    "no_faults": False,
}


def gives_faults(given: Given) -> bool:
    return bool(given["no_faults"]) or any(given[name] not in (None, ()) for name in _SOURCES)


class ReliabilityReader:
    """The rows of a sweep share their traces. One that is to be replayed needs no good fit."""

    def __init__(self, fleet: Fleet | None, warn: Warn | None, *, replays: bool = False) -> None:
        self.fleet, self.warn, self.replays = fleet, warn or (lambda _: None), replays
        self._traces: dict[tuple[object, ...], FaultTrace] = {}

    def read(self, given: Given) -> Reliability:
        given = {**RELIABILITY_DEFAULTS, **given}
        _check_usage(given)
        base = self.fleet.reliability if self.fleet else DEFAULT_RELIABILITY
        if given["no_faults"]:
            unsaved = replace(base.costs, checkpoint_time=0, checkpoint_interval=None)
            return Reliability(costs=_costs(unsaved, given))
        if not gives_faults(given):
            return replace(base, costs=_costs(base.costs, given))
        stated = {} if base.is_default else base.lifetimes
        lives = {part: _lifetime(part, stated.get(part), given) for part in PARTS}
        trace, fits = self._trace(given), {}
        for part in trace.spells if trace else ():
            from tpuplan.capacity.availability.fitting import fitted

            if name := next((n for n in _SOURCES if n.startswith(part) and given[n]), None):
                raise usage(f"--fault-trace gives the {part} faults; drop {flag(name)}.")
            assert trace is not None
            lives[part], fits[part] = fitted(trace, part)
        lifetimes = {part: life for part, life in lives.items() if life}
        return Reliability(lifetimes, _costs(base.costs, given), trace, fits)

    def _trace(self, given: Given) -> FaultTrace | None:
        key = tuple(given[name] for name in _OF_A_TRACE)
        if given["fault_trace"] and key not in self._traces:
            from tpuplan.capacity.availability.fitting import doubts
            from tpuplan.files.traces.faults import read_fault_trace

            path = Path(given["fault_trace"])
            chosen = settings.headings(given["fault_column"], "--fault-column")
            trace = read_fault_trace(path, self.fleet, given["trace_servers"], chosen, self.warn)
            self._traces[key] = trace
            for problem in () if self.replays else doubts(trace, str(path)):
                self.warn(problem)
        return self._traces.get(key)


def _check_usage(given: Given) -> None:
    if given["no_faults"] and (other := next(filter(given.get, _SOURCES), None)):
        raise usage(f"Give --no-faults or {flag(other)}, not both.")
    if not given["fault_trace"] and (other := next(filter(given.get, _OF_A_TRACE), None)):
        raise usage(f"{flag(other)} is about a --fault-trace; give that too.")


def _lifetime(part: str, stated: Lifetime | None, given: Given) -> Lifetime | None:
    mtbf, mttr = (settings.duration(given, f"{part}_{time}") for time in ("mtbf", "mttr"))
    up, preset = given[f"{part}_availability"], settings.duration(given, "published_rates")
    if mtbf == 0:
        raise refusal("bad-value", f"--{part}-mtbf must be more than 0; write one like 99d")
    if up and mttr is not None:
        raise usage(f"give --{part}-availability or --{part}-mttr, not both")
    if preset is not None and part in PUBLISHED_MTBF:
        stated = Lifetime(PUBLISHED_MTBF[part], preset)
    if not (up or mtbf) and mttr is None:
        return stated
    share = settings.share(up, f"{part}_availability") if up else None
    if share == 1:
        return None
    if mttr is None:
        mttr = stated.mttr if stated else DEFAULT_MTTR
    mtbf = mtbf or (stated.mtbf if stated else PUBLISHED_MTBF.get(part))
    if not (mtbf or share):
        raise usage(f"No rate is published for a {part}; give --{part}-mtbf.")
    if share is None:
        return Lifetime(mtbf or 0, mttr)
    return Lifetime.with_availability(mtbf or mttr * share / (1 - share), share)


def _costs(base: JobCosts, given: Given) -> JobCosts:
    costs = {name: time for name in COSTS if (time := settings.duration(given, name)) is not None}
    if costs.get("checkpoint_interval") == 0:
        raise refusal("bad-value", "--checkpoint-interval must be more than 0; write one like 2h")
    return replace(base, **costs)
