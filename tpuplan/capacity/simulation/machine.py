"""A fleet with optical switches, as the simulation drives it through the placement code."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from tpuplan.capacity.simulation.faults import Component
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Slice
from tpuplan.model.request import Request
from tpuplan.model.tolerance import RESILIENT, tolerance_of
from tpuplan.placement.inventory.occupancy import Occupancy, first_fit
from tpuplan.placement.repair.swap_cubes import drop_cubes, move_whole, repair_in_place
from tpuplan.topology.cube import SWITCHES, host_mask


class Machine:
    def __init__(self, fleet: Fleet, spares: tuple[int, ...]) -> None:
        self.occupancy = Occupancy(fleet)
        self.spaces = list(self.occupancy.spaces.values())
        for space, reserve in zip(self.spaces, spares, strict=False):
            space.reserve = reserve
        self.faults: Counter[Component] = Counter()  # they can overlap
        self.tenants: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        self.used = self.failed = self.stranded = self.circuits_changed = 0
        self._idle_in_broken: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for space in self.spaces:
            in_service = [cube for cube in space.order if cube not in space.closed]
            self.failed += sum(space.dead[cube].bit_count() for cube in in_service)
            self._count_stranded(space.pod.name, in_service)

    def find(self, name: str, request: Request) -> Slice | None:
        found = first_fit(request, self.spaces)
        return self.occupancy.new_slice(name, request, *found) if found else None

    def start(self, placed: Slice) -> None:
        self.occupancy.add(placed)
        self._book(placed, +1)
        self.circuits_changed += self.circuits(placed)

    def stop(self, name: str) -> None:
        placed = self.occupancy.remove(name)
        self._book(placed, -1)
        self.circuits_changed += self.circuits(placed)

    def circuits(self, placed: Slice) -> int:
        return len(SWITCHES) * placed.shape.cubes * placed.shape.is_whole_cubes

    def fail(self, part: Component) -> list[str]:
        """Take a part down. Returns the slices that cannot run on."""
        self.faults[part] += 1
        if self.faults[part] > 1:
            return []
        self._set(part, +1)
        if part.kind == "switch":
            return [
                s.name
                for s in self.occupancy.slices.values()
                if s.pod == part.pod and not tolerance_of(s.request).runs_degraded
            ]
        slices = [self.occupancy.slices[name] for name in self.tenants[part.pod, part.cube]]
        if part.kind == "link":
            return [s.name for s in slices if not tolerance_of(s.request).runs_degraded]
        return [placed.name for placed in slices if placed.mask & host_mask(part.number + 1)]

    def mend(self, part: Component) -> None:
        self.faults[part] -= 1
        if not self.faults[part]:
            del self.faults[part]
            self._set(part, -1)

    def repair(self, name: str, part: Component) -> bool:
        """Repair a slice at once, as `allocate` would, or else leave it as it is."""
        if part.kind == "switch":
            return False
        was = self.occupancy.slices[name]
        drop_cubes(self.occupancy, name, [part.cube])
        if not (repair_in_place(self.occupancy, name) or move_whole(self.occupancy, name)):
            self.occupancy.update(was)
            return False
        now = self.occupancy.slices[name]
        self._book(was, -1)
        self._book(now, +1)
        for switches in was.topology.switch_groups:
            before, after = ({(s.pod, *pair) for pair in s.joints(switches[0])} for s in (was, now))
            self.circuits_changed += len(before ^ after) * len(switches)
        return True

    def _set(self, part: Component, change: int) -> None:
        space = self.occupancy.spaces[part.pod]
        if part.kind == "switch":
            space.switches_down += change
            return
        dead, bad_links = space.dead[part.cube], space.bad_links[part.cube]
        if part.kind == "link":
            bad_links += change
        elif change > 0:
            dead |= host_mask(part.number + 1)
        else:
            dead = dead & ~host_mask(part.number + 1) | space.pod.dead_chips(part.cube)
        self.failed += dead.bit_count() - space.dead[part.cube].bit_count()
        space.set_health(part.cube, dead, bad_links)
        self._count_stranded(part.pod, [part.cube])

    def _book(self, placed: Slice, change: int) -> None:
        cubes = placed.held
        self.used += change * placed.shape.chips
        for cube in cubes:
            if change > 0:
                self.tenants[placed.pod, cube][placed.name] = None
            else:
                del self.tenants[placed.pod, cube][placed.name]
        self._count_stranded(placed.pod, cubes)

    def _count_stranded(self, pod: str, cubes: Iterable[str]) -> None:
        space, idle = self.occupancy.spaces[pod], self._idle_in_broken[pod]
        for cube in cubes:
            if cube in idle:
                self.stranded -= idle.pop(cube)
            if space.dead[cube] or not RESILIENT.takes_cube(space.bad_links[cube]):
                idle[cube] = space.free_chips(cube).bit_count()
                self.stranded += idle[cube]
