"""When one part is down. Each part has its own draws, which no rate or repair time changes."""

from collections.abc import Iterator
from hashlib import blake2b
from itertools import count
from math import gamma, log
from random import Random
from struct import Struct

from tpuplan.model.reliability import Lifetime
from tpuplan.model.scenario import FaultPattern

_WORDS = Struct("<4I")


def _uniforms(name: str, number: int) -> tuple[float, float, float, float]:
    """Four draws between 0 and 1. A hash, since a generator for each link would not fit."""
    digest = blake2b(f"{name} {number}".encode(), digest_size=_WORDS.size).digest()
    a, b, c, d = _WORDS.unpack(digest)
    return (a + 0.5) / 2**32, (b + 0.5) / 2**32, (c + 0.5) / 2**32, (d + 0.5) / 2**32


class _Weibull:
    """Times with a mean of 1. A shape of 1 makes them exponential."""

    def __init__(self, shape: float) -> None:
        self.is_memoryless = shape == 1
        self.power, self.scale = 1 / shape, 1 / gamma(1 + 1 / shape)

    def whole(self, draw: float) -> float:
        return float(self.scale * (-log(draw)) ** self.power)

    def remaining(self, draw: float) -> float:
        """What is left of the spell that is under way at a random moment."""
        if self.is_memoryless:
            return -log(draw)
        return float(self.scale * Random(draw).gammavariate(self.power, 1) ** self.power)


class Spells:
    def __init__(self, lifetime: Lifetime, pattern: FaultPattern, *, has_offenders: bool) -> None:
        self.life, self.repair = _Weibull(pattern.life_shape), _Weibull(pattern.repair_shape)
        self.offender_share = pattern.offender_share * has_offenders
        # The others fail less, so that the mean rate over all hosts is the given one.
        self.mtbf = lifetime.mtbf * (1 + self.offender_share * (pattern.offender_factor - 1))
        self.offender_mtbf = self.mtbf / pattern.offender_factor
        self.mttr = lifetime.mttr

    def outages(self, name: str, horizon: float) -> Iterator[tuple[float, float]]:
        """The start and end of each, in the steady state from the first moment."""
        life, repair, state, character = _uniforms(name, 0)
        mtbf = self.offender_mtbf if character < self.offender_share else self.mtbf
        is_down = state < self.mttr / (mtbf + self.mttr)
        end = self.mttr * self.repair.remaining(repair) if is_down else 0
        if is_down:
            yield 0, end
        if is_down and not self.life.is_memoryless:
            start = end + mtbf * self.life.whole(life)
        else:
            start = mtbf * self.life.remaining(life)
        for number in count(1):
            if start >= horizon:
                return
            life, repair, *_ = _uniforms(name, number)
            if start >= end:
                end = start + self.mttr * self.repair.whole(repair)
                yield start, end
            # Without memory, faults can strike at the same moments whatever the repair time,
            # and pass over a part that is down. With it, a life starts when the repair ends.
            start = (start if self.life.is_memoryless else end) + mtbf * self.life.whole(life)
