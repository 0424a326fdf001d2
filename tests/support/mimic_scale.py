"""Time extraction on the MIMIC-IV demo, replicated under new ids.

From tests/: python -m support.mimic_scale {replicate DEMO COPIES | files | server} FOLDER
"""

import gzip
import resource
import sys
from pathlib import Path
from time import perf_counter

import duckdb
from support.postgres import cluster

from qhealth.sources.mimic import extract, fingerprint
from qhealth.sources.mimic.folder import find_tables
from qhealth.sources.mimic.load import load_mimic
from qhealth.sources.mimic.tables import COLUMNS_READ


def replicate(demo, copies, folder):
    """Write the tables that extraction reads, whole and gzipped, with each patient `copies` times."""
    for table, source in find_tables(Path(demo)).items():
        if table not in COLUMNS_READ:
            continue
        rows = duckdb.read_csv(str(source), all_varchar=True)
        # Ids are folded, to leave room for a thousand copies in 32 bits.
        ids = [name for name in ("subject_id", "hadm_id", "stay_id", "specimen_id") if name in rows.columns]
        changes = {name: f"CAST({name} AS BIGINT) % 2000003 + 2000003 * copy" for name in ids}
        changes |= {"poe_id": "poe_id || '-' || copy"} if "poe_id" in rows.columns else {}
        changes |= {"storetime": "charttime"} if table.name == "chartevents" else {}
        select = ", ".join(f'{changes.get(name, name)} AS "{name}"' for name in rows.columns)
        target = Path(folder, table.module, f"{table.name}.csv.gz")
        target.parent.mkdir(parents=True, exist_ok=True)
        part = target.with_suffix(".part")
        duckdb.sql("CREATE OR REPLACE TABLE original AS FROM rows")
        with gzip.open(target, "wb", compresslevel=1) as stream:
            for copy in range(int(copies) if ids else 1):
                query = duckdb.sql(f"SELECT {select} FROM original, (SELECT {copy} AS copy)")
                query.write_csv(str(part), header=copy == 0, compression="uncompressed")
                stream.write(part.read_bytes())
        part.unlink()


def timed(label, job, *arguments):
    started = perf_counter()
    job(*arguments)
    print(f"{label}: {perf_counter() - started:.2f} s")


def files(folder):
    timed("extraction", extract.from_files, Path(folder))
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")
    timed("first fingerprint", fingerprint.of_files, Path(folder))
    timed("next fingerprint", fingerprint.of_files, Path(folder))


def server(folder):
    with cluster() as url:
        timed("loading", load_mimic, Path(folder), url)
        timed("extraction", extract.from_server, url)
        timed("first fingerprint", fingerprint.of_server, url)
        timed("next fingerprint", fingerprint.of_server, url)


if __name__ == "__main__":
    {"replicate": replicate, "files": files, "server": server}[sys.argv[1]](*sys.argv[2:])
