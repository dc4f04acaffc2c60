"""The step time of a transformer. docs/step-times.md has the formulas."""

from collections.abc import Callable

from tpuplan.capacity.workloads.calibration import Constants
from tpuplan.capacity.workloads.collectives import Group
from tpuplan.capacity.workloads.compute import compute_seconds
from tpuplan.capacity.workloads.schedule import (
    BF16,
    Activation,
    Schedule,
    activation_bytes,
    kv_bytes,
)
from tpuplan.model.generation import Generation
from tpuplan.model.measured_rates import expected_rate
from tpuplan.model.split import Split
from tpuplan.model.workload import Transformer, Workload


class StepModel:
    """One split. `group` gives the devices that some of its roles span."""

    def __init__(
        self,
        workload: Workload,
        model: Transformer,
        chip: Generation,
        split: Split,
        constants: Constants,
        group: Callable[..., Group],
    ) -> None:
        self.workload, self.model, self.chip = workload, model, chip
        self.split, self.constants = split, constants
        self.tensor, self.context, self.expert = group("tensor"), group("context"), group("expert")
        self.data, self.pipeline = group("data"), group("pipeline")
        # MaxText shards weights over all three, but an expert's own stay with its devices.
        self.dense_shards = group("fsdp", "context", "expert")
        self.expert_shards = group("fsdp", "context")
        self.layers = model.layers / split.stages
        self.expert_layers = model.expert_layers / split.stages

    def seconds(self, schedule: Schedule) -> dict[str, float]:
        model, split, microbatches = self.model, self.split, schedule.microbatches
        # Forward and backward, and forward again for what is not kept.
        passes = {part: 2 + (part not in schedule.kept) for part in Activation}
        compute = compute_seconds(self.workload, model, self.chip, split, schedule, self.constants)
        activation, is_fitted = activation_bytes(model, split), not self.workload.compute_efficiency
        routed = activation / split.tensor * (model.experts.per_token if model.experts else 0)
        gradients = model.parameters * BF16 / (split.weight_shards * split.tensor * split.stages)
        gathers = {
            # Two all-reduces a layer in each pass, and each is a reduce-scatter and a gather.
            "tensor": 4
            * passes[Activation.OUT]
            * self.layers
            * self.tensor.gather_seconds(activation),
            "fsdp": 3 * microbatches * self._gather_weights(),
            "context": passes[Activation.ATTENTION]
            * self.layers
            * self.context.gather_seconds(kv_bytes(model, split)),
            "data": 2 * self.data.gather_seconds(gradients),
        }
        if is_fitted and (ideal := sum(gathers.values())):  # no more can be hidden than is computed
            exposed = max(self.constants.exposed, 1 - compute / ideal)
            gathers = {part: exposed * time for part, time in gathers.items()}
        # Tokens go out to their experts, and come back.
        exchanges = (
            2 * passes[Activation.MLP] * self.expert_layers * self.expert.all_to_all_seconds(routed)
        )
        hop, data = self.workload.hop_latency_us * 1e-6, gathers.pop("data")
        busy = {
            "compute": compute,
            **gathers,
            "expert": exchanges / (expected_rate(1).gb_per_s_per_chip if is_fitted else 1),
            "latency": microbatches * self._hops(passes) * hop,
        }
        handed_on = 2 * activation / split.tensor
        return busy | {
            "latency": busy["latency"] + 2 * self.layers * self.data.hops * hop,
            "data": data,
            "pipeline": self.pipeline.hand_on_seconds(handed_on),
            "bubble": sum(busy.values()) * (split.stages - 1) / microbatches,
            "dcn": self._between_slices(gradients, handed_on),
        }

    def _gather_weights(self) -> float:
        scale, routed = BF16 / (self.split.tensor * self.split.stages), self.model.routed_parameters
        dense = self.dense_shards.gather_seconds((self.model.parameters - routed) * scale)
        return dense + self.expert_shards.gather_seconds(routed * scale / self.split.expert)

    def _hops(self, passes: dict[Activation, int]) -> float:
        """Of one microbatch. Each collective of each layer waits for its farthest chip."""
        a_layer = (
            4 * passes[Activation.OUT] * self.tensor.hops
            + passes[Activation.ATTENTION] * self.context.hops
        )
        a_layer += 3 * self.dense_shards.hops
        an_expert_layer = (
            2 * passes[Activation.MLP] * self.expert.hops + 3 * self.expert_shards.hops
        )
        return self.layers * a_layer + self.expert_layers * an_expert_layer

    def _between_slices(self, gradients: float, handed_on: float) -> float:
        split, rate = self.split, self.workload.dcn_gb_per_s_per_chip
        size = 2 * gradients / split.data * (split.dcn_data - 1) / split.dcn_data
        size += handed_on if split.dcn_pipeline > 1 else 0
        return size * self.chip.devices_per_chip / (rate * 1e9) if rate else 0
