"""Step times worked by hand, on v4: 275 TFLOPS, 50 GB/s a link."""

import pytest

from tests.support import TOPOLOGIES, codes, dump, run_json
from tpuplan.capacity.workloads.transformer import steps
from tpuplan.model.generation import GENERATIONS
from tpuplan.model.workload import Transformer, Workload
from tpuplan.network.analysis import network_of
from tpuplan.topology.shape import Shape
from tpuplan.topology.torus import Torus
from tpuplan.topology.twist import Twist
from tpuplan.topology.wiring import Wiring

# 8 layers of 12e6 weights, and 4e6 in the embedding: 1e8 parameters. 256,000 tokens a step.
MODEL = Transformer(8, 1000, 4000, 16, 4000, 1000, 256, recompute=False)
FLOPS = 3 * (2e8 + 4 * 8 * 1000 * 1000) * 256_000


def step(axes, shape=(4, 4, 4), twist=(0, 0, 0), **keys):
    network = network_of(Wiring.REGULAR, Torus(Shape(*shape), Twist(*twist)), 50)
    found = steps(Workload("w", MODEL, **keys), MODEL, network, GENERATIONS["v4"])
    return next(candidate for candidate in found if candidate.axes == tuple(axes.split()))


def test_pure_data_parallelism():
    found = step("data data data")
    assert found.seconds["compute"] == pytest.approx(FLOPS / (64 * 137.5e12))
    assert found.seconds["data"] == pytest.approx(2 * 2e8 * 63 / 64 / 300e9)
    assert found.total == found.seconds["compute"] + found.seconds["data"]
    assert found.hbm_gib * 2**30 == pytest.approx(16e8 + 8 * 17 * 4000 * 2000)


def test_one_axis_each_for_pipeline_fsdp_and_tensor():
    found, activation, weights = step("pipeline fsdp tensor"), 64_000 * 2000, 2e8 / 16
    tensor, fsdp = 2 * 4 * 2 * activation * 0.75 / 100e9, 3 * 4 * weights * 0.75 / 100e9
    compute = FLOPS / (64 * 137.5e12)
    assert found.seconds == pytest.approx(
        {"compute": compute, "tensor": tensor, "fsdp": fsdp, "data": 0, "dcn": 0}
        | {"pipeline": 2 * activation / 4 / 50e9, "bubble": (compute + tensor + fsdp) * 3 / 4}
    )
    assert found.flags["num_pipeline_microbatches"] == found.flags["ici_tensor_parallelism"] == 4


def test_a_twist_opens_the_ring_of_a_lone_axis():
    regular, twisted = (step("tensor fsdp fsdp", (4, 4, 8), t) for t in ((0, 0, 0), (0, 4, 4)))
    assert twisted.seconds["tensor"] == 2 * regular.seconds["tensor"]
    assert twisted.seconds["fsdp"] == regular.seconds["fsdp"]


def test_a_gang_reduces_each_chips_shard_over_the_data_centre_network():
    found = step("fsdp fsdp fsdp", slices=2, dcn_gb_per_s_per_chip=1)
    assert found.seconds["dcn"] == pytest.approx(2 * (2e8 / 64) / 2 / 1e9)
    assert (found.flags["dcn_data_parallelism"], found.flags["per_device_batch_size"]) == (2, 2)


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
