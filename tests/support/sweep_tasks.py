"""Tasks for the sweep tests, in a module that workers can import."""

import os
import signal
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info

from qhealth.errors import InputError


def draw(seed, shared):
    """Changes its copy of the data, which no other task may notice."""
    shared["rows"] += np.random.default_rng(seed).normal(size=shared["rows"].shape)
    return (shared["rows"].T @ shared["rows"]).tolist(), {pool["num_threads"] for pool in threadpool_info()}


def logged(seed, shared):
    """Notes each start in the folder `log`. There, the files fail-SEED, hold-SEED and kill-SEED disturb that task."""
    log = Path(shared["log"])
    with (log / "starts").open("a") as starts:
        starts.write(f"{seed} {os.getpid()}\n")
    if (log / f"fail-{seed}").exists():
        raise InputError(f"Task {seed} failed.")
    if (log / f"kill-{seed}").exists():
        os.kill(os.getpid(), signal.SIGKILL)
    while (log / f"hold-{seed}").exists():
        time.sleep(0.02)
    return draw(seed, shared)
