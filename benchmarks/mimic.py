"""Time and peak memory of extraction on the MIMIC-IV demo, replicated under new ids. Each job is a new process."""

import argparse
import gzip
import os
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter

from qhealth.sources.mimic import fingerprint
from qhealth.sources.mimic.folder import find_tables
from qhealth.sources.mimic.tables import COLUMNS_READ
from qhealth.writing import new_folder, scratch_folder

DEMO_PATIENTS = 100


def replicate(demo, copies, folder):
    """Write the tables that extraction reads, whole and gzipped, with each patient `copies` times."""
    import duckdb

    duckdb.sql("SET enable_progress_bar = false")
    sources = find_tables(demo)
    with new_folder(folder) as draft, scratch_folder() as scratch:
        for table in COLUMNS_READ:
            rows = duckdb.read_csv(str(sources[table]), all_varchar=True)
            # Ids are folded, to leave room for a thousand copies in 32 bits.
            ids = [name for name in ("subject_id", "hadm_id", "stay_id", "specimen_id") if name in rows.columns]
            changes = {name: f"CAST({name} AS BIGINT) % 2000003 + 2000003 * copy" for name in ids}
            changes |= {"poe_id": "poe_id || '-' || copy"} if "poe_id" in rows.columns else {}
            # A copy of the demo may have blanks here, which are quicker to read than the full database's times.
            changes |= {"storetime": "coalesce(storetime, charttime)"} if table.name == "chartevents" else {}
            select = ", ".join(f'{changes.get(name, name)} AS "{name}"' for name in rows.columns)
            duckdb.sql("CREATE OR REPLACE TABLE original AS FROM rows")
            (draft / table.module).mkdir(exist_ok=True)
            with gzip.open(draft / table.module / f"{table.name}.csv.gz", "wb", compresslevel=1) as stream:
                for copy in range(copies if ids else 1):
                    query = duckdb.sql(f"SELECT {select} FROM original, (SELECT {copy} AS copy)")
                    query.write_csv(str(scratch / "copy.csv"), header=copy == 0)
                    stream.write((scratch / "copy.csv").read_bytes())


def extract(source):
    from qhealth.sources.mimic.extract import from_files, from_server

    return f"{len((from_files if isinstance(source, Path) else from_server)(source).table):,} in the cohort"


def load(folder, url):
    from qhealth.sources.mimic.load import load_mimic

    return f"{load_mimic(folder, url)['mimiciv_icu.chartevents']:,} chart rows"


def check(source):
    (fingerprint.of_files if isinstance(source, Path) else fingerprint.of_server)(source)


def measured(job, *arguments):
    started = perf_counter()
    result = job(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{perf_counter() - started:.2f} s | {peak / 1e9:.2f} GB | {result or ''}"


def report(patients, label, job, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        print(f"| {patients:,} | {label} | {pool.submit(measured, job, *arguments).result()} |", flush=True)


def read_from(patients, name, source):
    report(patients, f"extraction from {name}", extract, source)
    report(patients, "check for changes, after a write", check, source)
    report(patients, "check for changes, otherwise", check, source)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.mimic", description=__doc__)
    parser.add_argument("demo", type=Path, help="the folder of the MIMIC-IV demo")
    parser.add_argument("copies", type=Path, help="where the replicated files are kept for the next run")
    parser.add_argument("--patients", type=int, nargs="+", default=[1000, 10_000], help="in whole hundreds")
    parser.add_argument("--no-server", action="store_true", help="leave out PostgreSQL")
    options = parser.parse_args()
    if any(patients < 1 or patients % DEMO_PATIENTS for patients in options.patients):
        parser.error(f"--patients takes multiples of {DEMO_PATIENTS}")
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from support.postgres import cluster

    print("| patients | job | time | peak memory, without the server's | result |\n|---|---|---|---|---|")
    with scratch_folder() as cache:
        os.environ["XDG_CACHE_HOME"] = str(cache)  # No fingerprint of an earlier run is remembered.
        for patients in options.patients:
            if not (folder := options.copies / str(patients)).exists():
                report(patients, "making the files", replicate, options.demo, patients // DEMO_PATIENTS, folder)
            read_from(patients, "`.csv.gz`", folder)
            if not options.no_server:
                with cluster() as url:
                    report(patients, "loading the 14 tables", load, folder, url)
                    read_from(patients, "PostgreSQL", url)


if __name__ == "__main__":
    main()
