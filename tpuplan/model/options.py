"""What may be asked of an allocation."""

from dataclasses import dataclass

DEFAULT_EFFORT = 5.0


@dataclass(frozen=True, kw_only=True)
class Options:
    """What an allocation may do beyond repairing running slices and filling free space."""

    effort: float = DEFAULT_EFFORT
    fresh: bool = False
    prune: bool = False
    release: tuple[str, ...] = ()
    heal: tuple[str, ...] = ()
    preempt: bool = False
    max_moves: int = 0
    salvage: bool = False
    no_restarts: bool = False
    queue: bool = False
    replace: tuple[str, ...] = ()
    max_stops: int | None = None
    force: bool = False
    strict: bool = False
    drain: bool = True  # whether slices leave draining cubes
