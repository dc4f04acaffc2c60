"""What `shapes` chooses, and what it makes of a whole run."""

import csv
from itertools import product
from math import prod
from pathlib import Path

import numpy as np
import pytest

from tests.models import write_config
from tests.support import pod, run, run_json, write, write_fleet
from tpuplan.capacity.workloads.run_length import quantile
from tpuplan.capacity.workloads.split_search import SplitSearch
from tpuplan.model.generation import GENERATIONS
from tpuplan.model.reliability import JobCosts, Lifetime, Reliability
from tpuplan.model.split import Split, parse_split
from tpuplan.model.workload import Experts, Transformer, Workload
from tpuplan.network.analysis import network_of
from tpuplan.topology.shape import Shape
from tpuplan.topology.torus import Torus
from tpuplan.topology.twist import Twist
from tpuplan.topology.wiring import Wiring

DAY = 86400


def shapes(flags, model="Llama 3.1 8B", **how):
    sizes = "--sequence-length 8192 --generation tpu7x --workload", write_config(model)
    return run_json("shapes", *sizes, flags, **how)


@pytest.mark.parametrize(
    ("chip", "shape", "twist", "batch", "experts", "slices"),
    [
        ("v4", (4, 4, 4), (0, 0, 0), 16, None, 1),
        ("v5p", (4, 4, 8), (0, 4, 4), 128, Experts(16, 2, 4096), 1),
        ("tpu7x", (4, 4, 4), (0, 0, 0), 64, Experts(64, 4, 2048), 1),
        ("v4", (2, 2, 4), (0, 0, 0), 64, None, 4),
    ],
)
def test_the_search_against_enumeration(chip, shape, twist, batch, experts, slices):
    chip, shape = GENERATIONS[chip], Shape(*shape)
    model = Transformer(32, 8192, 32768, 32, 32000, 4096, batch, experts=experts)
    workload = Workload("w", model, slices=slices, dcn_gb_per_s_per_chip=2)
    network = network_of(Wiring.REGULAR, Torus(shape, Twist(*twist)), chip.link_gb_per_s)
    search, powers = SplitSearch(workload, model, chip, shape.chips), [2**n for n in range(8)]
    meshes = [m for m in product(powers, repeat=6) if prod(m) == search.devices]
    splits = (Split(*m, slices // n, n) for m in meshes for n in powers if n <= slices)
    steps = [step for split in splits if (step := search.score(network, split)[0])]
    assert len(steps) > 10
    assert search.best(network)[0].total == pytest.approx(min(step.total for step in steps))


def test_auto_recomputes_the_least_that_fits_and_the_flags_say_so():
    def step(batch, more=""):
        found = shapes(f"--chips 64 --split fsdp=128 --batch-sequences {batch} {more}")
        return found["rows"][0]["own_step"]

    small, large, full = step(128), step(1536), step(1536, "--remat full")
    assert small == step(128, "--remat none") and len(small["kept"]) == 4
    assert (full["maxtext"]["remat_policy"], full["kept"]) == ("full", [])
    assert large["seconds"] < full["seconds"] and full["hbm_gib"] < large["hbm_gib"] <= 192
    assert (large["maxtext"]["remat_policy"], large["maxtext"]["context"]) == ("custom", "device")
    fp8 = step(128, "--precision fp8")
    assert fp8["maxtext"]["quantization"] == "fp8_full"
    assert small["seconds"] / 2 < fp8["seconds"] < 0.9 * small["seconds"]


def test_a_range_is_wider_where_there_are_no_runs_and_narrow_once_measured():
    def width(step):
        assert step["low"] < step["seconds"] < step["high"]
        return step["high"] / step["seconds"]

    flags = "--chips 128 --batch-sequences 256 --split"
    plain, piped = (shapes(f"{flags} {split}")["rows"][0] for split in ("fsdp=256", "pipeline=4"))
    assert width(plain["own_step"]) < width(piped["own_step"])
    rows = {row["wiring"]: row for row in shapes(f"{flags} fsdp=256 --measured-step 9s")["rows"]}
    assert [
        rows["regular"]["own_step"][key] for key in ("low", "seconds", "high")
    ] == pytest.approx([9] * 3)
    assert width(rows["twisted"]["own_step"]) < width(plain["own_step"])
    assert "even at peak" in str(shapes(f"{flags} fsdp=256 --measured-step 1ms", code=1))


def test_of_slices_that_tie_one_on_offer_is_first_and_alone_in_the_text():
    rows = shapes("--chips 256 --batch-sequences 2048")["rows"]
    tied = [row for row in rows if row["tie"] == 1]
    assert rows[0]["on_offer"] and not all(row["on_offer"] for row in tied)
    assert max(r["step"]["seconds"] for r in tied) <= 1.01 * min(r["step"]["seconds"] for r in rows)
    line = "shapes --chips 256 --batch-sequences 2048 --sequence-length 8192 --generation tpu7x"
    assert f"regular +{len(tied) - 1}" in run(line, "--workload config.json").stdout


@pytest.mark.parametrize(
    ("text", "split"),
    [
        ("ici_fsdp_transpose_parallelism=2,ici_fsdp_parallelism=-1", Split(fsdp=64)),
        ("fsdp=8,fsdp_transpose=2,tensor=4", Split(fsdp=16, tensor=4)),
        ("fsdp_transpose=2,tensor=4,sequence=1,dcn_fsdp_parallelism=1", Split(fsdp=16, tensor=4)),
        ("fsdp_transpose=2,data=-1", Split(fsdp=2, data=32)),
        ("ici_autoregressive_parallelism=1", Split(fsdp=64)),
    ],
)
def test_maxtexts_other_axes(text, split):
    assert parse_split(text, 64, GENERATIONS["v4"], 1) == split


@pytest.mark.parametrize(("days", "mtbf"), [(3, 300), (10, 8)])
def test_the_days_against_simulate(days, mtbf):
    write_fleet(pod(cubes=4))
    write("jobs.csv", f"arrival,duration,shape\n0,{days}d,4x4x8\n")
    flags = f"--host-mtbf {mtbf}d --host-mttr 1s --runs 300 --workers 1 --per-job out.csv"
    run_json("simulate fleet.yaml --jobs jobs.csv", flags, f"--days {2 * days}")
    rows = csv.DictReader(Path("out.csv").read_text().splitlines())
    lost = [float(row["end_s"]) - days * DAY for row in rows if row["wiring"] == "ocs"]
    assumed = Reliability({"host": Lifetime(mtbf * DAY, 1)}, JobCosts(300, 600))
    for share in 0.5, 0.9:
        found = quantile(days * DAY, 128, 1, assumed, share) - days * DAY
        assert found == pytest.approx(np.quantile(lost, share), rel=0.12)


def test_a_whole_run_by_hand_for_several_sizes():
    words = "shapes --chips 128,64 --sequence-length 1000 --batch-sequences 128 --tokens 1.28B"
    words += " --no-faults --chip-price 1000 --kwh-price 0.1 --plot p.svg --workload"
    found = run_json(words, write_config("Llama 3.1 8B"))
    assert found["chips"] == [64, 128] and b"<svg" in Path("p.svg").read_bytes()
    for row in found["rows"]:
        days, its = 10_000 * row["step"]["seconds"] / DAY, row["run"]
        kwh = row["chips"] * 0.170 * 1.1 * 24 * days
        cost = row["chips"] * 1000 * days / (5 * 365) + 0.1 * kwh
        figures = [its[key] for key in ("days", "days_p90", "energy_kwh", "cost")]
        assert figures == pytest.approx([days, days, kwh, cost])
