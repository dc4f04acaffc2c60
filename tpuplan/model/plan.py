"""The state of a fleet: which slice is where."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from tpuplan.model.circuit import Programs
from tpuplan.model.fleet import Fibre
from tpuplan.model.maintenance import Address, WorkKind
from tpuplan.model.problem import refusal
from tpuplan.model.request import Request
from tpuplan.model.sources import Sources
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold
from tpuplan.text.words import quoted, suggestion
from tpuplan.topology.base import Topology
from tpuplan.topology.cube import WHOLE_CUBE, Point, block_mask, chip_number
from tpuplan.topology.shape import Shape
from tpuplan.topology.torus import twist_in
from tpuplan.topology.twist import Twist
from tpuplan.topology.wiring import Wiring


class SliceState(StrEnum):
    OK = "ok"
    DEGRADED = "degraded"
    BROKEN = "broken"
    PAUSED = "paused"


class LostCube(NamedTuple):
    """What a broken slice had at one of its places."""

    place: int
    cube: str
    origin: Point | None = None


@dataclass(frozen=True)
class Slice:
    """A placed slice. Its cubes are in the order of their places, with None where one is lost."""

    name: str
    pod: str
    cubes: tuple[str | None, ...]
    request: Request
    topology: Topology
    origin: Point | None = None
    state: SliceState = SliceState.OK
    left_out: tuple[Fibre, ...] = ()  # the + fibre of each circuit that a failure took
    lost: tuple[LostCube, ...] = ()
    # In a managed pod. Only during placement does a partition have a made-up `origin` too.
    partition: str | None = None
    resource_name: str | None = None  # of an adopted slice, which keeps it
    # With a time limit it has one of these: when that is used up, or else the seconds still left.
    ends: int | None = None
    left: int | None = None
    paused_for: WorkKind | None = None  # it is stopped, has no circuits, and keeps its cubes

    @property
    def resumed(self) -> "Slice":
        """Its true state is still to be assessed."""
        return replace(self, paused_for=None, state=SliceState.OK) if self.paused_for else self

    @property
    def can_run(self) -> bool:
        return self.state in (SliceState.OK, SliceState.DEGRADED)

    @property
    def number(self) -> int:
        """Its number in its gang. A lone slice that grew into a gang keeps its name, as 1."""
        return int(self.name.partition("/")[2] or 1)

    @property
    def shape(self) -> Shape:
        return self.request.shape

    @property
    def wiring(self) -> Wiring:
        return self.request.wiring

    @property
    def twist(self) -> Twist:
        """Part of the public API. Code here asks `topology`."""
        return twist_in(self.topology)

    def joints(self, switch: str) -> Iterator[tuple[str, str]]:
        """The cubes that a switch joins: the first by its + fibre, the second by its - fibre."""
        for cube, place in zip(self.cubes, self.topology.next_cubes(switch), strict=False):
            if cube is not None and (other := self.cubes[place]) is not None:
                yield cube, other

    @property
    def held(self) -> list[str]:
        return [cube for cube in self.cubes if cube is not None]

    @property
    def spot(self) -> tuple[object, ...]:
        """All that says which job runs on which chips, and how they are joined."""
        return self.name, self.pod, self.cubes, self.partition or self.origin, self.topology

    @property
    def mask(self) -> int:
        """The chips that it has in each of its cubes."""
        if self.origin is None:
            return WHOLE_CUBE
        return block_mask(chip_number(self.origin), self.shape.chips)


@dataclass(frozen=True)
class Unplaced:
    name: str
    reason: str
    request: Request | None = None  # plans of version 1.0 have only the name
    turn: int = 0  # among equal priorities, the lowest has waited longest
    left: int | None = None  # of its time limit, if it has already run

    @property
    def priority(self) -> int:
        return self.request.priority if self.request else 0

    @property
    def owner(self) -> str | None:
        return self.request.owner if self.request else None


@dataclass(frozen=True)
class SolverReport:
    """Whether the chips placed are proved the most. If not: the first priority in doubt."""

    status: str = "optimal"
    priority: int | None = None
    chips: int | None = None
    bound: int | None = None
    gap: float | None = None


@dataclass(frozen=True)
class PodRecord:
    """A pod as the plan saw it: the cabling that it used, and a digest of its programs."""

    name: str
    generation: str
    link_gb_per_s: float
    digest: str
    managed: str | None = None
    ports: tuple[tuple[str, int], ...] = ()
    patches: tuple[tuple[Fibre, int], ...] = ()


@dataclass(frozen=True)
class Plan:
    slices: tuple[Slice, ...]
    programs: Programs
    pods: tuple[PodRecord, ...] = ()
    unplaced: tuple[Unplaced, ...] = ()
    solver: SolverReport = SolverReport()
    digest: str | None = None
    still_unplaced: tuple[Unplaced, ...] = ()  # from earlier runs, and not asked for in this one
    lingering: tuple[str, ...] = ()  # freed slices that the fleet still shows as holding cubes
    rehearsal: bool = False  # a rehearsal's fleet made it
    finished: tuple[Unplaced, ...] = ()  # requests that are not to be placed again
    servicing: tuple[tuple[Address, int], ...] = ()  # a campaign's ready cubes, and since when
    switches_out: tuple[Address, ...] = ()  # for a window
    time: int | None = field(default=None, compare=False)  # of its making, if anything is timed
    # From the history: by folded address, the times at which a cube has failed.
    failures: Mapping[str, Sequence[int]] = field(default_factory=dict, compare=False)
    sources: Sources = field(default_factory=Sources, compare=False)  # never worth a new file
    # Of the file that it was read from: saving over another run's newer plan is refused.
    fingerprint: str | None = field(default=None, compare=False)
    folder: str | None = field(default=None, compare=False)
    seal: str | None = field(default=None, compare=False)  # as that file gave it
    is_edited: bool = field(default=False, compare=False)  # by hand, and taken as it stands

    def differs_from(self, old: "Plan") -> bool:
        """The wording of a refusal and the solver's report are not worth a new file."""
        before, after = (
            (
                p.digest,
                p.slices,
                p.pods,
                p.programs,
                p.lingering,
                p.finished,
                p.servicing,
                p.switches_out,
            )
            for p in (old, self)
        )
        waited, waits = ({u.name: u.request for u in plan.waiting} for plan in (old, self))
        # Nor is learning the terms of a request that was recorded by name alone.
        is_same_queue = waited.keys() == waits.keys() and all(
            request in (None, waits[name]) for name, request in waited.items()
        )
        return old.is_edited or before != after or not is_same_queue

    @property
    def waiting(self) -> tuple[Unplaced, ...]:
        """A replacement that did not fit is unplaced, but does not wait: the old slice runs."""
        running = {fold(placed.request.name) for placed in self.slices}
        entries = *self.unplaced, *self.still_unplaced
        return tuple(entry for entry in entries if fold(entry.name) not in running)

    @property
    def requests(self) -> list[Request]:
        """Those that run, and then those that wait."""
        running = {placed.request.name: placed.request for placed in self.slices}
        return [*running.values(), *(entry.request for entry in self.waiting if entry.request)]

    @property
    def listed(self) -> set[str]:
        """The folded names of all its requests, but for those from `--slice`."""
        running = {s.request.name for s in self.slices if not s.request.ad_hoc}
        waiting = (
            u.name for u in (*self.waiting, *self.finished) if not (u.request and u.request.ad_hoc)
        )
        return set(map(fold, (*running, *waiting)))

    def find_pod(self, name: str) -> PodRecord:
        if record := next((pod for pod in self.pods if fold(pod.name) == fold(name)), None):
            return record
        mend = suggestion(name, [pod.name for pod in self.pods])
        raise BadValue("unknown-pod", f"the plan has no pod {quoted(name)}; {mend}")

    @property
    def names(self) -> list[str]:
        """All by which a manager may know its slices, and those that linger."""
        return [*(placed.resource_name or placed.name for placed in self.slices), *self.lingering]


def by_pod(slices: Iterable[Slice]) -> defaultdict[str, list[Slice]]:
    groups = defaultdict(list)
    for placed in slices:
        groups[placed.pod].append(placed)
    return groups


def by_request(slices: Iterable[Slice]) -> dict[str, list[Slice]]:
    """Each gang's members, or a lone slice, by the folded name of the request."""
    groups = defaultdict(list)
    for placed in slices:
        groups[fold(placed.request.name)].append(placed)
    return dict(groups)


def stopped_slices(old: Iterable[Slice], new: Iterable[Slice]) -> tuple[str, ...]:
    """The old slices that are gone from the new ones, or are elsewhere or paused among them."""
    spots = {placed.spot for placed in new if not placed.paused_for}
    return tuple(s.name for s in old if s.spot not in spots and not s.paused_for)


def slices_named(name: str, running: Iterable[Slice], flag: str) -> list[Slice]:
    """A slice by its name, or every member of a gang."""
    running = list(running)
    found = [s for s in running if fold(name) in (fold(s.name), fold(s.request.name))]
    if not found:
        mend = suggestion(name, list(dict.fromkeys(s.request.name for s in running)))
        raise refusal("unknown-slice", f"{flag}: no running slice is named {quoted(name)}; {mend}")
    return found


def is_whole_gang(members: Sequence[Slice]) -> bool:
    request, numbers = members[0].request, {placed.number for placed in members}
    return request.least <= len(numbers) == len(members) and max(numbers) <= request.count
