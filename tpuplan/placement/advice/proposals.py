"""What might end a plight, worked out from counts of room alone. A trial then judges it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

from tpuplan.model.fleet import State
from tpuplan.model.maintenance import address_text
from tpuplan.model.plan import Slice
from tpuplan.model.request import Request
from tpuplan.model.shape_names import shape_of_chips
from tpuplan.model.tolerance import tolerance_of
from tpuplan.placement.advice.plights import Plight, PlightKind, Scene
from tpuplan.placement.advice.remedy import Remedy
from tpuplan.placement.explain.parts_to_mend import UNKNOWN_LINK, PartsToMend
from tpuplan.placement.greedy.victims import Tenant, Victims
from tpuplan.placement.inventory.eligibility import exclusion, standing_exclusion
from tpuplan.placement.inventory.free_counts import need_of
from tpuplan.placement.inventory.free_cubes import FreeCubes
from tpuplan.placement.inventory.occupancy import first_fit
from tpuplan.placement.policy import harm, is_protected, outranks
from tpuplan.placement.timing.maintaining import with_kept_cubes_shut
from tpuplan.results.advice import Means
from tpuplan.text.names import natural
from tpuplan.topology.cube import CUBE_CHIPS

_MOST_MOVES = 16
_PODS_FOR_VICTIMS = 8  # those with the most free chips, as the walk for victims is slow
_FOR_ROOM = Means.MEND, Means.SERVICE, Means.PREEMPT, Means.RELEASE, Means.MOVE, Means.REOPEN
ACTIONS = {
    PlightKind.BROKEN: _FOR_ROOM,
    PlightKind.WAITING: (Means.ALLOCATE, *_FOR_ROOM),
    PlightKind.DRAIN: (Means.MEND, Means.FORCE, Means.SERVICE, Means.RELEASE),
    PlightKind.MAINTENANCE: (Means.SERVICE, Means.FORCE, Means.RELEASE),
}


class _Want(NamedTuple):
    """Room for a request in some pods."""

    request: Request
    spaces: list[FreeCubes]
    own: frozenset[tuple[str, str]] = frozenset()  # the cubes that it has lost


class Proposer:
    def __init__(self, scene: Scene, plight: Plight) -> None:
        self.scene, self.now, self.plight = scene, scene.now, plight

    def propose(self, action: Means) -> Remedy | None:
        request = self.plight.request
        if action is Means.SERVICE:
            ready = tuple(sorted(self.now.servicing, key=lambda cube: natural(address_text(cube))))
            return Remedy(action, serviced=ready) if ready else None
        if not request:
            return None
        match action:
            case Means.ALLOCATE:
                return None if self.plight.leads else Remedy(queue=True)
            case Means.MEND:
                return self._mend()
            case Means.REOPEN:
                return self._reopen()
            case Means.FORCE:
                return self._force(request)
            case Means.PREEMPT:
                may = request.preempts and self._victims(request.priority, by_hand=False)
                return Remedy(action, preempt=True) if may else None
            case Means.MOVE:
                return self._move()
            case _:
                return self._release(request)

    def _mend(self) -> Remedy | None:
        if not (parts := self._switches()):
            in_tori = {
                (s.pod, c) for s in self.scene.slices if s.shape.is_whole_cubes for c in s.held
            }
            ways = (
                PartsToMend(in_tori, want.own).cheapest(want.request, want.spaces)
                for want in self._wants()
            )
            best = min((w for w in ways if w and w.parts), key=lambda w: w.cost, default=None)
            if not best:
                return None
            parts = tuple(dict.fromkeys(part.removeprefix(UNKNOWN_LINK) for part in best.parts))
            small = (s for s in self.scene.slices if best.vacate and not s.shape.is_whole_cubes)
            moves = sum(f"{s.pod}/{s.cubes[0]}" in best.vacate for s in small)
            return self._as_it_may(Remedy(Means.MEND, parts, moves=moves))
        return Remedy(Means.MEND, parts)

    def _reopen(self) -> Remedy | None:
        """Every idle cube that a person has closed. The search drops those that go unused."""
        pods = {space.pod.name: space for want in self._wants() for space in want.spaces}
        closed = [
            (space.pod, cube)
            for space in pods.values()
            if not space.pod.manager  # its cluster says what is closed
            for cube in space.pod.cubes
            if cube.state in (State.CORDONED, State.DRAINING) and not space.taken[cube.name]
        ]
        mend = (f.address for pod, cube in closed for f in pod.failures_of(cube.name) if f.chips)
        reopen = tuple(f"{pod.name}/{cube.name}" for pod, cube in closed)
        return Remedy(Means.REOPEN, tuple(mend), reopen) if closed else None

    def _switches(self) -> tuple[str, ...]:
        """Those that keep it from running on the cubes that it has. One may do, if it bears any."""
        for placed in self._broken():
            pod = self.now.spaces[placed.pod].pod
            bears_some = tolerance_of(placed.request).runs_degraded
            if pod.switches_down and (None not in placed.cubes or not bears_some):
                fullest = max("xyz", key=[name[0] for name in pod.switches_down].count)
                names = [name for name in pod.switches_down if name[0] == fullest][:1]
                return tuple(
                    f"{pod.name}/{n}" for n in (names if bears_some else pod.switches_down)
                )
        return ()

    def _force(self, request: Request) -> Remedy | None:
        if not is_protected(request):
            return None
        return self._as_it_may(Remedy(Means.FORCE, force=True))

    def _as_it_may(self, remedy: Remedy) -> Remedy:
        """A protected slice leaves a draining cube only by name."""
        request = self.plight.request
        if self.plight.kind is PlightKind.DRAIN and request and is_protected(request):
            return replace(remedy, heal=(self.plight.name,), force=True)
        return remedy

    def _move(self) -> Remedy | None:
        if whole := [placed.name for placed in self._broken() if None not in placed.cubes]:
            request = self.plight.request
            return Remedy(Means.MOVE, heal=tuple(whole), force=bool(request and request.protected))
        ways = (way for way in self._ways(inf, by_hand=False) if self._can_make_way(*way))
        moves = min((len(victims) for _, victims in ways), default=0)
        return Remedy(Means.MOVE, moves=moves) if 0 < moves <= _MOST_MOVES else None

    def _can_make_way(self, want: _Want, victims: Sequence[Tenant]) -> bool:
        """Whether they would find other places. The solver is slow to prove that they would not."""
        now = self.now.copy()
        leaving = [now.remove(str(tenant.name)) for tenant in victims]
        for space in want.spaces:
            now.spaces[space.pod.name].reserve = space.reserve
        asks = [(want.request, [now.spaces[s.pod.name] for s in want.spaces])] * want.request.count
        asks += [(now.terms_to_move(placed), list(now.spaces.values())) for placed in leaving]
        for number, (request, spaces) in enumerate(asks):
            if not (found := first_fit(request, spaces)):
                return False
            now.add(now.new_slice(f"/{number}", request, *found))
        return True

    def _release(self, request: Request) -> Remedy | None:
        """Nobody is released for a lower priority. What stands in the way may go itself."""
        victims = self._victims(request.priority + 1, by_hand=True)
        if not victims and self.plight.kind is PlightKind.WAITING:
            victims = self._broken_in_the_way(request)
        names = tuple(dict.fromkeys(str(tenant.gang) for tenant in victims))
        if self.plight.kind in (PlightKind.DRAIN, PlightKind.MAINTENANCE) and not request.workload:
            itself = [
                self._tenant(placed, 0) for placed in self.scene.members.get(request.name, ())
            ]
            if not victims or (not request.protected and harm(itself) <= harm(victims)):
                return Remedy(Means.RELEASE, release=(request.name,), force=request.protected)
        return self._as_it_may(Remedy(Means.RELEASE, release=names)) if names else None

    def _broken_in_the_way(self, request: Request) -> Sequence[Tenant]:
        """The room that is held for their repair hides what their going would free."""
        pods = {space.pod.name for want in self._wants() for space in want.spaces}
        ways = (
            [self._tenant(placed, 0) for placed in members]
            for members in self.scene.members.values()
            if any(s.name in self.scene.down and s.pod in pods for s in members)
            if outranks(request.priority + 1, members[0].request.priority)
            if not (is_protected(members[0].request) or members[0].request.workload)
        )
        return min(ways, key=harm, default=())

    def _victims(self, above: float, *, by_hand: bool) -> Sequence[Tenant]:
        """The cheapest whose going makes room, among the priorities below this one."""
        return min((its for _, its in self._ways(above, by_hand=by_hand)), key=harm, default=())

    def _ways(self, above: float, *, by_hand: bool) -> Iterator[tuple[_Want, list[Tenant]]]:
        """With no bound on their priority they are to move, and then only their size matters."""
        request = self.plight.request
        tenants = [
            self._tenant(placed, 0 if by_hand else len(members) - placed.request.least)
            for name, members in self.scene.members.items()
            if request and name != request.name and outranks(above, members[0].request.priority)
            if not (is_protected(members[0].request) or (by_hand and members[0].request.workload))
            for placed in members
        ]
        if above == inf:
            movable = (tenant for tenant in tenants if tenant.name in self.scene.running)
            tenants = [tenant._replace(priority=0, gang=tenant.name) for tenant in movable]
        for want in self._wants() if tenants else ():
            asked, count = want.request, want.request.count
            usable = (s for s in want.spaces if not exclusion(asked, s.pod, s.switches_down))
            roomiest = sorted(usable, key=lambda space: -space.room().chips)
            chosen = roomiest[: _PODS_FOR_VICTIMS * count]
            if victims := Victims(tenants).cheapest(need_of(asked), count, chosen):
                yield want, victims

    def _tenant(self, placed: Slice, slack: int) -> Tenant:
        terms = placed.request.name, slack, placed.request.priority, placed.shape.chips
        return Tenant(placed.name, *terms, placed.pod, placed.held, placed.mask)

    def _broken(self) -> list[Slice]:
        members = self.scene.members.get(self.plight.name, ())
        is_broken = self.plight.kind is PlightKind.BROKEN
        return [placed for placed in members if is_broken and placed.name in self.scene.down]

    def _wants(self) -> Iterator[_Want]:
        """Any one of these would do, or would be the next step for a gang."""
        plight, now = self.plight, self.now
        if plight.kind is PlightKind.WAITING and plight.request:
            request = replace(plight.request, count=plight.request.least, min_count=None)
            groups: dict[object, list[FreeCubes]] = {}
            for space in with_kept_cubes_shut(now).spaces.values():
                if not standing_exclusion(request, space.pod):
                    groups.setdefault(request.count > 1 and space.pod.gang_domain, []).append(space)
            yield from (_Want(request, spaces) for spaces in groups.values())
        elif plight.kind is PlightKind.DRAIN and plight.name in self.scene.draining:
            yield from self._to_mend_or_move([now.slices[plight.name]])
        elif broken := self._broken():
            yield from self._to_mend_or_move([now.slices[placed.name] for placed in broken])

    def _to_mend_or_move(self, slices: list[Slice]) -> Iterator[_Want]:
        """Cubes in their own pod, or else a whole place in another. Both may take spares."""
        first, now = slices[0], self.now
        here = [placed for placed in slices if placed.pod == first.pod]
        terms = replace(now.terms_to_move(first), cubes=(), origin=None)
        home = _with_spares(now.spaces[first.pod])
        if tolerance_of(terms).runs_degraded:
            home.switches_down = 0
        lost = frozenset((s.pod, entry.cube) for s in here for entry in s.lost)
        leaving = self.scene.draining if self.plight.kind is PlightKind.DRAIN else {}
        lacking = sum(s.cubes.count(None) + len(leaving.get(s.name, ())) for s in here)
        if lacking and first.shape.is_whole_cubes:
            cubes = replace(terms, shape=shape_of_chips(CUBE_CHIPS), count=lacking)
            yield _Want(cubes, [home], lost)
        elif lacking:
            yield _Want(replace(terms, count=lacking), [home], lost)
        others = (space for space in now.eligible(terms) if space.pod.name != first.pod)
        yield _Want(terms, list(map(_with_spares, others)))


def _with_spares(space: FreeCubes) -> FreeCubes:
    space = space.copy()
    space.reserve = 0
    return space
