"""The fit, and its errors on families that it has not seen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import permutations
from math import log

import numpy as np
from scipy.optimize import least_squares

from tools.calibration.runs import PublishedRun
from tpuplan.capacity.workloads.calibration import Calibration, Constants, thinness

_START = Constants(0.8, 0.7, 1.5, 10, 0.5)
_PULL_TO_START, _TYPICAL_ERROR = 0.02, 0.05
_HELD = 0.9  # of the errors, by the range; new families have had more than the old


@dataclass(frozen=True)
class LeftOut:
    """A run, estimated by a fit to all the other families."""

    run: PublishedRun
    constants: Constants
    ratio: float  # of the estimate to the run
    thinness: float

    @property
    def distance(self) -> float:
        return abs(log(self.ratio)) / self.thinness


def fit(runs: Sequence[PublishedRun]) -> Constants:
    """Robustly, on the logarithms. A family's weight grows as the root of its runs."""
    sizes, start = Counter(run.family for run in runs), np.log(astuple(_START))
    weights = np.array([sizes[run.family] ** -0.25 for run in runs])

    def residuals(logs: np.ndarray) -> np.ndarray:
        constants = Constants(*np.exp(logs))
        errors = np.log([run.step(constants).total / run.seconds for run in runs])
        return np.concatenate([weights * errors, _PULL_TO_START * (logs - start)])

    found = least_squares(residuals, start, loss="soft_l1", f_scale=_TYPICAL_ERROR, xtol=1e-5)
    return Constants(*(float(f"{value:.3g}") for value in np.exp(found.x)))


def families_by_kind(runs: Sequence[PublishedRun]) -> Counter[str]:
    return Counter(kind for kind, _ in sorted({(run.kind, run.family) for run in runs}))


def left_out(runs: Sequence[PublishedRun]) -> list[LeftOut]:
    found = {}
    for family in dict.fromkeys(run.family for run in runs):
        others = [run for run in runs if run.family != family]
        constants, known = fit(others), families_by_kind(others)
        for run in (run for run in runs if run.family == family):
            ratio = run.step(constants).total / run.seconds
            found[run] = LeftOut(run, constants, ratio, thinness(known[run.kind]))
    return [found[run] for run in runs]


def spread_of(trials: Sequence[LeftOut]) -> float:
    return float(np.quantile([trial.distance for trial in trials], _HELD))


def is_held(trial: LeftOut, trials: Sequence[LeftOut]) -> bool:
    """By a range whose width, too, comes from the other families."""
    return trial.distance <= spread_of([t for t in trials if t.run.family != trial.run.family])


def calibrated(trials: Sequence[LeftOut]) -> Calibration:
    runs, errors = [trial.run for trial in trials], [abs(trial.ratio - 1) for trial in trials]
    # One run of a model, scaled to another of it on the same chips.
    pairs = [
        abs(log(one.ratio / other.ratio))
        for one, other in permutations(trials, 2)
        if all(one.run.row[key] == other.run.row[key] for key in ("model", "chip"))
    ]
    return Calibration(
        fit(runs),
        round(spread_of(trials), 3),
        round(float(np.quantile(pairs, _HELD)), 3),
        dict(families_by_kind(runs)),
        len(runs),
        round(float(np.median(errors)), 3),
        round(float(np.mean(errors)), 3),
    )
