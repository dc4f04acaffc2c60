"""The fastest split of a transformer on each network of one size."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product
from math import gcd, prod

from tpuplan.capacity.workloads.device_mesh import (
    CORE,
    MeshLayout,
    device_grid,
    divisors,
    layout_of,
)
from tpuplan.capacity.workloads.schedule import Schedule, fitting_schedules, misfit, schedules
from tpuplan.capacity.workloads.transformer import StepModel
from tpuplan.model.generation import Generation
from tpuplan.model.split import ROLES, Split
from tpuplan.model.workload import Transformer, Workload
from tpuplan.results.network import Network
from tpuplan.results.ranking import Step

StepOrRefusal = tuple[Step | None, str | None]  # a step, or why there is none
_NO_AXES = "it has no axes, so it takes only expert parallelism over all its chips"


class SplitSearch:
    def __init__(
        self, workload: Workload, model: Transformer, chip: Generation, chips: int
    ) -> None:
        self.workload, self.model, self.chip = workload, model, chip
        self.devices = chips * chip.devices_per_chip
        self._schedules: dict[Split, list[Schedule]] = {}  # the same on every network

    def best(self, network: Network) -> StepOrRefusal:
        """Roles get whole axes. Parts of axes are slower to search, so they are a last resort."""
        if not network.topology.has_axes:
            return self._best_without_axes(network)
        whole = [
            split
            for split in self._on_whole_axes(network)
            if self._fitting(split)
            and not layout_of(split.mesh, network.shape, self.chip).splits_axes
        ]
        if step := self._fastest(network, whole) or self._fastest(network, self._even_splits):
            return step, None
        return None, self._refusal

    def score(self, network: Network, split: Split) -> StepOrRefusal:
        if reason := misfit(self.model, split):
            return None, reason
        if not network.topology.has_axes and split.expert % network.shape.chips:
            return None, _NO_AXES
        step = self._fastest(network, [split])
        return (step, None) if step else (None, self._too_large([split]))

    def _best_without_axes(self, network: Network) -> StepOrRefusal:
        chips, experts = network.shape.chips, self.model.experts
        if not experts or experts.count % chips:
            return None, f"{_NO_AXES}, which needs a multiple of {chips:,} experts"
        splits = [split for split in self._even_splits if split.expert % chips == 0]
        if not splits:
            cause = misfit(self.model, Split(expert=chips)) or "no such split divides the batch"
            return None, f"{_NO_AXES}, and {cause}"
        step = self._fastest(network, splits)
        return (step, None) if step else (None, self._too_large(splits))

    def _fastest(self, network: Network, splits: Iterable[Split]) -> Step | None:
        timed = []
        for split in filter(self._fitting, splits):
            layout = self._layout(network, split)
            steps = StepModel(self.workload, self.model, self.chip, network, split, layout)
            for schedule in self._fitting(split):
                total = float(f"{sum(steps.seconds(schedule.microbatches).values()):.12g}")
                timed.append(((total, -split.count(1), split), steps, schedule))  # ties: simplest
        if not timed:
            return None
        _, steps, schedule = min(timed, key=lambda entry: entry[0])
        return steps.step(schedule)

    def _layout(self, network: Network, split: Split) -> MeshLayout:
        if network.topology.has_axes:
            return layout_of(split.mesh, network.shape, self.chip)
        extents = [(1,) * CORE + (ways,) for ways in split.mesh[:-1]]
        return MeshLayout((*extents, (*network.shape, split.expert // network.shape.chips)))

    def _fitting(self, split: Split) -> list[Schedule]:
        if split not in self._schedules:
            is_even = not misfit(self.model, split)
            self._schedules[split] = (
                fitting_schedules(self.model, split, self.chip) if is_even else []
            )
        return self._schedules[split]

    def _on_whole_axes(self, network: Network) -> Iterator[Split]:
        meshes = {(1,) * len(ROLES)}
        for length in device_grid(network.shape, self.chip):
            meshes = {
                (*mesh[:role], mesh[role] * length, *mesh[role + 1 :])
                for mesh in meshes
                for role in range(len(ROLES))
            }
        for mesh in sorted(meshes):
            yield from self._across_slices(mesh)

    def _across_slices(self, mesh: tuple[int, ...]) -> list[Split]:
        within, slices = Split(*mesh), self.workload.slices
        ways = [within._replace(dcn_data=slices), within._replace(dcn_pipeline=slices)]
        return ways[: 1 + (slices > 1)]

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
        least = min(s.hbm_gib for split in splits for s in schedules(self.model, split, self.chip))
        return too_large(least, self.chip)


def too_large(hbm_gib: float, chip: Generation) -> str:
    return f"needs {hbm_gib:,.1f} GiB of HBM a chip, and has {chip.hbm_gib:g}"
