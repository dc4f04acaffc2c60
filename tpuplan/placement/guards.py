"""The limits that a caller puts on a plan. A plan past one is refused whole."""

from collections.abc import Sequence

from tpuplan.model.problem import Problem, TpuplanError
from tpuplan.results.allocation import Restart


def refuse_restarts(restarts: Sequence[Restart]) -> None:
    if restarts:
        raise TpuplanError(
            Problem(
                "needs-restart",
                f"{restart.name} would restart ({restart.cause}); drop --no-restarts to allow it",
            )
            for restart in restarts
        )
