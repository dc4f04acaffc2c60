"""The MaxText settings that run a split."""

from tpuplan.capacity.workloads.device_mesh import MeshLayout
from tpuplan.capacity.workloads.schedule import Activation, Schedule
from tpuplan.model.split import ROLES, Split
from tpuplan.model.workload import Precision, Transformer
from tpuplan.results.ranking import Flags

_ALWAYS = ("data", "fsdp", "tensor", "pipeline")
# On a TPU, MaxText's ring needs this kernel, and unpacked sequences.
_RING: Flags = {
    "context_parallel_strategy": "ring",
    "attention": "flash",
    "use_tokamax_splash": "true",
    "packing": "false",
}
_QUANTIZATION: dict[Precision, Flags] = {
    Precision.BF16: {},
    Precision.FP8: {"quantization": "fp8_full", "use_qwix_quantization": "true"},
    Precision.INT8: {"quantization": "int8"},
}
_TENSORS = {
    Activation.QKV: "query_proj key_proj value_proj",
    Activation.ATTENTION: "context",
    Activation.OUT: "out_proj",
    Activation.MLP: "mlpwi mlpwi_0 mlpwi_1",
}


def flags_of(
    model: Transformer, precision: Precision, split: Split, layout: MeshLayout, schedule: Schedule
) -> Flags:
    ways = split._asdict()
    roles = [*_ALWAYS, *(role for role in ROLES if role not in _ALWAYS and ways[role] > 1)]
    flags: Flags = {f"ici_{role}_parallelism": ways[role] for role in roles}
    flags["dcn_data_parallelism"] = split.dcn_data
    flags["dcn_pipeline_parallelism"] = split.dcn_pipeline
    accumulated = schedule.microbatches if split.stages == 1 else 1
    flags["per_device_batch_size"] = batch_a_device(
        model.batch_sequences // accumulated, split.devices
    )
    flags["max_target_length"] = model.sequence_length
    if accumulated > 1:
        flags["gradient_accumulation_steps"] = accumulated
    if split.stages > 1:
        flags["num_pipeline_microbatches"] = schedule.microbatches
        # Or it would be circular. Of a DeepSeek, MaxText pipelines only the layers with experts.
        layers = (model.latent_attention and model.expert_layers) or model.layers
        flags["num_layers_per_pipeline_stage"] = layers // split.stages
    if layout.splits_axes:
        flags["allow_split_physical_axes"] = "true"
    flags |= _remat_flags(schedule.kept, has_experts=bool(model.experts))
    return flags | _QUANTIZATION[precision] | (_RING if schedule.ring else {})


def _remat_flags(kept: tuple[Activation, ...], *, has_experts: bool) -> Flags:
    if len(kept) in (0, len(Activation)):
        return {"remat_policy": "minimal_with_context" if kept else "full"}
    names = [name for part in kept for name in _TENSORS[part].split()]
    names += ["moe_mlpwi_0", "moe_mlpwi_1"] * (has_experts and Activation.MLP in kept)
    return {"remat_policy": "custom", **dict.fromkeys(names, "device")}


def batch_a_device(sequences: int, devices: int) -> float:
    """MaxText multiplies this by the devices and rounds down, so it is rounded up here."""
    scale = 10**10
    units = -(-sequences * scale // devices)
    # Even an exact decimal can fall short in binary: 0.58 x 100 is 57.99999999999999.
    return (units + (int(devices * (units / scale)) < sequences)) / scale
