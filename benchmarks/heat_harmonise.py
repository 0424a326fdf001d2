"""Time the loading and harmonising of as many county-years as all 3,100 US counties have in 20 years.

    python -m benchmarks.heat_harmonise [--county-years 62000]

The files are simulated, and every state trains. Each stage runs in a process of its own, whose start-up counts and
whose peak memory is read.
"""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from shutil import copy
from tempfile import TemporaryDirectory
from time import perf_counter

import pandas as pd
from dvc.utils.hydra import apply_overrides

from benchmarks.heat_inputs import USUAL_COUNTIES_PER_STATE, heat_files
from qhealth.sources.simulated_heat.people import YEARS
from qhealth.sources.simulated_heat.places import STATES
from qhealth.studies.heat.files import ROWS

ROOT = Path(__file__).resolve().parents[1]


def timed(label: str, arguments: list[str], folder: Path) -> str:
    """Run Python with these arguments, in that folder."""
    started = perf_counter()
    process = subprocess.Popen(
        [sys.executable, *arguments], cwd=folder, env=os.environ | {"PYTHONPATH": str(ROOT / "src")}
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label} failed; its error is above.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{label}: {perf_counter() - started:.1f} s, {peak / 1e9:.2f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--county-years", type=int, default=62_000)
    scale = parser.parse_args().county_years / (len(YEARS) * len(STATES) * USUAL_COUNTIES_PER_STATE)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # Elsewhere, because a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            overrides = pool.submit(heat_files, folder / "raw", scale, 0).result()
        copy(ROOT / "params.yaml", folder)
        apply_overrides(folder / "params.yaml", [*overrides, f"heat.training_states={len(STATES)}"])
        timings = [
            timed(f"heat_{name}", ["-m", f"qhealth.studies.heat.{name}"], folder) for name in ("load", "harmonise")
        ]
        rows = pd.read_parquet(folder / ROWS, columns=["area", "country"]).query("country == 'us'")
    print(f"{rows['area'].nunique():,} counties, {len(rows):,} county-weeks", *timings, sep="\n")


if __name__ == "__main__":
    main()
