"""What placement passes over in a large fleet, against the long way."""

from itertools import product

import tpuplan
from tests.support import cubes, fleet, pod
from tpuplan.model.fleet import Pod
from tpuplan.placement.explain import parts_to_mend
from tpuplan.placement.inventory.diagnose import Diagnosis, diagnose
from tpuplan.placement.inventory.free_cubes import FreeCubes
from tpuplan.placement.inventory.occupancy import Occupancy


def test_only_slices_with_nothing_to_find_skip_their_checks(monkeypatch):
    asked = [tpuplan.make_request(f"s{n}", "4x4x4", resilient=False) for n in range(8)]
    slices = tpuplan.allocate(fleet(pod(cubes=8)), asked).plan.slices
    changes = {
        "c1": {"state": "draining"},
        "c2": {"state": "installing"},
        "c3": {"state": "degraded"},
        "c4": {"degraded": True},
        "c5": {"held_by": "other"},
    }
    failed = ["host east/c6/h1", "port east/x00/N7"]
    pods = [
        fleet(pod(cubes=cubes(8, **changes)), failed=failed).pods[0],
        fleet(pod(cubes=8, state="draining")).pods[0],
    ]

    def findings():
        found = [diagnose(home, (), placed) for home, placed in product(pods, slices)]
        return found, [vars(FreeCubes(home)) for home in pods]

    quick = findings()
    assert quick[0].count(Diagnosis({}, {}, {})) == 1
    monkeypatch.setattr(Pod, "untroubled", property(lambda home: set()))
    assert findings() == quick


def test_the_mending_for_one_slice_is_the_one_that_combining_all_pods_gives():
    hosts = ["a/c1/h1", "a/c2/h1", "b/c1/h1", "b/c2/h1", "c/c1/h1", "c/c1/h2", "c/c2/h1"]
    machine = fleet(*(pod(name, 2) for name in "abc"), failed=[f"host {host}" for host in hosts])
    spaces = list(Occupancy(machine).spaces.values())
    for shape in ("4x4x4", "4x4x8", "4x4x12"):
        mender = parts_to_mend.PartsToMend(set())
        found = mender.cheapest(tpuplan.make_request("s", shape), spaces)
        assert found == parts_to_mend._combined(mender._known.values(), 1).get(1)
