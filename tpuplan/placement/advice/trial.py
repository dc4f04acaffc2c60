"""One remedy, run through the cycle: who comes back, who pays, and that in words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from tpuplan.model.commands import Commands
from tpuplan.model.fleet import Fleet
from tpuplan.model.history import EventKind
from tpuplan.model.plan import Plan, Slice
from tpuplan.placement.advice.plights import Plight, PlightKind, Scene, names_of
from tpuplan.placement.advice.remedy import Remedy
from tpuplan.placement.planner import PlanningRun
from tpuplan.placement.policy import harm
from tpuplan.results.advice import NOBODY_STOPS, Advice, Means
from tpuplan.text.names import natural
from tpuplan.text.times import when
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
        stopped |= {e.slice for e in run.consequences.events if e.event == EventKind.EVICTED}
        self.stopped = [
            placed
            for placed in before.slices
            if placed.name in stopped or placed.request.name in remedy.release
        ]
        back = scene.running - before.running
        self.back = [placed for placed in scene.slices if placed.name in back]

    @property
    def cost(self) -> tuple[object, ...]:
        """A job that ends is worse than one that restarts, and that than any number of repairs."""
        ended = [placed for placed in self.stopped if placed.name not in self.scene.running]
        harms = (harm([_Victim(placed) for placed in its]) for its in (ended, self.stopped))
        return *harms, list(Means).index(self.remedy.action), len(self.remedy.parts)

    def advice(
        self, ends: Sequence[Plight], commands: Commands, starts: Mapping[str, int]
    ) -> Advice:
        """`starts` are the times at which waiting requests should start if nothing is done."""
        sentences = [f"{self._deed()}: {'; '.join(self._gains(ends))}.", self._price()]
        if donors := self._donors():
            sentences.append(f"Good cubes are taken from the broken {listed(donors, 4)}.")
        sentences += (
            f"If you only wait, {plight.name} should start at {when(starts[plight.name])}."
            for plight in ends
            if self.stopped and plight.name in starts
        )
        return Advice(
            self.remedy.action,
            names_of(ends),
            " ".join(sentences),
            self.remedy.commands(commands),
            tuple(dict.fromkeys(map(self._name, self.back))),
            tuple(sorted((placed.name for placed in self.stopped), key=natural)),
            self.remedy.parts,
            sum(placed.shape.chips for placed in self.back),
        )

    def _name(self, placed: Slice) -> str:
        """A gang that starts whole goes by its request's name."""
        request = placed.request
        is_whole = len(self.scene.members[request.name]) == request.count
        return request.name if is_whole and request.name not in self.before.members else placed.name

    def _donors(self) -> list[str]:
        """The broken slices whose good cubes go to a repair."""
        taken = {(s.pod, cube) for s in self.back if s.shape.is_whole_cubes for cube in s.held}
        stay_down = self.before.down & self.scene.down
        slices = (s for s in self.before.slices if s.name in stay_down and s.shape.is_whole_cubes)
        return [s.name for s in slices if any((s.pod, cube) in taken for cube in s.held)]

    def _deed(self) -> str:
        remedy = self.remedy
        if remedy.action in _VERBS:
            return _VERBS[remedy.action]
        if remedy.reopen:
            mend = f", with {listed(remedy.mend, 4)} mended" if remedy.mend else ""
            return f"Reopen {listed(remedy.reopen, 4)}{mend}"
        return f"{remedy.action.capitalize()} {listed(remedy.parts or remedy.release, 4)}"

    def _gains(self, ends: Sequence[Plight]) -> Iterator[str]:
        known, meant = self.before.members, {plight.name for plight in ends}
        back = sorted(self.back, key=lambda placed: placed.request.name not in meant)
        yield from _told((s.name for s in back if s.request.name in known), "comes back")
        yield from _told((self._name(s) for s in back if s.request.name not in known), "starts")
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
            return NOBODY_STOPS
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
