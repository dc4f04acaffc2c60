"""Ways out of trouble, each tried through the cycle."""

from dataclasses import dataclass
from enum import StrEnum

NOBODY_STOPS = "Nobody stops."


class Means(StrEnum):
    """The least drastic first."""

    ALLOCATE = "allocate"
    MEND = "mend"
    SERVICE = "service"
    REOPEN = "reopen"
    MOVE = "move"
    FORCE = "force"
    PREEMPT = "preempt"
    RELEASE = "release"


@dataclass(frozen=True)
class Advice:
    """One way out. It holds if it alone is taken, and nothing else has changed."""

    action: Means
    about: tuple[str, ...]  # the slices, requests or maintenance whose trouble it ends
    summary: str
    commands: tuple[str, ...]
    restores: tuple[str, ...] = ()  # the slices that run again, and the requests that start
    stops: tuple[str, ...] = ()  # the slices that are taken off their chips
    parts: tuple[str, ...] = ()  # to mend, service or reopen first
    chips: int = 0  # that it restores


@dataclass(frozen=True)
class WaysOut:
    advice: tuple[Advice, ...] = ()  # a plain run first, then by urgency, then the cheapest
    hopeless: tuple[str, ...] = ()  # troubles for which all that was tried failed
    untried: tuple[str, ...] = ()  # troubles that the limit on work left with no advice

    def about(self, *names: str) -> "WaysOut":
        wanted = set(names)
        return WaysOut(
            tuple(advice for advice in self.advice if not wanted.isdisjoint(advice.about)),
            tuple(name for name in self.hopeless if name in wanted),
            tuple(name for name in self.untried if name in wanted),
        )
