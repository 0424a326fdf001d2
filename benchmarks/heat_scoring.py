"""Time `qhealth extract weather` and `qhealth score` on one county's year, and on many counties' 15 years.

    python -m benchmarks.heat_scoring [--models models/heat] [--scale 2]

The weather is simulated, and the models have not seen it. Each command runs in a process of its own.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.heat_harmonise import timed
from benchmarks.heat_inputs import heat_files
from qhealth.sources.heat.load import load_heat

QHEALTH = ["-c", "from qhealth.cli.main import main; main()"]
MODELS = ("qsm_poisson", "lightgbm_poisson", "poisson_regression")


def write_tables(folder: Path, scale: float) -> dict[str, int]:
    """Gives the days of weather in each file."""
    heat_files(folder / "raw", scale, seed=2027)
    us = load_heat([folder / "raw"], "us")
    us.population.to_parquet(folder / "population.parquet")
    us.employment.to_parquet(folder / "employment.parquet")
    # The first county is one that the default models know, so a year of it is enough.
    tables = {"small": us.climate[:365], "large": us.climate}
    for size, table in tables.items():
        table.dropna(axis=1, how="all").to_csv(folder / f"{size}.csv", index=False)
    return {size: len(table) for size, table in tables.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--models", type=Path, default=Path("models/heat"))
    parser.add_argument("--scale", type=float, default=2, help="of the default run's counties")
    arguments = parser.parse_args()
    models = {name: str(arguments.models.resolve() / name) for name in MODELS}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # Elsewhere, because a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            sizes = pool.submit(write_tables, folder, arguments.scale).result()
        for size, days in sizes.items():
            extract = ["extract", "weather", f"{size}.csv", "--model", models[MODELS[0]], "-o", "weeks.csv"]
            people = ["--people", "population.parquet", "--people", "employment.parquet"] * (size == "large")
            print(timed(f"extract, {days:,} days", [*QHEALTH, *extract, *people], folder), flush=True)
            for name, model in models.items():
                print(
                    timed(f"score, {name}", [*QHEALTH, "score", model, "weeks.csv", "-o", "out.csv"], folder),
                    flush=True,
                )


if __name__ == "__main__":
    main()
