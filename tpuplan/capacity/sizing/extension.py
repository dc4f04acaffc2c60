"""Ways to add to the pods that there are. No cube is moved, and those pods come first."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import heapify, heapreplace

from tpuplan.capacity.sizing.layouts import Pods, Sizer, full_pods
from tpuplan.capacity.sizing.proposal import plain_pod
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.request import Request
from tpuplan.results.sizing import Basis, Layout, PodOrder, Site
from tpuplan.topology.wiring import settle_wiring


@dataclass(frozen=True)
class Holdings:
    pods: Sequence[Pod]
    new_pod: int  # the most cubes in one; 0 if none may be added
    added: Mapping[str, int] = field(default_factory=dict)  # by pod, for other reasons

    @property
    def cubes(self) -> Pods:
        return tuple(len(pod.cubes) + self.added.get(pod.name, 0) for pod in self.pods)

    @property
    def limits(self) -> Pods:
        return tuple(pod.generation.max_cubes for pod in self.pods)

    def growths(self) -> Iterator[Callable[[int], Pods]]:
        """Each gives the pods for a total of cubes."""
        yield self._largest_first
        if len(self.pods) > 1:
            yield self._smallest_first
        if self.new_pod:
            yield lambda cubes: self._with_new(self.cubes, cubes)

    def covering(self, wanted: Pods) -> Pods | None:
        """With a pod for each of those that is at least as large, beside its reserved spares."""
        pods, left = list(self.cubes), self._by_size()
        for cubes in sorted(wanted, reverse=True):
            fitting = (at for at in left if cubes + self.pods[at].spares <= self.limits[at])
            if (at := next(fitting, None)) is not None:
                pods[at] = max(pods[at], cubes + self.pods[at].spares)
                left.remove(at)
            elif self.new_pod:
                pods.append(cubes)
            else:
                return None
        return tuple(pods)

    def orders(self, pods: Pods, site: Site) -> list[PodOrder]:
        added = zip(self.pods, pods, strict=False)
        old = (
            PodOrder(p.name, len(p.cubes), n - len(p.cubes), p.zone, p.reservation)
            for p, n in added
        )
        return [*old, *(PodOrder(None, 0, cubes, *site) for cubes in pods[len(self.pods) :])]

    def _by_size(self) -> list[int]:
        cubes = self.cubes
        return sorted(range(len(cubes)), key=lambda at: -cubes[at])

    def _largest_first(self, total: int) -> Pods:
        pods, limits, left = list(self.cubes), self.limits, max(0, total - sum(self.cubes))
        for at in self._by_size():
            more = min(left, limits[at] - pods[at])
            pods[at], left = pods[at] + more, left - more
        return self._with_new(tuple(pods), total)

    def _smallest_first(self, total: int) -> Pods:
        limits = self.limits
        pods = [(cubes >= limits[at], cubes, at) for at, cubes in enumerate(self.cubes)]
        heapify(pods)
        for _ in range(min(total, sum(limits)) - sum(self.cubes)):
            _, cubes, at = pods[0]
            heapreplace(pods, (cubes + 1 >= limits[at], cubes + 1, at))
        return self._with_new(tuple(its[1] for its in sorted(pods, key=lambda its: its[2])), total)

    def _with_new(self, pods: Pods, total: int) -> Pods:
        return pods + (full_pods(max(0, total - sum(pods)), self.new_pod) if self.new_pod else ())

    def places(self, slices: Mapping[Request, int], pods: Pods) -> bool:
        """Whether the solver fits them, if `pods` or reserved spares may keep it from that."""
        if not (any(pod.spares for pod in self.pods) or any(request.pods for request in slices)):
            return True
        from tpuplan.placement.inventory.occupancy import Occupancy
        from tpuplan.placement.policy import DisruptionBudget
        from tpuplan.placement.solver.instance import Instance
        from tpuplan.placement.solver.search import admits_all

        chip, homes = self.pods[0].generation, [(pod.name, pod.spares) for pod in self.pods]
        homes += ((f"/{number}", 0) for number in range(len(pods) - len(homes)))
        sized = zip(homes, pods, strict=True)
        fleet = Fleet(
            tuple(plain_pod(name, chip, n, Site(), spares) for (name, spares), n in sized)
        )
        asked = [
            Request(f"r{number}", r.shape, settle_wiring(r.shape, None), count=count, pods=r.pods)
            for number, (r, count) in enumerate(slices.items())
        ]
        return admits_all(
            Instance(Occupancy(fleet), asked, DisruptionBudget(), spares=False), len(asked)
        )


def covered(owned: Holdings, slices: Mapping[Request, int], ideal: Layout | None) -> Pods | None:
    """Pods that do at least as well as the ideal ones, as they hold them."""
    if not ideal:
        return None
    ways = owned.covering(ideal.cubes_per_pod), owned.new_pod and owned.cubes + ideal.cubes_per_pod
    return next((pods for pods in ways if pods and owned.places(slices, pods)), None)


def extended(
    owned: Holdings, slices: Mapping[Request, int], sizer: Sizer, ideal: Layout | None
) -> Pods | None:
    """The least addition found on which they run with the confidence, and can be placed."""

    def judge(pods: Pods) -> Layout | None:
        found = sizer.judge(pods)
        return found if found and owned.places(slices, pods) else None

    if owned.pods and judge(owned.cubes):
        return owned.cubes
    enough = covered(owned, slices, ideal)
    best = Layout(enough, 0, Basis.BOUND) if enough else None
    for pods_of in owned.growths() if owned.pods else ():
        best = sizer.improved(best, pods_of, judge, best.cubes if best else sum(owned.limits))
    return best.cubes_per_pod if best else None
