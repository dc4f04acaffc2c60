"""Where independent runs are worked out."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from joblib import Parallel, cpu_count, delayed

from tpuplan import __version__
from tpuplan.integrations.dask.cluster import on_cluster
from tpuplan.model.progress import Workers


def worker_pool(processes: int | None, dask: str | None) -> AbstractContextManager[Workers]:
    """Processes here, or a Dask cluster."""

    def here(tasks: Sequence[Callable[[], Any]]) -> Iterator[Any]:
        parallel = Parallel(min(processes or cpu_count(), len(tasks)), return_as="generator")
        yield from parallel(delayed(task)() for task in tasks)

    return nullcontext(here) if dask is None else on_cluster(dask, __version__)
