"""What a kind of switch must offer. The reconciler decides; a driver only translates."""

from collections.abc import Sequence
from typing import Protocol

from tpuplan.model.circuit import Pair
from tpuplan.model.live_table import LiveCircuit, LiveTable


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

    def remove(self, circuits: Sequence[LiveCircuit]) -> None: ...

    def add(self, pairs: Sequence[Pair], table: LiveTable) -> None:
        """`table` is what the switch has just said that it holds."""

    def as_text(self, table: LiveTable) -> str:
        """The table as a read-back file would have it."""
