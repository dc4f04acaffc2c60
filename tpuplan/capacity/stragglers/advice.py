"""Advice on slow workers."""

from collections.abc import Iterator, Sequence

from tpuplan.capacity.stragglers import policies
from tpuplan.model import limits
from tpuplan.model.problem import refusal
from tpuplan.results.stragglers import FEWEST_FOR_P99, StragglerAdvice
from tpuplan.text.units import given_share_text
from tpuplan.text.words import counted

GROUP_SIDES = (2, 4, 6, 8, 10, 14, 20)


def advise(
    workers: int,
    times: list[float] | tuple[float, float, float],
    *,
    speculate_at: float,
    sides: Sequence[int],
    most_extra: float,
    trials: int,
    seed: int,
) -> StragglerAdvice:
    """`times` are measured ones, or a model: straggler share, slowdown and jitter."""
    if isinstance(times, list):
        sample = policies.measured(times)
        source = f"are drawn from {counted(len(times), 'measured time')}, with their median as 1"
    else:
        sample = policies.modelled(*times)
        source = (
            f"are log-normal around 1 (sigma {times[2]:g}), "
            f"and {given_share_text(times[0])} are {times[1]:g}x slower"
        )
    sides = sorted(set(sides)) or [side for side in GROUP_SIDES if side**2 <= max(workers, 4)]
    if (draws := trials * policies.draws_a_trial(workers, sides)) > limits.STRAGGLER_DRAWS:
        raise refusal(
            "limit",
            f"that takes {draws:,} random times, over the limit of {limits.STRAGGLER_DRAWS:,}; "
            f"give --trials {trials * limits.STRAGGLER_DRAWS // draws:,} or less",
        )
    found = tuple(policies.policies(workers, sample, speculate_at, sides, trials, seed))
    return StragglerAdvice(
        workers,
        found,
        policies.recommended(found, most_extra),
        policies.recommended([policy for policy in found if not policy.group_side], most_extra),
        (
            "Coding serves only linear work, such as matrix products. "
            "Encoding and decoding are taken to be free.",
            f"Workers' times {source}. All are independent, reruns too.",
            "Speculation reruns every unfinished task once "
            f"{given_share_text(speculate_at)} are done.",
            f"Estimates from {trials:,} trials, seed {seed}. "
            f"The advice needs at most {given_share_text(most_extra)} more capacity.",
            *_caveats(workers, times, trials),
        ),
        trials,
    )


def _caveats(
    workers: int, times: list[float] | tuple[float, float, float], trials: int
) -> Iterator[str]:
    if trials < FEWEST_FOR_P99:
        yield f"A p99 would rest on under ten trials; raise --trials to {FEWEST_FOR_P99:,}."
    # The slowest of so many workers is the slowest of a hundred times as many, once in a hundred.
    if isinstance(times, list) and len(times) < 100 * workers:
        unseen = "the mean and the p99" if len(times) < workers else "the p99"
        yield (
            f"No worker is drawn slower than the slowest measured, so {unseen} may be far too low: "
            f"a p99 for {counted(workers, 'worker')} takes about {100 * workers:,} measured times."
        )
