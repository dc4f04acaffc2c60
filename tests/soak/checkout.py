"""An operator's files, and the oracle's own record of each plan that they have held."""

import json
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import tpuplan
from tests.support import write_requests


class Spot(NamedTuple):
    """All that says which job runs on which chips."""

    name: str
    pod: str
    cubes: tuple
    mask: int
    partition: str | None
    wiring: str

    def overlaps(self, other):
        if self.pod != other.pod or not set(self.cubes) & set(other.cubes):
            return False
        if self.partition and other.partition:  # the test's ids are CUBE-<hosts>h<number>
            return bool(_hosts(self.partition) & _hosts(other.partition))
        return bool(self.mask & other.mask)


def _hosts(partition):
    size, number = map(int, partition.rpartition("-")[2].split("h"))
    return set(range(size * number, size * (number + 1)))


@dataclass(frozen=True)
class Version:
    """Equal histories give equal ids, whoever made them."""

    id: int
    slices: dict  # by Spot; a slice that is broken or paused has none
    circuits: dict  # (pod, switch, north, south) to its slice's name
    failed: frozenset  # the parts that were known to have failed

    def of_pod(self, pod):
        spots = {spot for spot in self.slices if spot.pod == pod}
        return spots, {c: name for c, name in self.circuits.items() if c[0] == pod}

    def spot(self, name):
        return next((spot for spot in self.slices if spot.name == name), None)

    def circuits_of(self, name):
        return {circuit for circuit, owner in self.circuits.items() if owner == name}


@dataclass
class Checkout:
    folder: Path
    requests: dict = field(default_factory=dict)
    marks: dict = field(default_factory=dict)  # by address: failed or draining
    chain: tuple = ()
    alarms: frozenset = frozenset()  # the pods that `sync` must leave as they are
    is_swapped: bool = False
    _seen: bytes = b""

    def __str__(self):
        return self.folder.name

    @property
    def fleet(self):
        return self.folder / "fleet.yaml"

    @property
    def plan(self):
        return self.folder / "plan"

    @property
    def latest(self):
        return self.chain[-1]

    @property
    def failed(self):
        return frozenset(part for part, mark in self.marks.items() if mark == "failed")

    def write_requests(self):
        return write_requests(*self.requests.values(), path=self.folder / "requests.yaml")

    def mark(self, mark, *parts):
        tpuplan.mark(self.fleet, mark, parts)
        self.marks = {
            p: m for p, m in (self.marks | dict.fromkeys(parts, mark)).items() if m != "ok"
        }

    def copy(self, name, *, with_plan=True):
        folder = self.folder.with_name(name)
        shutil.rmtree(folder, ignore_errors=True)
        ignored = shutil.ignore_patterns("applied", *["plan"] * (not with_plan))
        shutil.copytree(self.folder, folder, ignore=ignored, copy_function=shutil.copyfile)
        chain, seen = (self.chain, self._seen) if with_plan else ((), b"")
        files = dict(self.requests), dict(self.marks)
        return Checkout(folder, *files, chain, self.alarms, self.is_swapped, seen)

    def forget_last_applies(self):
        """As when the plan was committed before it was applied."""
        history = self.plan / "history.jsonl"
        lines = history.read_text().splitlines(keepends=True)
        while "applied" in json.loads(lines[-1]):
            lines.pop()
        history.write_text("".join(lines))

    def look(self, also_failed=(), plan=None):
        """Take note of the plan folder, if it has changed. A `plan` saves reading it."""
        if plan is None and (self.plan / ".tpuplan").exists() and self._is_half_written():
            plan = tpuplan.load_plan(self.plan)
        if not (self.plan / "plan.yaml").exists():
            return
        seen, self._seen = self._seen, (self.plan / "plan.yaml").read_bytes()
        if seen == self._seen:
            return
        plan = plan or tpuplan.load_plan(self.plan)
        slices = {
            Spot(s.name, s.pod, s.cubes, s.mask, s.partition, str(s.wiring)): s
            for s in plan.slices
            if s.state not in ("broken", "paused")
        }
        circuits = {
            (pod, switch, circuit.north, circuit.south): circuit.slice
            for pod, programs in plan.programs.items()
            for switch, program in programs.items()
            for circuit in program
        }
        if not self.chain or (slices.keys(), circuits) != (
            self.latest.slices.keys(),
            self.latest.circuits,
        ):
            meaning = self.chain and self.latest.id, frozenset(slices), frozenset(circuits.items())
            self.chain += (
                Version(hash(meaning), slices, circuits, self.failed | set(also_failed)),
            )
        else:
            self.chain = (*self.chain[:-1], replace(self.latest, slices=slices))

    def _is_half_written(self):
        return any(path.is_dir() for path in (self.plan / ".tpuplan").iterdir())

    def since(self, holds):
        """The id of the first version of the last unbroken run for which something holds."""
        at = len(self.chain) - 1
        while at and holds(self.chain[at - 1]):
            at -= 1
        return self.chain[at].id
