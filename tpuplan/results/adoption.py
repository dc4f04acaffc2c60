"""What `adopt` found on the live systems."""

from dataclasses import dataclass

from tpuplan.model.request import Request


@dataclass(frozen=True)
class Unexplained:
    pod: str
    reason: str
    cubes: tuple[str, ...] = ()
    switch: str | None = None


@dataclass(frozen=True)
class Adoption:
    slices: tuple[Request, ...]
    unexplained: tuple[Unexplained, ...]
    text: str  # the requests file
