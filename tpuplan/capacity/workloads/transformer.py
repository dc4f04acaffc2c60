"""An analytic, uncalibrated step time for a transformer. docs/network.md has the formulas."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod

from tpuplan.model.generation import Generation
from tpuplan.model.workload import Transformer, Workload
from tpuplan.results.network import Network
from tpuplan.results.ranking import Step

ROLES = ("data", "fsdp", "tensor", "pipeline")
_BF16 = 2
_STATE_BYTES = 16  # a parameter: bf16 weight and gradient, fp32 copy and two Adam moments
_KEPT_TENSORS = 17  # of a layer's input size, when activations are not recomputed


@dataclass(frozen=True)
class _Split:
    """A role for each axis of the torus, and one for the slices of a gang."""

    network: Network
    axes: tuple[str, ...]
    across: str
    slices: int

    def within(self, role: str) -> int:
        return prod(
            n for n, used in zip(self.network.shape, self.axes, strict=True) if used == role
        )

    def between(self, role: str) -> int:
        return self.slices if role == self.across else 1

    def ways(self, role: str) -> int:
        return self.within(role) * self.between(role)

    def gather_seconds(self, role: str, size: float) -> float:
        """An all-gather or reduce-scatter of `size` bytes over a role's axes."""
        if (chips := self.within(role)) == 1:
            return 0
        x, y, z = (used == role for used in self.axes)
        closes = self.network.topology.closed_axes((x, y, z))
        links = sum(
            1 + closed
            for ours, closed, length in zip((x, y, z), closes, self.network.shape, strict=True)
            if ours and length > 1
        )
        return size * (chips - 1) / chips / (links * self.network.link_gb_per_s * 1e9)


def steps(
    workload: Workload, model: Transformer, network: Network, chip: Generation
) -> Iterator[Step]:
    """The step for each split that divides the model evenly, whether or not it fits in HBM."""
    for axes in product(ROLES, repeat=3):
        for across in ("data", "pipeline")[: 1 + (workload.slices > 1)]:
            split = _Split(network, axes, across, workload.slices)
            replicas, stages = split.ways("data") * split.ways("fsdp"), split.ways("pipeline")
            if (
                model.heads % split.ways("tensor")
                or model.layers % stages
                or model.batch_sequences % replicas
            ):
                continue
            counts = [stages << power for power in range(12)] if stages > 1 else [1]
            for microbatches in counts:
                if model.batch_sequences // replicas % microbatches == 0:
                    yield _step(workload, model, chip, split, microbatches)


def _step(
    workload: Workload, model: Transformer, chip: Generation, split: _Split, microbatches: int
) -> Step:
    chips = split.network.shape.chips * split.slices
    data, fsdp, tensor, stages = map(split.ways, ROLES)
    tokens = model.batch_sequences * model.sequence_length
    passes = 3 + model.recompute  # forward, and twice that backward
    forward = 2 * model.parameters + 4 * model.layers * model.sequence_length * model.d_model
    activation = tokens / (data * fsdp) * model.d_model * _BF16
    weights = model.parameters * _BF16 / (tensor * stages)
    layers = model.layers / stages
    busy = {
        "compute": passes
        * forward
        * tokens
        / (chips * chip.bf16_tflops * 1e12 * workload.compute_efficiency),
        # Two all-reduces a layer in each forward and each backward pass.
        "tensor": layers * 2 * (passes - 1) * 2 * split.gather_seconds("tensor", activation),
        "fsdp": 3 * microbatches * split.gather_seconds("fsdp", weights),
    }
    handed_on = 2 * activation / tensor
    if split.between("pipeline") > 1:
        over_dcn = handed_on
    else:
        over_dcn = 2 * weights / (fsdp * split.within("data")) * (split.slices - 1) / split.slices
    seconds = busy | {
        "data": 2 * split.gather_seconds("data", weights / fsdp),
        "pipeline": (split.within("pipeline") > 1)
        * handed_on
        / (split.network.link_gb_per_s * 1e9),
        "bubble": sum(busy.values()) * (stages - 1) / microbatches,
        "dcn": over_dcn / (workload.dcn_gb_per_s_per_chip * 1e9)
        if workload.dcn_gb_per_s_per_chip
        else 0,
    }
    kept = layers * activation / tensor * (1 if model.recompute else _KEPT_TENSORS)
    memory = model.parameters * _STATE_BYTES / (fsdp * tensor * stages) + kept
    return Step(
        seconds,
        memory / 2**30,
        _flags(split, model.batch_sequences / chips, microbatches),
        split.axes,
    )


def _flags(split: _Split, batch_a_chip: float, microbatches: int) -> dict[str, float]:
    flags: dict[str, float] = {f"ici_{role}_parallelism": split.within(role) for role in ROLES}
    flags |= {f"dcn_{role}_parallelism": split.between(role) for role in ("data", "pipeline")}
    flags["per_device_batch_size"] = batch_a_chip
    return flags | ({"num_pipeline_microbatches": microbatches} if microbatches > 1 else {})
