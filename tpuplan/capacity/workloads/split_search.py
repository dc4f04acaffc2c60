"""The fastest split of a transformer on each network of one size."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import product
from math import gcd, prod
from typing import NamedTuple

from tpuplan.capacity.workloads.calibration import Constants, kind_of, published
from tpuplan.capacity.workloads.collectives import Group, best_group, group_of
from tpuplan.capacity.workloads.compute import seconds_at_peak
from tpuplan.capacity.workloads.device_mesh import CORE, MeshLayout, divisors, layout_of
from tpuplan.capacity.workloads.maxtext import flags_of
from tpuplan.capacity.workloads.schedule import Memory, Schedule, misfit
from tpuplan.capacity.workloads.transformer import StepModel
from tpuplan.model.generation import Generation
from tpuplan.model.split import Split
from tpuplan.model.workload import Transformer, Workload
from tpuplan.results.network import Network
from tpuplan.results.ranking import Step

StepOrRefusal = tuple[Step | None, str | None]  # a step, or why there is none
_NO_AXES = "it has no axes, so it takes only expert parallelism over all its chips"


class _Way(NamedTuple):
    bound: float  # on its seconds, on any network
    split: Split
    schedule: Schedule


class SplitSearch:
    def __init__(
        self,
        workload: Workload,
        model: Transformer,
        chip: Generation,
        chips: int,
        constants: Constants | None = None,
    ) -> None:
        self.workload, self.model, self.chip = workload, model, chip
        self.devices, self.constants = (
            chips * chip.devices_per_chip,
            constants or published().constants,
        )
        self.memory = Memory(model, workload.remat, chip)

    def best(self, network: Network) -> StepOrRefusal:
        """Of all the splits. Each is timed unless a bound shows that it cannot win."""
        chips, experts = network.shape.chips, self.model.experts
        if network.topology.has_axes:
            step = self._fastest(network, self._by_bound)
            return (step, None) if step else (None, self._refusal)
        if not experts or experts.count % chips:
            return None, f"{_NO_AXES}, which needs a multiple of {chips:,} experts"
        if not (splits := [split for split in self._even_splits if split.expert % chips == 0]):
            cause = misfit(self.model, Split(expert=chips)) or "no such split divides the batch"
            return None, f"{_NO_AXES}, and {cause}"
        step = self._fastest(
            network, (its for its in self._by_bound if its.split.expert % chips == 0)
        )
        return (step, None) if step else (None, self._too_large(splits))

    def score(self, network: Network, split: Split) -> StepOrRefusal:
        if reason := misfit(self.model, split):
            return None, reason
        if not network.topology.has_axes and split.expert % network.shape.chips:
            return None, _NO_AXES
        step = self._fastest(network, (_Way(0, split, its) for its in self.memory.fitting(split)))
        return (step, None) if step else (None, self._too_large([split]))

    def _fastest(self, network: Network, ways: Iterable[_Way]) -> Step | None:
        best: tuple[tuple[float, int, Split], _Way, dict[str, float]] | None = None
        models: dict[Split, StepModel] = {}
        for way in ways:
            if best and way.bound > best[0][0] * (1 + 1e-9):
                break
            if (split := way.split) not in models:
                models[split] = self._model(
                    split, partial(self._group, network, self._layout(network, split))
                )
            seconds = models[split].seconds(way.schedule)
            order = float(f"{sum(seconds.values()):.12g}"), -split.count(1), split  # ties: simplest
            if not best or order < best[0]:
                best = order, way, seconds
        return self._step(network, *best[1:]) if best else None

    def _step(self, network: Network, way: _Way, seconds: dict[str, float]) -> Step:
        (_, split, schedule), total = way, sum(seconds.values())
        layout, least = (
            self._layout(network, split),
            seconds_at_peak(self.workload, self.chip, network.shape.chips),
        )
        factor = published().factor(kind_of(self.workload, self.model, self.chip, split))
        return Step(
            seconds,
            schedule.hbm_gib,
            min(total, max(least, total / factor)),
            total * factor,
            flags_of(self.model, self.workload.precision, split, layout, schedule),
            tuple(map(layout.users_of, range(3))) if network.topology.has_axes else (),
            layout.users_of(CORE) if self.chip.devices_per_chip > 1 else None,
            split,
            schedule.kept,
        )

    def _model(self, split: Split, group: Callable[..., Group]) -> StepModel:
        return StepModel(self.workload, self.model, self.chip, split, self.constants, group)

    def _group(self, network: Network, layout: MeshLayout, *roles: str) -> Group:
        return group_of(network, *layout.reach(roles), self.chip.devices_per_chip)

    def _best_group(self, split: Split, *roles: str) -> Group:
        return best_group(prod(getattr(split, role) for role in roles), self.chip)

    @cached_property
    def _by_bound(self) -> list[_Way]:
        ways = []
        for split in self._even_splits:
            model = self._model(split, partial(self._best_group, split))
            for schedule in self.memory.fitting(split):
                ways.append(_Way(sum(model.seconds(schedule).values()), split, schedule))
        return sorted(ways)

    def _layout(self, network: Network, split: Split) -> MeshLayout:
        if network.topology.has_axes:
            return layout_of(split.mesh, network.shape, self.chip)
        extents = [(1,) * CORE + (ways,) for ways in split.mesh[:-1]]
        return MeshLayout((*extents, (*network.shape, split.expert // network.shape.chips)))

    def _across_slices(self, mesh: tuple[int, ...]) -> list[Split]:
        slices = self.workload.slices
        return [
            Split(*mesh)._replace(dcn_data=slices // n, dcn_pipeline=n) for n in divisors(slices)
        ]

    @cached_property
    def _even_splits(self) -> list[Split]:
        """Every split that divides the model, whatever the shape."""
        model, experts = self.model, self.model.experts.count if self.model.experts else 1
        sizes = model.layers, model.d_model, model.sequence_length, model.heads, experts
        splits = []
        for ways in product(*(divisors(gcd(size, self.devices)) for size in sizes)):
            data, rest = divmod(self.devices, prod(ways))
            if not rest:
                splits += self._across_slices((ways[0], data, *ways[1:]))
        return [split for split in splits if not misfit(model, split)]

    @cached_property
    def _refusal(self) -> str:
        if self._even_splits:
            return self._too_large(self._even_splits)
        devices = self.devices * self.workload.slices
        batch = max(1, round(self.model.batch_sequences / devices)) * devices
        return (
            f"no split of {devices:,} devices divides the model, its sequences and its batch; "
            f"try a batch of {batch:,} sequences"
        )

    def _too_large(self, splits: Iterable[Split]) -> str:
        return too_large(min(map(self.memory.least_gib, splits)), self.chip)


def too_large(hbm_gib: float, chip: Generation) -> str:
    return f"needs {hbm_gib:,.1f} GiB of HBM a chip, and has {chip.hbm_gib:g}"
