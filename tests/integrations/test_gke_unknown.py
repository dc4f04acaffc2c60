"""A partition's state that says nothing: no failure, no mend, and a cordon while it lasts."""

from pathlib import Path

import pytest

from tests.integrations.test_gke_files import imported, nodes, saved, states
from tests.nodes import cluster, label
from tests.support import allocate, ask, by_name, dump, read, run_json

CUBE_STATE, HOST_STATE = "gke-tpu-partition-4x4x4-state", "gke-tpu-partition-2x2x1-state"


@pytest.fixture(params=["partitioned", "whole"])
def seen(request):
    """Imports the cubes a, b and c, with a state for a."""

    def with_state(state):
        whole = [node for its in cluster(*"abc").values() for node in its]
        items = nodes(*"abc") if request.param == "partitioned" else whole
        label(items[:16], CUBE_STATE, state)
        return imported(saved(items))

    return with_state


@pytest.mark.parametrize("word", ["UNKNOWN", "Rebooting", ""])
def test_nothing_comes_and_nothing_leaves_until_the_state_is_known(seen, word):
    seen("HEALTHY")
    healthy = read("fleet.yaml")
    allocate(ask("runs", "4x4x4", pods=["block-a"], cubes=["a"]))
    pod = seen(word)
    assert states(pod) == {"a": "cordoned"} and not pod.failures
    runs = by_name(allocate()["slices"])["runs"]
    assert (runs["cubes"], runs["state"]) == (["a"], "ok")
    allocate(ask("new", "4x4x12"), flags="--release runs", code=3)
    seen("HEALTHY")
    assert read("fleet.yaml") == healthy
    allocate(flags="--queue")


@pytest.mark.parametrize("word", ["UNKNOWN", ""])
@pytest.mark.parametrize("bad", ["UNHEALTHY", "UNSET", "INCOMPLETE"])
def test_a_recorded_failure_stays_until_the_cube_is_seen_well(seen, bad, word):
    failures = seen(bad).failures
    assert [failure.address for failure in failures] == ["block-a/a"]
    assert seen(word).failures == failures
    assert not seen("HEALTHY").failures


def test_a_degraded_cube_stays_so(seen):
    seen("DEGRADED")
    for _ in range(2):
        cube = seen("UNKNOWN").cube("a")
        assert cube.state == "cordoned" and cube.degraded
    assert not seen("HEALTHY").cube("a").degraded


def test_a_small_partition_is_judged_alike():
    items = nodes("a")
    label(items[:1], HOST_STATE, "UNHEALTHY")
    [failure] = imported(saved(items)).failures
    label(items[:2], HOST_STATE, "UNKNOWN")
    items[2]["status"]["conditions"][0]["status"] = "False"
    pod = imported(saved(items))
    assert states(pod) == {"a": "cordoned"}
    assert {f.address for f in pod.failures} == {failure.address, "block-a/a/a-1h14"}


def test_a_list_that_looks_cut_short_mends_nothing():
    items = nodes(*"abc")
    label(items[:1], HOST_STATE, "UNHEALTHY")
    failures = imported(saved(items)).failures
    assert failures and imported(saved(items[32:])).failures == failures


@pytest.mark.parametrize("state", ["cordoned", "draining"])
@pytest.mark.parametrize("before_the_mark", ["HEALTHY", "UNKNOWN"])
def test_the_operators_own_state_outlasts_it(seen, state, before_the_mark):
    seen(before_the_mark)
    run_json("mark fleet.yaml", state, "block-a/a")
    for word in ("UNKNOWN", "HEALTHY"):
        assert states(seen(word)) == {"a": state}


def test_a_cube_that_the_operator_calls_degraded_is_cordoned_too(seen):
    seen("HEALTHY")
    fleet = read("fleet.yaml")
    fleet["pods"][0]["cubes"][0]["state"] = "degraded"
    dump("fleet.yaml", fleet)
    assert states(seen("UNKNOWN")) == {"a": "cordoned"}
    pod = seen("HEALTHY")
    assert not states(pod) and pod.cube("a").degraded
    assert "kubernetes" not in Path("fleet.yaml").read_text()
