"""Short texts that change when the data does, so that DVC can tell whether to extract again.

Each is computed from the data, and remembered beside a stamp that costs nothing to read and that every write moves.
"""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from qhealth.errors import InputError
from qhealth.sources.mimic.folder import find_tables
from qhealth.sources.mimic.tables import COLUMNS_READ

# Two writes this close together can leave a file with the same times.
_CLOCK_TICK_SECONDS = 2

_IDENTITY = """
SELECT system_identifier::text, oid::text, current_user::text
FROM pg_control_system(), pg_database WHERE datname = current_database()
"""
# A transaction that writes anything on the server leaves a different snapshot behind it.
_STAMP = "SELECT pg_postmaster_start_time()::text, txid_current_snapshot()::text"
_SHAPE = """
SELECT relkind IN ('r', 'p', 'm') AND NOT relrowsecurity, pg_class.oid::text,
    string_agg(attnum || attname, ' ' ORDER BY attnum)
FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid WHERE pg_class.oid = %s::regclass GROUP BY 1, 2
"""
# Each row bears the transaction that wrote it, so the count of rows by transaction moves with any insert, update or
# delete. Vacuuming leaves it alone, and no column need be read.
_WRITERS = """
SELECT sum(n)::text, sum(n::numeric * hashtextextended(writer, 0))::text
FROM (SELECT xmin::text AS writer, count(*) AS n FROM {table} GROUP BY xmin) AS writers
"""
# A view's rows bear no transaction.
_CONTENTS = "SELECT count(*)::text, sum(hashtextextended(ROW({columns})::text, 0))::text FROM {table}"


def of_files(folder: Path) -> str:
    """Depends on the bytes of the files that extraction reads, and not on their place or times."""
    files = find_tables(folder)
    return _digest([_of_file(files[table].resolve()) for table in COLUMNS_READ])


def of_server(url: str) -> str:
    """Takes a bare pass over each table if anything on the server was written since the last call, else none."""
    from qhealth.sources.mimic.server import connect_to_read  # psycopg is slow to import.

    with connect_to_read(url) as connection:
        identity = connection.execute(_IDENTITY).fetchall()
        shapes = [connection.execute(_SHAPE, [str(table)]).fetchall()[0] for table in COLUMNS_READ]
        stored = [shape[0] for shape in shapes]

        def scan() -> str:
            queries = (
                (_WRITERS if is_stored else _CONTENTS).format(table=table, columns=", ".join(columns))
                for is_stored, (table, columns) in zip(stored, COLUMNS_READ.items(), strict=True)
            )
            return _digest([identity[0][:2], shapes, [connection.execute(query).fetchall() for query in queries]])

        # A view may draw on another server, whose writes this one's snapshot does not show.
        return _remembered(identity, connection.execute(_STAMP).fetchall(), scan) if all(stored) else scan()


def _of_file(path: Path) -> str:
    def scan() -> str:
        try:
            with path.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None

    status = path.stat()
    if abs(time.time() - status.st_ctime) < _CLOCK_TICK_SECONDS:
        return scan()
    return _remembered(str(path), (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino), scan)


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()


def _remembered(source: object, stamp: object, scan: Callable[[], str]) -> str:
    """The source's last scan if its stamp is the same, else a new one. Without a usable cache, always a new one."""
    note = user_cache_path("qhealth") / "fingerprints" / _digest(source)
    with suppress(OSError, ValueError):
        # The stamp comes last, so a note that is half written matches nothing.
        result, noted_stamp = note.read_text().split()
        if noted_stamp == _digest(stamp):
            return result
    result = scan()
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(f"{result} {_digest(stamp)}")
    return result
