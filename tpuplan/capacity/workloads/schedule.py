"""Whether a split divides a transformer, and how its batch must be cut to fit in HBM."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

from tpuplan.capacity.workloads.device_mesh import divisors
from tpuplan.model.generation import Generation
from tpuplan.model.split import Split
from tpuplan.model.workload import Remat, Transformer

BF16 = 2
_STATE_BYTES = 16  # a parameter: bf16 weight and gradient, fp32 copy and two Adam moments
_LAYER_TENSORS = 17  # of a layer's input size, that its backward pass needs
_ATTENTION_BLOCK = 512  # tokens, by MaxText's default; a device takes only whole blocks


class Activation(StrEnum):
    """What a layer may save beside its input, and so not compute again."""

    QKV = "qkv"
    ATTENTION = "attention"
    OUT = "out"
    MLP = "mlp"


class Schedule(NamedTuple):
    microbatches: int  # with no pipeline, these are steps of gradient accumulation
    ring: bool  # keys and values are passed round, because they do not fit when gathered
    kept: tuple[Activation, ...]
    hbm_gib: float  # a chip


def misfit(model: Transformer, split: Split) -> str | None:
    """The first size that the split does not divide. JAX shards an array only evenly."""
    experts = model.experts
    if split.expert > 1 and not experts:
        return "the model has no experts"
    blocks = _ATTENTION_BLOCK * split.context if split.context > 1 else 1
    batch_ways = split.batch_shards * split.stages
    for ways, name, size, noun in (
        (split.tensor, "tensor", model.heads, "heads"),
        (split.tensor, "tensor", model.kv_heads or 0, "key-value heads"),
        (split.tensor, "tensor", model.global_kv_heads or 0, "global key-value heads"),
        (split.expert, "expert", experts.count if experts else 0, "experts"),
        (split.stages, "pipeline", model.layers, "layers"),
        (split.stages, "pipeline", model.expert_layers, "layers with experts"),
        (blocks, f"context x a block of {_ATTENTION_BLOCK}", model.sequence_length, "tokens"),
        (split.weight_shards, "fsdp x context x expert", model.d_model, "columns of d_model"),
        (batch_ways, "data x fsdp x expert x pipeline", model.batch_sequences, "sequences"),
    ):
        if size % ways:
            return f"{name} is {ways:,}, which does not divide the {size:,} {noun}"
    return None


class Memory:
    """What a model needs of one chip's HBM."""

    def __init__(self, model: Transformer, remat: Remat, chip: Generation) -> None:
        self.model, self.chip, weights = model, chip, model.matrices
        queries = model.heads * sum(its.layers * its.query_dim for its in model.attention)
        inner = weights.mlp_in + weights.routed_in
        # Of each part: the values that a token has in all the layers, and the FLOPs that it saves.
        parts = {
            Activation.QKV: (queries + model.layers * model.kv_width, 2 * weights.qkv),
            Activation.ATTENTION: (weights.out / model.d_model, model.attention_flops),
            Activation.OUT: (model.layers * model.d_model, 2 * weights.out),
            Activation.MLP: (
                inner / model.d_model,
                2 * (inner + weights.mlp_out + weights.routed_out),
            ),
        }
        counts = {Remat.FULL: [0], Remat.NONE: [len(Activation)]}.get(remat) or range(
            len(Activation) + 1
        )
        choices = (kept for count in counts for kept in combinations(Activation, count))
        self._choices = [  # those that save most come first
            (kept, sum(parts[part][0] for part in kept) / model.d_model)
            for kept in sorted(choices, key=lambda kept: -sum(parts[part][1] for part in kept))
        ]

    def fitting(self, split: Split) -> list[Schedule]:
        """Those worth timing. With no pipeline, a batch is cut only if it must be."""
        found: list[Schedule] = []
        for microbatches in self._microbatches(split):
            fits = (
                s for s in self._schedules(split, microbatches) if s.hbm_gib <= self.chip.hbm_gib
            )
            found += filter(None, [next(fits, None)])
            if found and split.stages == 1:
                break
        return found

    def least_gib(self, split: Split) -> float:
        counts = self._microbatches(split)
        return min(s.hbm_gib for count in counts for s in self._schedules(split, count))

    def _microbatches(self, split: Split) -> list[int]:
        rounds = divisors(self.model.batch_sequences // (split.batch_shards * split.stages))
        return [count * split.stages for count in rounds]

    def _schedules(self, split: Split, microbatches: int) -> Iterator[Schedule]:
        model, sharers = self.model, split.tensor * split.stages
        fixed = model.parameters * _STATE_BYTES / (split.weight_shards * sharers)
        if split.weight_shards > 1:  # one layer's weights are gathered at a time
            own = model.parameters - model.routed_parameters * (1 - 1 / split.expert)
            fixed += BF16 * own / (model.layers * split.tensor)
        an_input = activation_bytes(model, split) / split.tensor / microbatches
        fixed += _LAYER_TENSORS * an_input
        # A pipeline runs all its microbatches forward before any goes back.
        in_flight = an_input / split.stages * (microbatches if split.stages > 1 else 1)
        gathered = 2 * kv_bytes(model, split) / microbatches  # with their gradients
        # MaxText's ring takes no windows, and cuts each device's tokens once more for every device.
        can_ring = not (model.local_attention or model.sequence_length % split.context**2)
        rings = (False, True) if split.context > 1 and can_ring else (False,)
        for kept, inputs in self._choices:
            for ring in rings:
                size = fixed + (model.layers + inputs) * in_flight
                size += gathered * (split.context > 1 and not ring)
                yield Schedule(microbatches, ring, kept, size * self.chip.devices_per_chip / 2**30)


def activation_bytes(model: Transformer, split: Split) -> float:
    """One layer's input for a whole step, on one tensor-parallel group."""
    tokens = model.batch_sequences * model.sequence_length
    return tokens / (split.batch_shards * split.context) * model.d_model * BF16


def kv_bytes(model: Transformer, split: Split) -> float:
    """One layer's keys and values for a whole step, on one device once they are gathered."""
    tokens = model.batch_sequences * model.sequence_length
    return tokens / split.batch_shards * model.kv_width * BF16 / split.tensor
