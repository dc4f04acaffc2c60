"""The room that the first in line holds, and when it can start."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from math import inf
from operator import attrgetter
from typing import NamedTuple

from tpuplan.placement.greedy.fitting import Ask, JobPlaces, Place, Spaces, Trial
from tpuplan.placement.inventory.free_cubes import Chips, FreeCubes
from tpuplan.placement.policy import may_use_held_room
from tpuplan.topology.cube import CUBE_CHIPS, WHOLE_CUBE, block_mask, free_blocks

HOLDER = "/queue"  # no slice has such a name


class Release(NamedTuple):
    """Chips that come free at a known time: a slice's, or with `reopens`, those in maintenance.

    With `shuts`, they go into maintenance instead.
    """

    time: float
    places: JobPlaces
    reopens: bool = False
    shuts: bool = False

    def happen(self, spaces: Trial) -> None:
        if not (self.reopens or self.shuts):
            spaces.give_back(self.places)
            return
        for pod in spaces.keys() & {place.pod for place in self.places}:
            cubes = {cube for place in self.places if place.pod == pod for cube in place.cubes}
            spaces[pod].shut_only(
                spaces[pod].shut | cubes if self.shuts else spaces[pod].shut - cubes
            )


class Reservation:
    """`releases` are in order of time. `emptied` are the pods once all that may end has ended.

    Nobody knows when a failed part will be mended, so none is counted on.
    """

    def __init__(
        self, ask: Ask, priority: int, spaces: Spaces, releases: Iterable[Release], emptied: Spaces
    ) -> None:
        self.ask, self.priority, self._emptied = ask, priority, emptied
        # The pods as they will be. One slice can only come to fit in a pod that changes.
        self.start, self.then = inf, Trial(spaces, ask.pods if ask.count > 1 else ())
        for time, together in groupby(releases, attrgetter("time")):
            has_changed = False
            for release in together:  # one may shut what another frees
                pods = ask.pods.intersection(place.pod for place in release.places)
                self.then.update(Trial(spaces, pods.difference(self.then)))
                release.happen(self.then)
                has_changed |= bool(pods)
            if has_changed and self._fits_then():
                self.start = time
                break

    def binds(self, priority: int, ends: float) -> bool:
        return not may_use_held_room(priority, ends, self.priority, self.start)

    def outlasts(self, places: JobPlaces) -> bool:
        """Books a slice that will still run then, and says whether the start still holds.

        It may not, as where a partly used cube was to make up a pod's reserved spares.
        """
        self.then.take(places)
        return self._fits_then()

    def chips(self, spaces: Spaces) -> dict[str, Chips]:
        """By pod. Those that are busy now are taken first, to leave the most for others."""
        if self.start == inf:
            return {
                pod: self._all_it_could_use(self._emptied[pod]) for pod in self._nearest(spaces)
            }
        found: defaultdict[str, Chips] = defaultdict(list)
        for pod, cubes, _, mask in self._places_then(spaces):
            found[pod] += [(cube, mask) for cube in cubes]
        return found

    def _fits_then(self) -> bool:
        return self.ask.domain_with_room(self.then) is not None

    def _places_then(self, spaces: Spaces) -> Iterator[Place]:
        pods = [pod for pod in self.ask.domain_with_room(self.then) or () if pod in self.then]
        pods = [pod for pod in pods if self.ask.capacity(self.then[pod])]
        trial = Trial(self.then, pods) if self.ask.count > 1 else self.then
        best = {pod: self._cheapest(trial[pod], spaces[pod]) for pod in pods}
        for number in range(1, self.ask.count + 1):
            place = min(best.values(), key=lambda offer: offer[0])[1]
            yield place
            if number < self.ask.count:
                trial.take([place])
                if self.ask.capacity(trial[place.pod]):
                    best[place.pod] = self._cheapest(trial[place.pod], spaces[place.pod])
                else:
                    del best[place.pod]

    def _cheapest(self, then: FreeCubes, now: FreeCubes) -> tuple[int, Place]:
        """A place for one slice, and how many of its chips are free now."""

        def cost(cube: str, mask: int) -> tuple[int, bool, int]:
            return (now.free_chips(cube) & mask).bit_count(), cube in then.healthy, then.order[cube]

        need, pod = self.ask.need, then.pod.name
        free = now.free_counts(then.healthy | then.degraded)
        whole = sorted(sorted(then.healthy, key=then.order.__getitem__), key=free.__getitem__)
        del whole[then.room_for_tori().healthy :]
        if need.resilient and then.degraded:
            whole = sorted((*whole, *then.degraded), key=lambda cube: cost(cube, WHOLE_CUBE))
        if need.cubes:
            cubes = tuple(whole[: need.cubes])
            return sum(map(free.__getitem__, cubes)), Place(pod, cubes, None, WHOLE_CUBE)
        masks = [block_mask(first, need.chips) for first in range(0, CUBE_CHIPS, need.chips)]
        blocks = (
            (c, m) for c in (*then.partial, *whole) for m in masks if not m & ~then.free_chips(c)
        )
        cube, mask = min(blocks, key=lambda block: cost(*block))
        return cost(cube, mask)[0], Place(pod, (cube,), None, mask)

    def _nearest(self, spaces: Spaces) -> list[str]:
        """The pods in which it lacks the least."""
        ask, need = self.ask, self.ask.need

        def has(pod: str) -> int:
            room = spaces[pod].room()
            return room.capacity(need._replace(chips=CUBE_CHIPS)) if need.cubes else room.chips

        choices = []
        for domain in ask.domains:
            chosen, lacking = [], ask.count
            for pod in sorted(domain, key=has, reverse=True):
                if lacking > 0 and (capacity := ask.capacity(self._emptied[pod])):
                    chosen.append(pod)
                    lacking -= capacity
            choices += [chosen] * (lacking <= 0)
        return max(choices, key=lambda pods: sum(map(has, pods)), default=[])

    def _all_it_could_use(self, emptied: FreeCubes) -> Chips:
        need = self.ask.need
        cubes = [*emptied.healthy, *(emptied.degraded if need.resilient else ())]
        for cube, free in () if need.cubes else emptied.partial.items():
            cubes += [cube] * any(chips >= need.chips for chips, _ in free_blocks(free))
        return [(cube, WHOLE_CUBE) for cube in cubes]


def held_by(reservations: Sequence[Reservation], spaces: Spaces) -> dict[str, Chips]:
    """No two of them share a pod."""
    return {pod: its for one in reservations for pod, its in one.chips(spaces).items()}


def aside_from(reservations: Sequence[Reservation], spaces: Spaces) -> Spaces:
    """The pods as a request sees them that may not use the room that these hold."""
    held = held_by(reservations, spaces)
    trial = Trial(spaces, held)
    for pod, space in trial.items():
        space.hold(HOLDER, held[pod])
    return {**spaces, **trial}
