"""The fleet that a demand needs."""

from pathlib import Path

from tpuplan.capacity.sizing.proposal import proposed_fleet
from tpuplan.capacity.sizing.years import default_generation, size
from tpuplan.files.fleet.proposal import write_proposal
from tpuplan.results.sizing import Sizing

__all__ = ["default_generation", "size", "write_fleet"]


def write_fleet(result: Sizing, path: Path) -> None:
    write_proposal(path, proposed_fleet(result))
