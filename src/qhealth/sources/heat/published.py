"""What the readers of publishers' files share."""

import io
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from qhealth.errors import InputError
from qhealth.sources.table_file import TableFile
from qhealth.sources.table_formats.origin import MEGABYTE

# A million of INE's records are 56 MB. JSON takes about ten times its size in memory.
MAX_TEXT_BYTES = 1024 * MEGABYTE
MAX_JSON_BYTES = 256 * MEGABYTE


class UnusableFileError(InputError):
    """A file that is not broken, but holds nothing that the study can use."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path} {reason}")
        self.reason = reason


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    """The whole file, decompressed if its name says so."""
    content = bytearray()
    with _opened(path) as stream:
        size = path.stat().st_size
        while size <= limit and (block := stream.read(MEGABYTE)):
            content += block
            size = max(size, len(content))
    if size > limit:
        raise InputError(f"{path} holds over {limit // MEGABYTE:,} MB, the limit for a file of its kind. Split it.")
    return bytes(content)


def read_text(path: Path, most_bytes: int | None = None) -> str:
    if most_bytes is None:
        return _decoded(read_bytes(path))
    with _opened(path) as stream:
        return _decoded(stream.read(most_bytes))


def read_json_text(path: Path) -> str:
    return _decoded(read_bytes(path, MAX_JSON_BYTES))


def read_json(path: Path) -> Any:
    text = read_json_text(path)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not whole JSON ({error}). Download it again.") from error


def read_csv(path: Path, names: Sequence[str], delimiter: str = ",", preamble_lines: int = 0) -> TableFile:
    """For what the reader of users' tables rightly refuses: the Census's Latin-1, and CADTEP's short rows."""
    try:
        cells = pd.read_csv(
            io.StringIO(read_text(path)),
            sep=delimiter,
            skiprows=preamble_lines,
            usecols=lambda name: name in names,
            index_col=False,
            dtype="str",
            keep_default_na=False,
        )
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise InputError(f"{path} is cut short or damaged: {error}") from error
    return as_file(path, cells, names, preamble_lines + 2)


def as_file(path: Path, cells: pd.DataFrame, required: Sequence[str], first_row: int = 2) -> TableFile:
    """Cells from a format that the table reader does not take, so that they get the same checks and messages."""
    if absent := [name for name in required if name not in cells]:
        raise InputError(f"{path} has no {', '.join(absent[:8])}.")
    return TableFile(path, cells[list(required)].set_axis(pd.RangeIndex(first_row, first_row + len(cells))))


@contextmanager
def _opened(path: Path) -> Iterator[pa.NativeFile]:
    try:
        with pa.input_stream(path) as stream:
            yield stream
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{path} cannot be read: {error}") from error


def _decoded(content: bytes) -> str:
    """Only place names, which nothing reads, are ever in another encoding than UTF-8."""
    return content.decode("utf-8-sig", errors="replace")
