"""How a pod's cubes are used."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from tpuplan.topology.cube import CUBE_CHIPS


class Use(StrEnum):
    TORUS = "in tori"
    PARTLY_USED = "partly used"
    FREE = "free"
    SPARE = "spare"
    DEGRADED = "degraded"
    FAILED = "failed"
    INSTALLING = "installing"
    CORDONED = "cordoned"
    DRAINING = "draining"
    HELD = "held"
    MAINTENANCE = "in maintenance"


@dataclass(frozen=True)
class CubeUsage:
    name: str
    use: Use
    slices: tuple[str, ...]
    used_chips: int
    dead_chips: int
    bad_links: int
    has_failed_chips: bool
    in_torus: bool

    @property
    def idle_chips(self) -> int:
        return CUBE_CHIPS - self.used_chips - self.dead_chips


@dataclass(frozen=True)
class PodUsage:
    name: str
    generation: str
    cubes: tuple[CubeUsage, ...]
    switches_down: tuple[str, ...]
    degraded_spares: int  # whole free cubes with one bad link
    free_blocks: tuple[int, ...]  # chips in split cubes' free blocks of each level or above

    @cached_property
    def counts(self) -> Counter[Use]:
        return Counter(cube.use for cube in self.cubes)

    @cached_property
    def cubes_in_tori(self) -> int:
        return sum(cube.in_torus for cube in self.cubes)

    @property
    def used_chips(self) -> int:
        return sum(cube.used_chips for cube in self.cubes)


@dataclass(frozen=True)
class BlockedDrain:
    cube: str  # its address
    slice: str
    reason: str
