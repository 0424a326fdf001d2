"""Finding the header of delimited text, and the delimiter with it."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from qhealth.errors import InputError
from qhealth.sources.table_formats.names import ROWS_TO_FIND_HEADER_IN, count_known, key
from qhealth.sources.table_formats.origin import MEGABYTE, Origin

_DELIMITERS = ",;\t|"
_LINE = re.compile(rb"[^\r\n]+(\r\n?|\n)?|\r\n?|\n")


class Header(NamedTuple):
    row: int
    delimiter: str
    names: list[str]
    # The bytes up to the first row below.
    size: int
    lines_below: list[str]


def find_header(origin: Origin, names: Sequence[str]) -> Header:
    """The row and delimiter that reveal the most names, which passes over any title above the header."""
    start = origin.read(MEGABYTE)
    found = [line for line in islice(_LINE.finditer(start), ROWS_TO_FIND_HEADER_IN) if line.end() < MEGABYTE]
    lines = [line[0].decode("utf-8-sig") for line in found]
    if start and not lines:
        raise InputError(f"{origin.path} starts with a line of over 1 MB, which is the limit for a row.")
    if not "".join(lines).strip():
        raise InputError(f"{origin.path} is empty.")
    keys, ranked = set(map(key, names)), []
    for delimiter in _DELIMITERS:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        # With the wrong delimiter, a wide row is one cell, and longer than the reader takes.
        with suppress(csv.Error):
            for cells in reader:
                row = reader.line_num
                header = Header(row, delimiter, cells, found[row - 1].end(), lines[row:])
                rank = count_known(cells, keys), len(cells) > 1, -row
                if rank == (len(keys), True, -1):
                    return header
                ranked.append((rank, header))
    if not ranked:
        raise InputError(f"{origin.path} has no header: its first line is too long to be a column's name.")
    return max(ranked, key=lambda reading: reading[0])[1]
