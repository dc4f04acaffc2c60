"""Random operations on a live fleet, with the promises of replanning checked after each."""

import json
from random import Random

import pytest

from tests.oracles import apply_changes
from tests.support import (
    by_name,
    cubes,
    pod,
    read,
    run,
    run_json,
    snapshot,
    tables,
    write_fleet,
    write_requests,
)

SHAPES = ["2x2x1", "2x2x4", "2x4x4", "4x4x4", "4x4x4", "4x4x8", "4x4x8_T", "4x4x12"]


class World:
    def __init__(self, seed):
        self.random = Random(seed)
        self.pods = [pod("a", cubes(6), spares=1, patches=[]), pod("b", cubes(4), patches=[])]
        self.failed = []
        self.slices = {}
        self.made = 0

    def cube(self):
        home = self.random.choice(self.pods)
        return home, self.random.choice(home["cubes"])

    def request(self):
        self.made += 1
        shape, priority = self.random.choice(SHAPES), self.random.randint(0, 2)
        entry = {"name": f"s{self.made}", "shape": shape, "priority": priority}
        entry |= {"resilient": self.random.random() < 0.7, "count": self.random.choice([1, 1, 2])}
        return str(write_requests(entry))

    def preempt(self):
        return f"{self.request()} --preempt --max-moves {self.random.randint(0, 1)}"

    def move(self):
        return f"{self.request()} --max-moves 2"

    def release(self):
        return (
            f"--release {self.random.choice(list(self.slices)).split('/')[0]}"
            if self.slices
            else ""
        )

    def fail(self):
        home, cube = self.cube()
        at = f"{home['name']}/{cube['name']}"
        self.failed.append(
            self.random.choice(
                [
                    f"host {at}/h{self.random.randint(1, 16)}",
                    f"cube {at}",
                    f"link {at}/z00+",
                    f"link {at}/x11-",
                    f"switch {home['name']}/y22",
                ]
            )
        )
        return self.random.choice(["", "", "--preempt", "--max-moves 1"])

    def mend(self):
        self.failed = self.failed[2:]
        return ""

    def drain(self):
        self.cube()[1]["state"] = self.random.choice(["draining", "cordoned", "ready", "ready"])
        return ""

    def patch(self):
        home, cube = self.cube()
        home["patches"] = [{"link": f"{cube['name']}/z00+", "port": self.random.randint(129, 136)}]
        return ""

    def is_troubled(self, placed):
        home = next(p for p in self.pods if p["name"] == placed["pod"])
        states = [c.get("state") for c in home["cubes"] if c["name"] in placed["cubes"]]
        parts = [entry.split()[1].split("/") for entry in self.failed]
        hit = any(part[0] == placed["pod"] and part[1] in placed["cubes"] for part in parts)
        return hit or "draining" in states or None in placed["cubes"]


@pytest.mark.parametrize("seed", range(8))
def test_every_step_is_proved_minimal_and_applicable(seed):
    world = World(seed)
    steps = (
        ["request"] * 3 + ["fail"] * 2 + ["release", "mend", "drain", "patch", "preempt", "move"]
    )
    old_tables, old_changes = {}, None
    for _ in range(25):
        flags = getattr(world, world.random.choice(steps))()
        write_fleet(*world.pods, failed=world.failed)
        ran = run("allocate fleet.yaml --format json", flags)
        result = json.loads(ran.stdout)
        now, restarts = by_name(result["slices"]), by_name(result["restarts"])
        broken = any(placed["state"] == "broken" for placed in now.values())
        assert ran.exit_code == (4 if broken else 3 if result["unplaced"] else 0)
        run_json("verify fleet.yaml plan")

        new_tables, changes = {k: t for k, t in tables().items() if t}, read("plan/changes.yaml")
        if changes != old_changes:
            assert apply_changes(old_tables, changes) == new_tables
            assert changes["from"] == (old_changes and old_changes["to"])
        else:
            assert new_tables == old_tables
        old_tables, old_changes = new_tables, changes

        moves = 0
        for name, was in world.slices.items():
            spot = [now.get(name, {}).get(key) for key in ("pod", "cubes", "origin")]
            if (
                spot == [was.get(key) for key in ("pod", "cubes", "origin")]
                or name in result["released"]
            ):
                continue
            assert name in restarts or now[name]["state"] == "broken"
            if not world.is_troubled(was):
                assert "--preempt" in flags or "--max-moves" in flags
                is_move = "moved to make room" in restarts[name]["cause"]
                assert is_move or was["request"]["priority"] < 2
                moves += is_move
        assert moves <= 2
        world.slices = now

        before = snapshot()
        run("allocate fleet.yaml")
        assert snapshot() == before
