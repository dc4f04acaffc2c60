"""The fleet file that an import made."""

from dataclasses import dataclass

from tpuplan.model.fleet import Fleet


@dataclass(frozen=True)
class Imported:
    text: str
    pods: int
    cubes: int
    failures: int
    changed: bool
    notes: tuple[str, ...]
    fleet: Fleet
    read_as: str = ""  # the format that the file was taken for
