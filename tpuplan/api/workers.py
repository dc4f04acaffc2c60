"""Where independent runs are worked out."""

from contextlib import AbstractContextManager, nullcontext

from joblib import cpu_count

from tpuplan import __version__
from tpuplan.integrations.dask.cluster import on_cluster


def worker_pool(workers: int | None, dask: str | None) -> AbstractContextManager[int]:
    """Processes here, or a Dask cluster. Gives the `n_jobs` for a `joblib.Parallel` within it."""
    return nullcontext(workers or cpu_count()) if dask is None else on_cluster(dask, __version__)
