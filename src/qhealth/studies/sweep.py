"""Runs independent tasks on this machine's cores or on a Dask cluster, and keeps each result as it arrives."""

import hashlib
import inspect
import os
import pickle
import re
import threading
import time
import zlib
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import closing, suppress
from functools import partial
from importlib.metadata import distributions, requires
from pathlib import Path
from typing import Any

import cloudpickle
import joblib
from threadpoolctl import threadpool_limits

import qhealth
from qhealth.errors import InputError
from qhealth.progress import say, track
from qhealth.studies.stage import in_checkout
from qhealth.writing import write_whole

Finished = Generator[tuple[str, bytes]]

SCHEDULER = "QHEALTH_SCHEDULER"
# Results may describe patients. Git ignores this folder, and it is no stage's output, so no remote receives it.
STORE = "data/tasks"
_DAYS_KEPT_UNUSED = 14

# torch has one random generator for the whole process, so a worker with several threads must not overlap its tasks.
_ONE_AT_A_TIME = threading.Lock()


def run_tasks[Task, Shared, Result](
    name: str, function: Callable[[Task, Shared], Result], tasks: Iterable[Task], shared: Shared
) -> list[Result]:
    """`function(task, shared)` for each task, in order. Each call has one thread and its own copy of `shared`.

    `function` is defined at a module's top level, and takes all that it needs, seeds too, from its arguments: a worker
    has no params.yaml and no data/. A stored result is used only for the same arguments, code and library versions.
    """
    software = _software()
    common = joblib.hash((software, _source_of(function), function, shared), "sha1")
    keyed = [(joblib.hash((common, task), "sha1"), task) for task in tasks]
    folder = in_checkout(STORE) / name
    results = {key: result for key, _ in keyed if (result := _stored(folder / key)) is not None}
    _prune(folder.parent)
    if results:
        say(f"{name}: {len(results):,} of {len(keyed):,} tasks are already in {folder}")

    if waiting := {key: cloudpickle.dumps(task) for key, task in keyed if key not in results}:
        work, address = cloudpickle.dumps((function, shared)), os.environ.get(SCHEDULER)
        runs = _on_cluster(address, waiting, work, software) if address else _on_cores(waiting, work, software)
        with closing(runs):
            for key, result in track(runs, f"{name}, tasks", len(waiting)):
                write_whole(folder / key, zlib.compress(result, 1), mode=0o600)
                results[key] = result
    return [pickle.loads(results[key]) for key, _ in keyed]


def _on_cores(tasks: Mapping[str, bytes], work: bytes, software: Mapping[str, str]) -> Finished:
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        parallel = joblib.Parallel(n_jobs=-1, batch_size=1, return_as="generator_unordered")
        try:
            yield from parallel(joblib.delayed(_run_task)(key, task, work, software) for key, task in tasks.items())
        except BrokenExecutor as error:
            raise InputError(f"A worker was lost. If memory is short, lower LOKY_MAX_CPU_COUNT. {error}") from error


def _on_cluster(address: str, tasks: Mapping[str, bytes], work: bytes, software: Mapping[str, str]) -> Finished:
    """Not through joblib's Dask backend, which loses data with the worker that held it and ignores a lone worker."""
    try:
        from dask import config
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError(f"{SCHEDULER} is set, which needs Dask: pip install '.[cluster]'") from None

    try:
        client = Client(address, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"{SCHEDULER}={address} leads to no Dask scheduler: {error}") from error
    with client, config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        say(f"Sending {len(tasks):,} tasks and {len(work) / 1e6:,.1f} MB of data to the workers of {address}")
        if not client.nthreads():
            say("The scheduler has no workers yet. Waiting for some.")
        # As a task, the data stays with the scheduler, which can then replace a lost worker's copy.
        held = client.submit(bytes, work, pure=False)
        futures = [client.submit(_run_task, key, task, held, software, pure=False) for key, task in tasks.items()]
        try:
            for future in as_completed(futures, loop=client.loop):
                yield future.result()
        except KilledWorker as error:
            raise InputError(f"One task brought down every worker that tried it. Is memory short? {error}") from error
        except CancelledError as error:
            raise InputError(f"The scheduler at {address} was lost. Finished tasks are kept, so run again.") from error


def _run_task(key: str, task: bytes, work: bytes, software: Mapping[str, str]) -> tuple[str, bytes]:
    now = _AT_START | _code()
    if differing := [part for part in software if not software[part] == now.get(part) == _AT_START[part]]:
        raise InputError(
            f"A worker differs from this run in {', '.join(differing)}. Start the workers from the same code and "
            "libraries, and change neither while tasks run."
        )
    with _ONE_AT_A_TIME:
        # First, as it loads the libraries whose threads are to be limited. More threads could reorder sums.
        (function, shared), argument = pickle.loads(work), pickle.loads(task)
        with threadpool_limits(1), joblib.parallel_config("sequential"):
            return key, cloudpickle.dumps(function(argument, shared))


def _code() -> dict[str, str]:
    digest = hashlib.sha256()
    for file in sorted(Path(qhealth.__file__).parent.rglob("*.py")):
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return {"qhealth's code": digest.hexdigest()}


def _software() -> dict[str, str]:
    """The digest of all our code, and the version of each library that it requires, without a suffix such as +cpu."""
    names = [re.split(r"[^\w.-]", line)[0] for line in requires("qhealth") or () if "extra ==" not in line]
    versions = {name: next((found.version for found in distributions(name=name)), "") for name in names}
    return _code() | {name: text.partition("+")[0] for name, text in versions.items()}


# What this process runs, even after the files have changed under it.
_AT_START = _software()


def _source_of(function: Callable[..., Any]) -> bytes:
    return _source_of(function.func) if isinstance(function, partial) else Path(inspect.getfile(function)).read_bytes()


def _stored(file: Path) -> bytes | None:
    try:
        os.utime(file)
        return zlib.decompress(file.read_bytes())
    except FileNotFoundError, zlib.error:  # zlib's checksum shows a file that a power cut left incomplete.
        return None


def _prune(store: Path) -> None:
    """By last use, and not by code or params: a queued experiment or another branch may want any recent result."""
    for file in store.glob(f"*/{'[0-9a-f]' * 40}"):
        with suppress(FileNotFoundError):  # Another run may be pruning too.
            if time.time() - file.stat().st_mtime > _DAYS_KEPT_UNUSED * 24 * 3600:
                file.unlink()
