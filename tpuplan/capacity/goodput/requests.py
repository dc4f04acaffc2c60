"""The chance that requests can run, added to a goodput table."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from tpuplan.capacity.availability.fit_probability import (
    chance_alone,
    exact_chance,
    interchangeable_pods,
    sampled_successes,
)
from tpuplan.capacity.availability.interval import wilson_interval
from tpuplan.capacity.sizing.demand import demand_of
from tpuplan.capacity.sizing.layouts import Sizer
from tpuplan.model import limits
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import refusal
from tpuplan.model.progress import Progress
from tpuplan.model.reliability import Availability
from tpuplan.model.request import Request
from tpuplan.placement.inventory.eligibility import standing_exclusion
from tpuplan.results.goodput import Chance, Goodput
from tpuplan.text.names import natural


def with_requests(
    result: Goodput,
    fleet: Fleet,
    requests: Sequence[Request],
    optics: Availability,
    samples: int | None,
    seed: int,
    progress: Progress,
) -> Goodput:
    is_elastic = any(request.least < request.count for request in requests)
    requests = [replace(request, count=request.least, min_count=None) for request in requests]
    requests.sort(key=lambda request: natural(request.name))
    found = []
    for host in sorted({row.host_availability for row in result.rows}):
        parts = replace(optics, host=host)
        known: dict[Request, Chance] = {}
        for request in requests:
            if (alike := _terms(request)) not in known:
                spares = _spares(fleet, [request], parts, result.confidence, seed)
                known[alike] = Chance("", chance_alone(fleet, request, parts), spares)
        exact = exact_chance(fleet, requests, parts)
        together = Chance(
            "all together", exact or 0, _spares(fleet, requests, parts, result.confidence, seed)
        )
        if exact is None:
            hits, drawn = _sampled(fleet, requests, parts, samples, seed, progress)
            interval = wilson_interval(hits, drawn)
            together = replace(together, probability=hits / drawn, interval=interval, samples=drawn)
        found.append(
            (parts, tuple(replace(known[_terms(r)], name=r.name) for r in requests), together)
        )
    assumption = (
        "Each request's chance is exact, with the fleet to itself. "
        "Its spares are cubes beyond its own, "
        "in sound pods, that reach the confidence."
    )
    if is_elastic:
        assumption += " A gang with `min_count` counts as running with that many."
    if counts := [together.samples for *_, together in found if together.samples]:
        states = f"{min(counts):,} states" + " or more" * (max(counts) > min(counts))
        assumption += f" A figure with a 95% interval is sampled: {states}, seed {seed}."
    return replace(result, requests=tuple(found), assumptions=(*result.assumptions, assumption))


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
    return replace(request.demand, cubes=())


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
