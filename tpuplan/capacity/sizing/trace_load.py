"""How much a job trace asks of a fleet."""

from math import fsum

import numpy as np
from numpy.typing import NDArray

from tpuplan.model.generation import Generation
from tpuplan.model.job_orders import JobOrders
from tpuplan.model.problem import refusing
from tpuplan.model.scenario import JobTrace
from tpuplan.model.shape_names import check_fits_a_pod
from tpuplan.text.words import counted
from tpuplan.topology.cube import CUBE_CHIPS


def within_a_pod(trace: JobTrace, chip: Generation) -> JobTrace:
    """Less the jobs that no fleet could run. It is refused if that leaves none."""
    orders = trace.orders.only(lambda request: request.shape.cubes <= chip.max_cubes)
    if not orders:
        first = next(iter(trace.orders))
        with refusing(f"job {first.row:,}"):
            check_fits_a_pod(first.request.shape.chips, chip.max_cubes)
    if not (large := len(trace.orders) - len(orders)):
        return trace
    left_out = f"Too large for any {chip.name} pod, and so left out: {counted(large, 'job')}."
    return JobTrace(orders, f"{trace.reading} {left_out}".strip())


def chip_seconds(orders: JobOrders) -> float:
    return fsum(_chips(orders) * np.asarray(orders.durations))


def peak_cubes(orders: JobOrders) -> int:
    """The most in use at once, if no job waited."""
    chips, arrivals = _chips(orders), np.asarray(orders.arrivals)
    times = np.concatenate([arrivals + np.asarray(orders.durations), arrivals])
    changes = np.concatenate([-chips, chips])[times.argsort(kind="stable")]  # ends come first
    return -(-int(changes.cumsum().max()) // CUBE_CHIPS)


def _chips(orders: JobOrders) -> NDArray[np.int64]:
    chips = np.array([request.chips for request in orders.requests], np.int64)
    return chips.take(np.asarray(orders.kinds))
