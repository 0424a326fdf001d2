"""Runs a job on the calling thread, with other threads helping if they get there in time.

The caller never waits for a helper that has not begun. OpenMP's barrier does, which on a busy machine turns a call of
50 microseconds into one of 8 milliseconds. Having no OpenMP runtime also leaves nothing to clash with torch's or a
booster's, or to break in a forked process.
"""

import ctypes
import os
import struct
import threading
from collections.abc import Sequence
from functools import cache
from queue import SimpleQueue
from typing import Any

from qhealth.quantum.engine.kernels.tables import AS_HELPER, AWAKE, CLAIMED, LEFT, N_COUNTERS, Job
from qhealth.quantum.engine.native import entry_point, immortal

# An array's C struct has the address of its data straight after the object header. That is part of NumPy's ABI, and
# far quicker to get than `array.ctypes.data`.
_DATA_FIELD = object.__basicsize__

_Desk = ctypes.c_int64 * (N_COUNTERS + len(Job._fields))
_JOB = struct.Struct(f"{len(Job._fields)}q")
_JOB_OFFSET = 8 * N_COUNTERS


def default_threads() -> int:
    """Every core that the process may use, or NUMBA_NUM_THREADS, which joblib sets in its workers."""
    return int(os.environ.get("NUMBA_NUM_THREADS") or _cores())


class Crew:
    """The threads that run the kernels of one precision and width."""

    def __init__(self, bits: int, lanes: int) -> None:
        self._enter = entry_point(bits, lanes)
        self._desk = immortal(_Desk())
        self._in_use = threading.Lock()
        self._bell: SimpleQueue[None] = SimpleQueue()
        self._n_helpers = 0

    def run(self, workers: int, arrays: Sequence[Any], sizes: Sequence[int]) -> None:
        """`arrays` and then `sizes` are the fields of `Job`. Whoever finds the helpers taken works alone."""
        job = [id(data) + _DATA_FIELD for data in arrays]
        job += sizes
        if workers > 1 and self._in_use.acquire(blocking=False):
            try:
                self._desk[CLAIMED] = self._desk[LEFT] = 0
                self._wake(workers - 1)
                self._lead(self._desk, job, workers - 1)
            finally:
                self._in_use.release()
        else:
            self._lead(_Desk(), job, 0)

    def _lead(self, desk: Any, job: Sequence[int], helpers: int) -> None:
        _JOB.pack_into(desk, _JOB_OFFSET, *job)
        address = ctypes.addressof(desk)
        self._enter(address, address + _JOB_OFFSET, helpers)

    def _wake(self, helpers: int) -> None:
        while self._n_helpers < helpers:
            threading.Thread(target=self._help, name="qhealth-simulator", daemon=True).start()
            self._n_helpers += 1
        for _ in range(helpers - self._desk[AWAKE] - self._bell.qsize()):
            self._bell.put(None)

    def _help(self) -> None:
        address = ctypes.addressof(self._desk)
        while True:
            self._bell.get()
            self._enter(address, address + _JOB_OFFSET, AS_HELPER)


crew = cache(Crew)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=crew.cache_clear)


@cache
def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
