"""A throw-away PostgreSQL cluster."""

import os
import pwd
import secrets
import select
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from socketserver import BaseRequestHandler, ThreadingTCPServer
from tempfile import TemporaryDirectory
from threading import Event, Thread
from urllib.parse import quote

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo


def _binaries():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: float(path.parent.name), reverse=True)
    if initdb := shutil.which("initdb", path=os.pathsep.join([os.environ.get("PATH", ""), *map(str, debian)])):
        return Path(initdb).resolve().parent
    if "CI" in os.environ:
        pytest.fail("PostgreSQL is not installed, and CI must run its tests")
    pytest.skip("PostgreSQL is not installed")


@contextmanager
def cluster():
    """Yield the URL of a new cluster's administrator. It listens on a private Unix socket and asks for passwords."""
    binaries = _binaries()
    password = secrets.token_hex(8)
    # A socket's path must be short, which TMPDIR need not be.
    with TemporaryDirectory(prefix="qhealth-pg-", dir="/tmp") as home:
        owner = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            owner = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(home, nobody.pw_uid, nobody.pw_gid)

        def run(program, *arguments):
            command = [binaries / program, "--pgdata=data", *arguments]
            environment = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
            done = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True, **owner)
            assert done.returncode == 0, done.stdout + done.stderr

        Path(home, "password").write_text(password)
        Path(home, "password").chmod(0o644)
        run("initdb", "--username=admin", "--pwfile=password", "--auth=scram-sha-256", "-EUTF8", "--no-locale", "-N")
        options = f"-k {home} -p 5432 -c listen_addresses= -c fsync=off -c wal_level=minimal -c max_wal_senders=0"
        run("pg_ctl", "start", "--wait", "--log=log", f"--options={options}")
        try:
            yield f"postgresql://admin:{password}@{quote(home, safe='')}:5432/postgres"
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")


def execute(url, statement):
    """Run a statement outside a transaction, and return its rows if it has any."""
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def new_database(url, template="template1"):
    """Create a database in the cluster, and return its URL."""
    name = f"test_{secrets.token_hex(4)}"
    execute(url, f"CREATE DATABASE {name} TEMPLATE {template}")
    return f"{url.rpartition('/')[0]}/{name}"


@contextmanager
def tunnel(url, silent_from=None):
    """Yield the address of a loopback relay to the cluster. Once a client sends `silent_from`, nothing gets through."""
    silent, closing = Event(), Event()

    class Relay(BaseRequestHandler):
        def handle(self):
            with socket.socket(socket.AF_UNIX) as upstream, suppress(ConnectionError):
                upstream.connect(f"{conninfo_to_dict(url)['host']}/.s.PGSQL.5432")
                other = {self.request: upstream, upstream: self.request}
                while data := (sender := select.select(other, [], [])[0][0]).recv(1 << 16):
                    if silent.is_set() or (silent_from and silent_from in data):
                        silent.set()
                        closing.wait(20)
                        return
                    other[sender].sendall(data)

    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        Thread(target=relay.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield make_conninfo(url, host="127.0.0.1", port=relay.server_address[1], connect_timeout=2)
        finally:
            closing.set()
            relay.shutdown()
