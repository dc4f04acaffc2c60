"""The MaxText settings that run a split."""

from tpuplan.capacity.workloads.device_mesh import MeshLayout
from tpuplan.capacity.workloads.schedule import Schedule
from tpuplan.model.split import ROLES, Split
from tpuplan.model.workload import Transformer
from tpuplan.results.ranking import Flags

_ALWAYS = ("data", "fsdp", "tensor", "pipeline")
# On a TPU, MaxText's ring needs this kernel, and unpacked sequences.
_RING: Flags = {
    "context_parallel_strategy": "ring",
    "attention": "flash",
    "use_tokamax_splash": "true",
    "packing": "false",
}


def flags_of(
    model: Transformer, split: Split, layout: MeshLayout, schedule: Schedule, devices: int
) -> Flags:
    ways = split._asdict()
    roles = [*_ALWAYS, *(role for role in ROLES if role not in _ALWAYS and ways[role] > 1)]
    flags: Flags = {f"ici_{role}_parallelism": ways[role] for role in roles}
    flags["dcn_data_parallelism"] = split.dcn_data
    flags["dcn_pipeline_parallelism"] = split.dcn_pipeline
    accumulated = schedule.microbatches if split.stages == 1 else 1
    flags["per_device_batch_size"] = batch_a_device(model.batch_sequences // accumulated, devices)
    flags["max_target_length"] = model.sequence_length
    if accumulated > 1:
        flags["gradient_accumulation_steps"] = accumulated
    if split.stages > 1:
        flags["num_pipeline_microbatches"] = schedule.microbatches
    if layout.splits_axes:
        flags["allow_split_physical_axes"] = "true"
    if not model.recompute:
        flags["remat_policy"] = "minimal"
    return flags | (_RING if schedule.ring else {})


def batch_a_device(sequences: int, devices: int) -> float:
    """MaxText multiplies this by the devices and rounds down, so it is rounded up here."""
    scale = 10**10
    units = -(-sequences * scale // devices)
    # Even an exact decimal can fall short in binary: 0.58 x 100 is 57.99999999999999.
    return (units + (int(devices * (units / scale)) < sequences)) / scale
