"""The order of changes.yaml."""

from tests.model_switch import SWITCHES
from tests.support import allocate, ask, pod, read, write_fleet


def test_changes_go_pod_by_pod_as_people_count_and_then_switch_by_switch():
    write_fleet(pod("p10", 1), pod("p9", 2))
    allocate(ask("short", "4x4x4"), ask("long", "4x4x8"))
    changed = [(c["pod"], c["switch"]) for c in read("plan/changes.yaml")["switches"]]
    assert changed == [(name, switch) for name in ("p9", "p10") for switch in SWITCHES]
