"""One simulator in a process of its own, so that no two share an environment, a thread pool or a heap."""

import os
import pickle
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, Self

import numpy as np

from benchmarks.simulator.job import Case, Step, warm_up

ROOT = Path(__file__).parents[2]


class Worker:
    """The driver's handle on a `Server`."""

    def __init__(self, python: Path, module: str) -> None:
        began = time.perf_counter()
        # With a compilation cache, the time until a circuit is ready would depend on earlier runs.
        environment = os.environ | {
            "JAX_ENABLE_COMPILATION_CACHE": "false",
            "JAX_PLATFORMS": "cpu",
            "TQDM_DISABLE": "1",
        }
        self.module = module
        self.process = subprocess.Popen(
            [python, "-m", __name__, module], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=ROOT, env=environment
        )
        self.call("prepare", warm_up, 1, {})
        self.startup_seconds = time.perf_counter() - began

    def call(self, method: str, *arguments: Any) -> Any:
        pickle.dump((method, arguments), self.process.stdin)
        self.process.stdin.flush()
        try:
            return pickle.load(self.process.stdout)
        except EOFError:
            raise SystemExit(f"{self.module} stopped; its error is above.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()


class Server:
    step: Step

    def __init__(self, module: str) -> None:
        self.contender = import_module(f"benchmarks.simulator.contenders.{module}")

    def prepare(self, build: Callable[[], Case], rows: int, settings: dict[str, Any]) -> tuple[float, list[np.ndarray]]:
        """Make a job the current one. Return the seconds from its circuit to its first result, and that result."""
        case = build()
        began = time.perf_counter()
        self.step = self.contender.prepare(case, rows, **settings)
        result = self.step()
        return time.perf_counter() - began, [np.asarray(array) for array in result]

    def median_seconds(self, duration: float) -> float:
        times, end = [], time.perf_counter() + duration
        while not times or time.perf_counter() < end:
            began = time.perf_counter()
            self.step()
            times.append(time.perf_counter() - began)
        return statistics.median(times)

    def peak_bytes(self) -> int:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def serve(module: str) -> None:
    # Libraries print, so replies get a descriptor of their own and all else goes to stderr.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    server = Server(module)
    while sys.stdin.buffer.peek():
        method, arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(getattr(server, method)(*arguments), replies)
        replies.flush()


if __name__ == "__main__":
    serve(sys.argv[1])
