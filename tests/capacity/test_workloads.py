"""Step times worked by hand, on v4: 275 TFLOPS, 50 GB/s a link."""

from dataclasses import replace

import pytest

from tests.support import TOPOLOGIES, codes, dump, run_json
from tpuplan.capacity.workloads.split_search import SplitSearch
from tpuplan.model.generation import GENERATIONS
from tpuplan.model.split import Split
from tpuplan.model.workload import Experts, LocalAttention, Remat, Transformer, Workload
from tpuplan.network.analysis import network_of
from tpuplan.topology.shape import Shape
from tpuplan.topology.torus import Torus
from tpuplan.topology.twist import Twist
from tpuplan.topology.wiring import Wiring

# 8 layers of 12 d^2 weights, and 4 d^2 in the embedding. 256,000 tokens a step.
D = 1024
MODEL = Transformer(8, D, 4 * D, 16, 4 * D, 1000, 256)
BYTES = 2 * 100 * D**2
COMPUTE = 3 * (BYTES + 8 * 4 * 500 * D) * 256_000 / (64 * 137.5e12)


def step(split, shape=(4, 4, 4), twist=(0, 0, 0), model=MODEL, chip="v4", **keys):
    chip, shape = GENERATIONS[chip], Shape(*shape)
    network = network_of(Wiring.REGULAR, Torus(shape, Twist(*twist)), chip.link_gb_per_s)
    workload = Workload(
        "w", model, **{"hop_latency_us": 0, "compute_efficiency": 0.5, "remat": Remat.NONE} | keys
    )
    found, refusal = SplitSearch(workload, model, chip, shape.chips).score(network, split)
    return found or refusal


def test_pure_data_parallelism():
    found = step(Split(data=64))
    assert found.seconds["compute"] == pytest.approx(COMPUTE)
    assert found.seconds["data"] == pytest.approx(2 * BYTES * 63 / 64 / 300e9)
    assert found.total == found.seconds["compute"] + found.seconds["data"]
    assert found.hbm_gib * 2**30 == pytest.approx(8 * BYTES + (8 * 10 + 17) * 4000 * 2 * D)


def test_one_axis_each_for_pipeline_fsdp_and_tensor():
    found = step(Split(pipeline=4, fsdp=4, tensor=4))
    activation, weights = 64_000 * 2 * D, BYTES / 16
    tensor, fsdp = 2 * 4 * 2 * activation * 0.75 / 100e9, 3 * weights * 0.75 / 100e9
    m = min((4, 8, 16, 32, 64), key=lambda m: (COMPUTE + tensor + m * fsdp) * (1 + 3 / m))
    assert {part: time for part, time in found.seconds.items() if time} == pytest.approx(
        {"compute": COMPUTE, "tensor": tensor, "fsdp": m * fsdp}
        | {"pipeline": 2 * activation / 4 / 50e9, "bubble": (COMPUTE + tensor + m * fsdp) * 3 / m}
    )
    assert found.flags["num_pipeline_microbatches"] == m > 4
    assert found.flags["num_layers_per_pipeline_stage"] == 2


def test_a_twist_opens_the_ring_of_a_lone_axis():
    split = Split(fsdp=32, tensor=4)
    regular, twisted = (step(split, (4, 4, 8), twist) for twist in ((0, 0, 0), (0, 4, 4)))
    assert twisted.seconds["tensor"] == 2 * regular.seconds["tensor"]
    assert twisted.seconds["fsdp"] == regular.seconds["fsdp"]


def test_a_gang_reduces_each_chips_shard_over_the_data_centre_network():
    found = step(Split(fsdp=64, dcn_data=2), slices=2, dcn_gb_per_s_per_chip=1)
    assert found.seconds["dcn"] == pytest.approx(2 * (BYTES / 64) / 2 / 1e9)
    assert (found.flags["dcn_data_parallelism"], found.flags["per_device_batch_size"]) == (2, 2)


def test_context_parallelism_gathers_the_grouped_keys_and_shards_the_weights():
    model = replace(MODEL, kv_heads=2, sequence_length=2048)
    found = step(Split(fsdp=16, context=4), model=model)
    keys_and_values = 16 * 2048 * 2 * (2 * 64) * 2
    assert found.seconds["context"] == pytest.approx(8 * 2 * keys_and_values * 0.75 / 100e9)
    assert found.seconds["fsdp"] == step(Split(fsdp=64), model=model).seconds["fsdp"]
    assert "2 key-value heads" in step(Split(fsdp=16, tensor=4), model=model)


def test_the_ring_is_used_only_where_it_is_needed_and_maxtext_has_it():
    def at(length, **sizes):
        model = replace(MODEL, batch_sequences=1, sequence_length=length, **sizes)
        return step(Split(context=64), model=model, remat=Remat.FULL)

    assert "context_parallel_strategy" not in at(2**20).flags
    # 16 GiB of keys and values, and their gradients.
    assert at(2**22).flags["context_parallel_strategy"] == "ring"
    assert "GiB" in at(2**22, local_attention=LocalAttention(4, 128))
    assert "block of 512" in at(2**14)


def test_experts_stay_where_they_are_and_tokens_cross_the_all_to_all():
    model = replace(MODEL, experts=Experts(128, 3, 256, dense_layers=2))
    regular, twisted = (
        step(Split(expert=128), (4, 4, 8), t, model) for t in ((0, 0, 0), (0, 4, 4))
    )
    to_each_chip = 2000 * 3 * 2 * D / 128
    assert regular.seconds["expert"] == pytest.approx(6 * 4 * to_each_chip * 128 / 50e9)
    assert regular.seconds["expert"] / twisted.seconds["expert"] == pytest.approx(1.745, abs=1e-3)
    unrouted = (8 * 4 + 2 * 8 + 4) * D**2 + 6 * 128 * D
    assert regular.seconds["fsdp"] == pytest.approx(3 * 2 * unrouted * 127 / 128 / 300e9)


def test_each_collective_of_each_layer_waits_for_the_farthest_chip():
    found = step(Split(fsdp=32, tensor=4), (4, 4, 8), hop_latency_us=3)
    assert found.seconds["latency"] == pytest.approx(8 * (8 * 2 + 3 * (2 + 4)) * 3e-6)


def test_the_two_devices_of_a_chip_share_its_links():
    together = step(Split(fsdp=128), chip="tpu7x")
    apart = step(Split(data=2, fsdp=64), chip="tpu7x")
    assert together.seconds["fsdp"] == pytest.approx(3 * BYTES * 63 / 64 / 600e9)
    assert apart.seconds["fsdp"] == pytest.approx(2 * together.seconds["fsdp"])
    assert apart.hbm_gib - together.hbm_gib == pytest.approx(8 * BYTES / 64 / 2**30)


def test_a_batch_that_does_not_fit_is_accumulated_in_as_few_steps_as_do():
    model = replace(MODEL, batch_sequences=64 * 399)  # 0.19 GiB a sequence, and 32 a chip
    found = step(Split(fsdp=64), model=model)
    assert found.flags["gradient_accumulation_steps"] == 3
    assert found.flags["per_device_batch_size"] == 133
    assert found.seconds["fsdp"] == pytest.approx(3 * step(Split(fsdp=64)).seconds["fsdp"])


@pytest.mark.parametrize("window", [70, 1000, 5000])
def test_local_attention_counts_the_keys_in_its_mask(window):
    sliding = sum(min(token + 0.5, window) for token in range(7000)) / 7000
    assert LocalAttention(1, window).mean_keys(7000) == pytest.approx(sliding)
    chunked = sum(token % window + 0.5 for token in range(35_000)) / 35_000
    assert LocalAttention(1, window, chunked=True).mean_keys(35_000) == pytest.approx(chunked)


def test_a_recommender_follows_the_all_to_all_rate():
    rows = run_json("shapes --chips 128 --workload", TOPOLOGIES / "workloads/recommender.yaml")[
        "rows"
    ]
    assert [row["wiring"] for row in rows] == ["twisted", "regular"]
    to_each_chip = 2 * (262_144 / 128) * 300 * 128 * 4 / 128
    assert rows[1]["step"]["parts"]["all_to_all"] == pytest.approx(to_each_chip * 128 / 50e9)
    assert rows[1]["step"]["parts"]["all_reduce"] == pytest.approx(2 * 4e8 * 127 / 128 / 300e9)


def test_a_model_that_does_not_fit_says_so():
    rows = run_json("shapes --chips 16 --workload", TOPOLOGIES / "workloads/transformer.yaml")[
        "rows"
    ]
    assert rows[0]["step"] is None and "GiB of HBM" in rows[0]["refusal"]


def test_shapes_lists_every_shape_of_a_size():
    rows = run_json("shapes --chips 512")["rows"]
    assert {row["shape"] for row in rows} == {"8x8x8", "4x8x16", "4x4x32"}
    loads = [row["all_to_all"]["link_load"] for row in rows]
    assert loads == sorted(loads)
    assert "64 or 128" in run_json("shapes --chips 100", code=1)["problems"][0]["message"]


def test_a_workload_needs_one_model():
    assert codes(
        run_json("validate", dump("w.yaml", {"format": "tpuplan/workload/v1"}), code=1)
    ) == ["missing-key"]
