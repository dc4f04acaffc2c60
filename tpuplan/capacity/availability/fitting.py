"""Rates of failure and repair from a trace, and how far they can be trusted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import fsum
from statistics import fmean, pvariance

from tpuplan.model.fault_trace import FaultTrace, Outage
from tpuplan.model.problem import Problem
from tpuplan.model.reliability import Fit, Lifetime
from tpuplan.text.words import counted

_ENOUGH_FAULTS = 30  # the MTBF's interval then spans about a factor of two
_FEWEST_FOR_BURSTS, _MOST_SPREAD, _CHANCE_OF_FALSE_ALARM = 8, 1.5, 0.001


def fitted(trace: FaultTrace, part: str) -> tuple[Lifetime, Fit]:
    """The means keep the trace's own number of faults, and its share of time down."""
    lengths = [end - start for start, end, _ in trace.spells[part]]
    faults, down = len(lengths), fsum(lengths)
    up = max(1, trace.watched[part] * trace.length - down)
    mttr = down / faults
    # Repairs with a long tail say as much of their mean as fewer exponential ones would.
    worth = faults / max(1, pvariance(lengths) / mttr**2) if mttr else faults
    fit = Fit(
        faults,
        (up / _gamma(faults + 1, 0.975), up / _gamma(faults, 0.025)),  # Garwood's
        (mttr * worth / _gamma(worth, 0.975), mttr * worth / _gamma(worth, 0.025)),
    )
    return Lifetime(up / faults, mttr), fit


def doubts(trace: FaultTrace, file: str) -> Iterator[Problem]:
    for part, spells in trace.spells.items():
        if len(spells) < _ENOUGH_FAULTS:
            message = (
                f"{counted(len(spells), f'{part} fault is', f'{part} faults are')} too few to fix "
                "a rate; try both ends of its interval, or give a longer trace"
            )
            yield Problem("few-faults", message, file, severity="warning")
        if spread := _burstiness(spells, trace.length):
            message = (
                f"the {part} faults come in bursts: their counts vary {spread:.1f} times as "
                "much as independent ones would, so figures for large slices may be far off; "
                "check them with `simulate --fault-trace`"
            )
            yield Problem("bursty-faults", message, file, severity="warning")


def _burstiness(spells: Sequence[Outage], length: float) -> float | None:
    """The index of dispersion over as many equal spans as there are faults, if it is telling."""
    spans = len(spells)
    found = Counter(min(spans - 1, int(spell.start / length * spans)) for spell in spells)
    counts = [found[span] for span in range(spans)]
    if spans < _FEWEST_FOR_BURSTS:
        return None
    statistic = spans * pvariance(counts) / fmean(counts)  # chi-squared, if they are independent
    is_telling = statistic > 2 * _gamma((spans - 1) / 2, 1 - _CHANCE_OF_FALSE_ALARM)
    spread = statistic / (spans - 1)
    return spread if is_telling and spread > _MOST_SPREAD else None


def _gamma(shape: float, share: float) -> float:
    from scipy.special import gammaincinv  # slow to load

    return float(gammaincinv(shape, share))
