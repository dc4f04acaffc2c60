"""One remedy, run through the cycle: who comes back, who pays, and that in words."""

from collections.abc import Iterable, Iterator, Sequence

from tpuplan.model.commands import Commands
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan, Slice
from tpuplan.placement.advice.plights import Plight, PlightKind, Scene
from tpuplan.placement.advice.remedy import Remedy
from tpuplan.placement.planner import PlanningRun
from tpuplan.placement.policy import harm
from tpuplan.results.advice import Advice, Means
from tpuplan.text.names import natural
from tpuplan.text.words import counted, listed, owned

_VERBS = {
    Means.ALLOCATE: "Run allocate",
    Means.MOVE: "Move slices",
    Means.FORCE: "Overrule protection",
    Means.PREEMPT: "Preempt",
}


class RemedyTrial:
    def __init__(self, fleet: Fleet, plan: Plan, time: int, remedy: Remedy, before: Scene) -> None:
        self.remedy, self.before = remedy, before
        run = PlanningRun(remedy.marked(fleet), None, plan, remedy.options(time))
        self.scene = scene = Scene(run.found.occupancy, run.slices)
        stopped = {stop.name for stop in run.consequences.stops} & before.running
        self.stopped = [
            placed
            for placed in before.slices
            if placed.name in stopped or placed.request.name in remedy.release
        ]
        self.back = [s for s in scene.slices if s.name in scene.running - before.running]

    @property
    def cost(self) -> tuple[object, ...]:
        """A job that ends is worse than one that restarts, and that than any number of repairs."""
        ended = [placed for placed in self.stopped if placed.name not in self.scene.running]
        harms = (harm([_Victim(placed) for placed in its]) for its in (ended, self.stopped))
        return *harms, list(Means).index(self.remedy.action), len(self.remedy.parts)

    def advice(self, ends: Sequence[Plight], commands: Commands) -> Advice:
        known = self.before.members
        restores = (s.name if s.request.name in known else s.request.name for s in self.back)
        gains = "; ".join(self._gains(ends))
        return Advice(
            self.remedy.action,
            tuple(dict.fromkeys(plight.name for plight in ends)),
            f"{self._deed()}: {gains}. {self._price()}",
            self.remedy.commands(commands),
            tuple(dict.fromkeys(restores)),
            tuple(sorted((placed.name for placed in self.stopped), key=natural)),
            self.remedy.parts,
            sum(placed.shape.chips for placed in self.back),
        )

    def _deed(self) -> str:
        remedy = self.remedy
        if remedy.action in _VERBS:
            return _VERBS[remedy.action]
        return f"{remedy.action.capitalize()} {listed(remedy.parts or remedy.release, 4)}"

    def _gains(self, ends: Sequence[Plight]) -> Iterator[str]:
        known, meant = self.before.members, {plight.name for plight in ends}
        back = sorted(self.back, key=lambda placed: placed.request.name not in meant)
        yield from _told((s.name for s in back if s.request.name in known), "comes back")
        yield from _told((s.request.name for s in back if s.request.name not in known), "starts")
        drains = [plight.name for plight in ends if plight.kind is PlightKind.DRAIN]
        for placed in (placed for placed in self.before.slices if placed.name in drains):
            cubes = (f"{placed.pod}/{cube}" for cube in self.before.draining[placed.name])
            yield f"{placed.name} is off {listed(cubes, 3)}"
        for plight in (plight for plight in ends if plight.kind is PlightKind.MAINTENANCE):
            in_the_way = f"{plight.name} is out of the way of maintenance"
            yield in_the_way if plight.request else f"the campaign on {plight.name} is on time"

    def _price(self) -> str:
        fates: dict[str, list[str]] = {}
        paused = {placed.name for placed in self.scene.slices if placed.paused_for}
        for placed in self.stopped:
            if placed.request.name in self.remedy.release:
                fate = "ends"
            elif placed.name in self.scene.running:
                fate = "restarts"
            else:
                fate = "pauses" if placed.name in paused else "waits"
            fates.setdefault(fate, []).append(owned(placed.name, placed.request.owner))
        if not fates:
            return "Nobody stops."
        told = "; ".join(text for fate, names in fates.items() for text in _told(names, fate))
        chips = counted(sum(placed.shape.chips for placed in self.stopped), "chip")
        filed = any(
            s.request.name in self.remedy.release and not s.request.ad_hoc for s in self.stopped
        )
        return (
            f"It stops {chips}: {told}." + " Take what ends out of its requests file too." * filed
        )


class _Victim:
    def __init__(self, placed: Slice) -> None:
        self.priority, self.chips = placed.request.priority, placed.shape.chips


def _told(names: Iterable[str], verb: str) -> Iterator[str]:
    """`verb` is in the singular."""
    if found := list(dict.fromkeys(names)):
        first, space, rest = verb.partition(" ")
        yield f"{listed(found, 4)} {verb if len(found) == 1 else first[:-1] + space + rest}"
