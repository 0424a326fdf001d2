"""Fill a PostgreSQL database from PhysioNet's files."""

import io
import os
import re
from collections.abc import Iterator
from pathlib import Path

import psycopg
import pyarrow.csv
import pyarrow.parquet
from psycopg.sql import SQL, Identifier

from qhealth.errors import InputError
from qhealth.progress import say, track
from qhealth.sources.mimic.folder import columns_of, damaged, find_tables, open_csv
from qhealth.sources.mimic.server import connect, existing_tables
from qhealth.sources.mimic.tables import Table

_BLOCK = 1 << 20
_BATCH_ROWS = 1 << 16


def load_mimic(folder: Path, url: str, replace: bool = False) -> dict[str, int]:
    """Load every table in the folder, or none if one fails, and return the rows of each by `schema.table`."""
    files = find_tables(folder)
    columns = {table: columns_of(table, path) for table, path in files.items()}
    rows = {}
    with connect(url) as connection:
        taken = sorted(existing_tables(connection) & {str(table) for table in files})
        if taken and not replace:
            raise InputError(
                f"The database already has {', '.join(taken)}. Use another database, or pass --replace to"
                " overwrite them."
            )
        # In one statement, so that keys between the tables do not stand in the way.
        connection.execute(SQL("DROP TABLE IF EXISTS {}").format(SQL(", ").join(map(_name, files))))
        for place, (table, path) in enumerate(files.items(), start=1):
            rows[str(table)] = _load_table(connection, table, path, columns[table])
            say(f"Loaded {table}: {rows[str(table)]:,} rows (table {place} of {len(files)})")
    return rows


def _name(table: Table) -> Identifier:
    return Identifier(table.schema, table.name)


def _load_table(connection: psycopg.Connection, table: Table, path: Path, columns: list[str]) -> int:
    typed = SQL(", ").join(SQL("{} {}").format(Identifier(name), SQL(table.type_of(name))) for name in columns)
    connection.execute(SQL("CREATE SCHEMA IF NOT EXISTS {}").format(Identifier(table.schema)))
    connection.execute(SQL("CREATE TABLE {} ({})").format(_name(table), typed))
    # FREEZE spares the first reader a rewrite of every page. FORCE_NULL reads "" as missing, as DuckDB does.
    command = SQL("COPY {} FROM STDIN (FORMAT csv, HEADER, FREEZE, FORCE_NULL ({}))").format(
        _name(table), SQL(", ").join(map(Identifier, columns))
    )
    cursor = connection.cursor()
    try:
        with cursor.copy(command) as copy:
            for block in _parquet_blocks(table, path) if path.suffix == ".parquet" else _csv_blocks(table, path):
                copy.write(block)
    except psycopg.DataError as error:
        # PostgreSQL's own message quotes the patient's row.
        place = re.match(r"COPY \w+(, line \d+)(, column \w+)?", error.diag.context or "")
        raise InputError(
            f"{path}{''.join(place.groups('')) if place else ''}: not valid for {table}. Nothing was loaded."
            " Use the file as PhysioNet publishes it."
        ) from None
    connection.execute(SQL("ANALYZE {}").format(_name(table)))
    return cursor.rowcount


def _csv_blocks(table: Table, path: Path) -> Iterator[bytes]:
    with open_csv(path) as stream:
        # Progress is by the file's own megabytes: a gzip file does not say how large it unpacks.
        megabytes = path.stat().st_size // _BLOCK + 1
        for megabyte in track(range(1, megabytes + 1), f"Loading {table}, MB", megabytes):
            while os.lseek(stream.fileno(), 0, os.SEEK_CUR) < megabyte * _BLOCK and (block := stream.read(_BLOCK)):
                yield block


def _parquet_blocks(table: Table, path: Path) -> Iterator[bytes]:
    try:
        with pyarrow.parquet.ParquetFile(path) as parquet:
            total = -(-parquet.metadata.num_rows // _BATCH_ROWS)
            for place, batch in enumerate(track(parquet.iter_batches(_BATCH_ROWS), f"Loading {table}, batch", total)):
                text = io.BytesIO()
                pyarrow.csv.write_csv(batch, text, pyarrow.csv.WriteOptions(include_header=place == 0))
                yield text.getvalue()
    except OSError, pyarrow.ArrowException:
        raise damaged(path) from None
