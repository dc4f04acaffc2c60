"""Exact distributions of counts. SciPy's would cost more to import than all the work here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache, reduce
from math import log, log1p

import numpy as np
from numpy.typing import NDArray

# Far below anything that shows in a result, and far above where floats underflow.
_NEGLIGIBLE = 1e-100


@dataclass(frozen=True)
class Distribution:
    """A random whole number: the chance of `least`, of the next, and so on."""

    least: int
    chances: NDArray[np.float64]

    def __add__(self, other: "Distribution") -> "Distribution":
        return _trimmed(self.least + other.least, np.convolve(self.chances, other.chances))

    @property
    def values(self) -> NDArray[np.int64]:
        return np.arange(self.least, self.least + len(self.chances))

    @property
    def mean(self) -> float:
        return float(self.values @ self.chances)

    def scaled(self, times: int = 1, per: int = 1) -> "Distribution":
        """The count times `times`, in whole groups of `per`."""
        values = self.values * times // per
        return _trimmed(int(values[0]), np.bincount(values - values[0], self.chances))

    def repeated(self, times: int) -> "Distribution":
        """The sum of so many independent counts like this one."""
        if times < 2:
            return self if times else ZERO
        half = self.repeated(times // 2)
        return half + half + self.repeated(times % 2)

    def only_with(self, chance: float) -> "Distribution":
        """This count with that chance, and otherwise zero."""
        chances = np.concatenate([np.zeros(self.least), self.chances * chance])
        chances[0] += 1 - chance
        return _trimmed(0, chances)

    def at_least(self, wanted: int) -> float:
        # The smaller tail is summed, which keeps its digits.
        cut = max(0, wanted - self.least)
        below, above = float(self.chances[:cut].sum()), float(self.chances[cut:].sum())
        return above if above < below else 1 - below

    def surely(self, confidence: float) -> int:
        """The largest number that is reached with this confidence."""
        short = np.cumsum(self.chances[:-1])
        return self.least + int(np.searchsorted(short, (1 - confidence) * (1 + 1e-9), side="right"))


ZERO = Distribution(0, np.ones(1))


def total(counts: Iterable[Distribution]) -> Distribution:
    return reduce(Distribution.__add__, counts, ZERO)


@lru_cache(maxsize=4096)
def binomial(trials: int, chance: float) -> Distribution:
    if not trials or chance <= 0 or chance >= 1:
        return Distribution(trials if chance >= 1 else 0, np.ones(1))
    steps = np.arange(1, trials + 1)
    ratios = np.log((trials + 1 - steps) / steps) + log(chance) - log1p(-chance)
    logs = np.concatenate([[0], np.cumsum(ratios)])
    weights = np.exp(np.maximum(logs - logs.max(), 2 * log(_NEGLIGIBLE)))
    return _trimmed(0, weights / weights.sum())


def fewest(is_enough: Callable[[int], bool], least: int, most: int) -> int | None:
    """The first number in a range that is enough, given that all after it are too."""
    low, high = least - 1, least
    while high > most or not is_enough(high):
        if high >= most:
            return None
        low, high = high, min(most, 2 * high - least + 1)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return high


def _trimmed(least: int, chances: NDArray[np.floating] | NDArray[np.int64]) -> Distribution:
    kept = np.flatnonzero(chances > _NEGLIGIBLE)
    return Distribution(least + int(kept[0]), chances[kept[0] : kept[-1] + 1].astype(np.float64))
