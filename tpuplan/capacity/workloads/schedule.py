"""Whether a split divides a transformer, and how its batch must be cut to fit in HBM."""

from collections.abc import Iterator
from typing import NamedTuple

from tpuplan.capacity.workloads.device_mesh import divisors
from tpuplan.model.generation import Generation
from tpuplan.model.split import Split
from tpuplan.model.workload import Transformer

BF16 = 2
_STATE_BYTES = 16  # a parameter: bf16 weight and gradient, fp32 copy and two Adam moments
_LAYER_TENSORS = 17  # of a layer's input size, that its backward pass needs
_ATTENTION_BLOCK = 512  # tokens, by MaxText's default; a device takes only whole blocks


class Schedule(NamedTuple):
    microbatches: int  # with no pipeline, these are steps of gradient accumulation
    ring: bool  # keys and values are passed round, because they do not fit when gathered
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


def fitting_schedules(model: Transformer, split: Split, chip: Generation) -> list[Schedule]:
    """Those worth timing. With no pipeline, more microbatches than memory needs only cost time."""
    fitting: dict[int, Schedule] = {}
    for schedule in schedules(model, split, chip):
        if schedule.hbm_gib <= chip.hbm_gib:
            if split.stages == 1:
                return [schedule]
            fitting.setdefault(schedule.microbatches, schedule)
    return list(fitting.values())


def schedules(model: Transformer, split: Split, chip: Generation) -> Iterator[Schedule]:
    # MaxText's ring takes no windows, and cuts each device's tokens once more for every device.
    can_ring = (
        split.context > 1
        and not model.local_attention
        and model.sequence_length % split.context**2 == 0
    )
    for rounds in divisors(model.batch_sequences // (split.batch_shards * split.stages)):
        for ring in (False, True)[: 1 + can_ring]:
            size = _device_bytes(model, split, rounds * split.stages, ring=ring)
            yield Schedule(rounds * split.stages, ring, size * chip.devices_per_chip / 2**30)


def activation_bytes(model: Transformer, split: Split) -> float:
    """One layer's input for a whole step, on one tensor-parallel group."""
    tokens = model.batch_sequences * model.sequence_length
    return tokens / (split.batch_shards * split.context) * model.d_model * BF16


def kv_bytes(model: Transformer, split: Split) -> float:
    """One layer's keys and values for a whole step, on one device once they are gathered."""
    tokens = model.batch_sequences * model.sequence_length
    return tokens / split.batch_shards * model.kv_width * BF16 / split.tensor


def _device_bytes(model: Transformer, split: Split, microbatches: int, *, ring: bool) -> float:
    state = model.parameters * _STATE_BYTES / (split.weight_shards * split.tensor * split.stages)
    layer_input = activation_bytes(model, split) / split.tensor / microbatches
    # A pipeline runs all its microbatches forward before any goes back.
    inputs = model.layers / split.stages * (microbatches if split.stages > 1 else 1)
    tensors = inputs + _LAYER_TENSORS if model.recompute else inputs * _LAYER_TENSORS
    gathered = kv_bytes(model, split) / microbatches if split.context > 1 and not ring else 0
    return state + tensors * layer_input + 2 * gathered  # the gathered have gradients too
