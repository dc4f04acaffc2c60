"""Placing requests and repairs with the solver, disturbing running slices only within a budget."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from tpuplan.model.fleet import State
from tpuplan.model.history import Happening
from tpuplan.model.options import Options
from tpuplan.model.plan import Slice, SolverReport, by_request
from tpuplan.model.request import Request
from tpuplan.placement.inventory.free_cubes import FreeCubes
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.journal import Journal
from tpuplan.placement.repair.swap_cubes import graft, moved_to
from tpuplan.placement.solver.assignment import carry_out
from tpuplan.placement.solver.instance import DisruptionBudget, Instance
from tpuplan.placement.solver.move_bound import cubes_moves_can_free
from tpuplan.placement.solver.objectives import disturbance
from tpuplan.placement.solver.packing import Packing
from tpuplan.placement.solver.search import best_packing
from tpuplan.text.names import natural
from tpuplan.topology.cube import CUBE_CHIPS, EDGE
from tpuplan.topology.shape import Shape
from tpuplan.topology.wiring import Wiring

_STAND_IN = "/repair"  # no request can have this name


class Admission:
    def __init__(self, occupancy: Occupancy, options: Options, journal: Journal) -> None:
        self.occupancy = occupancy
        self.options = options
        self.moves_left = options.max_moves
        self.evicted: list[Slice] = []
        self.journal = journal
        self.has_disturbed = False
        self.passed_over: dict[str, None] = {}  # protected requests that were otherwise fair game
        self._spares: dict[str, int] = {}
        self._count_spares()

    def place(self, requests: Sequence[Request], *, may_disturb: bool = True) -> SolverReport:
        """Place what is missing of each request, or leave it as it is."""
        self._count_spares()
        if not requests:
            return SolverReport()
        top = max(request.priority for request in requests)
        budget = self._budget(top) if may_disturb else DisruptionBudget()
        packing, report = best_packing(
            Instance(self.occupancy, requests, budget), self.options.effort
        )
        before = set(self.occupancy.slices)
        self._carry_out(packing)
        newcomers = [s for name, s in self.occupancy.slices.items() if name not in before]
        self._blame(packing, newcomers)
        return report

    def reprieve(self) -> None:
        """Put back what was evicted from cubes that nobody took after all, if enough of it runs."""
        by_priority = sorted(self.evicted, key=lambda placed: -placed.request.priority)
        for members in by_request(by_priority).values():
            request = members[0].request
            back = [placed for placed in members if self._put_back(placed)]
            is_enough = len(self.occupancy.members(request)) >= request.least
            for placed in back:
                if is_enough:
                    self.evicted.remove(placed)
                    self.journal.strike_last(placed.name)
                else:
                    self.occupancy.remove(placed.name)

    def _put_back(self, placed: Slice) -> bool:
        space = self.occupancy.spaces[placed.pod]
        if None in placed.cubes or any(space.taken[cube] & placed.mask for cube in placed.held):
            return False
        # Its cubes may stand in for spares that a newcomer took.
        taken = len(space.healthy.intersection(placed.held))
        if taken and len(space.healthy) - taken < self._spares[placed.pod]:
            return False
        self.occupancy.add(placed)
        return True

    def _count_spares(self) -> None:
        """Only a repair may use one, so a pod must end with the fewest that it has had."""
        for pod, space in self.occupancy.spaces.items():
            self._spares[pod] = min(self._spares.get(pod, space.pod.spares), len(space.healthy))

    def repair(self, name: str) -> bool:
        """Evict or move others so that a broken slice runs, in its pod or whole in another."""
        placed = self.occupancy.slices[name]
        if not (packing := self.room_to_repair(name)):
            return False
        self._carry_out(packing)
        room = self.occupancy.remove(_STAND_IN)
        if room.pod == placed.pod:
            repaired = replace(graft(placed, room.held), origin=room.origin)
        else:
            repaired = moved_to(placed, room.pod, (tuple(room.held), room.origin))
        self.occupancy.update(repaired)
        self._blame(packing, [repaired])
        return True

    def room_to_repair(self, name: str) -> Packing | None:
        """The least disturbance that would do. It changes nothing."""
        placed = self.occupancy.slices[name]
        budget = self._budget(placed.request.priority, spare=[name])
        if not budget.evictable and not budget.movable:
            return None
        home = self.occupancy.spaces[placed.pod]
        whole = replace(self.occupancy.terms_to_move(placed), name=_STAND_IN)
        lost = placed.cubes.count(None)
        part = replace(whole, shape=Shape(EDGE, EDGE, EDGE * lost), wiring=Wiring.REGULAR)
        others = [space for space in self.occupancy.eligible(whole) if space is not home]
        ways = (part if placed.shape.is_whole_cubes else whole, [home]), (whole, others)
        packings = [found for way in ways if (found := self._room_for(*way, budget))]
        return min(packings, key=disturbance, default=None)

    def _room_for(
        self, request: Request, spaces: Sequence[FreeCubes], budget: DisruptionBudget
    ) -> Packing | None:
        if not budget.evictable and request.chips // CUBE_CHIPS > cubes_moves_can_free(
            self.occupancy, budget
        ):
            return None
        instance = Instance(
            self.occupancy, [request], budget, spares=True, eligible=lambda _: spaces
        )
        packing = best_packing(instance, self.options.effort)[0]
        return packing if packing.admitted else None

    def _budget(self, priority: int, spare: Collection[str] = ()) -> DisruptionBudget:
        if not self.options.preempt and not self.moves_left:
            return DisruptionBudget()
        names = sorted((name for name in self.occupancy.slices if name not in spare), key=natural)
        running = [self.occupancy.slices[name] for name in names]
        # A gang is evicted whole, so one member that is spared keeps the others.
        kept = {s.request.name for s in running if s.name in self.options.spared}
        running = [placed for placed in running if placed.name not in self.options.spared]
        lower = [s for s in running if self.options.preempt and s.request.priority < priority]
        evictable = [placed for placed in lower if placed.request.name not in kept]
        movable = [s for s in running if self.moves_left and self._may_move(s)]
        self.passed_over |= {
            s.request.name: None for s in evictable + movable if s.request.protected
        }
        return DisruptionBudget(
            tuple(placed for placed in evictable if not placed.request.protected),
            tuple(placed for placed in movable if not placed.request.protected),
            min(self.moves_left, len(movable)),  # the solver's integers have 64 bits
        )

    def _may_move(self, placed: Slice) -> bool:
        pod = self.occupancy.spaces[placed.pod].pod
        states = {pod.state_of(cube) for cube in filter(None, map(pod.cube, placed.held))}
        return None not in placed.cubes and State.CORDONED not in states

    def _carry_out(self, packing: Packing) -> None:
        self.evicted += carry_out(packing)
        self.moves_left -= len(packing.moved)
        self.has_disturbed |= bool(packing.displaced)

    def _blame(self, packing: Packing, newcomers: Sequence[Slice]) -> None:
        for name in packing.displaced:
            was = packing.instance.displaceable[name]
            # The newcomer on its old cubes, if there is one; its gang or a chain of moves if not.
            heir = min(
                newcomers,
                key=lambda s: (
                    name in packing.evicted and s.request.priority <= was.request.priority,
                    s.pod != was.pod,
                    not set(s.held) & set(was.held),
                    natural(s.name),
                ),
                default=None,
            )
            fate = "preempted" if name in packing.evicted else "moved to make room"
            happening = Happening.EVICTED if name in packing.evicted else Happening.MOVED
            whose = heir.request.name if heir else None
            self.journal.record(
                name, happening, f"{fate} for {whose}" if whose else fate, heir=whose
            )
