import gc
import os
import threading
from pathlib import Path

from tests.cluster.service import LOG, service, until
from tests.cluster.steps import codes, start, turn
from tests.repeating import nothing, repeated
from tests.support import ask, run_json, write_requests


def test_each_change_gets_a_line_and_an_idle_turn_none(gke, monkeypatch):
    start(gke, cubes=2)
    write_requests(ask("a", "4x4x4"))
    turns = repeated(
        monkeypatch,
        nothing,
        nothing,
        lambda: gke.set_ready("k1-n0", False),
        lambda: gke.set_ready("k1-n0", True),
        lambda: write_requests(ask("a", "4x4x4"), ask("b", "4x4x8")),
        nothing,
    )
    assert turns[0][1:] == ["a: create Slice a, as it has no Slice", "a is ready", "in sync"]
    assert turns[1:3] == [["Slice a is ACTIVE"], []]
    assert turns[3] == [
        "partition block-a/k1/k1-1h0 failed: k1-n0 is not ready",
        "Slice a is FAILED",
        "a repaired: partition block-a/k1/k1-1h0 failed; now on k2",
        "a: recreate Slice a, as its Slice is 4x4x4 on k1",
        "a is ready",
    ]
    assert turns[4] == ["partition block-a/k1/k1-1h0 is mended", "Slice a is ACTIVE"]
    assert ([line.split(":")[0] for line in turns[5]], turns[6]) == (["b waits"], [])


def test_a_slice_that_never_activates_is_reported_once(gke, monkeypatch):
    gke.delay = 3600
    start(gke)
    write_requests(ask("a", "4x4x4"))
    flags = "--timeout 0.5s --patience 0.01s"
    turns = repeated(monkeypatch, *[nothing] * 6, flags=flags)
    assert "[backing-off]" in "".join(line for lines in turns for line in lines)
    assert turns[-2:] == [[], []]


def test_idle_turns_leave_nothing_behind(gke, monkeypatch):
    start(gke, ask("a", "4x4x8"), ask("waits", "8x8x8"), code=3)
    history, sizes = run_json("log"), []

    def measure():
        with gke.paused():
            gc.collect()
            files = len(os.listdir("/dev/fd"))  # noqa: PTH208
            sizes.append((threading.active_count(), files, len(gc.get_objects())))

    repeated(monkeypatch, *[measure] * 13)
    threads, files, objects = (now - then for then, now in zip(sizes[2], sizes[-1], strict=True))
    assert threads <= 0 and files < 3  # the connections of the test itself come and go
    assert objects < 100  # the test's own lists, and the answer that its controller holds
    assert run_json("log") == history


def test_slices_that_keep_failing_do_not_block_later_repairs(gke):
    start(gke, ask("a", "2x2x1"), ask("b", "2x2x1"), ask("c", "4x4x4"))
    gke.outcomes |= {"a": "FAILED", "b": "FAILED"}
    gke.step()
    turn(code=5)
    gke.set_state("c", "FAILED")
    assert codes(turn("--max-restarts 1", code=5)) == ["backing-off"]
    assert gke.created.count("c") == 2


def test_the_service_outlives_an_outage_and_ends_on_sigterm_while_it_waits(gke, api_server):
    start(gke, ask("a", "4x4x4"), cubes=2)
    with service("--every", "0.1s", "--timeout", "1h") as process:
        until(lambda: "in sync" in LOG.read_text())
        api_server.stop()
        try:
            until(lambda: "cluster-unreadable" in Path("plan/applied/sync.json").read_text())
            assert run_json("status fleet.yaml plan")["sync"]["last_success"]
        finally:
            api_server.start()
        until(lambda: LOG.read_text().count("in sync") > 1)
        gke.delay = 3600
        write_requests(ask("a", "4x4x4"), ask("b", "4x4x4"), path="next").rename("requests.yaml")
        until(lambda: "b" in gke.created)
        process.terminate()
        assert process.wait() == 0
    assert "Traceback" not in LOG.read_text()
    assert "[interrupted]" in LOG.read_text()
    gke.delay = 0
    turn()
    assert (gke.created, gke.deleted) == (["a", "b"], [])
