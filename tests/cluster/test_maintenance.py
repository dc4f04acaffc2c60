"""GKE's scheduled maintenance, and Slices that move, pause and end."""

import time
from pathlib import Path

from tests.clock import ZERO, at, plan_work, window
from tests.cluster.server import NODES
from tests.cluster.steps import planned, start, turn
from tests.nodes import PREFIX
from tests.support import ask, read, run, write_requests

LABEL = f"{PREFIX}scheduled-maintenance-time"


def schedule(gke, node, hours):
    seconds = hours and str(int(ZERO.timestamp()) + 3600 * hours)
    gke.server.patch(f"{NODES}/{node}", {"metadata": {"labels": {LABEL: seconds}}})


def test_the_label_becomes_a_window_that_is_avoided_left_in_time_and_forgotten(gke):
    start(gke, cubes=3)
    schedule(gke, "k1-n3", 100)
    write_requests(ask("a", "4x4x4"))
    turn(f"--now {at(0)}")
    assert gke.partitions() == {"a": ["k2"]}
    schedule(gke, "k2-n0", 10)
    turn(f"--now {at(1)} --max-stops 1")
    assert gke.partitions() == {"a": ["k2"]}
    turn(f"--now {at(9.6)} --max-stops 1")
    assert gke.partitions() == {"a": ["k3"]}
    schedule(gke, "k2-n0", None)
    turn(f"--now {at(11)}")
    assert [entry["parts"] for entry in read("fleet.yaml")["maintenance"]] == [["block-a/k1"]]


def test_a_paused_slice_is_deleted_and_made_again_on_its_cubes(gke):
    start(gke, ask("a", "4x4x8"), cubes=2)
    before = gke.partitions()
    plan_work(window("block-a/k1", 10, 2))
    turn(f"--now {at(9.6)} --max-stops 1")
    assert gke.partitions() == {} and planned()["a"]["state"] == "paused"
    assert run("export gke fleet.yaml plan --out out").exit_code == 0
    script = Path("out/apply.sh").read_text()
    assert "delete slices.accelerator.gke.io a " in script and "kubectl apply" not in script
    turn(f"--now {at(11)}")
    turn(f"--now {at(12)}")
    assert gke.partitions() == before


def test_a_limit_counts_from_when_the_slice_is_active(gke):
    gke.delay = float("inf")
    start(gke, cubes=1)
    write_requests(ask("a", "4x4x4", duration="1h"))
    turn(f"--now {at(0)} --timeout 0.2s", code=5)
    gke.delay = 0
    time.sleep(0.2)
    turn(f"--now {at(0.1)}")
    turn(f"--now {at(1.05)}")
    assert "a" in gke.slices()
    turn(f"--now {at(1.1)}")
    assert not gke.slices()
