"""What the report says needs a person, against what `allocate` itself said."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

import tpuplan
from tests.support import ROOT, allocate, ask, cubes, dump, pod, read, run_json, write, write_fleet
from tpuplan.api.report import report
from tpuplan.views.report.concerns import concerns
from tpuplan.views.report.labels import short_labels


def lists(**keys):
    """Each list's rows by title, with their lines as one text."""
    found = concerns(report(tpuplan.load_fleet("fleet.yaml"), Path("plan"), **keys))
    return {
        concern.key: {
            row.title: " | ".join(f"{line.label} {line.text}".strip() for line in row.lines)
            for row in concern.rows
        }
        for concern in found
        if concern.key != "ways-out"
    }


def fleet_with(history, *pods, failed=()):
    dump("fleet.yaml", read(write_fleet(*pods, failed=failed)) | {"history": history})


def sample(name):
    shutil.copytree(ROOT / "tests/compatibility" / name, ".", dirs_exist_ok=True)


def test_a_sound_plan_needs_nobody():
    write_fleet(pod())
    allocate(ask("a", "4x4x8"))
    assert lists() == {}


def test_a_failure_is_followed_from_its_mark_to_its_repair():
    named = cubes(3, c2={"hosts": "tpu-[01-16]"})
    write_fleet(pod(cubes=named))
    allocate(ask("a", "4x4x8"))
    failure = {"failures": [{"host": "tpu-05", "note": "DIMM"}]}
    dump("fleet.yaml", read("fleet.yaml") | failure)
    cause = "host east/c2/h5 failed (tpu-05): DIMM"
    assert lists() == {
        "unmet": {"a": f"down {cause} | The next allocate would bring it back, on c3."},
        "failed": {"host east/c2/h5": "DIMM | affects a (down)"},
    }
    dump("fleet.yaml", read(write_fleet(pod(cubes=named[:2]))) | failure)
    assert lists()["unmet"]["a"].endswith("would leave it broken.")
    allocate(code=4)
    assert lists().keys() == {"broken", "failed"}
    assert lists()["broken"]["a"].startswith(f"{cause} | It lacks 1 of its 2 cubes")
    write_fleet(pod(cubes=named[:2]))
    assert lists()["broken"]["a"] == (
        "it lost east/c2, where nothing is wrong any more | "
        "The next allocate would bring it back, on c2."
    )


def test_every_dead_host_of_a_lost_cube_is_a_cause():
    write_fleet(pod(cubes=1))
    allocate(ask("a", "4x4x4"))
    dead = ["host east/c1/h1", "host east/c1/h2"]
    write_fleet(pod(cubes=1), failed=dead)
    allocate(code=4)
    assert lists()["failed"] == dict.fromkeys(dead, "affects a (broken)")


def test_a_slice_that_was_salvaged_says_where_its_cube_went():
    write_fleet(pod())
    allocate(ask("a", "4x4x8", priority=1), ask("b", "4x4x8"))
    write_fleet(pod(), failed=["cube east/c1", "cube east/c3"])
    allocate(code=4)
    assert lists()["broken"]["b"].startswith("cube east/c3 failed | it lost east/c4 to a")
    assert lists()["restarts"].keys() == {"a"}


def test_a_switch_that_goes_and_returns():
    write_fleet(pod())
    allocate(ask("strict", "4x4x8", resilient=False), ask("tough", "4x4x8"))
    write_fleet(pod(), failed=["switch east/x12"])
    unmet = lists()["unmet"]
    assert unmet["strict"].startswith("down switch east/x12 is down")
    assert unmet["tough"] == "degraded switch east/x12 is down"
    allocate(code=4)
    assert (list(lists()["broken"]), list(lists()["degraded"])) == (["strict"], ["tough"])
    write_fleet(pod())
    assert lists().keys() == {"mended"}


def test_restarts_and_stops_are_those_that_allocate_gave():
    def step(*requests, failed=(), flags="", code=0, **changes):
        fleet_with(True, pod(cubes=cubes(8, **changes)), failed=failed)
        answer, shown = allocate(*requests, flags=flags, code=code), lists()
        running = {placed.name for placed in tpuplan.load_plan("plan").slices}
        told = {entry["name"] for entry in (*answer["restarts"], *answer["stops"])}
        assert shown.get("restarts", {}).keys() == told & running
        assert shown.get("stops", {}).keys() == told - running
        return shown

    high, strict = ask("high", "4x4x8", priority=5), ask("strict", "4x4x8", resilient=False)
    step(high, strict, ask("low", "4x4x8", priority=-1), ask("done", "4x4x4", priority=-2))
    first, second = next(s for s in tpuplan.load_plan("plan").slices if s.name == "high").cubes
    dead = [f"host east/{first}/h1"]
    assert f"{dead[0]} failed; now on c8" in step(failed=dead)["restarts"]["high"]
    assert step(failed=dead, flags="--release done")["stops"].keys() == {"done"}
    drain = {second: {"state": "draining"}}
    assert f"east/{second} is draining" in step(failed=dead, **drain)["restarts"]["high"]
    dead += ["cube east/c8", f"cube east/{second}"]
    step(failed=dead, code=4)
    shown = step(failed=dead, flags="--preempt", code=3)
    assert "it was broken" in shown["restarts"]["high"] and "high" in shown["stops"]["low"]
    step(failed=[*dead, "switch east/x12"], code=4)
    assert step(failed=dead)["restarts"].keys() == {"strict"}
    moved = next(s for s in tpuplan.load_plan("plan").slices if s.name == "high").cubes[0]
    assert step(failed=dead, **{moved: {"port": 99}})["restarts"].keys() == {"high"}


def test_new_terms_do_not_hide_a_restart_and_a_history_that_stopped_is_not_believed():
    fleet_with(True, pod())
    allocate(ask("a", "4x4x4"), ask("b", "4x4x4"))
    fleet_with(True, pod(), failed=["cube east/c1"])
    allocate()
    allocate(ask("a", "4x4x4", priority=3))
    assert lists()["restarts"] == {"a": "repaired cube east/c1 failed; now on c3"}
    fleet_with(False, pod(), failed=["cube east/c1", "cube east/c2"])
    allocate()
    assert "restarts" not in lists() and "No history" in str(lists()["unread"])


def test_a_waiting_reason_says_when_it_is_out_of_date():
    write_fleet(pod())
    allocate(ask("low", "4x4x12"))
    pinned = ask("pinned", "4x4x4", cubes=["east/c1"])
    allocate(ask("high", "4x4x8", priority=1), pinned, flags="--preempt", code=3)
    recorded = {entry.name: entry.reason for entry in tpuplan.load_plan("plan").waiting}
    turn = "turn first in line, and holds room in east"
    assert lists()["waiting"] == recorded | {"low": f"{recorded['low']} | {turn}"}
    write_fleet(pod(), failed=["cube east/c4"])
    now, before, _ = lists()["waiting"]["low"].split(" | ")
    assert "1 with failed chips" in now and before == f"out of date {recorded['low']}"
    write_fleet(pod(cubes=5))
    assert lists()["waiting"]["low"].startswith("now there is room for it | out of date")


def test_drains_that_are_blocked_and_that_are_not():
    write_fleet(pod(cubes=3))
    allocate(ask("a", "4x4x4", protected=True), ask("b", "4x4x4"))
    write_fleet(pod(cubes=cubes(3, c1={"state": "draining"}, c2={"state": "draining"})))
    assert lists()["drains"]["a"].startswith("is on the draining east/c1 | it is protected")
    assert list(lists()["to-drain"]) == ["east/c2"]


def test_a_plan_with_no_history_says_what_it_cannot_tell():
    sample("v1-incident")
    shown = lists()
    assert shown["broken"]["loses a cube"].startswith("the plan does not record what it lost")
    assert "restarts" not in shown and "No history" in str(shown["unread"])
    assert shown["waiting"]["waits"].startswith("may be out of date")


def test_a_cluster_decides_which_of_its_slices_are_down():
    sample("gke-v1")
    fleet = read("fleet.yaml")
    fleet["failures"] += [{"partition": "block-a/k2/k2-1h3"}]
    fleet["pods"][1]["slices"][0]["state"] = "FAILED"
    dump("fleet.yaml", fleet)
    assert lists()["at-risk"] == {"train": "partition block-a/k2/k2-1h3 failed (k2-n5)"}
    assert lists()["unmet"]["small"].startswith("down its Slice is FAILED")


def test_the_state_is_shown_and_a_damaged_one_does_not_cost_the_page():
    sample("gke-v1")
    assert list(lists()["not-applied"]) == ["block-a", "block-b"]
    assert "not-applied" not in lists(state=Path("state"))
    write("state/PAUSED", "")
    assert lists(state=Path("state"))["sync"] == {"": "It is paused."}
    write(next(Path("state/clusters").iterdir()), "{")
    assert run_json("report fleet.yaml plan --state state --out r.html")["proved"]
    assert "Could not be read" in Path("r.html").read_text(encoding="utf-8")


def test_a_fault_that_no_failure_explains_is_listed():
    write_fleet(pod())
    allocate(ask("a", "4x4x4"))
    write_fleet(pod(cubes=cubes(4, c1={"port": 9})))
    assert lists().keys() == {"problems"}


def test_the_same_input_gives_the_same_bytes():
    sample("v1-incident")
    run_json("report fleet.yaml plan --out here.html")
    command = [sys.executable, "-m", "tpuplan", "report", "fleet.yaml", "plan", "--out", "b.html"]
    other = {"PYTHONHASHSEED": "7", "PYTHONPATH": str(ROOT)}
    subprocess.run(command, env=os.environ | other, check=True, capture_output=True)
    assert Path("here.html").read_bytes() == Path("b.html").read_bytes()


def test_a_label_keeps_the_part_in_which_names_differ():
    names = [f"recommendation-experiment-{day}-baseline-large" for day in ("mon", "tue")]
    assert list(short_labels([*names, "llm"], 20).values()) == [
        "…ion-experiment-mon…",
        "…ion-experiment-tue…",
        "llm",
    ]


@given(st.sets(st.lists(st.sampled_from(["a" * 9, "b", "…", "12"]), min_size=1).map("".join)))
def test_labels_come_from_their_names_and_are_never_the_same(names):
    labels = short_labels(sorted(names), 12)
    assert labels.keys() == names and len(set(labels.values())) == len(names)
    for name, label in labels.items():
        assert label == name or len(label) <= 13
        assert set(re.findall("[0-9]+", label)) <= set(re.findall("[0-9]+", name))
