"""Faults in a seeded order, while `sync` runs and is killed. The timing is left to chance."""

import os
import random
import time
from pathlib import Path

from tests.cluster.controller import state_of
from tests.cluster.service import LOG, service, until
from tests.cluster.steps import planned, start, turn
from tests.support import ask, run_json

SEED = int(os.environ.get("TPUPLAN_SOAK_SEED", "1"))
LIVES = int(os.environ.get("TPUPLAN_SOAK_LIVES", "4"))
REQUESTS = ask("big", "4x4x8"), ask("cube", "4x4x4"), ask("half", "2x4x4"), ask("s", "2x2x2")


class Trouble:
    def __init__(self, gke):
        self.gke, self.random, self.foreign = gke, random.Random(SEED), {}

    def fail_a_node(self):
        """Of a Slice that runs, so that it has to be repaired."""
        if len(self.gke.down) > 1:
            self.gke.set_ready(self.random.choice(sorted(self.gke.down)), True)
        name = self.random.choice(REQUESTS)["name"]
        with self.gke.paused():
            if (item := self.gke.slices().get(name)) and state_of(item) == "ACTIVE":
                nodes = self.gke.nodes_of[item["spec"]["partitionIds"][0]]
                self.gke.set_ready(self.random.choice(sorted(nodes)), False)

    def blip(self):
        node = f"k{self.random.randint(1, 8)}-n{self.random.randrange(16)}"
        if node not in self.gke.down:
            self.gke.set_ready(node, False, fails_its_slice=False)
            time.sleep(0.3)
            self.gke.set_ready(node, True)

    def add_a_foreign_slice(self):
        """Only while `sync` is down: nothing in the API keeps two writers off one partition."""
        nodes_of = self.gke.nodes_of
        held = [name for ids in self.gke.partitions().values() for name in ids]
        taken = set().union(*(nodes_of[name] for name in held))
        free = sorted(n for n, nodes in nodes_of.items() if len(nodes) == 1 and not nodes & taken)
        # Where the plan wants a Slice that is not made yet, if there is such a place.
        ours = [[s["partition"]] if "partition" in s else s["cubes"] for s in planned().values()]
        wanted = set().union(*(nodes_of.get(name, ()) for ids in ours for name in ids))
        choices = [name for name in free if nodes_of[name] <= wanted] or free[-32:]
        name = f"theirs-{len(self.foreign)}"
        self.gke.outcomes[name] = self.random.choice(["ACTIVE", "ACTIVATING", "FAILED"])
        marks = self.random.choice(
            [{}, {"labels": {"tpuplan/owner": "other"}}, {"annotations": {"tpuplan/slice": name}}]
        )
        made = self.gke.add_slice(name, "2x2x1", [self.random.choice(choices)], **marks)
        self.foreign[name] = made["metadata"]["uid"]


def test_no_foreign_or_healthy_slice_is_deleted_and_it_settles(gke, api_server, monkeypatch):
    start(gke, *REQUESTS, cubes=8)
    gke.delay, trouble, report = 0.2, Trouble(gke), Path("plan/applied/sync.json")
    for life in range(LIVES):
        report.unlink()
        with service("--every", "0.05s", "--timeout", "2s"):
            until(report.exists)
            trouble.blip()
            trouble.fail_a_node()
            if life % 4 == 2:
                api_server.stop()
                api_server.start()
                trouble.fail_a_node()
            trouble.fail_a_node()
            # The kill comes in the middle of a repair, if there is one to make.
            deleted, limit = len(gke.deleted), time.monotonic() + 2
            until(lambda: len(gke.deleted) > deleted or time.monotonic() > limit)  # noqa: B023
            time.sleep(trouble.random.choice([0, 0, 0.05, 0.2]))
        time.sleep(0.3)  # a call that was under way may yet land
        trouble.add_a_foreign_slice()

    for node in sorted(gke.down):
        gke.set_ready(node, True)
    gke.add_cubes("new1", "new2")  # the foreign Slices may have left no cube whole
    now = time.time
    monkeypatch.setattr("time.time", lambda: now() + 500)  # past any back-off
    assert [entry["ready"] for entry in turn()["slices"]] == [True] * len(REQUESTS)
    assert not turn()["changed"] and run_json("drift fleet.yaml plan")["ok"]
    assert gke.uids().items() >= trouble.foreign.items()
    assert {state for _, state in gke.deleted} == {"FAILED"}
    assert not gke.double_booked
    assert not any(word in LOG.read_text() for word in ("Traceback", "[internal]", "unknown-uid"))
