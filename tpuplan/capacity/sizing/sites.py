"""Which slices share pods, and so their spares. A request's `count` is that of its gang."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from tpuplan.model.fleet import Pod
from tpuplan.model.request import Request
from tpuplan.placement.inventory.eligibility import standing_exclusion
from tpuplan.results.sizing import Site
from tpuplan.text.names import fold
from tpuplan.topology.cube import CUBE_CHIPS

_FULLEST = 0.9  # of a pool's cubes, before another pool is the better place


@dataclass(eq=False)
class Pool:
    """Pods that no request tells apart but by name, and the slices that count against them."""

    site: Site
    pods: list[Pod] = field(default_factory=list)
    slices: Counter[Request] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.free = _FULLEST * sum(len(pod.cubes) - pod.spares for pod in self.pods)


def new_pools(slices: Mapping[Request, int]) -> list[Pool]:
    """A slice that may stand anywhere joins the first site that suits it."""
    pools: list[Pool] = []
    for request in sorted(
        slices, key=lambda r: (r.zone is None, not r.reservation, -r.shape.chips)
    ):
        if not (pool := next((pool for pool in pools if _suits(pool.site, request)), None)):
            pools.append(pool := Pool(Site()))
        zone = request.zone if pool.site.zone is None else pool.site.zone
        pool.site = Site(zone, pool.site.reservation or request.reservation)
        pool.slices[request] = slices[request]
    return pools


def owned_pools(slices: Mapping[Request, int], pods: Sequence[Pod], usual: str = "") -> list[Pool]:
    """Each slice or gang goes where there is room, in the `usual` generation if it can.

    Those with least choice go first.
    """
    has_gangs, alike = any(request.count > 1 for request in slices), defaultdict(list)
    unpinned = [replace(request, pods=()) for request in slices]
    for pod in pods:
        takes = tuple(not standing_exclusion(request, pod) for request in unpinned)
        alike[takes, pod.generation.name, has_gangs and pod.gang_domain].append(pod)
    pools = [Pool(Site(its[0].zone, its[0].reservation), its) for its in alike.values()]
    homes = {r: [p for p in pools if any(_could_take(pod, r) for pod in p.pods)] for r in slices}
    homeless = Counter[Request]()
    for request in sorted(slices, key=lambda r: (not r.pods, len(homes[r]), -r.chips)):
        gangs = max(1, slices[request] // request.count)
        for gang in range(gangs):
            count = (slices[request] + gang) // gangs
            cubes = count * request.shape.chips / CUBE_CHIPS
            if pool := _best(homes[request], request, cubes, usual):
                pool.slices[request] += count
                pool.free -= cubes
            else:
                homeless[replace(request, pods=())] += count
    return [*pools, *new_pools(homeless)]


def _could_take(pod: Pod, request: Request) -> bool:
    return request.shape.cubes <= pod.generation.max_cubes and not standing_exclusion(request, pod)


def _best(pools: Sequence[Pool], request: Request, cubes: float, usual: str) -> Pool | None:
    def has_room(pool: Pool) -> bool:
        return pool.free >= cubes and any(len(p.cubes) >= request.shape.cubes for p in pool.pods)

    return max(
        pools,
        key=lambda pool: (has_room(pool), pool.pods[0].generation.name == usual, pool.free),
        default=None,
    )


def _suits(site: Site, request: Request) -> bool:
    pairs = (site.zone, request.zone), (site.reservation, request.reservation)
    return all(has is None or asks is None or fold(has) == fold(asks) for has, asks in pairs)
