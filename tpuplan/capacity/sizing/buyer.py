"""What one generation's slices need in one year, and what of that is still to buy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce

from tpuplan.capacity.availability.shortfall import shortfall
from tpuplan.capacity.goodput.job import slice_time
from tpuplan.capacity.racks import has_static_form
from tpuplan.capacity.sizing.bound import lower_bound
from tpuplan.capacity.sizing.demand import Demand, demand_of
from tpuplan.capacity.sizing.extension import Holdings, covered, extended
from tpuplan.capacity.sizing.footprint import purchase
from tpuplan.capacity.sizing.layouts import Pods, Sizer
from tpuplan.capacity.sizing.sites import Pool, new_pools, owned_pools
from tpuplan.model.economics import Economics
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.generation import GENERATIONS, Generation
from tpuplan.model.reliability import Availability, Reliability
from tpuplan.model.request import Request
from tpuplan.results.goodput import Shortfall
from tpuplan.results.sizing import Layout, PodOrder, Purchase, SizingRow

_SAMPLES_FOR_SPELLS = 1 << 14


def pods_of(fleet: Fleet | None, generation: str) -> list[Pod]:
    return [pod for pod in fleet.pods if pod.generation.name == generation] if fleet else []


def chip_of(name: str, fleet: Fleet | None) -> Generation:
    """New pods are taken to be like the fleet's largest, and to offer what is usual."""
    usual, owned = GENERATIONS[name], (pod.generation for pod in pods_of(fleet, name))
    largest = max(owned, key=lambda chip: chip.max_cubes, default=usual)
    return replace(largest, twist_offered=usual.twist_offered)


@dataclass
class Buyer:
    reliability: Reliability
    confidence: float
    generations: int  # that share the risk
    economics: Economics
    fleet: Fleet | None
    seed: int

    def __post_init__(self) -> None:
        self._ideal = cache(
            lambda sizer, switched: sizer.switched() if switched else sizer.static()
        )

    def row(self, year: int, generation: str, slices: dict[Request, int]) -> SizingRow:
        chip = chip_of(generation, self.fleet)
        can_be_static = all(map(has_static_form, slices))
        return SizingRow(
            year,
            chip,
            sum(slices.values()),
            _chips(slices),
            lower_bound(self._demand(slices), self.reliability.availability, self.confidence),
            self._bought(chip, slices, switched=True),
            self._bought(chip, slices, switched=False) if can_be_static else None,
        )

    def _demand(self, slices: Mapping[Request, int]) -> Demand:
        return demand_of(slices.items(), optics_fail=self.reliability.availability.optics_fail)

    def _sizers(self, chip: Generation, pools: Sequence[Pool]) -> dict[Pool, Sizer]:
        used = [pool for pool in pools if pool.slices]
        each = self.confidence ** (1 / len(used) / self.generations)
        terms = chip.max_cubes, self.reliability.availability, each, self.seed
        return {pool: Sizer(self._demand(pool.slices), *terms) for pool in used}

    def _bought(
        self, chip: Generation, slices: dict[Request, int], *, switched: bool
    ) -> Purchase | None:
        sizers, layouts = self._sizers(chip, new_pools(slices)), list[Layout]()
        for pool, sizer in sizers.items():
            if not (found := self._ideal(sizer, switched)):
                return None
            layouts.append(replace(found, sites=(pool.site,) * found.pods))
        layout = reduce(Layout.__add__, layouts)
        short = shortfall(layout.probability, self.reliability)
        if switched:
            spells = list(map(self._spells, sizers.values(), layouts))
            times = None if None in spells else sum(filter(None, spells))
            short = Shortfall(short.hours_per_year, times)
        useful = self._useful(slices, layout.probability, switched)
        orders = self._orders(chip, slices, switched) if self.fleet else None
        terms = layout, _chips(slices), useful, chip, self.economics, orders
        return replace(purchase(*terms, has_switches=switched), short=short)

    def _spells(self, sizer: Sizer, layout: Layout) -> float | None:
        """How often a year it falls short."""
        is_exact = sizer.exact_chance(layout.cubes_per_pod) is not None
        samples = 0 if is_exact else _SAMPLES_FOR_SPELLS

        def chance_with(parts: Availability) -> float:
            return replace(sizer, parts=parts).chance(layout.cubes_per_pod, samples).probability

        return shortfall(0, self.reliability, chance_with, samples=samples).times_per_year

    def _useful(self, slices: Mapping[Request, int], chance: float, switched: bool) -> float:
        """Each slice is a job of its own. While the fleet is short, the largest does without."""
        chips, terms = _chips(slices), {"switched": switched}
        with_hardware = 1 - (1 - chance) * max(request.shape.chips for request in slices) / chips
        jobs = (
            (
                r.shape.chips * count,
                slice_time(r.shape.chips, self.reliability, 1, resilient=r.resilient, **terms),
            )
            for r, count in slices.items()
        )
        return with_hardware * sum(size * job.useful for size, job in jobs) / chips

    def _orders(
        self, chip: Generation, slices: dict[Request, int], switched: bool
    ) -> list[PodOrder] | None:
        ours = [p if switched else replace(p, spares=0) for p in pods_of(self.fleet, chip.name)]
        orders, pools = [], owned_pools(slices, ours)
        for pool, sizer in self._sizers(chip, pools).items():
            added: dict[str, int] = {}
            for pins in dict.fromkeys(request.pods for request in pool.slices if request.pods):
                pinned = {r: n for r, n in pool.slices.items() if r.pods and {*r.pods} <= {*pins}}
                theirs = Holdings([pod for pod in pool.pods if pod.name in pins], 0, added)
                its = replace(sizer, demand=self._demand(pinned))
                if not (pods := self._extended(theirs, pinned, its, switched)):
                    return None
                added |= {str(order.pod): order.added for order in theirs.orders(pods, pool.site)}
            owned = Holdings(pool.pods, chip.max_cubes, added)
            if not (pods := self._extended(owned, pool.slices, sizer, switched)):
                return None
            orders += owned.orders(pods, pool.site)
        return orders

    def _extended(
        self, owned: Holdings, slices: Mapping[Request, int], sizer: Sizer, switched: bool
    ) -> Pods | None:
        ideal = self._ideal(sizer, switched)
        return extended(owned, slices, sizer, ideal) if switched else covered(owned, slices, ideal)


def _chips(slices: Mapping[Request, int]) -> int:
    return sum(request.shape.chips * count for request, count in slices.items())
