"""The chance that requests can run: exact where a closed form exists, and sampled where not."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import prod

import numpy as np

from tpuplan.capacity.availability import slice_counts
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.progress import Progress
from tpuplan.model.reliability import CUBE_LINKS, Availability
from tpuplan.model.request import Request
from tpuplan.placement.inventory.eligibility import standing_exclusion
from tpuplan.placement.inventory.free_cubes import FreeCubes
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.policy import DisruptionBudget
from tpuplan.placement.solver.instance import Instance
from tpuplan.placement.solver.search import admits_all
from tpuplan.topology.cube import CUBE_CHIPS, CUBE_HOSTS, SWITCHES, WHOLE_CUBE, host_mask


def chance_alone(fleet: Fleet, request: Request, parts: Availability) -> float:
    """A slice or a gang, with the fleet to itself. Generations and zones fail independently."""
    stocks = defaultdict(list)
    for pod in _pods_for(fleet, request):
        stocks[pod.gang_domain].append(slice_counts.stock_of(pod))
    chances = [
        slice_counts.switched(group, request.shape.chips, parts, request.resilient).at_least(
            request.count
        )
        for group in stocks.values()
    ]
    return chances[0] if len(chances) == 1 else 1 - prod(1 - chance for chance in chances)


def exact_chance(fleet: Fleet, requests: Sequence[Request], parts: Availability) -> float | None:
    """All the requests at once, if they are tori in one pod, or alike in one generation."""
    if len(requests) < 2:
        return chance_alone(fleet, requests[0], parts) if requests else 1
    homes = {tuple(pod.name for pod in _pods_for(fleet, request)) for request in requests}
    if () in homes:
        return 0
    pods, first = _pods_for(fleet, requests[0]), requests[0]
    optics_hold = min(parts.link, parts.switch) == 1 and not any(
        pod.switches_down or any(map(pod.bad_links, pod.cubes)) for pod in pods
    )
    if len(homes) > 1 or not (optics_hold or len({r.resilient for r in requests}) == 1):
        return None
    if len(pods) == 1 and all(request.shape.is_whole_cubes for request in requests):
        cubes = slice_counts.usable_cubes(slice_counts.stock_of(pods[0]), parts, first.resilient)
        return cubes.at_least(sum(request.chips for request in requests) // CUBE_CHIPS)
    if len({r.shape.chips for r in requests}) == len({pod.gang_domain for pod in pods}) == 1:
        return chance_alone(fleet, replace(first, count=sum(r.count for r in requests)), parts)
    return None


def interchangeable_pods(fleet: Fleet, requests: Sequence[Request]) -> list[int] | None:
    """The cubes of each pod, if nothing has failed and every request may use the same pods."""
    pods = _pods_for(fleet, requests[0])
    stocks = list(map(slice_counts.stock_of, pods))
    is_sound = not any(stock.switches_down or stock.tally.keys() - {(0, 0)} for stock in stocks)
    is_one_pool = len({pod.gang_domain for pod in pods}) == 1 and all(
        [pod.name for pod in _pods_for(fleet, request)] == [pod.name for pod in pods]
        for request in requests
    )
    return [stock.installed for stock in stocks] if is_sound and is_one_pool else None


def sampled_successes(
    fleet: Fleet,
    requests: Sequence[Request],
    parts: Availability,
    samples: int,
    seed: int,
    progress: Progress,
) -> int:
    """In how many random states of the fleet the solver places every request."""
    random = np.random.default_rng(seed)
    occupancy = Occupancy(fleet)
    today = dict(occupancy.spaces)
    equals = [replace(request, priority=0, cubes=()) for request in requests]
    known: dict[object, bool] = {}
    successes = 0
    for done in range(samples):
        progress(done / samples)
        occupancy.spaces = {
            name: _with_faults(space, parts, random) for name, space in today.items()
        }
        state = tuple(
            (space.room(spares=True), space.switches_down) for space in occupancy.spaces.values()
        )
        if state not in known:
            known[state] = admits_all(
                Instance(occupancy, equals, DisruptionBudget(), spares=True), len(equals)
            )
        successes += known[state]
    return successes


def _pods_for(fleet: Fleet, request: Request) -> list[Pod]:
    return [pod for pod in fleet.pods if not standing_exclusion(request, pod)]


def _with_faults(today: FreeCubes, parts: Availability, random: np.random.Generator) -> FreeCubes:
    space, names = today.copy(), list(today.order)
    dead: defaultdict[str, int] = defaultdict(int)
    for host in np.flatnonzero(random.random(len(names) * CUBE_HOSTS) >= parts.host).tolist():
        dead[names[host // CUBE_HOSTS]] |= host_mask(host % CUBE_HOSTS + 1)
    for cube in np.flatnonzero(random.random(len(names)) >= parts.cube) if parts.cube < 1 else ():
        dead[names[cube]] = WHOLE_CUBE
    working_links = [CUBE_LINKS - min(CUBE_LINKS, space.bad_links[name]) for name in names]
    for name, links in zip(
        names, random.binomial(working_links, 1 - parts.link).tolist(), strict=True
    ):
        if links or name in dead:
            space.set_health(name, space.dead[name] | dead[name], space.bad_links[name] + links)
    space.switches_down += random.binomial(len(SWITCHES) - space.switches_down, 1 - parts.switch)
    return space
