"""Work that takes parts out of service. Times are seconds since 1970."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from tpuplan.text.units import HOUR, MINUTE

Address = tuple[str, str]  # a pod, and one of its cubes or switches

# Slices leave so long before a window, which lets a slow checkpoint and an `apply` finish.
NOTICE = 30 * MINUTE
# A campaign's last round is planned to end so long before its deadline.
DEADLINE_MARGIN = 4 * HOUR


class WorkKind(StrEnum):
    WINDOW = "window"
    CAMPAIGN = "campaign"


class _OfCubes:
    cubes: tuple[Address, ...]

    @cached_property
    def cube_set(self) -> frozenset[Address]:
        return frozenset(self.cubes)


@dataclass(frozen=True)
class Window(_OfCubes):
    """Its parts are out from a time, for a time."""

    name: str  # its parts, as they were written
    start: int
    length: int
    cubes: tuple[Address, ...]
    switches: tuple[Address, ...] = ()
    note: str | None = None

    @property
    def end(self) -> int:
        return self.start + self.length

    @cached_property
    def pods(self) -> frozenset[str]:
        return frozenset(pod for pod, _ in (*self.cubes, *self.switches))

    def is_closing(self, time: float) -> bool:
        """Whether its parts should be empty, or be emptied now."""
        return self.start - NOTICE <= time < self.end


@dataclass(frozen=True)
class Campaign(_OfCubes):
    """Each of its cubes must be empty once, for a time, before a deadline."""

    name: str
    deadline: int
    length: int
    at_once: int
    cubes: tuple[Address, ...]  # that are still to be serviced
    note: str | None = None

    @property
    def allowance(self) -> int:
        """The time planned for one round of service, as people and checkpoints run late."""
        return max(2 * self.length, self.length + HOUR)


def address_text(address: Address) -> str:
    return "/".join(address)
