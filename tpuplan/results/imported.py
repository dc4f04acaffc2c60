"""The fleet file that an import made."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Imported:
    text: str
    pods: int
    cubes: int
    failures: int
    changed: bool
    notes: tuple[str, ...]
