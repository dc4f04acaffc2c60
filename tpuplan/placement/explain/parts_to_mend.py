"""Which repairs would make room."""

from collections.abc import Sequence
from dataclasses import dataclass

from tpuplan.model.fleet import Cube
from tpuplan.model.request import Request
from tpuplan.model.tolerance import SUB_CUBE, Tolerance, tolerance_of
from tpuplan.placement.inventory.free_counts import FreeCounts, need_of
from tpuplan.placement.inventory.free_cubes import FreeCubes
from tpuplan.topology.cube import WHOLE_CUBE


@dataclass(frozen=True)
class Mending:
    """Parts to mend, and the cubes that sub-cube slices would have to leave."""

    parts: tuple[str, ...] = ()
    vacate: tuple[str, ...] = ()

    def __add__(self, other: "Mending") -> "Mending":
        return Mending(self.parts + other.parts, self.vacate + other.vacate)

    @property
    def cost(self) -> int:
        return len(self.parts) + len(self.vacate)


def cube_mending(space: FreeCubes, cube: Cube, *, links: bool) -> Mending:
    """What it takes to have a cube whole and free, with or without its links."""
    pod, address = space.pod, f"{space.pod.name}/{cube.name}"
    parts = [f.address for f in pod.failures_of(cube.name) if f.chips or links]
    if links and pod.has_unknown_link(cube):
        parts.append(f"the bad link of {address}")
    return Mending(tuple(parts), (address,) if space.taken[cube.name] else ())


class PartsToMend:
    def __init__(self, in_tori: set[tuple[str, str]]) -> None:
        self.in_tori = in_tori
        self._ladders: dict[tuple[str, Tolerance], list[tuple[Mending, FreeCounts]]] = {}

    def cheapest(self, request: Request, spaces: Sequence[FreeCubes]) -> Mending | None:
        """A short list of repairs after which all of a request's members fit in these pods."""
        offers = {space.pod.name: self._offers(request, space) for space in spaces}
        chosen = {pod: offer.pop(0) for pod, offer in offers.items()}
        while sum(fit for fit, _ in chosen.values()) < request.count:
            steps = [(o[0][1].cost - chosen[pod][1].cost, pod) for pod, o in offers.items() if o]
            if not steps:
                return None
            _, pod = min(steps, key=lambda step: step[0])
            chosen[pod] = offers[pod].pop(0)
        return sum((mending for _, mending in chosen.values() if mending.cost), Mending())

    def _offers(self, request: Request, space: FreeCubes) -> list[tuple[int, Mending]]:
        """For more and more slices in a pod, the repairs that it takes. The first needs none."""
        need, pod = need_of(request), space.pod
        surplus = int(max(0, space.switches_down - tolerance_of(request).switches))
        switches = Mending(tuple(f"{pod.name}/{name}" for name in pod.switches_down[:surplus]))
        offers = [(0 if surplus else space.room().capacity(need), Mending())]
        for mending, room in self._ladder(space, tolerance_of(request)):
            if offers[-1][0] < min(room.capacity(need), request.count):
                offers.append((room.capacity(need), switches + mending))
        return offers

    def _ladder(self, space: FreeCubes, tolerance: Tolerance) -> list[tuple[Mending, FreeCounts]]:
        """The room in a pod as its cubes are mended one by one, the easiest first."""
        key, torus = (space.pod.name, tolerance), tolerance is not SUB_CUBE
        if key not in self._ladders:
            trial = space.copy()
            ladder = self._ladders[key] = [(Mending(), trial.room())]
            steps = []
            for cube in space.pod.cubes:
                if cube.name in space.closed or (space.pod.name, cube.name) in self.in_tori:
                    continue
                links = not tolerance.takes_cube(space.bad_links[cube.name])
                if space.dead[cube.name] or links:
                    mending = cube_mending(space, cube, links=links)
                    steps.append((mending if torus else Mending(mending.parts), cube.name, links))
            for mending, name, links in sorted(steps, key=lambda s: (len(s[0].vacate), s[0].cost)):
                trial.set_health(name, 0, 0 if links else space.bad_links[name])
                trial.give_back([name], WHOLE_CUBE if torus else 0)
                ladder.append((ladder[-1][0] + mending, trial.room()))
        return self._ladders[key]
