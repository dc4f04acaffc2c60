"""Circuits, and the tables of them that switches hold."""

from collections.abc import Mapping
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
