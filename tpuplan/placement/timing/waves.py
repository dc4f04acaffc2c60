"""A campaign's remaining work as waves, each as late as the deadline safely allows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import ceil, inf

from tpuplan.model.maintenance import DEADLINE_MARGIN, NOTICE, Address, Campaign, WorkKind
from tpuplan.model.plan import Slice
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.policy import Policy
from tpuplan.placement.timing.calendar import cubes_in
from tpuplan.text.names import fold, natural


@dataclass(eq=False)
class Tenancy:
    """Slices that share a due cube or a gang, and so are interrupted together, once."""

    slices: list[Slice]
    cubes: list[Address]
    ends: float  # of the last of them
    is_protected: bool
    other_pods: list[str]  # to which a lone torus may move whole

    @property
    def priority(self) -> int:
        return max(placed.request.priority for placed in self.slices)


@dataclass
class Wave:
    """`rounds` of service follow its stops."""

    rounds: int
    moves: list[Tenancy] = field(default_factory=list)
    pauses: list[Tenancy] = field(default_factory=list)
    start: float = 0  # the latest that keeps the margin

    @property
    def tenancies(self) -> list[Tenancy]:
        return self.moves + self.pauses


class CampaignPlan:
    """The first wave is what could be stopped now, beside the cubes that are already empty."""

    def __init__(self, occupancy: Occupancy, campaign: Campaign, policy: Policy) -> None:
        self.occupancy, self.campaign, self.width = occupancy, campaign, campaign.at_once
        self.due = [cube for cube in campaign.cubes if occupancy.due[cube] is campaign]
        self.behind = len(campaign.cubes) - len(self.due)  # those that an earlier one has first
        tenancies = list(self._tenancies(policy))
        self.half_stopped = [t for t in tenancies if any(map(_waits_for_service, t.slices))]
        tenancies = [tenancy for tenancy in tenancies if tenancy not in self.half_stopped]
        self.ending = self._ending_in_time(tenancies)
        self._staying = sorted(set(tenancies).difference(self.ending), key=_order)
        occupied = {cube for tenancy in tenancies for cube in tenancy.cubes}
        self.empty = [cube for cube in self.due if cube not in occupied]
        self.waves = self._waves(is_hurried=False)
        if self._finish() > campaign.deadline:
            self.waves = self._waves(is_hurried=True)
        self.earliest_finish = self._finish()
        self._set_starts()

    @property
    def is_pressing(self) -> bool:
        return self.occupancy.time >= self.waves[0].start

    @property
    def protected(self) -> list[Tenancy]:
        return [tenancy for tenancy in self._staying if tenancy.is_protected]

    def to_stop_now(self) -> list[Tenancy]:
        """Nothing more is stopped while the cubes that are empty still wait for people."""
        first = next((wave for wave in self.waves if wave.rounds), self.waves[0])
        return self.half_stopped + (first.tenancies if self.is_pressing else [])

    def _tenancies(self, policy: Policy) -> Iterator[Tenancy]:
        now, due = self.occupancy, set(self.due)
        on_cube, of_gang = defaultdict(list), defaultdict(list)
        for placed in now.slices.values():
            if its := [cube for cube in placed.held if (placed.pod, cube) in due]:
                of_gang[fold(placed.request.name)].append(placed)
                for cube in its:
                    on_cube[placed.pod, cube].append(placed)
        seen: set[str] = set()
        for first in (members[0] for members in of_gang.values()):
            group, cubes = [first] * (first.name not in seen), dict[Address, None]()
            seen.add(first.name)
            for placed in group:  # it grows as it is read
                own = [
                    (placed.pod, c)
                    for c in cubes_in(self.campaign, placed)
                    if (placed.pod, c) in due
                ]
                cubes |= dict.fromkeys(own)
                for other in (
                    *of_gang[fold(placed.request.name)],
                    *(s for c in own for s in on_cube[c]),
                ):
                    group += [other] * (other.name not in seen)
                    seen.add(other.name)
            if group:
                yield Tenancy(
                    group,
                    list(cubes),
                    max(now.sure_end_of(placed.request) for placed in group),
                    not all(policy.may_stop_for_maintenance(placed.request) for placed in group),
                    self._other_pods(group),
                )

    def _other_pods(self, slices: Sequence[Slice]) -> list[str]:
        if len(slices) > 1:
            return []
        spaces = self.occupancy.eligible(self.occupancy.terms_to_move(slices[0]))
        return [space.pod.name for space in spaces if space.pod.name != slices[0].pod]

    def _ending_in_time(self, tenancies: Iterable[Tenancy]) -> list[Tenancy]:
        """Those whose cubes can still be serviced after their time limits, the last first."""
        found, cubes = [], 0
        for tenancy in sorted(tenancies, key=lambda tenancy: -tenancy.ends):
            work = self._rounds(cubes + len(tenancy.cubes)) * self.campaign.length
            if tenancy.ends + work + NOTICE <= self.campaign.deadline:
                found.append(tenancy)
                cubes += len(tenancy.cubes)
        return found

    def _waves(self, *, is_hurried: bool) -> list[Wave]:
        """A slice waits for a wave in which it can move. In a hurry, it pauses instead."""
        spaces = self.occupancy.spaces
        free = Counter({pod: len(s.healthy - s.maintenance_at.keys()) for pod, s in spaces.items()})
        paused = {cube for tenancy in self.half_stopped for cube in tenancy.cubes}
        pool = free + Counter(pod for pod, cube in self.empty if (pod, cube) not in paused)
        waves, taken = list[Wave](), len(self.empty)
        for are_protected in (False, True):
            todo = [tenancy for tenancy in self._staying if tenancy.is_protected == are_protected]
            while todo or not waves:
                waves.append(self._wave(todo, taken, free, pool, is_hurried))
                todo = [tenancy for tenancy in todo if tenancy not in waves[-1].tenancies]
                free, taken = pool.copy(), 0
        return waves

    def _wave(
        self,
        todo: Sequence[Tenancy],
        taken: int,
        free: Counter[str],
        pool: Counter[str],
        is_hurried: bool,
    ) -> Wave:
        """`free` are the clean cubes that its moves can have, and `pool` those of a later wave."""
        wave = Wave(0)
        for tenancy in todo:
            if taken >= self.width:
                break
            # One that is larger than a round has the service to itself, for the shortest pause.
            is_large = len(tenancy.cubes) > self.width and (is_hurried or not taken)
            if taken + len(tenancy.cubes) > self.width and not is_large:
                continue
            if used := _cubes_for_move(tenancy, free):
                wave.moves.append(tenancy)
                free.subtract(used)
                pool.subtract(used)
                pool.update(_cubes_left_by(tenancy, used))
            elif is_hurried or not _cubes_for_move(tenancy, pool) or not taken:
                wave.pauses.append(tenancy)
            else:
                continue
            taken += len(tenancy.cubes)
        wave.rounds = self._rounds(taken)
        return wave

    def _latest_end(self) -> float:
        """Early enough for each later campaign that needs some of the same cubes."""
        end, campaigns = inf, self.occupancy.fleet.campaigns
        for later in reversed(campaigns[campaigns.index(self.campaign) + 1 :]):
            if shared := len(later.cube_set.intersection(self.due)):
                end = min(end, later.deadline) - ceil(shared / later.at_once) * later.allowance
        return min(end, self.campaign.deadline)

    def _set_starts(self) -> None:
        end = self._latest_end()

        def start(rounds: int) -> float:
            return end - DEADLINE_MARGIN - rounds * self.campaign.allowance

        rounds = sum(wave.rounds for wave in self.waves)
        late = (tenancy for tenancy in self.ending if tenancy.ends > start(rounds))
        rounds += self._rounds(sum(len(tenancy.cubes) for tenancy in late))
        for wave in self.waves:
            wave.start = start(rounds)
            rounds -= wave.rounds

    def _finish(self) -> float:
        """If every round took just its time, from now on."""
        now, length = self.occupancy, self.campaign.length
        began = max(
            (now.servicing[cube] for cube in self.due if cube in now.servicing), default=now.time
        )
        done = 0 if self.waves[0].tenancies else min(length, max(0, now.time - began))
        rounds = sum(wave.rounds for wave in self.waves) + self._rounds(self.behind)
        return now.time - done + length * rounds

    def _rounds(self, cubes: int) -> int:
        return ceil(cubes / self.width)


def _waits_for_service(placed: Slice) -> bool:
    return placed.paused_for is WorkKind.CAMPAIGN


def _order(tenancy: Tenancy) -> tuple[object, ...]:
    """What is down goes first. The highest priority goes last, as it may yet end by itself."""
    runs = any(None not in placed.cubes and not placed.paused_for for placed in tenancy.slices)
    return runs, tenancy.priority, -len(tenancy.cubes), natural(tenancy.slices[0].name)


def _cubes_for_move(tenancy: Tenancy, free: Counter[str]) -> Counter[str] | None:
    """By pod, the clean cubes that it would take."""
    in_place = Counter(pod for pod, _ in tenancy.cubes)
    if all(free[pod] >= cubes for pod, cubes in in_place.items()):
        return in_place
    whole = len(tenancy.slices[0].cubes)
    return next((Counter({pod: whole}) for pod in tenancy.other_pods if free[pod] >= whole), None)


def _cubes_left_by(tenancy: Tenancy, used: Counter[str]) -> Counter[str]:
    first = tenancy.slices[0]
    return used if first.pod in used else Counter({first.pod: len(first.cubes)})
