"""A campaign over a pod that is 95% full, beside draining one cube at a time."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from statistics import fmean

import tpuplan
from benchmarks.harness import Bench, Row
from benchmarks.inputs import busy_fleet
from tpuplan.capacity.workloads.production_mix import draw, mix_requests
from tpuplan.results.allocation import Allocation
from tpuplan.text.times import when
from tpuplan.text.units import HOUR

RUNS, FULL, DEADLINE = 10, 0.95, 200  # in hours from the start; a cube's service takes one
STOP_COST = 0.25  # hours: a checkpoint of 5 minutes, and a restart of 10
_START = 1_900_000_000
_FLEET = "format: tpuplan/fleet/v1\npods: [{name: p, generation: v4, cubes: 64}]\n"


@dataclass
class Cost:
    chip_hours: float = 0
    stops: Counter[str] = field(default_factory=Counter)

    def add(self, found: Allocation) -> None:
        """One hour, from this allocation on."""
        chips = {placed.name: placed.shape.chips for placed in found.plan.slices}
        self.stops.update(stop.name for stop in found.stops)
        self.chip_hours += STOP_COST * sum(chips[stop.name] for stop in found.stops)
        self.chip_hours += sum(chips[s.name] for s in found.plan.slices if not s.can_run)


def rows(bench: Bench) -> Iterator[Row]:
    path = bench.folder / "fleet.yaml"
    plans = [_filled(path, Random(seed)) for seed in range(RUNS)]
    yield _row("draining a pod, one cube at a time", [_drained(path, plan) for plan in plans])
    for at_once in 64, 8, 1:
        costs = [_campaign(path, plan, at_once) for plan in plans]
        is_met = all(max(cost.stops.values()) == 1 for cost in costs)
        row = _row(f"a campaign over it, {at_once} at once", costs)
        yield row._replace(target="none twice", met=is_met)
    fleet, requests = busy_fleet(bench.folder / "25", 25, load=FULL)
    bench.run("allocate", fleet, requests, "--out", plan := fleet.with_name("plan"), repeats=1)
    pods = ", ".join(f"p{number}" for number in range(25))
    with fleet.open("a") as file:
        file.write(f"maintenance: [{{parts: [{pods}], by: {_at(500)}, for: 1h, at_once: 8}}]\n")
    for case, hour in ("planning a campaign over 25 pods", 0), ("the same, with stops due", 495):
        words = "allocate", fleet, "--out", plan, "--dry-run", "--now", _at(hour)
        yield bench.row(case, bench.run(*words, repeats=3), 15)


def _row(case: str, costs: list[Cost]) -> Row:
    lost, stops = fmean(c.chip_hours for c in costs), fmean(c.stops.total() for c in costs)
    most = max(max(cost.stops.values()) for cost in costs)
    return Row(case, f"{lost:,.0f} chip-hours lost; {stops:.0f} stops, at most {most} of a slice")


def _at(hour: int) -> str:
    return when(_START + hour * HOUR)


def _filled(path: Path, random: Random) -> tpuplan.Plan:
    path.write_text(_FLEET)
    asked, room = list[tpuplan.Request](), round(FULL * 4096)
    for request in draw(mix_requests(), random):
        if request.chips <= room:
            asked.append(replace(request, name=f"j{len(asked)}", priority=random.randrange(3)))
            room -= request.chips
        if room < 32:
            break
    return tpuplan.allocate(tpuplan.load_fleet(path), asked).plan


def _drained(path: Path, plan: tpuplan.Plan) -> Cost:
    cost = Cost()
    for cube in (f"p/c{number}" for number in range(1, 65)):
        path.write_text(_FLEET)
        found = tpuplan.allocate(tpuplan.mark(path, "draining", cube).fleet, previous=plan)
        assert not found.blocked_drains
        cost.add(found)
        plan = found.plan
    return cost


def _campaign(path: Path, plan: tpuplan.Plan, at_once: int) -> Cost:
    cost, done = Cost(), list[str]()
    for hour in range(DEADLINE):
        terms = f"by: {_at(DEADLINE)}, for: 1h, at_once: {at_once}, serviced: [{', '.join(done)}]"
        path.write_text(f"{_FLEET}maintenance: [{{parts: [p], {terms}}}]\n")
        options = tpuplan.Options(now=_at(hour))
        found = tpuplan.allocate(tpuplan.load_fleet(path), previous=plan, options=options)
        cost.add(found)
        plan, done = found.plan, [*done, *found.maintenance.ready]
    assert len(done) == 64 and all(placed.can_run for placed in plan.slices)
    return cost
