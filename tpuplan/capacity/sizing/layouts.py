"""The fewest cubes found that run a demand with some confidence, with switches and without.

A layout of dedicated pods or blocks comes first, since its chance needs no sampling. Then smaller
ones are tried, in which any slice may go to any pod.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

from tpuplan.capacity.availability import slice_counts
from tpuplan.capacity.racks import rack_of
from tpuplan.capacity.sizing.bound import least_chance_in_one_pod, lower_bound
from tpuplan.capacity.sizing.dedicated import Dedicated
from tpuplan.capacity.sizing.demand import Demand
from tpuplan.model import limits
from tpuplan.model.reliability import Availability
from tpuplan.results.sizing import Basis, Layout
from tpuplan.topology.cube import CUBE_CHIPS, Point

Pods = tuple[int, ...]  # the cubes in each
_MORE_PODS_TRIED = 2
_MORE_IF_SWITCHES_FAIL = 6
_TO_CHOOSE_A_RACK = 2048  # samples
_FEW_PODS = 30  # in more, other racks and single cubes are lost in the error of the samples


def full_pods(cubes: int, pod_cubes: int) -> Pods:
    """Full pods, and one for the remainder."""
    pods, rest = divmod(cubes, pod_cubes)
    return (pod_cubes,) * pods + (rest,) * bool(rest)


def even_pods(cubes: int, pods: int) -> Pods:
    each, larger = divmod(cubes, pods)
    return (each + 1,) * larger + (each,) * (pods - larger) * bool(each)


@dataclass(frozen=True)
class Sizer:
    demand: Demand
    max_cubes: int
    parts: Availability
    confidence: float
    seed: int = 0

    @cached_property
    def lower_bound(self) -> int:
        return lower_bound(self.demand, self.parts, self.confidence)

    def switched(self) -> Layout | None:
        dedicated = self._dedicated.switched(self.demand.whole_slices(), self.confidence)
        best = dedicated and self._shared(dedicated)
        best = self.improved(best, partial(full_pods, pod_cubes=self.max_cubes), self.judge)
        if best and best.cubes > self.lower_bound:
            # Pods that are not full do better where their last cubes would be left over.
            for pods in self._numbers_of_pods(best, dedicated or best):
                most = pods * self.max_cubes
                best = self.improved(best, partial(even_pods, pods=pods), self.judge, most)
        if best and best.basis is not Basis.EXACT:
            best = self.judge(best.cubes_per_pod, final=True) or best
        return self._certain(best)

    def _numbers_of_pods(self, best: Layout, dedicated: Layout) -> list[int]:
        least = -(-self.lower_bound // self.max_cubes)
        more = _MORE_IF_SWITCHES_FAIL if self.parts.switch < 1 else 0
        beyond = range(best.pods, best.pods + _MORE_PODS_TRIED + 1)
        return sorted({*range(least, least + more + 1), *beyond, dedicated.pods})

    def static(self) -> Layout | None:
        if all(alike.cubes == 1 for alike in self.demand.tori):  # nothing joins two cubes
            return replace(self, parts=replace(self.parts, switch=1)).switched()
        best = self._dedicated.static(self.demand.whole_slices(), self.confidence)
        if best and (any(self.demand.meshes) or not self.demand.is_resilient):
            best = replace(best, basis=Basis.BOUND)
        for rack_for in self._ways_to_rack():
            judge = partial(self._judge_static, rack_for=rack_for)
            found = self.improved(best, partial(full_pods, pod_cubes=self.max_cubes), judge)
            if found and found is not best:
                best = judge(found.cubes_per_pod, final=True) or found
            if not best or best.pods > _FEW_PODS:
                break
        return self._certain(best)

    def chance(self, pods: Sequence[int], samples: int | None) -> Layout:
        if (exact := self.exact_chance(pods)) is not None:
            return Layout(tuple(pods), exact)
        from tpuplan.capacity.sizing.sampling.judging import sampled
        from tpuplan.capacity.sizing.sampling.switched import switched_trial

        return sampled(switched_trial(self.demand, pods, self.parts), pods, self.seed, samples)

    def static_chance(self, pods: Sequence[int], samples: int | None) -> Layout:
        """Racked in the way that does best on a few other samples."""
        if all(alike.cubes == 1 for alike in self.demand.tori):
            return replace(self, parts=replace(self.parts, switch=1)).chance(pods, samples)
        from tpuplan.capacity.sizing.sampling.judging import sampled, tally
        from tpuplan.capacity.sizing.sampling.static import static_trial

        ways = dict.fromkeys(tuple(map(rack_for, pods)) for rack_for in self._ways_to_rack())
        trials = (static_trial(self.demand, pods, racks, self.parts) for racks in ways)
        best = max(trials, key=lambda trial: tally(trial, self.seed + 1, _TO_CHOOSE_A_RACK))
        return sampled(best, pods, self.seed, samples)

    def _ways_to_rack(self) -> list[Callable[[int], Point]]:
        """As a full pod, filled layer by layer; near-cubic; or as a stack of the largest slice."""
        x, y, _ = self.demand.tori[0].grid

        def stack(cubes: int) -> Point:
            short, middle, long = sorted((x, y, -(-cubes // (x * y))))
            return short, middle, long

        return [lambda _: rack_of(self.max_cubes), rack_of, stack]

    def _certain(self, layout: Layout | None) -> Layout | None:
        """If nothing can fail, every sample was the same one."""
        is_sure = self.parts == Availability(1)
        return Layout(layout.cubes_per_pod, 1.0) if layout and is_sure else layout

    @property
    def _dedicated(self) -> Dedicated:
        return Dedicated(self.max_cubes, self.parts, self.demand.is_resilient)

    def _shared(self, dedicated: Layout) -> Layout:
        """The same hardware, once slices may go to any pod."""
        pods = tuple(sorted(dedicated.cubes_per_pod, reverse=True))
        if (exact := self.exact_chance(pods)) is not None:
            return Layout(pods, exact)
        return Layout(pods, dedicated.probability, Basis.BOUND)

    def improved(
        self,
        best: Layout | None,
        pods_of: Callable[[int], Pods],
        judge: Callable[[Pods], Layout | None],
        most: int = limits.CUBES,
    ) -> Layout | None:
        """The best of one kind of layout, if that has fewer cubes than the best so far."""
        most = min(most, limits.PODS * self.max_cubes, best.cubes - 1 if best else most)
        layout = cache(lambda cubes: judge(pods_of(cubes)))
        if most < self.lower_bound or not layout(most):
            return best
        short = self.lower_bound - 1
        while most - short > self._resolution(most):
            # Most answers lie near the bound, where a layout that falls short shows it quickly.
            cubes = min((short + most) // 2, 2 * short - self.lower_bound + 2)
            short, most = (short, cubes) if layout(cubes) else (cubes, most)
        return layout(most)

    def _resolution(self, cubes: int) -> int:
        """In very many pods, one cube moves the chance by less than the samples can show."""
        return 1 if cubes <= 2 * _FEW_PODS * self.max_cubes else 1 + cubes // 1000

    def judge(self, pods: Pods, *, final: bool = False) -> Layout | None:
        if (exact := self.exact_chance(pods)) is not None:
            return Layout(pods, exact) if exact >= self.confidence else None
        if len(pods) == 1 and not final:
            least = least_chance_in_one_pod(self.demand, self.parts, pods[0])
            if least >= self.confidence:
                return Layout(pods, least, Basis.BOUND)
        from tpuplan.capacity.sizing.sampling.judging import judged
        from tpuplan.capacity.sizing.sampling.switched import switched_trial

        trial = switched_trial(self.demand, pods, self.parts)
        return judged(trial, pods, self.confidence, self.seed, final=final)

    def _judge_static(
        self, pods: Pods, *, rack_for: Callable[[int], Point], final: bool = False
    ) -> Layout | None:
        from tpuplan.capacity.sizing.sampling.judging import judged
        from tpuplan.capacity.sizing.sampling.static import static_trial

        racks = list(map(rack_for, pods))
        trial = static_trial(self.demand, pods, racks, self.parts)
        return judged(trial, pods, self.confidence, self.seed, final=final)

    def exact_chance(self, pods: Sequence[int]) -> float | None:
        """A closed form exists for slices of one size, and for tori in one pod."""
        tori, is_resilient = self.demand.tori, self.demand.is_resilient
        if len({alike.is_strict for alike in tori}) > 1:
            return None
        sizes = {alike.cubes * CUBE_CHIPS for alike in tori}
        sizes |= {1 << level for level, chips in enumerate(self.demand.meshes) if chips}
        stock = cache(lambda cubes: slice_counts.new_pod(cubes, self.max_cubes))
        if len(sizes) == 1:
            chips, asked = sizes.pop(), self.demand.cubes_in_tori * CUBE_CHIPS
            running = slice_counts.switched(map(stock, pods), chips, self.parts, is_resilient)
            return running.at_least((asked + sum(self.demand.meshes)) // chips)
        if len(pods) == 1 and not any(self.demand.meshes):
            usable = slice_counts.usable_cubes(stock(pods[0]), self.parts, is_resilient)
            return usable.at_least(self.demand.cubes_in_tori)
        return None
