"""What a fleet can still do."""

from dataclasses import dataclass

from tpuplan.model.plan import Slice
from tpuplan.results.usage import PodUsage
from tpuplan.topology.shape import Shape


@dataclass(frozen=True)
class Stranded:
    """Working, idle chips that no torus can use."""

    chips: int
    why: str


@dataclass(frozen=True)
class BestRepair:
    parts: tuple[str, ...]
    chips: int
    effect: str


@dataclass(frozen=True)
class Status:
    pods: tuple[PodUsage, ...]
    slices: tuple[Slice, ...]
    largest: tuple[Shape, str] | None  # the largest slice that fits now, and its pod
    fits: dict[Shape, int]
    stranded: tuple[Stranded, ...]
    without_spare: tuple[str, ...]
    needs_repair: dict[str, str]
    best_repair: BestRepair | None
