"""The result of a check."""

from dataclasses import dataclass

from tpuplan.model.problem import Problem, errors_in


@dataclass(frozen=True)
class Verdict:
    """The result of a check. It passes if no problem is an error."""

    problems: tuple[Problem, ...]
    checked: dict[str, int]  # how many of each thing were looked at

    @property
    def ok(self) -> bool:
        return not errors_in(self.problems)
