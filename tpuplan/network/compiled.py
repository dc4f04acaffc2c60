"""Inner loops, compiled by numba. Only the commands that need one import this."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")


def compiled(function: Function) -> Function:
    try:
        return cast(Function, numba.njit(function, cache=True, nogil=True, error_model="numpy"))
    except RuntimeError:  # there is nowhere to keep the cache, so each run compiles
        return cast(Function, numba.njit(function, nogil=True, error_model="numpy"))


def in_lanes(work: Callable[[int], Result], lanes: int) -> list[Result]:
    """The caller fixes the lanes, so that no result depends on the number of threads."""
    threads = min(lanes, numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
    if threads == 1:
        return list(map(work, range(lanes)))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, range(lanes)))


@compiled
def count_bits(word: np.uint64) -> int:
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int(np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56)))
