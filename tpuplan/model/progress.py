"""How long work tells its caller the share that is done."""

from collections.abc import Callable

Progress = Callable[[float], None]


def silent(share: float) -> None:
    """The `Progress` of a caller who is not watching."""
