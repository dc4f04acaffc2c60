"""What a kind of switch must offer. The reconciler decides; a driver only translates."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from tpuplan.model.circuit import Pair
from tpuplan.model.live_table import LiveCircuit, LiveTable
from tpuplan.model.permit import Permit


class CallFailed(Exception):
    """A call that got no good answer. A write may have taken effect all the same."""

    def __init__(self, message: str, *, is_final: bool = False, is_harmless: bool = False) -> None:
        super().__init__(message)
        self.is_final = is_final  # trying again cannot help
        self.is_harmless = is_harmless  # it was turned away before it could change anything


class Driver(Protocol):
    """One switch. A read or a write may raise `CallFailed`, and only a read is ever believed."""

    def identity(self) -> str | None:
        """The device's own unique mark, by one call. None if it gives none, for any reason."""

    def read(self) -> LiveTable: ...

    def remove(self, circuits: Sequence[LiveCircuit], permits: Sequence[Permit]) -> None:
        """One that the switch does not have is no fault."""

    def add(self, pairs: Mapping[Pair, str], table: LiveTable) -> None:
        """Each pair has the key that it had before, if any. `table` has just been read."""

    def as_text(self, table: LiveTable) -> str:
        """The table as a read-back file would have it."""
