"""One measurement, in a new process: python -m benchmarks.features.worker FEATURE CONTENDER ROWS FOLDER"""

import resource
import sys
from importlib import import_module
from pathlib import Path
from time import perf_counter, process_time

import numpy as np

from benchmarks.features.job import Contender, Feature

OURS, PREPARE = "qhealth", "prepare"
RESULT = "result.npz"


def feature_named(name: str) -> Feature:
    return import_module(f"benchmarks.features.{name}").FEATURE


def contender_named(feature: Feature, name: str) -> Contender:
    return ({OURS: feature.ours, PREPARE: feature.prepare} | feature.peers)[name]


def main(feature: str, contender: str, rows: str, folder: str) -> None:
    work = contender_named(feature_named(feature), contender).set_up(int(rows), Path(folder))
    clock, cpu = perf_counter(), process_time()
    done = work()
    clock, cpu = perf_counter() - clock, process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    np.savez(Path(folder) / RESULT, clock=clock, cpu=cpu, peak=peak, **done._asdict())


if __name__ == "__main__":
    main(*sys.argv[1:])
