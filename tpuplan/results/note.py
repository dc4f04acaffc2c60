"""Something that an operator should know, with a stable code."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    code: str
    message: str
    slice: str | None = None
