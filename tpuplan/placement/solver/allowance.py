"""A limit on the work of a trial. Unlike `effort`, it never changes an answer: it gives none."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from math import inf


class OutOfWork(Exception):
    pass


@dataclass
class Allowance:
    left: float  # in units of effort

    def spend(self, work: float) -> None:
        self.left -= work
        if self.left <= 0:
            raise OutOfWork

    @contextmanager
    def in_force(self) -> Iterator[None]:
        token = _CURRENT.set(self)
        try:
            yield
        finally:
            _CURRENT.reset(token)


_CURRENT = ContextVar[Allowance]("allowance")


def allowance() -> Allowance:
    return _CURRENT.get(Allowance(inf))
