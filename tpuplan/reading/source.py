"""A file being read, and the problems found in it."""

import re
from functools import cached_property
from pathlib import Path

from tpuplan.model import limits
from tpuplan.model.problem import Problem, Severity, TpuplanError, errors_in, in_file_order

# A password in a URL, or under a key that we do not have, must not reach a CI log.
_SECRET = re.compile(
    r"(?<=://)[^\s\"']{1,500}(?=@)"
    r"|(?<=\w:)(?!//)[^\s\"']{1,500}(?=@)|(?<=\?)\w{1,50}=[^\s\"']+"
    r"|(?:(?<=password:)|(?<=token:)|(?<=secret:)|(?<=password\":))[^,}]+",
    re.IGNORECASE,
)


class Source:
    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.text = text
        self.problems: list[Problem] = []

    def problem_at(
        self, line: int, column: int, code: str, message: str, severity: Severity = "error"
    ) -> Problem:
        shown = _SECRET.sub(lambda secret: "*" * len(secret[0]), self.line_text(line))
        excerpt = shown if shown.strip() and len(shown) <= 2000 else None
        return Problem(code, message, str(self.path), line, column, severity, excerpt)

    def line_text(self, line: int) -> str:
        return self._lines[line - 1] if 0 < line <= len(self._lines) else ""

    def add(self, problem: Problem) -> None:
        self.problems.append(problem)
        if len(self.problems) >= limits.PROBLEMS_A_FILE:
            message = f"stopped after {limits.PROBLEMS_A_FILE:,} problems; mend these and run again"
            raise self.fatal(problem.line or 1, problem.column or 1, "limit", message)

    def reported(self) -> list[Problem]:
        return self.problems

    def fatal(self, line: int, column: int, code: str, message: str) -> TpuplanError:
        """The error to raise when reading cannot go on."""
        last = self.problem_at(line, column, code, message)
        return TpuplanError(in_file_order([*self.reported(), last]))

    def raise_errors(self) -> None:
        if errors_in(self.problems):
            raise TpuplanError(in_file_order(self.reported()))

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")
