"""Present a folder of MIMIC-IV files to DuckDB under the server's table names."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from qhealth.errors import InputError
from qhealth.sources.mimic.folder import checking_gzip, columns_of, damaged, find_tables
from qhealth.sources.mimic.tables import COLUMNS_READ, Table
from qhealth.writing import scratch_folder

_SETTINGS = {
    # Past the limit DuckDB spills to disk, but each thread needs its own share.
    "memory_limit": "2GB",
    "threads": min(os.cpu_count() or 1, 8),
    "preserve_insertion_order": False,
    "enable_progress_bar": False,
    "parquet_metadata_cache": True,
    "autoinstall_known_extensions": False,
    # DuckDB cannot tell a gzipped file's size, and might hash chartevents. The SQL puts the small side on the right.
    "disabled_optimizers": "join_order,build_side_probe_side",
}


@contextmanager
def connect(folder: Path, patients: range | None = None) -> Iterator[duckdb.DuckDBPyConnection]:
    """With `patients`, a file that has a column subject_id shows only their rows."""
    files = {table: path for table, path in find_tables(folder).items() if table in COLUMNS_READ}
    # What spills to disk is patient data.
    with scratch_folder() as spill, duckdb.connect() as connection:
        for name, value in (_SETTINGS | {"temp_directory": spill}).items():
            connection.execute(f"SET {name} = {_quoted(value)}")
        try:
            for table, path in files.items():
                connection.execute(f"CREATE SCHEMA IF NOT EXISTS {table.schema}")
                connection.execute(f"CREATE VIEW {table} AS {_selection(table, path, patients)}")
            # DuckDB notices a truncated gzip file, but would read a corrupt one as other numbers.
            with checking_gzip([path for path in files.values() if path.suffix == ".gz"]):
                yield connection
        except (
            duckdb.OutOfMemoryException,
            duckdb.DataError,
            duckdb.IOException,
            duckdb.InvalidInputException,
        ) as error:
            if isinstance(error, duckdb.OutOfMemoryException) or spill.name in str(error):
                raise InputError(
                    f"Extraction ran out of memory or of room in {spill.parent}. Set TMPDIR to a disk with more room."
                ) from None
            raise _explained(str(error), folder, files) from None


def _quoted(value: object) -> str:
    return "'" + str(value).replace("'", "''") + "'"


def _selection(table: Table, path: Path, patients: range | None) -> str:
    columns = columns_of(table, path)
    # DuckDB takes a path for a pattern.
    source = _quoted(re.sub(r"[*?\[]", r"[\g<0>]", str(path.absolute())))
    if path.suffix == ".parquet":
        reader = f"read_parquet({source}, hive_partitioning = false)"
    else:
        types = ", ".join(f"{_quoted(column)}: '{table.type_of(column)}'" for column in columns)
        reader = (
            f"read_csv({source}, columns = {{{types}}}, header = true, auto_detect = false, hive_partitioning = false)"
        )
    typed = (f"CAST({column} AS {table.type_of(column)}) AS {column}" for column in COLUMNS_READ[table])
    if patients is not None and "subject_id" in columns:
        reader += f" WHERE subject_id >= {patients.start} AND subject_id < {patients.stop}"
    return f"SELECT {', '.join(typed)} FROM {reader}"


def _explained(message: str, folder: Path, files: dict[Table, Path]) -> InputError:
    """Say where the fault is. DuckDB's own message quotes the patient's row."""
    table = next((table for table, path in files.items() if str(path.absolute()) in message), None)
    path = files[table] if table else folder
    if table and not message.startswith("IO Error") and path.suffix != ".parquet":
        line = re.search(r"CSV Error on Line: (\d+)", message)
        column = re.search(r'Error when converting column "(\w+)"', message)
        fault = (
            f"{column[1]} is not of type {table.type_of(column[1])}" if column else "not valid UTF-8 CSV, or cut short"
        )
        return InputError(
            f"{path}{f', line {line[1]}' if line else ''}: {fault}. Use the file as PhysioNet publishes it."
        )
    if table:
        return damaged(path)
    return InputError(f"A file in {folder} is damaged or has a column of the wrong type. Use PhysioNet's own files.")
