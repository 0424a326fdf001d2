"""Runs a job on the calling thread, with other threads helping if they get there in time.

Workers claim chunks from a shared counter, and the caller never waits for a helper that has not begun. OpenMP's
barrier does, which on a busy machine turns a 50-microsecond call into an 8-millisecond one. Having no OpenMP runtime
also leaves nothing to clash with torch's or a booster's, or to break in a forked process.
"""

import os
from array import array
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from qhealth.quantum.engine.kernels.tables import FINISHED, Job

# An array's C struct has the address of its data straight after the object header. That is part of NumPy's ABI, and
# far quicker to get than `array.ctypes.data`.
_DATA_FIELD = object.__basicsize__
_CHUNKS_FIELD = Job._fields.index("chunks")


def default_threads() -> int:
    """Every core that the process may use, or NUMBA_NUM_THREADS, which joblib sets in its workers."""
    return int(os.environ.get("NUMBA_NUM_THREADS") or _cores())


def run(work: Callable[[int, int, int], None], workers: int, arrays: Sequence[Any], sizes: Sequence[int]) -> None:
    """`arrays` and then `sizes` are the fields of `Job`."""
    words = array("q", [0, 0, *[id(data) + _DATA_FIELD for data in arrays], *sizes])
    progress, _ = words.buffer_info()
    job = progress + 2 * words.itemsize
    if workers == 1:
        work(job, progress, 0)
        return

    def assist(worker: int, _keep_alive: object = (words, arrays)) -> None:
        work(job, progress, worker)

    helpers = [_pool().submit(assist, worker) for worker in range(1, workers)]
    work(job, progress, 0)
    for helper in helpers:
        if not helper.cancel() and words[FINISHED] < words[2 + _CHUNKS_FIELD]:
            helper.result()


@cache
def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), "qhealth-simulator")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
