"""Which file each request came from, so that a run drops only what its own files once named."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

NO_FILE = ""  # the source of a request that came through a pipe, or was made in Python


@dataclass(frozen=True)
class Sources:
    """Paths, by the folded names of requests. A request that has no entry is from `--slice`, or
    from a plan older than this record."""

    files: Mapping[str, str] = field(default_factory=dict)
    folder: str = ""  # the plan's, with no link in its path. A relative path starts there

    def absolute(self) -> dict[str, str]:
        whole = {
            path: os.path.normpath(os.path.join(self.folder, path))  # noqa: PTH118
            for path in set(self.files.values())
            if path != NO_FILE and not os.path.isabs(path)  # noqa: PTH117
        }
        return {key: whole.get(path, path) for key, path in self.files.items()}

    def with_earlier(self, earlier: Iterable[Mapping[str, str]]) -> "Sources":
        """`earlier` is oldest first. The newest record of a request is the likeliest to hold."""
        files = {key: path for record in (*earlier, self.files) for key, path in record.items()}
        return Sources(files, self.folder)


class Standing(Enum):
    """Why a run cannot tell that a request was withdrawn."""

    UNREAD = auto()
    GONE = auto()
    UNRECORDED = auto()


class Elsewhere(NamedTuple):
    """The source of a request of the plan, if the run did not read it."""

    standing: Standing
    file: str = NO_FILE  # as the user would name it
