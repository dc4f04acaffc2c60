"""No way round the gate."""

import re

import pytest

import tpuplan
from tests.live.rig import on
from tests.support import ROOT
from tpuplan.model.permit import Grounds, Permit


def test_only_the_gate_makes_permits():
    makers = [
        path.relative_to(ROOT).as_posix()
        for path in (ROOT / "tpuplan").rglob("*.py")
        if re.search(r"(?<!class )\bPermit\(", path.read_text())
    ]
    assert makers == ["tpuplan/live/gate.py"]


def test_a_driver_removes_only_what_a_permit_covers(rig, monkeypatch):
    rig.run(on("a", 1, 2))
    lit = rig.lit()
    rig.plan(flags="--release a")
    monkeypatch.setattr(
        "tpuplan.live.switches.writer.LiveSwitch.remove",
        lambda switch, keys, _: switch.driver.remove(
            switch.table.circuits, [Permit(Grounds.PLANNED, "a", "", frozenset())]
        ),
    )
    with pytest.raises(AssertionError, match="without a permit"):
        tpuplan.apply(tpuplan.load_fleet("fleet.yaml"), "plan")
    assert rig.lit() == lit
