"""The queue against `--queue greedy`, on the same jobs and faults.

TPUPLAN_BENCH_JOBS names a job trace, and TPUPLAN_BENCH_FAULTS a fault trace, for two more cases.
"""

import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import repeat
from math import ceil, inf
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

import tpuplan
from benchmarks.harness import Bench, Row
from tpuplan.api.scenarios import SCENARIO_DEFAULTS, Scenarios
from tpuplan.capacity.simulation.engine import simulate_once
from tpuplan.capacity.workloads.production_mix import draw, mix_requests
from tpuplan.model.scenario import JobTrace, Queue, Scenario, Setup
from tpuplan.text.units import DAY, HOUR

RUNS, LOAD, PRIORITIES, LARGE = 10, 0.85, 3, 32 * 64
_QUEUES = Queue.GREEDY, Queue.EASY, Queue.PRIORITY
_FAULTS = {"published_rates": "30h", "checkpoint_time": "5m", "restart_time": "10m"}


class Case(NamedTuple):
    name: str
    pods: int = 1
    days: int = 2400
    flags: dict[str, object] = {"no_faults": True}  # noqa: RUF012


class Figures(NamedTuple):
    busy: float  # in percent
    large: float  # the p95 wait in hours, of jobs of 32 cubes and up at the top priority
    small: float  # and of all the jobs under 32 cubes


def rows(bench: Bench) -> Iterator[Row]:
    greedy, easy, priority = _compare(bench.folder, Case("one pod"))
    yield Row("one pod, `--queue greedy`", _text(greedy))
    is_met = easy.busy >= greedy.busy + 2 and easy.large * 1.8 <= greedy.large
    yield Row("the same, lengths known", _text(easy, greedy), "+2 points, 1.8x", is_met)
    is_met = priority.busy >= greedy.busy - 1
    yield Row("the same, none known", _text(priority, greedy), "-1 point", is_met)
    cases = [Case("with faults", flags=dict(_FAULTS)), Case("four pods", 4, 600)]
    if faults := os.environ.get("TPUPLAN_BENCH_FAULTS"):
        cases.append(Case("with a fault trace", flags={"fault_trace": Path(faults)}))
    if jobs := os.environ.get("TPUPLAN_BENCH_JOBS"):
        cases.append(Case("a job trace", flags={"no_faults": True, "jobs": Path(jobs)}))
    for case in cases:
        greedy, easy, priority = _compare(bench.folder, case)
        yield Row(f"{case.name}, `--queue greedy`", _text(greedy))
        yield Row("the same, lengths known", _text(easy, greedy))
        yield Row("the same, none known", _text(priority, greedy))


def _text(figures: Figures, greedy: Figures | None = None) -> str:
    busy, large = f"{figures.busy:.1f}% busy", f"large {figures.large:,.0f} h"
    if greedy:
        busy += f" ({figures.busy - greedy.busy:+.1f})"
        large += f" ({greedy.large / figures.large:.2f}x)"
    return f"{busy}; {large}; small {figures.small:,.0f} h"


def _compare(folder: Path, case: Case) -> list[Figures]:
    """For each queue, the mean of the runs' figures."""
    seeds = range(1 if "jobs" in case.flags else RUNS)
    with ProcessPoolExecutor() as pool:
        runs = list(pool.map(partial(_one_run, folder), repeat(case), seeds))
    return [Figures(*map(fmean, zip(*its, strict=True))) for its in zip(*runs, strict=True)]


def _one_run(folder: Path, case: Case, seed: int) -> list[Figures]:
    scenario = _scenario(folder / str(seed), case, Random(seed))
    found = []
    for queue in _QUEUES:
        ledger = simulate_once(
            scenario, Setup(True, queue, spares=(0,) * case.pods), str(seed), True
        )
        assert ledger.log
        # A job that still waits at the end counts with its time so far.
        waits = [
            (request, wait if wait < inf else scenario.horizon - arrival)
            for request, wait, arrival in zip(
                ledger.log.requests, ledger.log.waits, ledger.log.arrivals, strict=True
            )
            if arrival < scenario.horizon
        ]
        top = max(request.priority for request, _ in waits)
        chips = min(LARGE, max(r.chips for r, _ in waits) // 2) if "jobs" in case.flags else LARGE
        large = [wait for r, wait in waits if r.chips >= chips and r.priority == top]
        small = [wait for r, wait in waits if r.chips < chips]
        found.append(Figures(100 * fmean(ledger.running), _p95(large), _p95(small)))
    return found


def _p95(seconds: list[float]) -> float:
    return sorted(seconds)[ceil(0.95 * len(seconds)) - 1] / HOUR


def _scenario(folder: Path, case: Case, random: Random) -> Scenario:
    folder.mkdir(exist_ok=True)
    jobs = case.flags.get("jobs") or _whole_cube_jobs(folder / "jobs.csv", case, random)
    given = SCENARIO_DEFAULTS | {"days": str(case.days), **case.flags, "jobs": jobs}
    scenario = Scenarios(_fleet(folder, case.pods), None).scenario(given)
    assert isinstance(scenario.demand, JobTrace)
    orders = scenario.demand.orders
    if "jobs" in case.flags:  # its pod is of the size that gives it the same load
        asked = sum(order.duration * order.request.chips for order in orders) / orders.arrivals[-1]
        scenario = replace(scenario, fleet=_fleet(folder, 1, round(asked / LOAD / 64)))
    return replace(scenario, days=orders.arrivals[-1] / DAY)


def _fleet(folder: Path, pods: int, cubes: int = 64) -> tpuplan.Fleet:
    lines = (f"  - {{name: p{n}, generation: v4, cubes: {cubes}}}\n" for n in range(pods))
    (folder / "fleet.yaml").write_text(f"format: tpuplan/fleet/v1\npods:\n{''.join(lines)}")
    return tpuplan.load_fleet(folder / "fleet.yaml")


def _whole_cube_jobs(path: Path, case: Case, random: Random) -> Path:
    """Poisson arrivals, with exponential lengths of one day."""
    mix = {r: weight for r, weight in mix_requests().items() if r.shape.is_whole_cubes}
    mean_chips = sum(r.chips * weight for r, weight in mix.items()) / sum(mix.values())
    lines, day = ["arrival (s),duration (s),shape,priority"], 0.0
    for request in draw(mix, random):
        if (day := day + random.expovariate(LOAD * 4096 * case.pods / mean_chips)) > case.days:
            break
        terms = request.shape, random.randrange(PRIORITIES)
        lines.append(",".join(map(str, (day * DAY, random.expovariate(1 / DAY), *terms))))
    path.write_text("\n".join(lines) + "\n")
    return path
