"""The troubles that need a person, and whether a trial has ended each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from tpuplan.model.fleet import State
from tpuplan.model.plan import Plan, Slice, by_request
from tpuplan.model.request import Request
from tpuplan.placement.explain.maintenance import threats
from tpuplan.placement.inventory.diagnose import is_down
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.policy import Policy, rank_in_line
from tpuplan.placement.queue.line import Heads
from tpuplan.text.names import natural


class PlightKind(Enum):
    BROKEN = "broken"
    MAINTENANCE = "maintenance"
    DRAIN = "drain"
    WAITING = "waiting"


@dataclass(frozen=True)
class Plight:
    kind: PlightKind
    name: str  # of a request, of a slice that must leave, or of an entry of maintenance
    request: Request | None = None
    leads: bool = False  # it is the first in its line


def names_of(plights: Iterable[Plight]) -> tuple[str, ...]:
    """Each once, as one slice may have several."""
    return tuple(dict.fromkeys(plight.name for plight in plights))


class Scene:
    """The fleet as it is, or as a trial has left it."""

    def __init__(self, now: Occupancy, slices: Sequence[Slice]) -> None:
        self.now, self.slices = now, slices

    @cached_property
    def members(self) -> dict[str, list[Slice]]:
        return {its[0].request.name: its for its in by_request(self.slices).values()}

    @cached_property
    def down(self) -> set[str]:
        """The slices that cannot run, but for those that are only paused."""
        spaces, ours = self.now.spaces, self.now.ours
        unpaused = (placed for placed in self.slices if not placed.paused_for)
        return {s.name for s in unpaused if is_down(spaces[s.pod].pod, ours, s)}

    @cached_property
    def running(self) -> set[str]:
        return {s.name for s in self.slices if not s.paused_for} - self.down

    @cached_property
    def draining(self) -> dict[str, list[str]]:
        """The draining cubes that each slice stands on."""
        cubes = {
            (pod.name, cube.name)
            for pod in self.now.fleet.pods
            for cube in pod.cubes
            if cube.name not in pod.untroubled and pod.state_of(cube) is State.DRAINING
        }
        on = ((s.name, [c for c in s.held if (s.pod, c) in cubes]) for s in self.slices if cubes)
        return {name: its for name, its in on if its}

    @cached_property
    def threats(self) -> set[str]:
        return set(threats(self.now, Policy()))

    def has_ended(self, plight: Plight) -> bool:
        members = {placed.name for placed in self.members.get(plight.name, ())}
        match plight.kind:
            case PlightKind.BROKEN:
                return bool(members) and members <= self.running
            case PlightKind.WAITING:
                return not members.isdisjoint(self.running)
            case PlightKind.DRAIN:
                return plight.name not in self.draining
            case PlightKind.MAINTENANCE:
                return plight.name not in self.threats

    def plights(self, plan: Plan, also_waiting: str | None = None) -> list[Plight]:
        """The most urgent first. Of the requests that wait, those that are first in a line."""
        broken = {s.request.name: s.request for s in self.slices if s.name in self.down}
        requests = {placed.name: placed.request for placed in self.slices}
        blocked = (name for name in self.draining if name not in self.down)
        found = [
            *(Plight(PlightKind.BROKEN, name, request) for name, request in broken.items()),
            *(Plight(PlightKind.MAINTENANCE, name, requests.get(name)) for name in self.threats),
            *(Plight(PlightKind.DRAIN, name, requests[name]) for name in blocked),
        ]
        found.sort(key=_urgency)
        return [*found, *self._first_in_line(plan, also_waiting)]

    def _first_in_line(self, plan: Plan, also: str | None) -> Iterator[Plight]:
        heads = Heads(self.now)
        line = sorted(plan.waiting, key=lambda u: rank_in_line(u.priority, u.turn, u.name))
        for place, request in enumerate(entry.request for entry in line if entry.request):
            if leads := not request.cubes and heads.would_lead(request):
                heads.note(request)
            if leads or not place or request.name == also:
                yield Plight(PlightKind.WAITING, request.name, request, leads)


def _urgency(plight: Plight) -> tuple[object, ...]:
    request, kind = plight.request, list(PlightKind).index(plight.kind)
    weight = (-request.priority, -request.chips) if request else (0, 0)
    return kind, weight, natural(plight.name)
