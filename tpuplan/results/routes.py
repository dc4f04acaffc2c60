"""A slice's routing tables."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tpuplan.model.plan import Slice

DEFAULT_VCS, MOST_VCS = 2, 8


@dataclass(frozen=True, eq=False)
class Tables:
    """They depend on the wiring and the damage alone."""

    table: NDArray[np.uint8]  # [chip][destination] of port + 8 vc
    vcs: int
    link_load: int  # exact
    mean_hops: float
    ideal_link_load: float  # that split traffic reaches
    ideal_lower_bound: float
    wiring_digest: str


@dataclass(frozen=True)
class Routes:
    tables: dict[Slice, Tables]
    notes: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> Tables:
        return {placed.name: tables for placed, tables in self.tables.items()}[name]
