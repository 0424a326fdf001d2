"""Compiles the worker on first use, and runs it on one thread or several."""

import os
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.core import types
from numba.core.ccallback import CFunc
from numba.core.registry import cpu_target
from numpy.typing import NDArray

from qhealth.quantum.engine.kernels.cache import attach_cache
from qhealth.quantum.engine.kernels.lanes import LanesType, call_worker, row_type
from qhealth.quantum.engine.kernels.tables import Job
from qhealth.quantum.engine.kernels.worker import work

ALIGNMENT = 64
# Wider vectors than the CPU has would spill out of its registers.
VECTOR_BYTES = 64 if "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2] else 32
_JOB_WORDS = len(Job._fields)

# Numba's pool may not be entered from two threads at once, nor after a fork. Whoever finds this taken works alone.
_pool_lock = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _pool_lock.acquire(blocking=False))


def default_threads() -> int:
    """Every core that the process may use, or NUMBA_NUM_THREADS, which joblib sets in its workers."""
    return int(numba.config.NUMBA_NUM_THREADS)


class Interpreter:
    """The kernels for one precision and number of lanes."""

    def __init__(self, dtype: np.dtype[Any], lanes: int) -> None:
        scalar = numba.from_dtype(dtype)
        vectors, scalars = types.CPointer(LanesType(scalar, lanes)), types.CPointer(scalar)
        arrays = dict.fromkeys(("inputs", "weights", "outputs", "input_gradients", "weight_gradients"), scalars)
        job = row_type(Job, program=types.CPointer(types.int64), memory=vectors, kept=vectors, **arrays)
        options = {"error_model": "numpy", "_nrt": False}
        self._worker = CFunc(work, ((types.CPointer(job), types.int64), types.void), {}, options)
        attach_cache(self._worker, work, f"{dtype}x{lanes}")
        self._worker.compile()
        self._address = self._worker.address

        flat, table = (types.Array(scalar, ndim, "C", readonly=True) for ndim in (1, 2))
        program = types.Array(types.int64, 1, "C", readonly=True)
        signature = (types.int64, types.int64[::1], program, flat, table, table, table, flat, table, table)
        self._start = _compile(_start, signature + (types.int64,) * 5, str(dtype))

    def run(self, workers: int, *arrays_and_sizes: Any) -> None:
        """Run a job, given the fields of `Job` in order, with arrays for its addresses and `workers` taken out."""
        job = np.empty(_JOB_WORDS, np.int64)
        if workers > 1 and _pool_lock.acquire(blocking=False):
            try:
                self._start(self._address, job, *arrays_and_sizes, workers)
                _pool()(self._address, job, workers)
            finally:
                _pool_lock.release()
        else:
            self._start(self._address, job, *arrays_and_sizes, 1)


interpreter = cache(Interpreter)


def _compile(function: Callable[..., None], signature: tuple[Any, ...], variant: str, **options: bool) -> Any:
    dispatcher = numba.njit(nogil=True, **options)(function)
    attach_cache(dispatcher, function, variant)
    dispatcher.compile(signature)
    dispatcher.disable_compile()
    return dispatcher


@cache
def _pool() -> Any:
    return _compile(_fan_out, (types.int64, types.int64[::1], types.int64), "pool", parallel=True)


def _fan_out(address: int, job: NDArray[np.int64], workers: int) -> None:
    for worker in numba.prange(workers):
        call_worker(address, job.ctypes.data, worker)


def _start(
    address: int,
    job: NDArray[np.int64],
    program: NDArray[np.int64],
    memory: NDArray[Any],
    inputs: NDArray[Any],
    weights: NDArray[Any],
    outputs: NDArray[Any],
    kept: NDArray[Any],
    input_gradients: NDArray[Any],
    weight_gradients: NDArray[Any],
    rows: int,
    chunk_rows: int,
    worker_size: int,
    flags: int,
    workers: int,
) -> None:
    """Write the job down, which is slow from Python, and do it too if it is for one worker."""
    addresses = (
        program.ctypes.data,
        (memory.ctypes.data + np.uint64(ALIGNMENT - 1)) & ~np.uint64(ALIGNMENT - 1),
        inputs.ctypes.data,
        weights.ctypes.data,
        outputs.ctypes.data,
        (kept.ctypes.data + np.uint64(ALIGNMENT - 1)) & ~np.uint64(ALIGNMENT - 1),
        input_gradients.ctypes.data,
        weight_gradients.ctypes.data,
    )
    for k, field in enumerate(addresses):
        job[k] = field
    for k, field in enumerate((rows, chunk_rows, workers, worker_size, flags)):
        job[len(addresses) + k] = field
    if workers == 1:
        call_worker(address, job.ctypes.data, 0)
