"""Connecting to a Dask cluster, and saying plainly what is wrong with it."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from tpuplan.model.problem import refusal
from tpuplan.model.progress import Workers
from tpuplan.text.words import quoted

PATIENCE = 10  # seconds, for the scheduler and then for its first worker
_INSTALL = "pip install '.[dask]' in tpuplan's clone"


@contextmanager
def on_cluster(address: str, version: str) -> Iterator[Workers]:
    try:
        import distributed
    except ImportError:
        raise refusal(
            "unsupported", f"--dask needs the extra tpuplan[dask]; run {_INSTALL}"
        ) from None
    for name in ("distributed", "distributed.client"):  # they log what they also raise
        logging.getLogger(name).setLevel(logging.CRITICAL)
    with _connected(distributed, address) as client:

        def run(tasks: Sequence[Callable[[], Any]]) -> Iterator[Any]:
            futures = [client.submit(task, pure=False) for task in tasks]
            return (future.result() for future in futures)

        try:
            _check_workers(client, address, version)
            yield run
        except Exception as error:
            is_dasks = isinstance(error, OSError | CancelledError | distributed.KilledWorker)
            if not is_dasks and client.status == "running":
                raise
            raise _lost(address, f"failed ({_cause(error)}); check it, and run again") from None


def _connected(distributed: Any, address: str) -> Any:
    form = re.fullmatch(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[0-9a-fA-F:]+\]):([0-9]{1,5})", address)
    if not form or int(form[1]) >= 2**16:
        mend = "write one like tcp://HOST:8786"
        raise refusal("usage", f"--dask: {quoted(address)} is not a scheduler's address; {mend}")
    try:
        is_tls = address.startswith("tls:")
        if is_tls and not distributed.Security().get_connection_args("client")["ssl_context"]:
            raise _lost(address, "needs certificates; set distributed.comm.tls in Dask's settings")
        return distributed.Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, RuntimeError) as error:  # the second, if Dask's settings demand TLS
        mend = "check that `dask scheduler` runs there"
        raise _lost(address, f"cannot be reached ({_cause(error)}); {mend}") from None


def _check_workers(client: Any, address: str, version: str) -> None:
    def their_version() -> str:  # nested, so that it is sent whole and runs without tpuplan
        try:
            return str(__import__("tpuplan").__version__)
        except (ImportError, AttributeError):
            return "no"

    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError:
        raise _lost(address, "has no worker; start one with `dask worker ADDRESS`") from None
    try:
        versions = {client.run_on_scheduler(their_version), *client.run(their_version).values()}
    except Exception as error:
        mend = "give it the same Python and Dask as here"
        raise _lost(address, f"cannot run a task ({_cause(error)}); {mend}") from None
    if others := sorted(versions - {version}):
        theirs = "no tpuplan" if others[0] == "no" else f"tpuplan {others[0]}"
        raise _lost(address, f"has {theirs}; install {version} on its scheduler and every worker")


def _lost(address: str, trouble: str) -> Exception:
    return refusal("cluster-unreadable", f"the Dask cluster at {quoted(address)} {trouble}")


def _cause(error: BaseException) -> str:
    return str(error.__cause__ or error).rpartition(": ")[2][:100] or "it gave no cause"
