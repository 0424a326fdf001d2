"""Time each feature beside its peers, at a tenth of its usual size, at that size and at ten times it."""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from benchmarks.features import worker

ROOT = Path(__file__).parents[2]
PEERS_PYTHON = ROOT / ".venv-peers/bin/python"
FEATURES = ["mice", "bootstrap", "qnn", "shapley", "table"]
SIZES = {"small": 0.1, "usual": 1, "large": 10}


class Measurement(NamedTuple):
    seconds: float
    extrapolated: bool
    peak_bytes: int
    answer: np.ndarray

    def __str__(self) -> str:
        return f"{figure(self.seconds)} s{'*' * self.extrapolated}, {self.peak_bytes / 1e9:.2f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.features", description=__doc__)
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=f"any of {', '.join(FEATURES)}; by default, all")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--cpu", action="store_true", help="give CPU time, which means more on a busy machine")
    options = parser.parse_args()
    if unknown := [name for name in options.features if name not in FEATURES]:
        parser.error(f"{', '.join(unknown)} is unknown; choose from {', '.join(FEATURES)}")
    if not PEERS_PYTHON.exists():
        parser.error("the peers are not installed; see docs/performance.md")

    print("| job | rows | qhealth | peer | its time and memory | peer / qhealth | check |")
    print("| --- | ---: | ---: | --- | ---: | ---: | --- |")
    alike = [
        compare(name, round(SIZES[size] * worker.feature_named(name).usual_rows), options.cpu)
        for name in options.features or FEATURES
        for size in options.sizes
    ]
    print("\n\\* Time extrapolated from a sample; the memory is the sample's.")
    if not all(alike):
        sys.exit("A peer's answer differs from qhealth's, so that row compares unlike jobs.")


def compare(name: str, rows: int, cpu: bool) -> bool:
    """Print a line for each peer, and return whether all passed the check."""
    feature, passed = worker.feature_named(name), True
    with TemporaryDirectory() as folder:
        if feature.prepare:
            measure(name, worker.PREPARE, rows, folder, cpu)
        ours = measure(name, worker.OURS, rows, folder, cpu)
        start = f"{feature.title} | {rows:,} | {ours}"
        for peer in feature.peers:
            theirs = measure(name, peer, rows, folder, cpu)
            alike, evidence = feature.check(ours.answer, theirs.answer)
            ratio, verdict = figure(theirs.seconds / ours.seconds), "" if alike else "FAILED: "
            print(f"| {start} | {peer} | {theirs} | **{ratio}x** | {verdict}{evidence} |", flush=True)
            start, passed = "| |", passed and alike
    return passed


def measure(name: str, contender: str, rows: int, folder: str, cpu: bool) -> Measurement:
    apart = worker.contender_named(worker.feature_named(name), contender).own_environment
    done = subprocess.run(
        [PEERS_PYTHON if apart else sys.executable, "-m", worker.__name__, name, contender, str(rows), folder],
        cwd=ROOT,
        env=os.environ | {"JAX_ENABLE_COMPILATION_CACHE": "false", "JAX_PLATFORMS": "cpu"},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        sys.exit(f"{done.stderr}\n{contender} failed at {name}, on {rows:,} rows.")
    with np.load(Path(folder) / worker.RESULT) as result:
        seconds = (result["clock"] + result["skipped"]) * (result["cpu"] / result["clock"] if cpu else 1)
        return Measurement(float(seconds), bool(result["skipped"]), int(result["peak"]), result["answer"])


def figure(value: float) -> str:
    """Two significant figures, with no exponent."""
    rounded = float(f"{value:.2g}")
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:#.2g}"


if __name__ == "__main__":
    main()
