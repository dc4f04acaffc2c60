"""What is wrong with an input or a plan, and where."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from tpuplan.text.bad_value import BadValue

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Problem:
    """One fault: a stable code, the cause with its mend, and as much of a place as is known."""

    code: str
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    severity: Severity = "error"
    excerpt: str | None = None
    pod: str | None = None
    switch: str | None = None
    port: str | None = None
    slice: str | None = None

    @property
    def place(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


class TpuplanError(Exception):
    """The input was refused. `problems` holds every reason that was found."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def refusal(code: str, message: str, file: object = None) -> TpuplanError:
    return TpuplanError([Problem(code, message, None if file is None else str(file))])


def errors_in(problems: Iterable[Problem]) -> list[Problem]:
    return [problem for problem in problems if problem.severity == "error"]


def in_file_order(problems: Iterable[Problem]) -> list[Problem]:
    return sorted(dict.fromkeys(problems), key=lambda p: (p.file or "", p.line or 0, p.column or 0))


@contextmanager
def refusing(what: str = "") -> Iterator[None]:
    """Turn a `BadValue` that came from no file into a refusal."""
    try:
        yield
    except BadValue as error:
        raise refusal(error.code, f"{what}: {error}" if what else str(error)) from None


Warn = Callable[[Problem], None]
