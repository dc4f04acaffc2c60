"""Sampling until it is clear whether a layout reaches the confidence."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import inf

from tpuplan.capacity.availability.interval import wilson_interval
from tpuplan.network.compiled import in_lanes
from tpuplan.results.sizing import Basis, Layout

# From a seed and a range of samples, how many of them fit, and the steps that it took.
SampleBatch = Callable[[int, int, int], tuple[int, int]]

_FIRST, _FEWEST, _ENOUGH, _MOST = 128, 1 << 13, 1 << 17, 1 << 21  # samples
_AT_ANY_COST = 1024
_MOST_STEPS = 4 * 10**8  # of work, not time, so that the answer is the same on any machine
_LANES = 4
_CLEAR = 3.5  # standard errors; wide, because the samples are looked at again and again


def judged(
    trial: SampleBatch, cubes_per_pod: Sequence[int], confidence: float, seed: int, *, final: bool
) -> Layout | None:
    """The layout, if the lower end of its 95% interval reaches the confidence.

    A `final` one is to be shown, and gets enough samples for a narrow interval.
    """
    for successes, samples in _running_totals(trial, seed, _MOST, _MOST_STEPS):
        low, high = wilson_interval(successes, samples, _CLEAR)
        if high < confidence or (low >= confidence and samples >= _FEWEST * final):
            break
    interval = wilson_interval(successes, samples)
    if interval[0] < confidence:
        return None
    return Layout(tuple(cubes_per_pod), successes / samples, Basis.SAMPLED, interval, samples)


def sampled(
    trial: SampleBatch, cubes_per_pod: Sequence[int], seed: int, samples: int | None
) -> Layout:
    successes, drawn = tally(trial, seed, samples)
    interval = wilson_interval(successes, drawn)
    return Layout(tuple(cubes_per_pod), successes / drawn, Basis.SAMPLED, interval, drawn)


def tally(trial: SampleBatch, seed: int, samples: int | None) -> tuple[int, int]:
    """The successes and the samples: so many, or else as many as are quickly drawn."""
    limits = (samples, inf) if samples else (_ENOUGH, _MOST_STEPS)
    return list(_running_totals(trial, seed, *limits))[-1]


def _running_totals(
    trial: SampleBatch, seed: int, most: int, most_steps: float
) -> Iterator[tuple[int, int]]:
    samples = successes = steps = 0
    while samples < most and (steps < most_steps or samples < _AT_ANY_COST):
        more = min(max(samples, _FIRST), most - samples)
        for fitted, work in in_lanes(partial(_lane, trial, seed, samples, more), _LANES):
            successes, steps = successes + fitted, steps + work
        samples += more
        yield successes, samples


def _lane(trial: SampleBatch, seed: int, first: int, count: int, lane: int) -> tuple[int, int]:
    start, end = (first + count * edge // _LANES for edge in (lane, lane + 1))
    return trial(seed % 2**64, start, end)
