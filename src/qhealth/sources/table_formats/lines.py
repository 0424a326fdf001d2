"""A first pass over delimited text, which holds it to the limits before any of it is kept."""

from typing import NamedTuple

import numpy as np

from qhealth.sources.table_formats.header import Header
from qhealth.sources.table_formats.origin import MEGABYTE, Origin

BLOCK_BYTES = MEGABYTE // 2


class Cut(NamedTuple):
    """A line's end, by the bytes from the file's start and the lines from the header."""

    size: int
    lines: int


def survey(origin: Origin, header: Header) -> list[Cut]:
    """A cut for each block, with the file's end as the last. There is none if nothing is below the header.

    A file's size says little: it may be compressed, and an empty line takes as much memory as a row of empty cells.
    """
    origin.check_shape(0, len(header.names))
    block, cuts, size, feeds, returns = bytearray(BLOCK_BYTES), [], header.size, 0, 0
    with origin.open() as stream:
        stream.read(header.size)
        while count := stream.readinto(block):
            content = np.frombuffer(block, np.uint8, count)
            feeds += int(np.count_nonzero(content == ord("\n")))
            returns += int(np.count_nonzero(content == ord("\r"))) if b"\r" in block else 0
            if end := block.rfind(b"\n", 0, count) + 1:
                cuts.append(Cut(size + end, feeds))
            size += count
            origin.check_unpacked(size)
            origin.check_shape(max(feeds, returns), len(header.names))
    if size > (cuts[-1].size if cuts else header.size):
        cuts.append(Cut(size, feeds + 1))
    return cuts
