"""Times the command line, each run a new process: python -m benchmarks.scoring [--model DIR] [--rows N]

The rows are simulated patients that the model has not seen, repeated under new ids.
"""

import argparse
import os
import statistics
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

QHEALTH = [sys.executable, "-c", "from qhealth.cli.main import main; main()"]
PATIENTS, SEED = 2000, 2027


def write_tables(folder, model, rows):
    from qhealth.models.card import read_card
    from qhealth.sources.simulated_icu.cohort import simulate_cohort

    os.chdir(folder)
    names = ["stay_id", *read_card(Path(model)).inputs["name"], "died"]
    cohort = simulate_cohort(Path("raw"), PATIENTS, seed=SEED).table[names].reset_index(drop=True)
    cohort[:1].to_csv("one.csv", index=False)
    cohort[:1000].to_csv("thousand.csv", index=False)
    cohort[:1000].to_excel("thousand.xlsx", index=False)
    cohort[:1000].to_json("thousand.json", orient="records")
    many = cohort.sample(rows, replace=True, random_state=0)
    many.assign(stay_id=range(rows)).to_parquet("many.parquet", index=False)
    for name, marks in ("many.csv", {}), ("many_semicolons.csv", {"sep": ";", "decimal": ",", "na_rep": "NA"}):
        header, *lines = cohort.assign(stay_id="").to_csv(index=False, **marks).splitlines(keepends=True)
        with Path(name).open("w") as file:
            file.write(header)
            file.writelines(f"{number}{lines[row]}" for number, row in enumerate(many.index))


def measure(arguments, folder):
    """Seconds on the clock and of CPU, and peak memory in GB."""
    started = perf_counter()
    process = subprocess.Popen([*QHEALTH, *arguments], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    errors = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"qhealth {' '.join(arguments)} failed: {errors.decode()}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return perf_counter() - started, usage.ru_utime + usage.ru_stime, peak / 1e9


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--model", type=Path, default=Path("models/icu/hqml"), help="trained on simulated or MIMIC data"
    )
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5, help="of each short job, whose median is given")
    options = parser.parse_args()
    model, many = str(options.model.resolve()), f"{options.rows:,} rows"
    target = "60 s, 2 GB" if options.rows == 1_000_000 else ""
    short = {
        "`--help`": (["--help"], "0.5 s"),
        "`describe`": (["describe", model], ""),
        "one patient": (["score", model, "one.csv"], "4 s"),
        "one patient, `--explain`": (["score", model, "one.csv", "--explain"], ""),
    }
    long = {
        "1,000 rows, Excel": (["score", model, "thousand.xlsx"], ""),
        "1,000 rows, JSON": (["score", model, "thousand.json"], ""),
        "1,000 rows, `--explain`": (["score", model, "thousand.csv", "--explain"], ""),
        "1,000 rows, `validate`": (["validate", model, "thousand.csv"], ""),
        f"{many}, CSV": (["score", model, "many.csv", "-o", "out.csv"], target),
        f"{many}, CSV with decimal commas": (["score", model, "many_semicolons.csv", "-o", "out.csv"], target),
        f"{many}, Parquet": (["score", model, "many.parquet", "-o", "out.parquet"], target),
    }
    with TemporaryDirectory() as folder:
        # In a process of its own: a child starts with its parent's peak memory, so this one must stay small.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_tables, folder, model, options.rows).result()
        # The first run after installing also compiles the kernels, once.
        measure(["score", model, "one.csv"], folder)
        print("| job | time | CPU time | peak memory | target |\n|---|---|---|---|---|")
        for jobs, repeats in (short, options.repeats), (long, 1):
            for job, (arguments, goal) in jobs.items():
                runs = [measure(arguments, folder) for _ in range(repeats)]
                clock, cpu, memory = map(statistics.median, zip(*runs, strict=True))
                print(f"| {job} | {clock:.2f} s | {cpu:.2f} s | {memory:.2f} GB | {goal} |", flush=True)


if __name__ == "__main__":
    main()
