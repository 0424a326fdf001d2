"""A set of Challenge 2012 records, in a folder or an archive, as one table of measurements."""

import gzip
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from qhealth.errors import InputError

# Unpacked. The publisher's largest record has 24 kB, and a set has 30 MB.
MAX_FILE_BYTES = 8 << 20
MAX_SET_BYTES = 1024 << 20

_RECORD = re.compile(r"(.*/)?(?P<id>[0-9]{1,18})\.txt")
_HEADER = b"Time,Parameter,Value"
_TIME = re.compile(r"([0-9]{1,4}):([0-5][0-9])")
_CATEGORY = pa.dictionary(pa.int32(), pa.string())
_COLUMNS = {"stay_id": pa.int64(), "time": _CATEGORY, "parameter": _CATEGORY, "value": pa.float64()}
# A zip file with a password, or packed in an unknown way, raises RuntimeError.
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def read_events(records: Path) -> pd.DataFrame:
    """`stay_id`, `minute`, `parameter` and `value`, in order of stay and then of line."""
    lines = _lines_by_stay(records)
    if not any(lines.values()):
        raise InputError(f"{records} holds no records. Expected files such as 132539.txt.")
    try:
        # One parse of all the files is many times quicker than one parse of each.
        events: pd.DataFrame = pyarrow.csv.read_csv(
            pa.py_buffer(b"".join(lines.pop(stay) for stay in sorted(lines))),
            pyarrow.csv.ReadOptions(column_names=list(_COLUMNS)),
            pyarrow.csv.ParseOptions(quote_char=False),
            pyarrow.csv.ConvertOptions(column_types=_COLUMNS),
        ).to_pandas()
        times = events.pop("time")
        minutes = {time: _minute(time) for time in times.cat.categories}
    except ValueError as error:
        raise InputError(f"{records} has a line that is not HH:MM,parameter,number: {error}") from error
    return events.assign(minute=times.map(minutes).astype(float))


def _minute(time: str) -> int:
    if not (match := _TIME.fullmatch(time)):
        raise ValueError(f"its time is {time[:20]!r}.")
    return 60 * int(match[1]) + int(match[2])


def _lines_by_stay(records: Path) -> dict[int, bytes]:
    """Each record's lines, with its id put before each."""
    lines: dict[int, bytes] = {}
    total = 0
    try:
        for name, size, read in _files(records):
            if size > MAX_FILE_BYTES or (total := total + size) > MAX_SET_BYTES:
                raise InputError(
                    f"{records} is too large for a Challenge 2012 set: unpacked, a file may have "
                    f"{MAX_FILE_BYTES >> 20:,} MB and a set {MAX_SET_BYTES >> 20:,} MB."
                )
            if match := _RECORD.fullmatch(name):
                header, *rows = read().split() or [b""]
                if not header.endswith(_HEADER):
                    raise InputError(f"{records}: {name} does not start with the line {_HEADER.decode()}.")
                if (stay := int(match["id"])) in lines:
                    raise InputError(f"{records}: record {stay} is there more than once.")
                lines[stay] = f"\n{stay},".encode().join([b"", *rows])
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{records} is damaged or incomplete ({error}). Download it again.") from error
    return lines


def _files(records: Path) -> Iterator[tuple[str, int, Callable[[], bytes]]]:
    """Each file's name, size and reader. Archives are read in memory, so nothing in one can be written anywhere."""
    if records.is_dir():
        yield from ((path.name, path.stat().st_size, path.read_bytes) for path in records.rglob("*.txt"))
    elif records.suffix == ".zip":
        with zipfile.ZipFile(records) as zipped:
            for entry in zipped.infolist():
                with zipped.open(entry) as file:
                    yield entry.filename, entry.file_size, partial(file.read, entry.file_size)
    else:
        with gzip.open(records) as stream, tarfile.open(fileobj=stream, mode="r:") as archive:
            for member in archive:
                if member.isfile() and (packed := archive.extractfile(member)):
                    yield member.name, member.size, packed.read
            # tarfile stops before gzip's checksum, which alone shows that a digit has changed.
            stream.read(MAX_FILE_BYTES)
