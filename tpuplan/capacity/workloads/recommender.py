"""An analytic, uncalibrated step time for a recommender. docs/step-times.md has the formulas."""

from tpuplan.model.generation import Generation
from tpuplan.model.workload import Recommender, Workload
from tpuplan.results.network import Network
from tpuplan.results.ranking import Step

_FP32 = 4
EFFICIENCY, _MAY_BE_OFF_BY = 0.5, 2  # assumed, as no run is published


def step(workload: Workload, model: Recommender, network: Network, chip: Generation) -> Step:
    chips = network.shape.chips
    examples = model.batch_examples / chips
    flops = model.step_flops / chips
    seconds = {
        "compute": flops / (chip.bf16_tflops * 1e12 * (workload.compute_efficiency or EFFICIENCY))
    }
    # Vectors travel out and their gradients back; a chip's own share stays where it is.
    vectors = 2 * examples * model.features * model.embedding_width * _FP32 * (chips - 1) / chips
    all_reduce = (network.with_wraparound or network.without_wraparound).all_reduce
    for name, size, rate in (
        ("all_to_all", vectors, network.all_to_all.gb_per_s_per_chip),
        ("all_reduce", model.dense_parameters * _FP32, all_reduce),
    ):
        seconds[name] = size / (rate * 1e9) if chips > 1 else 0
    # Two all-to-alls, a reduce-scatter and a gather each wait for the farthest chip.
    seconds["latency"] = 4 * network.diameter * workload.hop_latency_us * 1e-6
    # Tables are sharded, with one optimiser value a weight; the dense model is on every chip.
    memory = 2 * _FP32 * model.embedding_parameters / chips + 4 * _FP32 * model.dense_parameters
    total = sum(seconds.values())
    return Step(seconds, memory / 2**30, total / _MAY_BE_OFF_BY, total * _MAY_BE_OFF_BY)
