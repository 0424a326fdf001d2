"""Reach a PostgreSQL server, and explain its failures without the password or a patient's values."""

import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from qhealth.errors import InputError
from qhealth.sources.mimic.tables import COLUMNS_READ

_DEFAULTS = {
    "application_name": "qhealth",
    "connect_timeout": "10",
    # The usual wait is 2 hours, in which a firewall forgets a connection that is quiet during a long statement.
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "6",
}
_SECONDS_BETWEEN_PROBES = 20.0
_UNANSWERED_PROBES = 3
_BAD_URL = (
    "The server's URL is not valid. Write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode any"
    " of @ : / ? # % in the password."
)
# libpq's messages quote parts of the URL, and one that is mistyped can have the password in any part.
_REFUSALS = {
    "password": "PostgreSQL refused the password, or was given none. Check the URL, PGPASSWORD or ~/.pgpass.",
    'database ".*" does not exist': "PostgreSQL has no database of that name. Check the URL, or run `createdb`.",
    "role |pg_hba|authentication|permission denied": "PostgreSQL does not admit that user. Check the URL's user.",
}
_UNREACHABLE = "The PostgreSQL server is unreachable. Check that it is running, and the URL's host, port and SSL mode."


def _conninfo(url: str) -> str:
    try:
        options = conninfo_to_dict(re.sub(r"^postgres(ql)?\+\w+://", "postgresql://", url.strip()))
    except psycopg.Error, UnicodeError:
        raise InputError(_BAD_URL) from None
    # A bare @ or / in a password moves part of it into the host or port, and so into a DNS query.
    if not options or "@" in f"{options.get('host')}{options.get('port')}{options.get('dbname')}":
        raise InputError(_BAD_URL)
    return make_conninfo("", **(_DEFAULTS | options))


def _open(conninfo: str) -> psycopg.Connection:
    try:
        return psycopg.connect(conninfo, client_encoding="UTF8")
    except psycopg.Error as error:
        reasons = (reason for pattern, reason in _REFUSALS.items() if re.search(pattern, str(error)))
        raise InputError(next(reasons, _UNREACHABLE)) from None


@contextmanager
def connect(url: str) -> Iterator[psycopg.Connection]:
    """A connection whose work is committed only if the block ends well."""
    connection = _open(conninfo := _conninfo(url))
    try:
        with _cut_if_silent(connection, conninfo), connection:
            yield connection
    except psycopg.Error as error:
        raise _explained(error) from None


@contextmanager
def _cut_if_silent(connection: psycopg.Connection, conninfo: str) -> Iterator[None]:
    """A tunnel or proxy answers keepalives when the server is gone. Only a new connection tells that from slow work."""
    done = Event()

    def watch() -> None:
        unanswered = 0
        while unanswered < _UNANSWERED_PROBES:
            if done.wait(_SECONDS_BETWEEN_PROBES):
                return
            unanswered = 0 if _answers(conninfo) else unanswered + 1
        with suppress(OSError):
            link.shutdown(socket.SHUT_RDWR)

    with socket.socket(fileno=socket.dup(connection.fileno())) as link:
        Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            done.set()


def _answers(conninfo: str) -> bool:
    """A refusal, such as of one connection too many, is an answer."""
    try:
        psycopg.connect(conninfo).close()
    except psycopg.Error as error:
        return not isinstance(error, errors.ConnectionTimeout)
    return True


@contextmanager
def connect_to_read(url: str) -> Iterator[psycopg.Connection]:
    """One read-only snapshot of a database that has the tables that the SQL reads."""
    with connect(url) as connection:
        connection.read_only = True
        connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        present = existing_tables(connection)
        if missing := [str(table) for table in COLUMNS_READ if str(table) not in present]:
            raise InputError(
                f"The database lacks {', '.join(missing)}. Check its name in the URL, or fill it with"
                " `qhealth load-mimic`."
            )
        yield connection


def existing_tables(connection: psycopg.Connection) -> set[str]:
    rows = connection.execute(
        "SELECT nspname || '.' || relname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace"
    )
    return {name for (name,) in rows}


def _explained(error: psycopg.Error) -> InputError:
    cause = error.diag.message_primary
    match error:
        case errors.InsufficientPrivilege() | errors.ReadOnlySqlTransaction():
            advice = "Reading needs USAGE on both schemas and SELECT on their tables; loading needs CREATE."
        case errors.DependentObjectsStillExist():
            advice = "Drop the views or keys that depend on it, or use another database."
        case psycopg.ProgrammingError():
            advice = "The tables must have the columns and types of MIMIC-IV 2.2 or 3.1."
        case psycopg.OperationalError():
            cause = cause or "the connection was lost"
            advice = "Check the network and the server's log, limits and free disk, then run this again."
        case _:
            # Other messages can quote a patient's value.
            cause, advice = f"error {error.sqlstate}, {type(error).__name__}", "See the server's log."
    return InputError(f"PostgreSQL stopped: {cause}. {advice}")
