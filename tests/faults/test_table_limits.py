"""A table past a stated limit is refused within a cap on memory and time, far below what reading it would take."""

import gzip
import io
import json
import os
import re
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest
from support.stage_code import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")

MEGABYTE = 1 << 20
HEADER = b"dose,smoker\n"
READ_EACH = """
import json, re, resource, sys
from pathlib import Path
from qhealth.errors import InputError
from qhealth.sources.table_file import read_table
from qhealth.sources.table_formats import parquet, workbook

held = int(re.search(r"VmData:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) << 10
resource.setrlimit(resource.RLIMIT_DATA, (held + (400 << 20),) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for name in sys.argv[1:]:
    message = "accepted"
    try:
        read_table(Path(name), ["dose"], numbers=["dose"])
    except InputError as error:
        message = str(error)
    print(json.dumps([name, message]), flush=True)
"""


def columns(count):
    return ["dose", *(f"c{number}" for number in range(1, count))]


def sparse(start, megabytes):
    def write(path):
        path.write_bytes(start)
        os.truncate(path, megabytes * MEGABYTE)

    return write


def holding(make):
    return lambda path: path.write_bytes(make())


def packed(header, line, megabytes):
    """Zstandard, whose frames may follow one another, and which unpacks quickest."""
    start, block = (pa.compress(part, "zstd", asbytes=True) for part in (header, line * (MEGABYTE // len(line))))
    return start + block * megabytes


def sheet_ending_at(address):
    """In write-only mode, openpyxl states no extent."""
    book, saved, changed = openpyxl.Workbook(write_only=True), io.BytesIO(), io.BytesIO()
    sheet = book.create_sheet()
    sheet.append(["dose"])
    sheet.append([1])
    book.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'r="A2"', b'r="%s"' % address))
    return changed.getvalue()


def large_workbook(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "")
        archive.infolist()[0].file_size = 1025 * MEGABYTE


def long_parquet(path):
    table = pa.table(dict.fromkeys(columns(1001), pa.nulls(1_000_000)))
    pyarrow.parquet.write_table(table, path)


CASES = {
    "large.csv": (sparse(HEADER, 8193), "8,192 MB, the limit for a table"),
    "large.csv.zst": (holding(lambda: packed(HEADER, b"1" * 1021 + b",1\n", 8193)), "8,192 MB, .* an unpacked table"),
    "line.csv.gz": (holding(lambda: gzip.compress(bytes(MEGABYTE)) * 10_000), "a line of over 1 MB"),
    "wide.csv": (holding(lambda: ",".join(columns(16_385)).encode()), "16,385 columns, and the limit is 16,384"),
    "empty_lines.csv": (
        holding(lambda: ",".join(columns(16_000)).encode() + b"\n" * 500_000),
        "499,999 rows of 16,000 columns, and the limit is 1,000,000,000 cells",
    ),
    "returns.csv": (holding(lambda: ",".join(columns(16_000)).encode() + b"\r" * 500_000), "499,999 rows of 16,000"),
    "ragged.csv.zst": (holding(lambda: packed(HEADER, b"1\n", 50)), "row 2: 1 cells"),
    "large.json": (sparse(b'[{"dose": 1}', 257), "256 MB, the limit for JSON"),
    "long.json.zst": (holding(lambda: packed(b"[{}", b",0", 96)), "over 50,000,000 values"),
    "wide.json": (holding(lambda: json.dumps(dict.fromkeys(columns(16_385))).encode()), "16,385 columns"),
    "large.xlsx": (large_workbook, "1,024 MB, the limit for an unpacked workbook"),
    "far.xlsx": (holding(lambda: sheet_ending_at(b"XFD99999")), "99,999 rows of 16,384 columns, .* is 20,000,000"),
    "long.parquet": (long_parquet, "1,000,000 rows of 1,001 columns, and the limit is 1,000,000,000"),
    # Within the limits, but not within the cap.
    "allowed.csv.zst": (holding(lambda: packed(HEADER, b"1,1\n", 400)), "does not fit in this machine's memory"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    for name, (write, _) in CASES.items():
        write(folder / name)
    # Each thread's stack counts against the cap, and so does all that Arrow's own allocator merely reserves.
    settings = {"PYTHONPATH": str(ROOT / "src"), "OMP_NUM_THREADS": "2", "ARROW_DEFAULT_MEMORY_POOL": "system"}
    done = subprocess.run(
        [sys.executable, "-c", READ_EACH, *CASES], cwd=folder, env=os.environ | settings, capture_output=True, text=True
    )
    assert not done.returncode, done.stdout + done.stderr
    return dict(map(json.loads, done.stdout.splitlines()))


@pytest.mark.parametrize("name", CASES)
def test_it_is_refused_for_the_right_reason(name, results):
    assert re.match(f"{name}.*{CASES[name][1]}", results[name])
