"""A compiled circuit, and the calls that run it: how many lanes and threads to use, and what memory to give them."""

from collections.abc import Iterator
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np

from qhealth.quantum.engine.kernels import tables
from qhealth.quantum.engine.kernels.tables import ALIGNMENT
from qhealth.quantum.engine.native import VECTOR_BYTES
from qhealth.quantum.engine.operations import Array
from qhealth.quantum.engine.threads import Threads, crew

# The most that a forward call keeps for the backward one. Past it, the backward call repeats the forward passes.
MAX_KEPT_BYTES = 24 << 20
# When a worker would need more than this for a vector of rows, it takes them one at a time.
MAX_WIDE_BYTES = 1 << 30
# The least work that is worth handing to another thread.
_CYCLES_PER_CHUNK = 15_000
_MAX_CHUNKS = 128
# Past about this much memory a worker slows down, as measured, by the fourth root of the excess.
_CACHED_BYTES = 3 << 20
_MAX_SPARE_BYTES = 256 << 20
_NO_MEMORY = np.empty(0, np.uint8)


class Batch(NamedTuple):
    """Checked arguments: C-ordered and of one dtype. `weights` has one row, or as many as `inputs`."""

    inputs: Array
    weights: Array
    threads: Threads

    def pieces(self, size: int) -> Iterator[tuple[slice, Batch]]:
        """Cut into batches of at most `size` rows, for work whose memory would otherwise grow with the rows."""
        for start in range(0, len(self.inputs), size):
            rows = slice(start, start + size)
            weights = self.weights[rows] if len(self.weights) > 1 else self.weights
            yield rows, Batch(self.inputs[rows], weights, self.threads)


class Wanted(NamedTuple):
    input_gradients: bool
    per_row: bool


class Gradients(NamedTuple):
    """`inputs` has no rows if it was not wanted. `weights` is a vector, or has a row for each row."""

    inputs: Array
    weights: Array


class _Layout(NamedTuple):
    """How a call of some size and precision is cut up. Sizes count scalars."""

    lanes: int
    chunk_rows: int
    chunks: int
    kept_size: int
    worker_size: int
    most_workers: int
    cycles: float


class Program:
    def __init__(self, header: tables.Header, words: Array, cycles: int, is_spread: bool) -> None:
        """`cycles` are for a block: a row in each lane, or one row if it `is_spread` over them all."""
        self.header = header
        self.is_spread = is_spread
        self._words = words
        self._worker_vectors = 2 * header.n_registers + header.arena_size
        self._layout = lru_cache(maxsize=16)(
            partial(_lay_out, header.kept_size, self._worker_vectors, cycles, is_spread)
        )
        # Fresh memory can cost more in page faults than the simulation itself, so each call leaves its own here.
        self._spare_memory: list[Array] = []

    def cycles(self, batch: Batch) -> float:
        """Roughly what the forward direction takes for the whole batch, on one thread."""
        return self._layout(len(batch.inputs), batch.inputs.itemsize).cycles

    def forward(self, batch: Batch, keep: bool = False) -> tuple[Array, Array | None]:
        """The outputs and, if asked and small enough, what spares `backward` from computing them again."""
        rows, dtype = len(batch.inputs), batch.inputs.dtype
        layout = self._layout(rows, dtype.itemsize)
        outputs = np.empty((rows, self.header.n_outputs), dtype)
        fits = keep and layout.kept_size * dtype.itemsize <= MAX_KEPT_BYTES
        kept = np.empty(layout.kept_size + ALIGNMENT, dtype) if fits else None
        self._run(batch, layout, 0, outputs, kept, outputs, outputs)
        return outputs, kept

    def backward(self, batch: Batch, cotangent: Array, wanted: Wanted, kept: Array | None = None) -> Gradients:
        rows, dtype = len(batch.inputs), batch.inputs.dtype
        layout = self._layout(rows, dtype.itemsize)
        input_gradients, per_row = wanted
        flags = tables.BACKWARD | tables.INPUT_GRADIENTS * input_gradients | tables.ROW_GRADIENTS * per_row
        of_inputs = np.empty((rows * input_gradients, self.header.n_inputs), dtype)
        of_weights = np.empty((rows if per_row else layout.chunks, self.header.n_weights), dtype)
        self._run(batch, layout, flags, cotangent, kept, of_inputs, of_weights)
        if not per_row:
            of_weights = of_weights[0] if layout.chunks == 1 else np.add.reduce(of_weights, 0)
        return Gradients(of_inputs, of_weights)

    def _run(
        self,
        batch: Batch,
        layout: _Layout,
        flags: int,
        outputs: Array,
        kept: Array | None,
        of_inputs: Array,
        of_weights: Array,
    ) -> None:
        inputs, weights, threads = batch
        lanes, chunk_rows, chunks, _, worker_size, most_workers, _ = layout
        workers = min(threads.limit, most_workers)
        needed = workers * worker_size * inputs.itemsize + ALIGNMENT
        try:
            memory = self._spare_memory.pop()
        except IndexError:
            memory = _NO_MEMORY
        if len(memory) < needed:
            memory = np.empty(needed, np.uint8)
        flags |= tables.SPREAD * self.is_spread
        flags |= tables.KEPT * (kept is not None) | tables.ROW_WEIGHTS * (len(weights) > 1)
        store = memory if kept is None else kept
        arrays = (self._words, memory, inputs, weights, outputs, store, of_inputs, of_weights)
        sizes = (len(inputs), chunk_rows, chunks, self._worker_vectors, flags)
        crew(8 * inputs.itemsize, lanes).run(threads, workers, arrays, sizes)
        if needed <= _MAX_SPARE_BYTES:
            self._spare_memory.append(memory)


def _lay_out(kept_vectors: int, worker_vectors: int, cycles: int, is_spread: bool, rows: int, itemsize: int) -> _Layout:
    """Weight gradients are summed chunk by chunk, so the chunks must not depend on the number of threads."""
    widest = MAX_WIDE_BYTES if rows > 2 else MAX_WIDE_BYTES // 16  # For a row or two, most lanes would be empty.
    lanes = VECTOR_BYTES // itemsize if is_spread or worker_vectors * VECTOR_BYTES <= widest else 1
    block_rows = 1 if is_spread else lanes
    blocks = -(-rows // block_rows)
    wanted_chunks = min(_MAX_CHUNKS, 1 << (blocks * cycles // _CYCLES_PER_CHUNK >> 1).bit_length())
    chunk_rows = block_rows * max(1, -(-blocks // wanted_chunks))
    chunks = most_workers = -(-rows // chunk_rows)
    worker_bytes = worker_vectors * lanes * itemsize
    if chunks * worker_bytes > MAX_WIDE_BYTES:
        most_workers = min(chunks, memory_limit() // worker_bytes)
    kept_size = blocks * lanes * kept_vectors
    total = blocks * cycles * max(1, worker_bytes / _CACHED_BYTES) ** 0.25
    return _Layout(lanes, chunk_rows, chunks, kept_size, worker_vectors * lanes, max(1, most_workers), total)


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
