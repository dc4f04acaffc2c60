"""One emulated switch. Like the real ones, it accepts much that it does not then do."""

import hashlib
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from tpuplan.model.circuit import Pair, SwitchKey


def identity_of(key: SwitchKey) -> str:
    """A locally administered MAC address, the same in every run."""
    return "02:" + hashlib.sha256("/".join(key).encode()).digest()[:5].hex(":")


class Lie(StrEnum):
    """What a switch says, whatever its light does."""

    NO_STATUS = "no-status"  # its status table is empty
    EMPTY = "empty"  # every table is empty
    DARK = "dark"  # every circuit has failed


class LightPath(NamedTuple):
    """A circuit in the hardware."""

    pair: Pair
    lit_at: float
    is_valid: bool = True


@dataclass
class Device:
    ports: int
    tuning_seconds: float = 0
    identity: str | None = None  # served as its MAC address, and as its serial number
    is_dead: bool = False
    stuck: set[tuple[int, int]] = field(default_factory=set)  # (0 or 1 for the side, port)
    leaves_ghosts: bool = False  # the first deletion of a key leaves it in the status
    lie: Lie | None = None
    false_reads: int | None = None  # how many are left, if the lie is to end by itself
    config: dict[str, Pair] = field(default_factory=dict)
    paths: dict[str, LightPath] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)
    _ghosts: set[str] = field(default_factory=set)

    def add(self, circuits: Mapping[str, Pair]) -> None:
        for key, pair in circuits.items():
            self.config[key] = pair
            if key in self.paths:  # nothing changes in the hardware, even with other ports
                continue
            rivals = self.users_of(pair)
            if len(circuits) > 1:  # several at once take ports from live ones
                self.paths |= {k: self.paths[k]._replace(is_valid=False) for k in rivals}
            lit_at = float("inf") if self.is_stuck(pair) else time.monotonic() + self.tuning_seconds
            self.paths[key] = LightPath(pair, lit_at, len(circuits) > 1 or not rivals)

    def delete(self, key: str) -> bool:
        if self.config.pop(key, None) is None:
            return False
        if self.leaves_ghosts and key not in self._ghosts:
            self._ghosts.add(key)
        else:
            self._ghosts.discard(key)
            self.paths.pop(key, None)
        return True

    def reboot(self) -> None:
        self.config.clear()
        self.paths.clear()
        self._ghosts.clear()

    def mend(self) -> None:
        self.is_dead = self.leaves_ghosts = False
        self.lie = self.false_reads = None
        tuned_at = time.monotonic() + self.tuning_seconds
        for key, path in self.paths.items():
            self.paths[key] = path._replace(lit_at=min(path.lit_at, tuned_at))
        self.stuck.clear()

    def end_reading(self) -> Lie | None:
        """The lie that this reading tells. It is called once for each reading."""
        lie = self.lie
        if self.false_reads:
            self.false_reads -= 1
            self.lie = lie if self.false_reads else None
        return lie

    def users_of(self, pair: Pair) -> list[str]:
        return [
            key
            for key, path in self.paths.items()
            if path.is_valid and (path.pair[0] == pair[0] or path.pair[1] == pair[1])
        ]

    def is_stuck(self, pair: Pair) -> bool:
        return any(end in self.stuck for end in enumerate(pair))

    def is_lit(self, key: str) -> bool:
        return self.paths[key].is_valid and time.monotonic() >= self.paths[key].lit_at


class Answer(NamedTuple):
    status: int
    body: object = None  # text is sent as it is, and anything else as JSON
