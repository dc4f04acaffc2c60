"""What `mark` did to a fleet file."""

from dataclasses import dataclass

from tpuplan.model.fleet import Fleet
from tpuplan.model.maintenance import Address
from tpuplan.results.allocation import Allocation


@dataclass(frozen=True)
class Marked:
    fleet: Fleet  # as it is now
    changed: bool
    marks: tuple[str, ...]  # a sentence a part
    notes: tuple[str, ...]
    preview: Allocation | None  # what `allocate` would now do, if a plan was given
    serviced: tuple[Address, ...] = ()
