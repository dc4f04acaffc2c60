"""Leave to cut. Only the gate makes a permit, and every call that could cut takes one."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from enum import StrEnum


class Grounds(StrEnum):
    PLANNED = "planned"  # the history has an event for this very slice
    DOWN = "down"  # the live system itself says so
    IDLE = "idle"  # it is ours, and no running slice has it
    TAKEN_OVER = "taken over"


@dataclass(frozen=True)
class Permit:
    grounds: Grounds
    slice: str
    why: str
    covers: frozenset[Hashable]  # circuits, each as its switch's URL and its ports; or a UID


def require(permits: Iterable[Permit], wanted: Iterable[Hashable]) -> None:
    """The last check, in the very code that makes the call."""
    covers = [permit.covers for permit in permits]
    if bare := [thing for thing in wanted if not any(thing in its for its in covers)]:
        raise AssertionError(f"{bare[0]} was about to be cut without a permit")
