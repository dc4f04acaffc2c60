"""The same fleet without switches: a slice needs cubes that are cabled together."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from tpuplan.capacity.racks import boxes_in, has_static_form, rack_of
from tpuplan.capacity.simulation.job import Job, JobKind
from tpuplan.capacity.simulation.machine import Machine
from tpuplan.model.fault_trace import Component
from tpuplan.model.fleet import Fleet
from tpuplan.placement.greedy.fitting import JobPlaces, Place, Spaces, Trial
from tpuplan.placement.inventory.free_cubes import FreeCubes
from tpuplan.placement.policy import harm
from tpuplan.placement.queue.reservation import Release, Reservation
from tpuplan.topology.cube import WHOLE_CUBE


class StaticMachine(Machine):
    """With `fixed_blocks`, pods are cut into runs of a slice's size; otherwise any box will do."""

    def __init__(self, fleet: Fleet, *, fixed_blocks: bool) -> None:
        super().__init__(fleet, ())
        self.fixed_blocks = fixed_blocks
        self._bits = {
            pod: {cube: 1 << at for cube, at in space.order.items()}
            for pod, space in self.spaces.items()
        }
        self._places: dict[tuple[str, int], Place] = {}
        self._boxes: dict[tuple[JobKind, int], Sequence[int]] = {}

    def fits(self, kind: JobKind, spaces: Spaces) -> bool:
        if not kind.cubes:
            return super().fits(kind, spaces)
        return has_static_form(kind.request) and bool(self.find_in(kind, spaces))

    def find_in(self, kind: JobKind, spaces: Spaces) -> JobPlaces:
        if not kind.cubes:
            return super().find_in(kind, spaces)
        if kind.count == 1:
            return self._first_box(kind, spaces)
        for pods in kind.domains:
            trial, places = Trial(spaces, pods), list[Place]()
            while box := self._first_box(kind, trial):
                trial.take(box)
                places += box
                if len(places) == kind.count:
                    return tuple(places)
        return ()

    def victims(self, kind: JobKind, lower: Sequence[Job], spaces: Spaces) -> list[Job]:
        """For each member in turn, the box whose jobs cost least, in the policy's order."""
        if not kind.cubes:
            return super().victims(kind, lower, spaces)
        ways = filter(
            None, (self._clear_boxes(kind, lower, Trial(spaces, pods)) for pods in kind.domains)
        )
        return min(ways, key=_harm, default=[])

    def _clear_boxes(self, kind: JobKind, lower: Sequence[Job], emptied: Trial) -> list[Job]:
        pods, victims = list(emptied), dict[Job, None]()
        on = {pod: dict[Job, int]() for pod in pods}  # the cubes of each job
        for job in lower:
            emptied.give_back(job.places)
            for pod, cubes, _, _ in (place for place in job.places if place.pod in on):
                on[pod][job] = on[pod].get(job, 0) | sum(map(self._bits[pod].__getitem__, cubes))
        for _ in range(kind.count):
            ways = [
                (
                    pod,
                    box,
                    [job for job, its in on[pod].items() if its & box and job not in victims],
                )
                for pod in pods
                for box in self._free_boxes(kind, pod, emptied[pod])
            ]
            if not ways:
                return []
            pod, box, jobs = min(ways, key=lambda way: _harm(way[2]))
            emptied.take((self._place(pod, box),))
            victims |= dict.fromkeys(jobs)
        return list(victims)

    def reservation(self, head: Job, releases: Iterable[Release], emptied: Spaces) -> Reservation:
        if not head.kind.cubes:
            return super().reservation(head, releases, emptied)
        return _BoxReservation(self, head, releases, emptied)

    def boxes_least_free(self, kind: JobKind, then: Spaces, now: Spaces) -> JobPlaces:
        """Of the places that it will have, the one that keeps the fewest free cubes from others."""
        if kind.count > 1:
            return self.find_in(kind, then)
        free = {pod: sum(map(self._bits[pod].__getitem__, now[pod].healthy)) for pod in then}
        boxes = (
            (pod, box)
            for pod in kind.pods
            if pod in then
            for box in self._free_boxes(kind, pod, then[pod])
        )
        return (self._place(*min(boxes, key=lambda its: (its[1] & free[its[0]]).bit_count())),)

    def _first_box(self, kind: JobKind, spaces: Spaces) -> JobPlaces:
        for pod in kind.pods:
            for box in self._free_boxes(kind, pod, spaces[pod]) if pod in spaces else ():
                return (self._place(pod, box),)
        return ()

    def _free_boxes(self, kind: JobKind, pod: str, space: FreeCubes) -> Iterable[int]:
        usable = space.healthy
        if space.degraded and kind.need.resilient:
            usable = usable | space.degraded
        if len(usable) < kind.cubes:
            return ()
        bits = self._bits[pod]
        if (boxes := self._boxes.get((kind, len(bits)))) is None:
            boxes = self._boxes[kind, len(bits)] = self._all_boxes(kind, len(bits))
        free = sum(map(bits.__getitem__, usable))
        return (box for box in boxes if box & free == box)

    def _all_boxes(self, kind: JobKind, cubes: int) -> Sequence[int]:
        if self.fixed_blocks:
            return _runs(cubes, kind.cubes)
        return boxes_in(rack_of(cubes), kind.request.shape.grid)

    def _place(self, pod: str, box: int) -> Place:
        if (pod, box) not in self._places:
            cubes = tuple(cube for cube, bit in self._bits[pod].items() if box & bit)
            self._places[pod, box] = Place(pod, cubes, None, WHOLE_CUBE)
        return self._places[pod, box]

    def circuits(self, kind: JobKind) -> int:
        return 0

    def speed(self, job: Job) -> float:
        return 1

    def fail(self, part: Component) -> list[Job]:
        return [] if part.kind == "switch" else super().fail(part)

    def mend(self, part: Component) -> None:
        if part.kind != "switch":
            super().mend(part)

    def repair(self, job: Job, part: Component) -> bool:
        return False


class _BoxReservation(Reservation):
    def __init__(
        self, machine: StaticMachine, head: Job, releases: Iterable[Release], emptied: Spaces
    ) -> None:
        self._machine, self._kind = machine, head.kind
        super().__init__(head.kind.ask, head.priority, machine.spaces, releases, emptied)

    def _fits_then(self) -> bool:
        return self._machine.fits(self._kind, self.then)

    def _places_then(self, spaces: Spaces) -> Iterator[Place]:
        return iter(self._machine.boxes_least_free(self._kind, self.then, spaces))


def _harm(jobs: Sequence[Job]) -> tuple[list[tuple[int, int]], int]:
    return harm([tenant for job in jobs for tenant in job.tenants()])


@lru_cache(maxsize=256)
def _runs(cubes: int, size: int) -> tuple[int, ...]:
    return tuple(((1 << size) - 1) << start for start in range(0, cubes - size + 1, size))
