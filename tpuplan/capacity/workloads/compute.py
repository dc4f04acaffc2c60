"""The time that a transformer's step spends inside the chips."""

from math import ceil
from typing import NamedTuple

from tpuplan.capacity.workloads.calibration import Constants
from tpuplan.capacity.workloads.schedule import BF16, Activation, Schedule
from tpuplan.model.generation import Generation
from tpuplan.model.split import Split
from tpuplan.model.workload import Precision, Transformer, Workload

_BLOCK = 512  # attention takes whole blocks of keys, by MaxText's default
_ATTENTION_BACKWARD = 2.5  # times its forward pass, as it works out the scores again


class _Core(NamedTuple):
    """As Google documents them."""

    matrix_unit: int
    hbm_bytes_per_s: float
    doubled_in: Precision | None


_CORES = {
    "v4": _Core(128, 1200e9, None),
    "v5p": _Core(128, 2765e9, Precision.INT8),
    "tpu7x": _Core(256, 7380e9, Precision.FP8),
}


def speed_up(chip: Generation, precision: Precision) -> int:
    return 2 if _CORES[chip.name].doubled_in is precision else 1


def seconds_at_peak(workload: Workload, chip: Generation, chips: int) -> float:
    """A lower bound."""
    peak = chips * workload.slices * chip.bf16_tflops * 1e12 * speed_up(chip, workload.precision)
    return workload.model.step_flops / peak


def compute_seconds(
    workload: Workload,
    model: Transformer,
    chip: Generation,
    split: Split,
    schedule: Schedule,
    constants: Constants,
) -> float:
    """With `compute_efficiency`, it is the plain FLOPs at that share of peak."""
    core, weights, kept = _CORES[chip.name], model.matrices, schedule.kept
    chips = split.devices / chip.devices_per_chip
    tokens, peak = model.batch_sequences * model.sequence_length / chips, chip.bf16_tflops * 1e12
    qkv, attention, out, mlp = (
        3 + (part not in kept) for part in Activation
    )  # forward passes' worth
    dense = 2 * (qkv * weights.qkv + out * weights.out + mlp * (weights.mlp_in + weights.mlp_out))
    routed = 2 * mlp * (weights.routed_in + weights.routed_out)
    faster, logits = speed_up(chip, workload.precision), 3 * model.logit_flops
    if workload.compute_efficiency:
        flops = (dense + routed) / faster + attention * model.attention_flops + logits
        return tokens * flops / (peak * workload.compute_efficiency)

    def padded(width: float) -> int:
        return ceil(width / core.matrix_unit) * core.matrix_unit

    vectors, grouped = model.layers, 0.0
    if experts := model.experts:
        vectors += model.expert_layers * experts.per_token
        width = experts.d_ff / split.tensor
        grouped = routed * constants.expert_slowdown * padded(width) / width
    products = (dense + grouped) * padded(model.d_model) / model.d_model / faster
    scores = sum(
        its.layers
        * min(model.sequence_length, its.mean_keys + _BLOCK / (1 if its.slides else 2))
        * (padded(its.query_dim) + padded(its.value_dim))
        for its in model.attention
    )
    flops = products + logits + (attention - 2 + _ATTENTION_BACKWARD) * 2 * model.heads * scores
    moved = tokens * constants.memory_trips * vectors * model.d_model
    # Each device reads all the weights that it uses, once in each pass of each microbatch.
    used = (
        sum(weights)
        - weights.routed_in
        - weights.routed_out
        + model.routed_parameters / split.expert
    )
    moved += schedule.microbatches * chip.devices_per_chip * used / (split.tensor * split.stages)
    return (
        tokens * flops / (peak * constants.efficiency_of(chip))
        + mlp * BF16 * moved / core.hbm_bytes_per_s
    )
