"""What a release read, wrote and offered keeps working. Add to the samples; never edit them."""

import shutil
from pathlib import Path

import pytest

import tpuplan
from tests.compatibility.surface import surface
from tests.support import codes, run_json, snapshot

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def samples():
    shutil.copytree(HERE / "v1", ".", dirs_exist_ok=True)


def test_the_first_formats_open_whole_and_nothing_moves():
    assert codes(run_json("validate --fleet fleet.yaml .")) == ["degraded-slice"]
    slices = {placed.name: placed for placed in tpuplan.load_plan("plan").slices}
    assert list(slices) == ["adopted", "best", "extra", "gang/1", "gang/2", "no", "pinned"]
    assert (slices["best"].twist, slices["no"].cubes) == ((0, 4, 4), ("010",))
    before = snapshot()
    assert not run_json("allocate fleet.yaml requests.yaml", code=3)["changed"]
    assert snapshot() == before


def test_no_released_flag_key_or_name_is_gone():
    released = set((HERE / "released.txt").read_text().splitlines())
    assert released - set(surface()) == set()
