"""The state machine with a clock: time limits, windows and campaigns among the other operations."""

import os
from datetime import datetime

import pytest

from tests.clock import ZERO, at, campaign, window
from tests.placement.steps import gang_of, held, is_protected
from tests.placement.test_state_machine import check_all
from tests.placement.world import DAMAGE, OPERATIONS, Command, World, operation
from tests.support import read, run_json

TIMED = dict(OPERATIONS)
ENDING = DAMAGE | {"released"}


def hour_of(text):
    return (datetime.fromisoformat(text) - ZERO).total_seconds() / 3600


class TimedWorld(World):
    operations = TIMED

    def new_request(self, *terms, **more):
        length = self.random.choice(
            [{}, {"duration": "3h"}, {"duration": "8h"}, {"duration": "1d"}]
        )
        return super().new_request(*terms, **more) | length

    def set_ok(self, addresses):
        """`ok` may also cancel maintenance, which another test covers."""
        super().set_ok(addresses)
        self.site.work = read("fleet.yaml").get("maintenance", [])

    def some_parts(self):
        home, cube = self.some_cube()
        return self.random.choice([home, f"{home}/{cube['name']}", f"{home}/{cube['name']}"])

    @operation(16, may=ENDING, among=TIMED)
    def wait(self):
        self.site.hour += self.random.choice([1, 1, 2, 5])
        is_to_come = (
            w for w in self.site.work if hour_of(w.get("from", at(1e5))) + 3 > self.site.hour
        )
        self.site.work = list(is_to_come)
        self.site.write()

    @operation(2, may=ENDING, among=TIMED)
    def finish(self):
        return Command(finish=self.some_gang())

    @operation(3, may=set(), among=TIMED)
    def plan_a_window(self):
        self.site.work.append(
            window(self.some_parts(), self.site.hour + self.random.randrange(4), 3)
        )
        self.site.write()

    @operation(2, may=set(), among=TIMED)
    def plan_a_campaign(self):
        if not any("by" in entry for entry in self.site.work):
            by, width = self.site.hour + self.random.choice([6, 12]), self.random.randint(1, 4)
            self.site.work.append(campaign(self.some_parts(), by, at_once=width))
            self.site.write()

    @operation(8, may=ENDING, among=TIMED)
    def service(self):
        if ready := read("plan/plan.yaml").get("servicing"):
            run_json("mark fleet.yaml serviced", *(f"{its['pod']}/{its['cube']}" for its in ready))
            self.site.work = read("fleet.yaml")["maintenance"]


def cubes_of(step, entry):
    """As (pod, cube)."""
    parts = (part.split("/") for part in entry["parts"])
    whole = {
        home: [cube["name"] for cube in each["cubes"]] for home, each in step.site.pods.items()
    }
    found = {(part[0], cube) for part in parts for cube in part[1:] or whole[part[0]]}
    return found - {tuple(cube.split("/")) for cube in entry.get("serviced", ())}


def is_on(placed, cubes):
    return any((placed["pod"], cube) in cubes for cube in held(placed))


def closing(step):
    windows = (entry for entry in step.site.work if "from" in entry)
    return [w for w in windows if -0.5 <= step.site.hour - hour_of(w["from"]) < 3]


def only_a_protected_slice_or_one_that_ends_first_runs_in_a_window(step):
    for entry in closing(step):
        for placed in step.after.slices.values():
            if placed["state"] in ("ok", "degraded") and is_on(placed, cubes_of(step, entry)):
                assert is_protected(placed) or placed.get("ends", "9") <= entry["from"]


def nothing_runs_on_a_cube_that_is_called_ready_and_no_campaign_has_too_many(step):
    ready = {tuple(cube.split("/")) for cube in step.result["maintenance"]["ready"]}
    for placed in step.after.slices.values():
        assert "paused_for" in placed or not is_on(placed, ready)
    ready -= {cube for entry in closing(step) for cube in cubes_of(step, entry)}
    for entry in (entry for entry in step.site.work if "by" in entry):
        assert len(ready) <= entry["at_once"] and ready <= cubes_of(step, entry)


def a_slice_is_paused_or_moved_only_for_work_on_its_cubes(step):
    due = {cube for entry in step.site.work if "by" in entry for cube in cubes_of(step, entry)}
    due |= {cube for entry in closing(step) for cube in cubes_of(step, entry)}
    for name, was, now in step.survivors:
        assert "paused_for" not in now or is_on(now, due)
        if name in step.relocated - step.lifted and not step.is_troubled(was):
            assert is_on(was, due)


def a_limit_counts_only_the_time_in_which_its_job_could_run(step, used):
    for name, placed in step.before.running.items():
        used[name] = used.get(name, 0) + (step.site.hour - step.before.site.hour) * (
            "ends" in placed
        )
    for name, placed in step.after.running.items():
        members = [step.after.slices[member] for member in step.after.members(name)]
        terms = placed["request"]
        runs = sum(member["state"] in ("ok", "degraded") for member in members)
        is_counting = "duration" in terms and runs >= terms.get("min_count", terms.get("count", 1))
        assert ("ends" in placed) == is_counting
        if step.command.fresh or step.command.rollback:
            used.pop(name, None)
        if is_counting:
            hours = {"3h": 3, "8h": 8, "1d": 24}[terms["duration"]]
            spent = hours - (hour_of(placed["ends"]) - step.site.hour)
            is_first = name not in used
            assert used.setdefault(name, spent) == spent
            assert not (is_first and spent and name in step.asked and name not in step.before.known)
    assert not set(map(gang_of, step.finished)) & step.after.known.keys()


@pytest.mark.parametrize("seed", range(int(os.environ.get("TPUPLAN_CLOCK_SEEDS", "4"))))
def test_the_clock_changes_only_what_it_may(seed, monkeypatch):
    world, used = TimedWorld(seed), {}
    monkeypatch.setattr("time.time", lambda: ZERO.timestamp() + 3600 * world.site.hour)
    for number, step in enumerate(world.walk(40)):
        print(number, step)
        check_all(step)
        if step.exit_code != 1:
            a_limit_counts_only_the_time_in_which_its_job_could_run(step, used)
            nothing_runs_on_a_cube_that_is_called_ready_and_no_campaign_has_too_many(step)
        if not (step.command.rollback or step.command.fresh):
            only_a_protected_slice_or_one_that_ends_first_runs_in_a_window(step)
            a_slice_is_paused_or_moved_only_for_work_on_its_cubes(step)
