"""The cubes under a pod's running slices that have a failure which is news."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from tpuplan.model.fleet import Fibre, Fleet, Pod
from tpuplan.model.holding import failed_as, on_its_block, report_on
from tpuplan.model.plan import Slice, SliceState
from tpuplan.placement.inventory.assess import assessed
from tpuplan.placement.inventory.diagnose import diagnose


def marks_in(fleet: Fleet) -> dict[str, set[str]]:
    """By pod, all that is said to be wrong with its cubes."""
    return {
        pod.name: {
            mark
            for cube in pod.cubes
            if cube.name not in pod.untroubled
            for mark in _marks(pod, cube.name)
        }
        for pod in fleet.pods
    }


def _marks(pod: Pod, name: str, ignored_chips: int = 0) -> Iterator[str]:
    failures = pod.failures_of(name)
    yield from (f"{f.part} {f.address}" for f in failures if not f.chips & ignored_chips)
    if (cube := pod.cube(name)) and pod.has_unknown_link(cube):
        yield f"degraded {pod.name}/{name}"


class PodTroubles:
    """A failure that the plan has yet to follow is always news; another, unless it is `known`."""

    def __init__(
        self, pod: Pod, slices: Sequence[Slice], ours: Collection[str], known: set[str]
    ) -> None:
        self.pod = pod
        self.running: dict[str, int] = {}  # chips, by slice
        self.cubes: dict[str, dict[str, int]] = {}  # each with the slices that it takes down
        self.confirmed: defaultdict[str, int] = defaultdict(int)  # chips of failed Slices, by cube
        slices = [on_its_block(pod, s) for s in slices if s.can_run]
        for placed in slices:
            if failed_as(pod, placed):
                for cube in placed.held:
                    self.confirmed[cube] |= placed.mask
            elif pod.slices is None or report_on(pod, placed):
                self.running[placed.name] = placed.shape.chips
        for placed in slices:
            is_touched = pod.switches_down or not pod.untroubled.issuperset(placed.held)
            if is_touched and placed.name in self.running:
                self._add(placed, ours, known)

    def _add(self, placed: Slice, ours: Collection[str], known: set[str]) -> None:
        diagnosis, now = diagnose(self.pod, ours, placed), assessed(placed, self.pod)
        troubled = {*diagnosis.lost, *self._losing_circuits(placed, now)}
        for cube in placed.held:
            marks = _marks(self.pod, cube, self.confirmed.get(cube, 0))
            if cube in troubled or not known.issuperset(marks):
                stops = self.cubes.setdefault(cube, {})
                is_fatal = cube in diagnosis.lost or cube in diagnosis.at_risk
                if is_fatal or now.state is SliceState.BROKEN:
                    stops[placed.name] = placed.shape.chips

    def _losing_circuits(self, was: Slice, now: Slice) -> Iterator[str]:
        """Slices are built to outlive one dead switch, so that counts only where one does not."""
        gone, down = set(now.left_out) - set(was.left_out), self.pod.switches_down
        counts_switches = len(down) > 1 or now.state is SliceState.BROKEN
        for switch in {fibre.switch for fibre in gone}:
            for cube, other in was.joints(switch):
                ends = Fibre(cube, switch, "+"), Fibre(other, switch, "-")
                for end in ends if ends[0] in gone else ():
                    if end in self.pod.bad_fibres or (switch in down and counts_switches):
                        yield end.cube
