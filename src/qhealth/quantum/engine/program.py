"""A compiled circuit, and the calls that run it: how many lanes and threads to use, and what memory to give them."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from qhealth.quantum.engine import threads
from qhealth.quantum.engine.kernels import tables
from qhealth.quantum.engine.kernels.tables import ALIGNMENT
from qhealth.quantum.engine.native import VECTOR_BYTES, worker
from qhealth.quantum.engine.operations import Array

# The most that a forward call keeps for the backward one. Past it, the backward call repeats the forward passes.
MAX_KEPT_BYTES = 32 << 20
# When a worker would need more than this for a vector of rows, it takes them one at a time.
MAX_WIDE_BYTES = 1 << 30
# Starting a thread is worth about this much work.
_CYCLES_PER_CHUNK = 50_000
_MAX_CHUNKS = 128


class Batch(NamedTuple):
    """Checked arguments: C-ordered and of one dtype. `weights` has one row, or as many as `inputs`."""

    inputs: Array
    weights: Array
    threads: int

    def pieces(self, size: int) -> Iterator[tuple[slice, "Batch"]]:
        """Cut into batches of at most `size` rows, for work whose memory would otherwise grow with the rows."""
        for start in range(0, len(self.inputs), size):
            rows = slice(start, start + size)
            yield (
                rows,
                Batch(self.inputs[rows], self.weights[rows] if len(self.weights) > 1 else self.weights, self.threads),
            )


class Wanted(NamedTuple):
    input_gradients: bool
    per_row: bool


class Gradients(NamedTuple):
    """`inputs` has no rows if it was not wanted. `weights` is a vector, or has a row for each row."""

    inputs: Array
    weights: Array


class Program:
    def __init__(self, header: tables.Header, words: Array, cycles: int) -> None:
        self.header = header
        self._words = words
        self._cycles = cycles
        self._worker_size = 2 * header.n_registers + header.arena_size
        self._is_wide = self._worker_size * VECTOR_BYTES <= MAX_WIDE_BYTES

    def forward(self, batch: Batch, keep: bool = False) -> tuple[Array, Array | None]:
        """The outputs and, if asked and small enough, what spares `backward` from computing them again."""
        rows, dtype = len(batch.inputs), batch.inputs.dtype
        outputs = np.empty((rows, self.header.n_outputs), dtype)
        kept = None
        if keep and (size := self._kept_size(batch)) * dtype.itemsize <= MAX_KEPT_BYTES:
            kept = np.empty(size + ALIGNMENT, dtype)
        self._run(batch, 0, outputs, kept, outputs, outputs)
        return outputs, kept

    def backward(self, batch: Batch, cotangent: Array, wanted: Wanted, kept: Array | None = None) -> Gradients:
        rows, dtype = len(batch.inputs), batch.inputs.dtype
        flags = tables.BACKWARD | tables.INPUT_GRADIENTS * wanted.input_gradients
        flags |= tables.ROW_GRADIENTS * wanted.per_row
        of_inputs = np.empty((rows * wanted.input_gradients, self.header.n_inputs), dtype)
        sums = rows if wanted.per_row else -(-rows // self._chunk_rows(batch))
        of_weights = np.empty((sums, self.header.n_weights), dtype)
        self._run(batch, flags, cotangent, kept, of_inputs, of_weights)
        return Gradients(of_inputs, of_weights if wanted.per_row else np.add.reduce(of_weights, 0))

    def final_memory(self, batch: Batch) -> Array:
        """The kept part of the arena after the forward passes, of shape (blocks of rows, kept size, lanes)."""
        size, dtype = self._kept_size(batch), batch.inputs.dtype
        kept = np.empty(size + ALIGNMENT, dtype)
        outputs = np.empty((len(batch.inputs), self.header.n_outputs), dtype)
        self._run(batch, 0, outputs, kept, outputs, outputs)
        start = -kept.ctypes.data % ALIGNMENT // dtype.itemsize
        return kept[start : start + size].reshape(-1, self.header.kept_size, self._lanes(batch))

    def _lanes(self, batch: Batch) -> int:
        return VECTOR_BYTES // batch.inputs.itemsize if self._is_wide else 1

    def _kept_size(self, batch: Batch) -> int:
        lanes = self._lanes(batch)
        return -(-len(batch.inputs) // lanes) * lanes * self.header.kept_size

    def _chunk_rows(self, batch: Batch) -> int:
        """Rows whose weight gradients are summed together. It must not depend on the number of threads."""
        lanes = self._lanes(batch)
        blocks = -(-len(batch.inputs) // lanes)
        chunks = min(_MAX_CHUNKS, 1 << (blocks * self._cycles // _CYCLES_PER_CHUNK >> 1).bit_length())
        return lanes * max(1, -(-blocks // chunks))

    def _run(
        self, batch: Batch, flags: int, outputs: Array, kept: Array | None, of_inputs: Array, of_weights: Array
    ) -> None:
        inputs, weights, workers = batch
        rows, lanes, chunk_rows = len(inputs), self._lanes(batch), self._chunk_rows(batch)
        if not rows:
            return
        chunks = -(-rows // chunk_rows)
        workers = min(workers, chunks)
        worker_bytes = self._worker_size * lanes * inputs.itemsize
        if workers * worker_bytes > MAX_WIDE_BYTES:
            workers = max(1, min(workers, memory_limit() // worker_bytes))
        memory = np.empty(workers * self._worker_size * lanes + ALIGNMENT, inputs.dtype)
        flags |= tables.KEPT * (kept is not None) | tables.ROW_WEIGHTS * (len(weights) > 1)
        arrays = (
            self._words,
            memory,
            inputs,
            weights,
            outputs,
            memory if kept is None else kept,
            of_inputs,
            of_weights,
        )
        sizes = (rows, chunk_rows, chunks, self._worker_size, flags)
        threads.run(worker(8 * inputs.itemsize, lanes), workers, arrays, sizes)


def check_memory(numbers: int, what: str) -> None:
    """Refuse a simulation that needs more than the machine has for one row in double precision."""
    if 8 * numbers > MAX_WIDE_BYTES and 8 * numbers > memory_limit():
        raise ValueError(
            f"{what} is too large for memory: simulating it needs 2^{(8 * numbers).bit_length() - 1} bytes or more, "
            f"and the limit here, half of the memory, is {memory_limit() / 2**30:.1f} GiB. Use fewer qubits."
        )


@cache
def memory_limit() -> int:
    import psutil

    return int(psutil.virtual_memory().total) // 2
