"""Whatever befalls any one call, one more `apply` ends at the plan, and nobody else is harmed."""

from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random

import pytest

import tpuplan
from tests.live.rig import on
from tests.model_switch import SWITCHES
from tpuplan.api.apply import apply
from tpuplan.api.verify import proved_folder
from tpuplan.integrations.emulator.device import Answer

FAULTS = {
    "read": ("lost reply", "error", "kill"),
    "write": ("lost reply", "error", "lie", "kill", "kill after"),
}


class Killed(BaseException):
    """No call gets out after this, and the state goes back to what was on the disk."""


@pytest.fixture(autouse=True)
def one_proof_a_plan(monkeypatch):
    """The same plan is applied hundreds of times."""
    proved = cache(lambda _, folder, fleet: proved_folder(folder, fleet))
    monkeypatch.setattr(
        "tpuplan.api.apply.proved_folder",
        lambda folder, fleet, **_: proved(Path("plan/plan.yaml").read_bytes(), folder, fleet),
    )


def state_files():
    return {path: path.read_bytes() for path in Path("plan/applied/pods").glob("*.json")}


def restore(files):
    for path, content in files.items():
        path.write_bytes(content)


class Change:
    """Two slices give their cubes to two others, so that an early addition would join those."""

    def __init__(self, rig, switches):
        self.rig, self.switches = rig, switches
        rig.run(on("a", 1, 2), on("b", 3), on("stays", 5, 6))
        self.old, self.state = rig.lit(switches), state_files()
        self.tables = {key: (dict(d.config), dict(d.paths)) for key, d in rig.devices.items()}
        rig.plan(on("p", 1), on("q", 2, 3), flags="--release a --release b")
        self.new = {circuit for circuit in rig.wanted() if circuit[1] in switches}
        assert {c for c in rig.wanted("stays") if c[1] in switches} <= self.old & self.new
        self.fleet, self.skip = tpuplan.load_fleet("fleet.yaml"), set(SWITCHES) - set(switches)

    def cases(self):
        """Each call is known by its switch and its number there, as switches go side by side."""
        self.rig.calls.clear()
        self.apply()
        seen = Counter()
        for call in list(self.rig.calls):
            seen[call.switch] += 1
            for fault in FAULTS["read" if call.verb == "read" else "write"]:
                yield (call.switch, seen[call.switch]), fault

    def apply(self, timeout=60):
        return apply(self.fleet, "plan", skip=sorted(self.skip), timeout=timeout)

    def suffer(self, target, fault):
        restore(self.state)
        for key, (config, paths) in self.tables.items():
            self.rig.devices[key].config, self.rig.devices[key].paths = dict(config), dict(paths)
        seen, at_death = Counter(), []

        def meddle(call, obey):
            seen[call.switch] += 1
            if not at_death and (call.switch, seen[call.switch]) != target:
                return self.watched(call, obey)
            if not at_death and fault in ("lost reply", "kill after"):
                self.watched(call, obey)
            if fault.startswith("kill"):
                at_death.append(at_death[0] if at_death else state_files())
                raise Killed
            return {"lost reply": None, "error": Answer(500), "lie": Answer(204)}[fault]

        self.rig.meddle = meddle
        with suppress(Killed):
            applied = self.apply(timeout=0.02)
            assert not applied.ok or self.rig.lit(self.switches) == self.new
        assert seen[target[0]] >= target[1], "the fault never came"
        restore(at_death[0] if at_death else {})
        self.rig.meddle = self.watched

    def watched(self, call, obey):
        answer = obey()
        if call.verb != "read":
            lit = self.rig.lit(self.switches)
            assert self.old & self.new <= lit, "a wanted, working circuit dropped"
            assert lit <= self.old or lit <= self.new, "old and new circuits join two slices"
        return answer

    def check(self, cases):
        for case in cases:
            self.suffer(*case)
            assert not self.apply().problems, case
            assert self.rig.lit(self.switches) == self.new, case


def test_every_fault_at_every_call_of_a_change_on_three_switches(rig):
    change = Change(rig, ["x00", "z00", "z01"])
    cases = list(change.cases())
    assert len(cases) > 80
    change.check(cases)


@pytest.mark.parametrize("fault", FAULTS["write"])
def test_a_sample_of_the_calls_of_a_change_on_all_48(rig, fault):
    change = Change(rig, SWITCHES)
    change.check(Random(fault).sample([case for case in change.cases() if case[1] == fault], 2))


def test_after_a_kill_at_any_write_quite_another_plan_finds_only_circuits_of_ours(rig):
    change = Change(rig, ["z00", "z01"])
    left = []
    for case in [case for case in change.cases() if case[1] == "kill after"]:
        change.suffer(*case)
        tables = {key: (dict(d.config), dict(d.paths)) for key, d in rig.devices.items()}
        left.append((state_files(), tables))
    rig.mend()
    rig.plan(on("r", 3, 2, 1), flags="--release p --release q")
    for state, tables in left:
        restore(state)
        for key, (config, paths) in tables.items():
            rig.devices[key].config, rig.devices[key].paths = config, paths
        assert not change.apply().problems
        assert rig.lit(change.switches) == {c for c in rig.wanted() if c[1] in change.switches}
