"""Circuits, and the tables of them that switches hold."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")


class Circuit(NamedTuple):
    north: int
    south: int
    slice: str


Table = tuple[Circuit, ...]
PodTables = Mapping[str, Table]  # by switch
Programs = Mapping[str, PodTables]  # by pod


class SwitchChange(NamedTuple):
    """What one switch must do: every removal, then every addition."""

    pod: str
    switch: str
    remove: Table
    add: Table


class Changes(NamedTuple):
    """The way between two plans, which are named by their digests."""

    start: str | None
    to: str | None
    switches: tuple[SwitchChange, ...]
    stopped: tuple[str, ...] = ()  # slices that were freed or moved
    seal: str | None = None  # as a file gave it


Pair = tuple[int, int]  # a north port and a south port

SwitchKey = tuple[str, str]  # a pod and a switch


def map_tables(work: Callable[[Table], Result], tables: Iterable[Table]) -> Iterator[Result]:
    """As `map`, but once for a run of switches that share a table, as an axis's mostly do."""
    last = None
    for table in tables:
        if table is not last:
            last, result = table, work(table)
        yield result


def reused_ports(table: Table) -> Iterator[tuple[str, Circuit, Circuit]]:
    """Each port that a second circuit uses, with the first and the second."""
    for end, letter in enumerate("NS"):
        if len({circuit[end] for circuit in table}) < len(table):
            first: dict[object, int] = {}
            for index, circuit in enumerate(table):
                if first.setdefault(circuit[end], index) != index:
                    yield f"{letter}{circuit[end]}", table[first[circuit[end]]], circuit
