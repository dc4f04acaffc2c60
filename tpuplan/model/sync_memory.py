"""What `sync` carries from one turn to the next. Times are seconds since 1970."""

from dataclasses import dataclass


@dataclass(frozen=True)
class NewFailure:
    """A cube that had a new failure while a slice ran on it."""

    pod: str
    cube: str
    since: float
    stops: dict[str, int]  # the slices that it takes down, with their chips
    waits: bool  # no plan has followed it yet


@dataclass(frozen=True)
class Hold:
    pod: str | None  # none for the whole fleet
    counts_from: float  # while it lasts, no trouble since then grows old


@dataclass(frozen=True)
class ClockReading:
    wall: float
    monotonic: float | None  # none if the time was given, and not read
    boot: str = ""  # within which the monotonic clock can be compared


@dataclass(frozen=True)
class SyncMemory:
    plans: tuple[str, ...] = ()  # the digests that `sync` may have left; another is a person's
    known: tuple[str, ...] = ()  # the marks that are no news
    troubles: tuple[NewFailure, ...] = ()
    holds: tuple[Hold, ...] = ()
    stops: tuple[float, ...] = ()  # when a repeating `sync` made each
    clock: ClockReading | None = None  # the last that was believed, while anything is timed
    endings: dict[str, float] | None = None  # since when each workload has been over
