"""A simulation's results as JSON and CSV."""

from math import inf
from typing import Any

from tpuplan.model.reliability_words import reliability_data
from tpuplan.model.scenario import Queue
from tpuplan.results.simulation import FATES, Estimate, PolicyResult, Simulation, Wait
from tpuplan.views.intervals import interval
from tpuplan.views.problems import problem_data


def simulation_data(simulation: Simulation) -> dict[str, Any]:
    ocs, static, *variants = map(_result_data, simulation.results)
    return {
        "chips": simulation.chips,
        "days": simulation.days,
        "runs": simulation.runs,
        "seed": simulation.seed,
        "ocs": ocs,
        "static": static,
        "variants": variants,
        "static_model": simulation.static_model,
        "reliability": reliability_data(simulation.reliability),
        "assumptions": list(simulation.assumptions),
        "warnings": [problem_data(problem) for problem in simulation.warnings],
    }


def simulation_records(simulation: Simulation) -> list[dict[str, object]]:
    """A row for each figure of each policy."""
    records = []
    for result in simulation.results:
        waits = {f"wait_seconds_{wait.chips}_chips": wait.mean_seconds for wait in result.waits}
        waits |= {"wait_seconds": result.wait.mean_seconds} if result.wait else {}
        by_size = {f"_{wait.chips}_chips": wait for wait in result.waits} | {"": result.wait}
        for size, wait in by_size.items():
            for name, seconds in _percentiles(wait).items():
                if seconds is not None:
                    waits[f"wait_{name}{size}"] = Estimate(seconds, None)
        for figure, value in (result.fates | result.counts | waits).items():
            low, high = interval(value, 1 if figure in FATES else inf) or ("", "")
            records.append(
                {
                    "policy": result.name,
                    "figure": figure,
                    "mean": value.mean,
                    "low": low,
                    "high": high,
                }
            )
    return records


def _percentiles(wait: Wait | None) -> dict[str, float | None]:
    return {"p50_seconds": wait.p50_seconds, "p95_seconds": wait.p95_seconds} if wait else {}


def _estimates(values: dict[str, Estimate], most: float = inf) -> dict[str, Any]:
    return {name: {"mean": v.mean, "interval": interval(v, most)} for name, v in values.items()}


def _wait_data(wait: Wait) -> dict[str, Any]:
    return {
        "jobs": wait.jobs,
        "mean_seconds": wait.mean_seconds.mean,
        "interval": interval(wait.mean_seconds),
        "longest_seconds": wait.longest_seconds,
        **_percentiles(wait),
    }


def _result_data(result: PolicyResult) -> dict[str, Any]:
    policy = result.policy
    return {
        "name": result.name,
        "policy": {
            "backfill": policy.queue is not Queue.FIFO,
            "queue": policy.queue.value,
            "preempt": policy.preempt,
            "spares": sum(policy.spares),
        },
        "mean_goodput": result.fates["useful"].mean,
        "interval": interval(result.fates["useful"], 1),
        "chip_hours": _estimates(result.fates, 1),
        "counts": _estimates(result.counts),
        "wait": _wait_data(result.wait) if result.wait else None,
        "waits": [{"chips": wait.chips, **_wait_data(wait)} for wait in result.waits],
        "days": result.days,
        "timeline": result.timeline,
    }
