"""From fractions of pods to whole ones, by diving: round a little, solve again, and so on."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import ceil, floor, sqrt

from tpuplan.placement.solver.flow_graph import SlotInPool
from tpuplan.placement.solver.flow_model import Layouts
from tpuplan.placement.solver.flow_relaxation import TOLERANCE, FlowPath, Relaxation

_TRIES = 4  # paths tried at one step, before a lower target is accepted


def rounded(relaxation: Relaxation, target: int) -> Layouts:
    """Layouts for the pods, the surest first."""
    dive = _Dive(relaxation, target)
    while dive.is_solved() and (dive.round_a_gang() or dive.round_paths()):
        pass
    pods = {source: iter(names) for source, names in relaxation.graph.sources.items()}
    return {next(pods[path.source]): path.places for path in dive.taken}


class _Dive:
    def __init__(self, relaxation: Relaxation, target: int) -> None:
        self.relaxation, self.target, self.step = relaxation, target, relaxation.step
        self.taken: list[FlowPath] = []

    def is_solved(self) -> bool:
        if not self.relaxation.reaches(self.target):
            if self.relaxation.value < 0:
                return False
            self.target = floor(self.relaxation.value / self.step + TOLERANCE) * self.step
            return self.relaxation.reaches(self.target)
        return True

    def round_a_gang(self) -> bool:
        """Gangs go first: part of one is worth nothing, so its room would be wasted."""
        for variable in self.relaxation.gangs:
            value = variable.solution_value()
            if abs(value - round(value)) > TOLERANCE:
                reached = {}
                for count in floor(value), ceil(value):
                    variable.SetBounds(count, count)
                    if self.relaxation.reaches(self.target):
                        return True
                    reached[count] = self.relaxation.value
                best = max(reached, key=reached.__getitem__)
                variable.SetBounds(best, best)
                return True
        return False

    def round_paths(self) -> bool:
        """Take the whole pods of every path; or, if there are none, one more of some path."""
        paths = self.relaxation.paths
        shares = {
            path: pods.solution_value() - self.relaxation.taken[path]
            for path, pods in paths.items()
        }
        used = sorted((p for p in shares if shares[p] > TOLERANCE), key=lambda p: -shares[p])
        whole = [path for path in used for _ in range(floor(shares[path] + TOLERANCE))]
        for path in whole or self._best_of(self._candidates(used)):
            self.relaxation.take(path, 1)
            self.taken.append(path)
        return bool(used)

    def _candidates(self, used: Sequence[FlowPath]) -> Iterator[FlowPath]:
        """First, paths made of the tori still to place, the most awkward of them for choice.

        The relaxation's own paths repeat a few sizes, and leave an odd lot for the last pods.
        """
        relaxation = self.relaxation
        supplied = Counter(place for path in self.taken for place in path.places)
        tori = [
            place
            for place, count in relaxation.tori.items()
            for _ in range(round(count.solution_value()) - supplied[place])
        ]
        worth = {place: price + _awkwardness(place) for place, price in relaxation.worth().items()}
        for source in list(dict.fromkeys(path.source for path in used))[:_TRIES]:
            yield FlowPath(source, tuple(relaxation.graph.longest_path_among(source, tori, worth)))
        yield from used[:_TRIES]

    def _best_of(self, paths: Iterable[FlowPath]) -> list[FlowPath]:
        reached = {}
        for path in paths:
            self.relaxation.take(path, 1)
            is_enough = self.relaxation.reaches(self.target, may_give_up=True)
            reached[path] = self.relaxation.value
            self.relaxation.take(path, -1)
            if is_enough:
                break
        return sorted(reached, key=lambda path: -reached[path])[:1]


def _awkwardness(place: SlotInPool) -> float:
    """Small beside a price, which is in chips."""
    slot = place[0]
    return slot.need.cubes * (2 - slot.need.resilient) * sqrt(slot.need.cubes / len(slot.eligible))
