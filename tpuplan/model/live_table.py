"""What a switch says that it holds."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tpuplan.model.circuit import Pair


class LiveCircuit(NamedTuple):
    pair: Pair | None  # None if the switch does not say which ports it has
    key: str = ""  # by which the switch knows it
    dark: str | None = None  # the switch's word for its state, if it carries no light
    may_light: bool = False  # whether waiting could help
    is_configured: bool = True  # if not, it is only in the switch's status
    is_unreported: bool = False  # the switch says nothing of its light, so it may well be lit


@dataclass(frozen=True)
class LiveTable:
    circuits: tuple[LiveCircuit, ...] = ()

    @classmethod
    def of(cls, pairs: Iterable[Pair]) -> "LiveTable":
        return cls(tuple(map(LiveCircuit, sorted(pairs))))

    @cached_property
    def pairs(self) -> frozenset[Pair]:
        return frozenset(circuit.pair for circuit in self.circuits if circuit.pair)

    @cached_property
    def lit(self) -> frozenset[Pair]:
        return frozenset(c.pair for c in self.circuits if c.pair and not c.dark)

    @cached_property
    def untuned(self) -> dict[Pair, str]:
        """The state of each pair of ports that has a circuit, and no light."""
        return {
            c.pair: c.dark for c in self.circuits if c.pair and c.dark and c.pair not in self.lit
        }

    @cached_property
    def unreported(self) -> frozenset[Pair]:
        """Those of `untuned` that the switch does not itself call dark."""
        return frozenset(c.pair for c in self.circuits if c.pair and c.is_unreported) - self.lit

    @property
    def unplaceable(self) -> list[str]:
        """The keys of the circuits whose ports are unknown."""
        return [circuit.key for circuit in self.circuits if circuit.pair is None]

    def on(self, pairs: Iterable[Pair]) -> list[LiveCircuit]:
        wanted = set(pairs)
        return [circuit for circuit in self.circuits if circuit.pair in wanted]
