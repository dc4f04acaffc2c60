"""What 2.0 stores about time still opens. Add to the samples; never edit them."""

import shutil
from pathlib import Path

from tests.clock import allocate_at, at, events, status_at
from tests.support import by_name, run_json
from tpuplan.files.state.starts import read_starts

SAMPLE = Path(__file__).parent / "v1-timed"


def test_a_plan_with_limits_a_pause_and_a_service_opens_whole():
    shutil.copytree(SAMPLE, ".", dirs_exist_ok=True)
    assert run_json("verify fleet.yaml plan")["ok"]
    assert not allocate_at(7, flags="requests.yaml", code=3)["changed"]
    status = status_at(7)
    assert (status["finished"], by_name(status["slices"])["runs"]["ends"]) == (["done"], at(12))
    assert status["maintenance"]["ready"] == ["east/c1", "east/c4"]
    later = allocate_at(14)
    assert events(later) == {"runs": "finished", "paused": "resumed"}
    assert later["slices"][0]["ends"] == at(32)


def test_the_starts_that_are_owed_open():
    assert list(read_starts(SAMPLE / "state")) == ["paused"]
