"""Time the harmonisation of 3,100 counties over 20 years, from the stage's input files to its output files.

    python benchmarks/heat_harmonise.py [--counties 3100] [--years 20]

The weather is made up. The stage runs in a process of its own, whose start-up counts and whose peak memory is read.
"""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import pandas as pd
from ruamel.yaml import YAML

from qhealth.studies.heat.files import ROWS
from qhealth.studies.heat.tables import FACTS, TableFacts, write_tables

ROOT = Path(__file__).resolve().parents[1]
STATES = 50


def write_inputs(folder: str, counties: int, n_years: int) -> None:
    sys.path.append(str(ROOT / "tests"))
    from support.heat_world import made_up_tables

    os.chdir(folder)
    years = range(2024 - n_years, 2024)
    codes = sorted(f"{county % STATES + 1:02}{county // STATES + 1:03}" for county in range(counties))
    write_tables(made_up_tables("us", {code: code[:2] for code in codes}, years))
    write_tables(made_up_tables("catalonia", years=years))
    TableFacts(source="simulated").write(FACTS)
    params = YAML(typ="safe").load(ROOT / "params.yaml")
    params["heat"]["training_states"] = STATES
    YAML(typ="safe").dump(params, Path("params.yaml"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--counties", type=int, default=3100)
    parser.add_argument("--years", type=int, default=20)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        # Elsewhere, because a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_inputs, folder, arguments.counties, arguments.years).result()
        started = perf_counter()
        command = [sys.executable, "-m", "qhealth.studies.heat.harmonise"]
        stage = subprocess.Popen(command, cwd=folder, env=os.environ | {"PYTHONPATH": str(ROOT / "src")})
        _, status, usage = os.wait4(stage.pid, 0)
        seconds = perf_counter() - started
        if status:
            sys.exit("The stage failed.")
        rows = pd.read_parquet(Path(folder) / ROWS, columns=["area", "country"]).query("country == 'us'")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{rows['area'].nunique():,} counties, {len(rows):,} county-weeks: {seconds:.1f} s, {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
