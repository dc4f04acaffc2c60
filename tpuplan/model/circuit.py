"""Circuits, and the tables of them that switches hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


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


Pair = tuple[int, int]  # a north port and a south port

SwitchKey = tuple[str, str]  # a pod and a switch


@dataclass(frozen=True)
class LiveTable:
    pairs: frozenset[Pair]
    untuned: dict[Pair, str] = field(default_factory=dict)  # the state of each that has no light
