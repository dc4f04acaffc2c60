"""The chance that requests can run, added to a goodput table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from tpuplan.capacity.availability.fit_probability import (
    exact_chance,
    interchangeable_pods,
    sampled_successes,
)
from tpuplan.capacity.availability.interval import wilson_interval
from tpuplan.capacity.availability.shortfall import shortfall
from tpuplan.capacity.planned_fleet import planned_fleet
from tpuplan.capacity.racks import has_static_form, static_assumptions
from tpuplan.capacity.sizing.demand import demand_of
from tpuplan.capacity.sizing.layouts import Sizer
from tpuplan.model import limits
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import refusal
from tpuplan.model.progress import Progress
from tpuplan.model.reliability import Availability, Reliability
from tpuplan.model.request import Request
from tpuplan.placement.inventory.eligibility import standing_exclusion
from tpuplan.results.goodput import Chance, Goodput, RequestChances
from tpuplan.text.names import natural


def with_requests(
    result: Goodput,
    fleet: Fleet,
    requests: Sequence[Request],
    cases: Sequence[Reliability],
    samples: int | None,
    seed: int,
    progress: Progress,
) -> Goodput:
    requests = sorted(requests, key=lambda request: natural(request.name))
    found = tuple(
        _Judge(fleet, case, result.confidence, samples, seed, progress).chances(requests)
        for case in cases
    )
    assumptions = *result.assumptions, *_assumptions(found, requests, seed)
    return replace(result, requests=found, assumptions=assumptions)


@dataclass(frozen=True)
class _Judge:
    fleet: Fleet
    reliability: Reliability
    confidence: float
    samples: int | None
    seed: int
    progress: Progress

    def chances(self, requests: Sequence[Request]) -> RequestChances:
        of_kind = cache(lambda request: self._both([request]))
        alone = tuple(replace(of_kind(_terms(r)), name=r.name) for r in requests)
        together = replace(self._both(requests), name="all together")
        host = self.reliability.availability.host
        return RequestChances(host, alone, together, self._static(requests))

    def _both(self, requests: Sequence[Request]) -> Chance:
        least = self._chance([replace(r, count=r.least, min_count=None) for r in requests])
        if all(request.least == request.count for request in requests):
            return least
        whole = self._chance([replace(request, min_count=None) for request in requests])
        return replace(least, whole=replace(whole, name="every member"))

    def _chance(self, requests: Sequence[Request]) -> Chance:
        fleet, parts = self.fleet, self.reliability.availability
        spares = _spares(fleet, requests, parts, self.confidence, self.seed)
        if (exact := exact_chance(fleet, requests, parts)) is not None:
            short = shortfall(
                exact, self.reliability, lambda its: exact_chance(fleet, requests, its) or 0
            )
            return Chance("", exact, spares, short=short)
        hits, drawn = _sampled(fleet, requests, parts, self.samples, self.seed, self.progress)
        short = shortfall(hits / drawn, self.reliability)
        return Chance("", hits / drawn, spares, wilson_interval(hits, drawn), drawn, short)

    def _static(self, requests: Sequence[Request]) -> Chance | None:
        """On the fleet as it would be with today's failures mended, racked in the best way."""
        if not all(map(has_static_form, requests)):
            return Chance("static", 0, None)
        mended = planned_fleet(self.fleet, None, repaired=True)
        if not (requests and (pods := interchangeable_pods(mended, requests)) and all(pods)):
            return None
        parts, most = (
            self.reliability.availability,
            max(p.generation.max_cubes for p in mended.pods),
        )
        demand = demand_of(((r, r.count) for r in requests), optics_fail=parts.optics_fail)
        its = Sizer(demand, most, parts, self.confidence, ~self.seed).static_chance(
            pods, self.samples
        )
        short = shortfall(its.probability, self.reliability)
        return Chance("static", its.probability, None, its.interval, its.samples, short)


def _assumptions(
    found: Sequence[RequestChances], requests: Sequence[Request], seed: int
) -> Iterator[str]:
    yield (
        "Each request's chance is exact, with the fleet to itself. Its spares are cubes beyond its "
        "own, in sound pods, that reach the confidence."
    )
    yield from static_assumptions(requests)
    if not found[0].static and requests:
        yield "There is no static figure: it needs alike pods, which every request may use."
    else:
        yield "The static figure for requests takes today's failures as mended."
    chances = (c for its in found for c in (its.together, its.together.whole, its.static) if c)
    if counts := [chance.samples for chance in chances if chance.samples]:
        states = f"{min(counts):,} states" + " or more" * (max(counts) > min(counts))
        yield f"A figure with a 95% interval is sampled: {states}, seed {seed}."


def _sampled(
    fleet: Fleet,
    requests: Sequence[Request],
    parts: Availability,
    samples: int | None,
    seed: int,
    progress: Progress,
) -> tuple[int, int]:
    """The states in which all fit, and the states that were drawn."""
    pods = interchangeable_pods(fleet, requests)
    if pods is None:
        samples = samples or max(100, 4000 // len(fleet.pods))
        if samples * len(fleet.pods) > limits.SAMPLED_PODS:
            raise refusal(
                "limit",
                f"that is over the limit of {limits.SAMPLED_PODS:,} samples times pods; "
                f"give --samples {limits.SAMPLED_PODS // len(fleet.pods):,} or less",
            )
        return sampled_successes(fleet, requests, parts, samples, seed, progress), samples
    from tpuplan.capacity.sizing.sampling.judging import tally
    from tpuplan.capacity.sizing.sampling.switched import switched_trial

    demand = demand_of(((r, r.count) for r in requests), optics_fail=parts.optics_fail)
    # Other states than those that `size` bought on, or this would confirm nothing.
    return tally(switched_trial(demand, pods, parts), ~seed, samples)


def _terms(request: Request) -> Request:
    return replace(request.demand, cubes=(), min_count=request.min_count)


def _spares(
    fleet: Fleet, requests: Sequence[Request], parts: Availability, confidence: float, seed: int
) -> int | None:
    groups = defaultdict(list)
    for request in requests:
        chips = [pod.generation for pod in fleet.pods if not standing_exclusion(request, pod)]
        if not chips or request.shape.cubes > max(chip.max_cubes for chip in chips):
            return None
        groups[max(chips, key=lambda chip: chip.max_cubes)].append(request)
    spares = 0
    for chip, group in groups.items():
        demand = demand_of(((r, r.count) for r in group), optics_fail=parts.optics_fail)
        sizer = Sizer(demand, chip.max_cubes, parts, confidence ** (1 / len(groups)), seed)
        if not (layout := sizer.switched()):
            return None
        spares += layout.cubes - demand.cubes
    return spares
