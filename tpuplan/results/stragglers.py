"""What each way of dealing with slow workers costs."""

from dataclasses import dataclass

FEWEST_FOR_P99 = 1000  # trials, of which ten then lie beyond it


@dataclass(frozen=True)
class StragglerPolicy:
    """Times are in units of the median worker's."""

    name: str
    group_side: int | None
    mean: float
    p99: float
    extra_capacity: float


@dataclass(frozen=True)
class StragglerAdvice:
    workers: int
    policies: tuple[StragglerPolicy, ...]
    for_linear_work: StragglerPolicy
    for_other_work: StragglerPolicy
    assumptions: tuple[str, ...]
    trials: int
