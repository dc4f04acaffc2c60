"""An analytic, uncalibrated step time for a transformer. docs/shapes.md has the formulas."""

from math import prod

from tpuplan.capacity.workloads.collectives import Group, group_of
from tpuplan.capacity.workloads.device_mesh import CORE, MeshLayout
from tpuplan.capacity.workloads.maxtext import flags_of
from tpuplan.capacity.workloads.schedule import BF16, Schedule, activation_bytes, kv_bytes
from tpuplan.model.generation import Generation
from tpuplan.model.split import Split
from tpuplan.model.workload import Transformer, Workload
from tpuplan.results.network import Network
from tpuplan.results.ranking import Step


class StepModel:
    """One split, laid out on one network."""

    def __init__(
        self,
        workload: Workload,
        model: Transformer,
        chip: Generation,
        network: Network,
        split: Split,
        layout: MeshLayout,
    ) -> None:
        self.workload, self.model, self.chip = workload, model, chip
        self.network, self.split, self.layout = network, split, layout
        self.tensor = self._group("tensor")
        self.context = self._group("context")
        self.expert = self._group("expert")
        self.data = self._group("data")
        self.pipeline = self._group("pipeline")
        # MaxText shards weights over all three, but an expert's own stay with its devices.
        self.dense_shards = self._group("fsdp", "context", "expert")
        self.expert_shards = self._group("fsdp", "context")
        self.layers = model.layers / split.stages
        self.expert_layers = model.expert_layers / split.stages
        self.passes = 2 + model.recompute  # through the layers: forward, backward, forward again

    def step(self, schedule: Schedule) -> Step:
        devices = prod(self.split)
        return Step(
            self.seconds(schedule.microbatches),
            schedule.hbm_gib,
            flags_of(self.model, self.split, self.layout, schedule, devices),
            tuple(map(self.layout.users_of, range(3))) if self.network.topology.has_axes else (),
            self.layout.users_of(CORE) if self.chip.devices_per_chip > 1 else None,
            self.split,
        )

    def seconds(self, microbatches: int) -> dict[str, float]:
        model, split = self.model, self.split
        activation = activation_bytes(model, split)
        routed = activation / split.tensor * (model.experts.per_token if model.experts else 0)
        hop = self.workload.hop_latency_us * 1e-6
        busy = {
            "compute": self._compute(),
            # Two all-reduces a layer in each pass, and each is a reduce-scatter and a gather.
            "tensor": 4 * self.passes * self.layers * self.tensor.gather_seconds(activation),
            "fsdp": 3 * microbatches * self._gather_weights(),
            "context": self.passes
            * self.layers
            * self.context.gather_seconds(kv_bytes(model, split)),
            # Tokens go out to their experts, and come back.
            "expert": 2 * self.passes * self.expert_layers * self.expert.all_to_all_seconds(routed),
            "latency": microbatches * self._hops() * hop,
        }
        gradients = model.parameters * BF16 / (split.weight_shards * split.tensor * split.stages)
        handed_on = 2 * activation / split.tensor
        return busy | {
            "latency": busy["latency"] + 2 * self.layers * self.data.hops * hop,
            "data": 2 * self.data.gather_seconds(gradients),
            "pipeline": self.pipeline.hand_on_seconds(handed_on),
            "bubble": sum(busy.values()) * (split.stages - 1) / microbatches,
            "dcn": self._between_slices(gradients, handed_on),
        }

    def _group(self, *roles: str) -> Group:
        return group_of(self.network, *self.layout.reach(roles), self.chip.devices_per_chip)

    def _compute(self) -> float:
        model, chips = self.model, self.network.shape.chips * self.workload.slices
        again = model.recompute * model.layer_flops * model.batch_sequences * model.sequence_length
        rate = chips * self.chip.bf16_tflops * 1e12 * self.workload.compute_efficiency
        return (model.step_flops + again) / rate

    def _gather_weights(self) -> float:
        scale, routed = BF16 / (self.split.tensor * self.split.stages), self.model.routed_parameters
        dense = self.dense_shards.gather_seconds((self.model.parameters - routed) * scale)
        return dense + self.expert_shards.gather_seconds(routed * scale / self.split.expert)

    def _hops(self) -> float:
        """Of one microbatch. Each collective of each layer waits for its farthest chip."""
        a_layer = self.passes * (4 * self.tensor.hops + self.context.hops)
        a_layer += 3 * self.dense_shards.hops
        an_expert_layer = 2 * self.passes * self.expert.hops + 3 * self.expert_shards.hops
        return self.layers * a_layer + self.expert_layers * an_expert_layer

    def _between_slices(self, gradients: float, handed_on: float) -> float:
        split, rate = self.split, self.workload.dcn_gb_per_s_per_chip
        size = 2 * gradients / split.data * (split.dcn_data - 1) / split.dcn_data
        size += handed_on if split.dcn_pipeline > 1 else 0
        return size * self.chip.devices_per_chip / (rate * 1e9) if rate else 0
