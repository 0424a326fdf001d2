"""Find and open the files of a PhysioNet download."""

import csv
import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from qhealth.errors import InputError
from qhealth.sources.mimic.tables import COLUMNS_READ, MODULES, Table

_SUFFIXES = (".csv.gz", ".csv", ".parquet")
_LONGEST_HEADER = 1 << 16


def find_tables(folder: Path) -> dict[Table, Path]:
    """Every table in the folder, which must have those that the SQL reads. Of a table's several files, the newest."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the MIMIC-IV folder that holds hosp/ and icu/.")
    found: dict[Table, Path] = {}
    for module in MODULES:
        for suffix in _SUFFIXES:
            for path in sorted((folder / module).glob(f"[!.]*{suffix}")):
                table = Table(module, path.name.removesuffix(suffix))
                if path.is_file() and (table not in found or path.stat().st_mtime > found[table].stat().st_mtime):
                    found[table] = path
    if not found:
        raise InputError(f"{folder} has no tables in hosp/ or icu/. Give the MIMIC-IV folder that holds those two.")
    if missing := [f"{table.module}/{table.name}" for table in COLUMNS_READ if table not in found]:
        raise InputError(
            f"{folder} lacks {', '.join(missing)} (as {', '.join(_SUFFIXES)}). Download them from PhysioNet."
        )
    return found


def damaged(path: Path) -> InputError:
    return InputError(f"{path} is truncated or damaged. Download it again, and check it against SHA256SUMS.txt.")


@contextmanager
def open_csv(path: Path) -> Iterator[io.BufferedIOBase]:
    """The bytes of a CSV file, unpacked as they are read."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
            yield stream
    except EOFError, zlib.error, gzip.BadGzipFile:
        raise damaged(path) from None
    except PermissionError:
        raise InputError(f"{path} may not be read. Check its permissions.") from None


@contextmanager
def checking_gzip(paths: Iterable[Path]) -> Iterator[None]:
    """Verify the checksums of gzip files on another thread, for a reader that does not."""
    abandoned = Event()

    def unpack() -> None:
        for path in paths:
            with open_csv(path) as stream:
                while not abandoned.is_set() and stream.read(1 << 22):
                    pass

    with ThreadPoolExecutor(1) as pool:
        check = pool.submit(unpack)
        try:
            yield
            check.result()
        finally:
            abandoned.set()


def columns_of(table: Table, path: Path) -> list[str]:
    """The file's column names in lower case, which must include those that the SQL reads."""
    if path.suffix == ".parquet":
        import pyarrow.parquet  # Slow to import, and `dvc status` comes through this module.

        try:
            names = pyarrow.parquet.read_schema(path).names
        except OSError, pyarrow.ArrowInvalid:
            raise damaged(path) from None
    else:
        with open_csv(path) as stream:
            header = stream.readline(_LONGEST_HEADER).decode("utf-8-sig", errors="replace")
        names = next(csv.reader(header.splitlines()), [])
    columns = [name.strip().lower() or f"column_{place}" for place, name in enumerate(names, start=1)]
    if missing := [column for column in COLUMNS_READ.get(table, ()) if column not in columns]:
        raise InputError(
            f"{path} has no column {', '.join(missing)}. Use the file as PhysioNet publishes it for MIMIC-IV 2.2 or"
            " 3.1: comma-separated UTF-8, with the names in its first line."
        )
    if len(set(columns)) < len(columns):
        raise InputError(f"{path} has two columns of one name. Remove or rename one.")
    return columns
