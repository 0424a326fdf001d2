"""Where a table's bytes come from, and how large a table may be."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self

import pyarrow as pa

from qhealth.errors import InputError

STANDARD_INPUT = Path("-")
MEGABYTE = 1 << 20
# As many as a spreadsheet has.
MAX_COLUMNS = 16_384
MAX_CELLS = 1_000_000_000
MAX_FILE_BYTES = 8192 * MEGABYTE
# A pipe can be read only once, so it is held in memory. Patients' rows do not belong in a temporary file.
MAX_PIPED_BYTES = 1024 * MEGABYTE


@dataclass(frozen=True)
class Origin:
    """A file, or what a pipe held. `path` names it in messages."""

    path: Path
    source: Path | pa.Buffer
    size: int

    @classmethod
    def of(cls, path: Path) -> Self:
        if path == STANDARD_INPUT:
            return cls._drained(Path("standard input"), sys.stdin.buffer)
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file.")
        if not path.exists():
            raise InputError(f"{path} does not exist.")
        if not path.is_file():
            with path.open("rb") as pipe:
                return cls._drained(path, pipe)
        origin = cls(path, path, path.stat().st_size)
        origin.check_size(origin.size, MAX_FILE_BYTES, "a table", "Split it.")
        return origin

    @classmethod
    def _drained(cls, path: Path, pipe: BinaryIO) -> Self:
        content = bytearray()
        while len(content) <= MAX_PIPED_BYTES and (block := pipe.read(MEGABYTE)):
            content += block
        origin = cls(path, pa.py_buffer(content), len(content))
        origin.check_size(origin.size, MAX_PIPED_BYTES, "a pipe", "Save it as a file.")
        return origin

    def open(self) -> pa.NativeFile:
        """Decompressed, if the name says so."""
        return pa.input_stream(self.source)

    def read(self, most_bytes: int) -> bytes:
        with self.open() as stream:
            content: bytes = stream.read(most_bytes)
        return content

    def check_size(self, size: int, limit: int, kind: str, advice: str) -> None:
        if size > limit:
            raise InputError(f"{self.path} holds over {limit // MEGABYTE:,} MB, the limit for {kind}. {advice}")

    def check_unpacked(self, size: int) -> None:
        self.check_size(size, MAX_FILE_BYTES, "an unpacked table", "Split it.")

    def check_shape(self, rows: int, columns: int, max_cells: int = MAX_CELLS) -> None:
        if columns > MAX_COLUMNS:
            raise InputError(f"{self.path} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Remove some.")
        if rows * columns > max_cells:
            raise InputError(
                f"{self.path} spans {rows:,} rows of {columns:,} columns, and the limit is {max_cells:,} cells in "
                "this format. Remove what is unused, or split it."
            )
