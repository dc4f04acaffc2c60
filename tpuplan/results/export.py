"""The files of an export, not yet written."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Export:
    files: dict[str, str | bytes]  # by path inside the folder
    notes: tuple[str, ...] = ()
    skipped: tuple[tuple[str, str], ...] = ()  # each switch that got no commands, and why
