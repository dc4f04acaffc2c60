"""The same error on many rows: a few are shown, and the rest are counted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from tpuplan.model.problem import Problem
from tpuplan.text.words import counted

SHOWN = 5
_PARTICULARS = re.compile(r"`[^`]*`|\S*[0-9]\S*")


@dataclass
class _Kind:
    shown: list[int] = field(default_factory=list)  # their lines
    hidden: int = 0
    first_hidden: int = 0
    last_hidden: int = 0


class Repeats:
    def __init__(self) -> None:
        self.total = 0
        self._kinds: dict[tuple[str, str, str], _Kind] = {}

    def hides(self, line: int, column: str, code: str, message: str) -> bool:
        """Count an error, and say whether enough like it have been shown."""
        self.total += 1
        if (kind := self._kinds.get(key := (code, column, _mend(message)))) is None:
            kind = self._kinds[key] = _Kind()
        if len(kind.shown) < SHOWN:
            kind.shown.append(line)
            return False
        kind.hidden += 1
        kind.first_hidden = min(line, kind.first_hidden or line)
        kind.last_hidden = max(line, kind.last_hidden)
        return True

    def counts(self, path: Path) -> Iterator[Problem]:
        for (code, column, _), kind in self._kinds.items():
            if kind.hidden:
                message = (
                    f"{f'`{column}`: ' * bool(column)}the error of line {kind.shown[-1]} is on "
                    f"{counted(kind.hidden, 'more row')}, up to line {kind.last_hidden}"
                )
                yield Problem(code, message, str(path), kind.first_hidden, 1)


@lru_cache(maxsize=256)
def _mend(message: str) -> str:
    """Errors are alike if they are mended alike, whatever values they name."""
    return _PARTICULARS.sub("", message.rpartition("; ")[2])
