"""Delimited text whose numbers are all written plainly, which go straight into floats, on all cores."""

import csv
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count, groupby
from threading import Lock

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from qhealth.sources.table_formats.delimited import csv_options, stripped_cells
from qhealth.sources.table_formats.header import Header
from qhealth.sources.table_formats.lines import Cut
from qhealth.sources.table_formats.notation import NO_NUMBER, WITH_MARK, presumed_marks, shows_mark
from qhealth.sources.table_formats.origin import MEGABYTE, Origin


def certain_mark(header: Header, numbers: Sequence[str]) -> str | None:
    """The decimal mark of `numbers`, provided that the other one never occurs in them."""
    if presumed := presumed_marks(header.delimiter):
        return presumed.pop()
    wanted, cells = set(numbers), []
    with suppress(csv.Error):
        for row in csv.reader(header.lines_below, delimiter=header.delimiter):
            cells += [cell for name, cell in zip(header.names, row, strict=False) if name in wanted]
    return next((mark for mark in WITH_MARK if shows_mark(pd.Series(cells, dtype="str"), mark).any()), None)


def read_floats(
    origin: Origin, header: Header, cuts: Sequence[Cut], rows_at_once: float, numbers: Sequence[str], mark: str
) -> Iterator[pd.DataFrame]:
    """`numbers`, and then the other columns as text.

    A ValueError comes in place of the first part with anything unusual in it, which is then to be read as text.
    """
    position = {name: str(at) for at, name in enumerate(header.names)}
    floats = dict.fromkeys((position[name] for name in numbers), pa.float64())
    others = {str(at): name for at, name in enumerate(header.names) if str(at) not in floats}
    options, turn = csv_options(header, 0, floats, null_values=NO_NUMBER, decimal_point=mark), Lock()
    # Room for a block, and the row that it starts in.
    options["read_options"].block_size = 2 * MEGABYTE

    def read_next(blocks: Iterator[tuple[int, int, np.ndarray]]) -> tuple[int, pa.Table]:
        """Fill in the next block's floats, and give its text."""
        with turn:
            order, size, values = next(blocks)
            content = stream.read(size)
        table = pyarrow.csv.read_csv(pa.py_buffer(content), **options)
        # A quote that is still open at the cut has taken in the line's end.
        if len(table) != len(values) or str(table.column(len(header.names) - 1)[-1]).endswith("\n"):
            raise ValueError("A row is not one line.")
        (batch,) = table.select(floats).combine_chunks().to_batches()
        values[:] = batch.to_tensor(null_to_nan=True, row_major=False, memory_pool=options["memory_pool"]).to_numpy()
        return order, table.select(others)

    with origin.open() as stream, ThreadPoolExecutor(pa.cpu_count()) as pool:
        stream.read(header.size)
        start = Cut(header.size, 0)
        for _, group in groupby(cuts, lambda cut: cut.lines // rows_at_once):
            sizes, lines = np.array([start, *group]).T
            rows = pd.RangeIndex(lines[0], lines[-1]) + header.row + 1
            values = np.empty((len(rows), len(numbers)), order="F")
            blocks = zip(count(), np.diff(sizes), np.split(values, lines[1:-1] - lines[0]))
            texts = dict(pool.map(read_next, [blocks] * (len(sizes) - 1)))
            text = pa.concat_tables(texts[order] for order in sorted(texts))
            cells, filled = stripped_cells(origin, header, list(others.values()), text.columns, rows)
            if not filled.all() and np.isnan(np.fmax.reduce(values, axis=1)[~filled]).any():
                raise ValueError("Among floats, an empty row looks like one that says NA throughout.")
            yield pd.concat([pd.DataFrame(values, rows, list(numbers), copy=False), cells], axis=1)
            start = Cut(sizes[-1], lines[-1])
