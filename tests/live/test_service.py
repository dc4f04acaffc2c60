"""`sync --every 1h` as a process, so that only its own watching can wake it."""

import re
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

import tpuplan
from tests.cluster.server import free_port
from tests.cluster.service import LOG, service, until
from tests.live.rig import Rig, on
from tests.live.turns import TURN, is_wired_as_planned, mark, planned
from tests.support import ROOT, allocate, ask, run, run_json, write, write_requests
from tpuplan.files.plan.chain import Chain


def said(words, times=1):
    until(lambda: LOG.read_text().count(words) >= times)


def samples(port):
    text = httpx.get(f"http://127.0.0.1:{port}/metrics", trust_env=False).text
    found = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {(sample.name, *sample.labels.values()): sample.value for sample in found}


def test_it_wakes_for_a_file_a_time_and_a_hook_and_its_metrics_follow(served):
    soon = (datetime.now(UTC) + timedelta(minutes=30, seconds=4)).isoformat()
    write_requests(on("a", 1, 2), on("b", 3), ask("waits", "4x4x24"))
    flags = (
        "--max-stops",
        "1",
        "--before-stop",
        "sleep 2.5",
        "--metrics-port",
        str(port := free_port()),
    )
    with service("--every", "1h", *flags) as process:
        said("in sync")
        mark("failed", "east/c1/h1")
        said("a is ready", 2)
        run("mark fleet.yaml maintenance east/c3 --for 1h --from", soon)
        said("b is ready", 2)
        assert is_wired_as_planned(served) and planned()["b"]["cubes"] != ["c3"]
        write("plan/applied/PAUSED", "")
        said("[paused]")
        until(lambda: ("tpuplan_blockers", "paused", "error") in samples(port))
        found = samples(port)
        assert httpx.get(f"http://127.0.0.1:{port}/healthz", trust_env=False).status_code == 200
        assert run(TURN, "--every 1h --metrics-port", port).exit_code == 1
        process.terminate()
        assert process.wait() == 0
    chips = {key[1]: value for key, value in found.items() if key[0] == "tpuplan_chips" and value}
    assert chips == {"used": 192, "failed": 4, "stranded": 60, "free": 64, "maintenance": 64}
    assert found["tpuplan_restarts_total", "repaired"] == found["tpuplan_stops_total", "moved"] == 1
    assert found["tpuplan_queue_chips",] == 384 and found["tpuplan_in_sync",] == 0
    assert found["tpuplan_turn_seconds_count",] < 20, "it does not wake itself"
    ours = {re.sub("_(count|sum|bucket|created)$", "", key[0]) for key in found}
    for page in "docs/service.md", "deploy/alerts.yaml":
        assert set(re.findall(r"tpuplan_[a-z_]+", (ROOT / page).read_text())) <= ours


def test_a_pod_that_hangs_holds_up_no_other_repair():
    thawed = threading.Event()

    class Freezing(Rig):
        frozen = None

        def answer(self, key, *rest):
            if key[0] == self.frozen:
                thawed.wait()
            return super().answer(key, *rest)

    with Freezing("sonic") as rig:
        rig.fleet("east", "west")
        write_requests(on("a", 1, pods=["east"]), on("b", 1, pods=["west"]))
        with service("--every", "1h"):
            said("in sync")
            rig.frozen = "east"
            mark("failed", "east/c1/h1")
            said("a repaired")
            mark("failed", "west/c1/h1")
            said("b is ready", 2)
            assert LOG.read_text().count("a is ready") == 1 and "error" not in LOG.read_text()
            thawed.set()
            said("a is ready", 2)
            assert is_wired_as_planned(rig)


def test_a_wait_for_light_gives_way_to_the_next_repair_in_its_pod(served):
    write_requests(on("a", 1))
    with service("--every", "1h", "--timeout", "1h"):
        said("in sync")
        served.devices["east", "z33"].tune_time = 3600
        write_requests(on("a", 1), on("slow", 2), path="next").rename("requests.yaml")
        until(lambda: len(served.devices["east", "z33"].config) == 2)
        served.devices["east", "z33"].tune_time = 0
        mark("failed", "east/c1/h1")
        until(lambda: planned()["a"]["cubes"] != ["c1"])
        served.slices = [planned()["a"]]
        until(lambda: served.wanted() <= served.lit())


def test_a_history_that_is_trimmed_gives_the_answers_of_the_whole(sonic):
    sonic.run(on("old", 1, 2))
    for number in range(70):
        allocate(flags=f"--slice s{number}=2x2x1" + f" --release s{number - 1}" * bool(number))
    plan, chain = tpuplan.load_plan("plan"), Chain(Path("plan"))
    whole = chain.ancestry(plan, None, is_rehearsal=False)
    chain.trim([whole.links[3].id], ["old", "s69"])
    allocate(flags="--release old")
    plan = tpuplan.load_plan("plan")
    short, whole = (
        c.ancestry(plan, None, is_rehearsal=False) for c in (chain, Chain(Path("plan")))
    )
    assert len(short.links) < 55 < len(whole.links) and whole.links[3].id in short.places
    assert (short.head.id, short.head.depth) == (whole.head.id, whole.head.depth)
    assert short.placed_by("old") == (placed := whole.placed_by("old"))
    assert short.events_since("old", placed) == whole.events_since("old", placed) != []
    run_json("rollback fleet.yaml")
    Path("plan/history.jsonl").write_text("")
    assert len(chain.ancestry(tpuplan.load_plan("plan"), None, is_rehearsal=False).links) == 1
