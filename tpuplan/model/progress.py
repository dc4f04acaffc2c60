"""How long work is shared out, and how it tells its caller the share that is done."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

Progress = Callable[[float], None]
Workers = Callable[[Sequence[Callable[[], Any]]], Iterator[Any]]  # the results of tasks, in order


def silent(share: float) -> None:
    """The `Progress` of a caller who is not watching."""
