"""Problems as text, as JSON, and as GitHub annotations."""

import textwrap
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from tpuplan.model.problem import Problem, errors_in
from tpuplan.results.verdict import Verdict
from tpuplan.text.words import counted

_EXCERPT_WIDTH = 68
_LONGEST = 180
_SUBJECTS = ("pod", "switch", "port", "slice")


def problem_data(problem: Problem) -> dict[str, Any]:
    keys = ("file", "line", "column", "severity", "code", "message")
    subjects = {key: getattr(problem, key) for key in _SUBJECTS if getattr(problem, key)}
    return {key: getattr(problem, key) for key in keys} | subjects


def verdict_data(verdict: Verdict) -> dict[str, Any]:
    problems = [problem_data(problem) for problem in verdict.problems]
    return {"ok": verdict.ok, "problems": problems, "checked": verdict.checked}


def problem_lines(problems: Iterable[Problem], width: int | None) -> Iterator[str]:
    """With no width a problem keeps to one line, for editors and grep, unless it is very long."""
    for problem in problems:
        head = f"{problem.place}: " if problem.place else ""
        line = f"{head}{problem.severity}: {problem.message} [{problem.code}]"
        if width or (len(line) > _LONGEST and not problem.line):
            yield from textwrap.wrap(
                line,
                width or 80,
                subsequent_indent="    ",
                break_long_words=False,
                break_on_hyphens=False,
            )
        else:
            yield line
        if problem.excerpt and problem.column:
            yield from _excerpt(problem.excerpt, problem.line or 1, problem.column)


def github_lines(problems: Iterable[Problem]) -> Iterator[str]:
    for problem in problems:
        values = {
            "file": problem.file,
            "line": problem.line,
            "col": problem.column,
            "title": problem.code,
        }
        properties = ",".join(
            f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
            for key, value in values.items()
            if value
        )
        yield f"::{problem.severity} {properties}::{_escaped(problem.message)}"


def tally(verdict: Verdict) -> str:
    errors = len(errors_in(verdict.problems))
    return f"{counted(errors, 'error')}, {counted(len(verdict.problems) - errors, 'warning')}"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _excerpt(text: str, line: int, column: int) -> Iterator[str]:
    start = max(0, column - 1 - _EXCERPT_WIDTH // 2) if column > _EXCERPT_WIDTH - 8 else 0
    shown = text[start : start + _EXCERPT_WIDTH].rstrip()
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in shown[: column - 1 - start])
    yield f"{line:>6} | {shown}"
    yield f"{'':>6} | {' ' * (column - 1 - start + wide)}^"
