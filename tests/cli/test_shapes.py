"""`shapes` with a workload, as a user runs it."""

import pytest

from tests.models import write_config
from tests.support import TOPOLOGIES, run, run_json
from tpuplan.capacity.workloads.ranking import offer_of
from tpuplan.model.generation import GENERATIONS
from tpuplan.topology.shape import Shape
from tpuplan.topology.torus import Torus

DENSE = "shapes --chips 256 --workload", TOPOLOGIES / "workloads/transformer.yaml"


def test_latency_parts_shapes_of_equal_bandwidth():
    regular = [row for row in run_json(*DENSE)["rows"] if row["wiring"] == "regular"]
    assert [row["shape"] for row in regular] == ["4x8x8", "4x4x16"]
    assert regular[0]["step"]["seconds"] < regular[1]["step"]["seconds"]


def test_experts_pay_for_a_twist_and_for_a_synthesized_wiring():
    words = "shapes --chips 256 --generation v5p --sequence-length 4096 --batch-sequences 256"
    words += " --remat full --compute-efficiency 0.5"
    rows = run_json(words, "--wiring synthesized --workload", write_config("DeepSeek V3"))["rows"]
    rows = [row for row in rows if row["shape"] == "4x8x8"]
    assert [row["wiring"] for row in rows] == ["synthesized", "twisted", "regular"]
    assert [row["on_offer"] for row in rows] == [False, True, True]
    sent = 58 * 6 * 4096 * 8 * 7168 * 2 * 255 / 256
    for row in rows:
        rate = row["all_to_all"]["gb_per_s_per_chip"] * 1e9
        assert row["step"]["parts"]["expert"] == pytest.approx(sent / rate)


def test_our_printed_flags_score_the_same_as_a_users_split():
    words = *DENSE, "--generation tpu7x --batch-sequences 32 --compute-efficiency 61%"
    ours = run_json(*words)["rows"][0]["step"]
    flags = [f"{flag}={n}" for flag, n in ours["maxtext"].items() if "parallelism" in flag]
    assert run_json(*words, f"--split '{' '.join(flags)}'")["rows"][0]["own_step"] == ours


def test_a_users_split_stands_beside_ours():
    found = run_json(*DENSE, "--split tensor=8")
    assert (found["own_split"]["fsdp"], found["own_split"]["tensor"]) == (32, 8)
    row = next(
        row for row in found["rows"] if (row["shape"], row["wiring"]) == ("4x8x8", "regular")
    )
    slower = row["own_step"]["seconds"] / row["step"]["seconds"] - 1
    shown = run(*DENSE, "--split tensor=8 --all").stdout
    assert slower > 0.1 and f"{slower:+.1%}" in shown
    assert max(map(len, shown.splitlines())) <= 80
    assert "divide the 64 heads" in " ".join(run(*DENSE, "--split tensor=128").stdout.split())


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--split fsdp=256 --generation tpu7x", "512 JAX devices (2 a tpu7x chip)"),
        ("--split tensor=3", "make it divide"),
        ("--split tensr=8", "did you mean `tensor`"),
        ("--split data=-1,fsdp=-1", "keep one -1"),
        ("--split data=2,ici_data_parallelism=2", "twice"),
        ("--split dcn_pipeline=2", "has 1 slice"),
        ("--split 8", "fsdp=64,tensor=8"),
        ("--sequence-length 0", "from 1"),
        ("--compute-efficiency 60", "did you mean 60%"),
        ("--compute-efficiency 0", "above 0"),
    ],
)
def test_a_bad_option_is_explained(flags, said):
    assert said in run_json(*DENSE, flags, code=1)["problems"][0]["message"]


def test_an_option_is_never_dropped_in_silence():
    assert "--workload" in run("shapes --chips 64 --split fsdp=64").stderr
    recommender = TOPOLOGIES / "workloads/recommender.yaml"
    assert (
        "recommender" in run("shapes --chips 64 --batch-sequences 8 --workload", recommender).stderr
    )


@pytest.mark.parametrize(
    ("generation", "shape", "on_offer"),
    [
        ("v5p", (16, 16, 24), True),
        ("v5p", (16, 16, 28), False),
        ("tpu7x", (16, 16, 28), True),
        ("tpu7x", (4, 4, 256), True),
        ("tpu7x", (4, 4, 260), False),
    ],
)
def test_the_sizes_on_offer(generation, shape, on_offer):
    assert offer_of(Torus(Shape(*shape)), GENERATIONS[generation]).on_offer is on_offer


def test_wirings_that_cannot_be_bought_are_marked():
    shown = run("shapes --chips 256 --generation tpu7x").stdout
    marked = {line.split()[1] for line in shown.splitlines() if line.startswith("4x")}
    assert marked == {"regular", "twisted?", "best*"}
    assert "(*) Not on offer" in shown
