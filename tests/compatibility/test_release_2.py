"""What 2.0 wrote still opens, and what its manual shows keeps working. Never edit a sample."""

import shutil
from pathlib import Path

import tpuplan
from tests.compatibility.surface import command_line, keys, problem_codes, signatures
from tests.support import run_json, snapshot
from tpuplan.files.state.clusters import read_cluster
from tpuplan.files.state.sync_memory import read_memory

HERE = Path(__file__).parent
NOW = "--now 2027-01-05T07:00Z"
RUNS = [
    (f"status fleet.yaml {NOW}", 0),
    (f"allocate fleet.yaml --slice big=4x4x16 --priority 9 --dry-run {NOW}", 3),
    ("goodput fleet.yaml --slice-chips 64", 0),
]


def surface_2():
    """In a copy of the `v1-timed` samples."""
    for part in (command_line, signatures, problem_codes):
        yield from part()
    for line, code in RUNS:
        yield from keys(run_json(line, code=code), f"json {line.split()[0]} ")


def test_no_flag_key_or_name_is_gone():
    shutil.copytree(HERE / "v1-timed", ".", dirs_exist_ok=True)
    assert set((HERE / "released-2.0.txt").read_text().splitlines()) - set(surface_2()) == set()


def test_a_cluster_with_jobs_opens_whole_and_nothing_moves():
    shutil.copytree(HERE / "v1-workloads", ".", dirs_exist_ok=True)
    fleet, plan, before = tpuplan.load_fleet("fleet.yaml"), tpuplan.load_plan("plan"), snapshot()
    assert fleet.reliability.lifetimes["host"].mttr == 2 * 86400 and fleet.pods[0].serves_workloads
    assert [(s.name, s.request.workload.namespace) for s in plan.slices] == [
        ("team0.job.over", "team0"),
        ("team0.job.train", "team0"),
    ]
    assert not run_json("allocate fleet.yaml")["changed"] and snapshot() == before
    assert len(read_cluster(Path("state"), "jobs").slices["filed"].awaited) == 2
    assert list(read_memory(Path("state")).endings) == ["team0.job.over"]
