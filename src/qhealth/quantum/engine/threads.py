"""Runs a job on several threads, without ever being much slower than on one.

Our own helpers join a job if they get there in time, and the caller never waits for one that has not begun. They need
no OpenMP runtime, so there is none to clash with a booster's, or to break in a forked process.

Under torch they would starve, because its OpenMP threads spin on the other cores between operations. So there the
job goes to those threads instead, for as long as that works: on a busy machine OpenMP's barrier turns a call of
50 microseconds into one of 8 milliseconds.
"""

import ctypes
import os
import struct
import threading
from collections import deque
from collections.abc import Sequence
from functools import cache
from time import perf_counter
from typing import Any, NamedTuple

from qhealth.quantum.engine.kernels.tables import AS_HELPER, CLAIMED, LEFT, N_COUNTERS, SEATS, Job
from qhealth.quantum.engine.native import EntryPoints, entry_points, immortal

# An array's C struct has the address of its data straight after the object header. That is part of NumPy's ABI, and
# far quicker to get than `array.ctypes.data`.
_DATA_FIELD = object.__basicsize__

_JOB = struct.Struct(f"{len(Job._fields)}q")
_Desk = ctypes.c_int64 * (N_COUNTERS + len(Job._fields))

# A team that keeps the caller waiting this many seconds longer than it worked is left alone for a multiple of that.
_STALL = 1e-3
_REST_PER_STALL = 30
_LONGEST_REST = 1.0


class Team:
    """The threads of an OpenMP runtime that another library has loaded."""

    def __init__(self, runtime: ctypes.CDLL) -> None:
        self._start, self._end = runtime.GOMP_parallel_start, runtime.GOMP_parallel_end
        self._start.argtypes = ctypes.c_void_p, ctypes.c_void_p, ctypes.c_uint
        self._start.restype = self._end.restype = None
        self._process = os.getpid()
        self._resting_until = 0.0

    @classmethod
    def of(cls, library: str) -> Team | None:
        """The team of a shared library, if it uses a runtime with GNU's interface."""
        runtime = ctypes.CDLL(library)
        return cls(runtime) if hasattr(runtime, "GOMP_parallel_start") else None

    def try_to_run(self, entry: EntryPoints, desk: Any, size: int) -> bool:
        """Do the job with `size` threads, unless the team is resting or was lost in a fork."""
        called = perf_counter()
        if called < self._resting_until or os.getpid() != self._process:
            return False
        try:
            self._start(entry.enter_as_member, desk, size)
            began = perf_counter()
            entry.enter(desk, 0)
            worked = perf_counter() - began
        finally:
            self._end()
        now = perf_counter()
        if (lost := now - called - 2 * worked) > _STALL:
            self._resting_until = now + min(_REST_PER_STALL * lost, _LONGEST_REST)
        return True


class Threads(NamedTuple):
    """How many threads a call may use, and the team of that size to prefer to our own."""

    limit: int
    team: Team | None = None


def default_limit() -> int:
    """Every core that the process may use, or NUMBA_NUM_THREADS, which joblib sets in its workers."""
    return int(os.environ.get("NUMBA_NUM_THREADS") or _cores())


class Crew:
    """Runs the kernels of one precision and width."""

    def __init__(self, bits: int, lanes: int) -> None:
        self._entry = entry_points(bits, lanes)
        self._desk = immortal(_Desk())
        self._in_use = threading.Lock()
        self._asleep: deque[threading.Lock] = deque()
        self._n_helpers = self._n_jobs = 0

    def run(self, threads: Threads, workers: int, arrays: Sequence[Any], sizes: Sequence[int]) -> None:
        """`arrays` and then `sizes` are the fields of `Job`. Whoever finds the helpers taken works alone."""
        job = [id(data) + _DATA_FIELD for data in arrays]
        job += sizes
        limit, team = threads
        if workers > 1 and team and team.try_to_run(self._entry, _written(_Desk(), job, workers - 1), limit):
            return
        if workers > 1 and self._in_use.acquire(blocking=False):
            try:
                self._wake(workers - 1)
                self._entry.enter(_written(self._desk, job), workers - 1)
            finally:
                self._in_use.release()
        else:
            self._entry.enter(_written(_Desk(), job), 0)

    def _wake(self, helpers: int) -> None:
        self._n_jobs += 1
        while self._n_helpers < helpers:
            threading.Thread(target=self._help, name="qhealth-simulator", daemon=True).start()
            self._n_helpers += 1
        while self._n_helpers - len(self._asleep) < helpers:
            self._asleep.pop().release()

    def _help(self) -> None:
        bell = threading.Lock()
        while True:
            bell.acquire()
            # Leaving the kernels means waiting for the GIL, and a job posted meanwhile has counted on this helper.
            seen = -1
            while seen != self._n_jobs:
                seen = self._n_jobs
                self._entry.enter(self._desk, AS_HELPER)
            self._asleep.append(bell)


crew = cache(Crew)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=crew.cache_clear)


def _written(desk: Any, job: Sequence[int], seats: int = 0) -> Any:
    _JOB.pack_into(desk, 8 * N_COUNTERS, *job)
    desk[CLAIMED] = desk[LEFT] = 0
    desk[SEATS] = seats
    return desk


@cache
def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
