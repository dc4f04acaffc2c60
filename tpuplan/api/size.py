"""The fleet that a demand needs."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tpuplan.capacity.sizing.proposal import proposed_fleet
from tpuplan.capacity.sizing.years import default_generation, size
from tpuplan.files.fleet.proposal import write_proposal
from tpuplan.model.progress import silent
from tpuplan.results.sizing import Sizing

__all__ = ["default_generation", "size", "size_on_cluster", "write_fleet"]


def write_fleet(result: Sizing, path: Path) -> None:
    write_proposal(path, proposed_fleet(result))


def size_on_cluster(sizings: Sequence[Callable[..., Sizing]], address: str) -> list[Sizing]:
    """Each is `size`, with all its arguments but `progress`."""
    from joblib import Parallel, delayed

    from tpuplan.api.workers import worker_pool

    with worker_pool(None, address) as workers:
        found: Any = Parallel(n_jobs=workers)(delayed(one)(progress=silent) for one in sizings)
    return list(found)
