import importlib
import os
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import dask
import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from support.disk import nearly_full_disk
from support.stage_code import PIPELINES, ROOT
from support.sweep_tasks import draw, logged

import qhealth
from qhealth.errors import InputError
from qhealth.studies import sweep
from qhealth.studies.metrics import write_plot
from qhealth.studies.stage import run
from qhealth.studies.sweep import SCHEDULER, STORE, run_tasks

SEEDS = list(range(6))


@pytest.fixture
def shared(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv(SCHEDULER, raising=False)
    monkeypatch.delenv("DVC_ROOT", raising=False)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(ROOT / "src"), str(ROOT / "tests")]))
    (tmp_path / "starts").touch()
    return {"rows": np.random.default_rng(0).normal(size=(2000, 8)), "log": str(tmp_path)}


def starts():
    """The (seed, process id) of each task begun so far."""
    return [tuple(map(int, line.split())) for line in Path("starts").read_text().splitlines()]


def seeds_run(*arguments):
    before = len(starts())
    run_tasks("test", *arguments)
    return [seed for seed, _ in starts()[before:]]


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def stored():
    return sorted(Path(STORE, "test").glob("*"))


def test_each_task_has_its_own_data_and_results_keep_their_order(shared):
    expected = [draw(seed, {"rows": shared["rows"].copy()})[0] for seed in (3, 1, 3)]
    results = run_tasks("test", logged, [3, 1, 3], shared)
    np.testing.assert_allclose([product for product, _ in results], expected, rtol=1e-12)
    assert [threads for _, threads in results] == [{1}] * 3
    assert [seed for seed, _ in starts()] == [3, 1]
    assert run_tasks("test", logged, [], shared) == []


def test_a_failure_keeps_the_finished_tasks(shared):
    Path("fail-3").touch()
    with pytest.raises(InputError, match="Task 3 failed"):
        run_tasks("test", logged, SEEDS, shared)
    Path("fail-3").unlink()
    assert seeds_run(logged, SEEDS, shared) == [3, 4, 5]
    assert seeds_run(logged, [*SEEDS, 6], shared) == [6]


def test_a_killed_stage_resumes_in_a_new_process(shared):
    Path("kill-3").touch()
    script = (
        "import numpy, os; from qhealth.studies.sweep import run_tasks; from support.sweep_tasks import logged\n"
        "shared = {'rows': numpy.random.default_rng(0).normal(size=(2000, 8)), 'log': os.getcwd()}\n"
        "run_tasks('test', logged, range(6), shared)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == -9
    Path("kill-3").unlink()
    assert seeds_run(logged, SEEDS, shared) == [3, 4, 5]
    assert run_tasks("test", logged, SEEDS, shared) == run_tasks("unbroken", logged, SEEDS, shared)


def test_other_data_or_settings_are_not_answered_from_the_store(shared):
    assert seeds_run(logged, [0], shared) == [0]
    assert seeds_run(logged, [0], shared) == []
    assert seeds_run(logged, [0], shared | {"setting": 1}) == [0]
    shared["rows"][1234, 5] += 1e-9
    assert seeds_run(logged, [0], shared) == [0]
    assert run_tasks("test", partial(_scaled, factor=2), [1], None) == [2]
    assert run_tasks("test", partial(_scaled, factor=3), [1], None) == [3]


def _scaled(task, _, factor):
    return task * factor


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A file that stands for one of qhealth's."""
    file = tmp_path / "package/models/helper.py"
    file.parent.mkdir(parents=True)
    file.write_text("rate = 1\n")
    monkeypatch.setattr(qhealth, "__file__", str(tmp_path / "package/__init__.py"))
    monkeypatch.setattr(sweep, "_AT_START", sweep._software())
    return file


def test_changed_code_is_refused_in_an_old_process_and_rerun_in_a_new_one(shared, package, monkeypatch):
    assert seeds_run(logged, [0], shared) == [0]
    package.write_text("rate = 2\n")
    with pytest.raises(InputError, match="differs from this run in qhealth's code"):
        run_tasks("test", logged, [0], shared)
    monkeypatch.setattr(sweep, "_AT_START", sweep._software())
    assert seeds_run(logged, [0], shared) == [0]


@pytest.mark.parametrize("library", ["scipy", "lightgbm"])
def test_another_version_of_a_library_reruns(library, shared, tmp_path, monkeypatch):
    assert seeds_run(logged, [0], shared) == [0]
    (tmp_path / f"site/{library}-99.dist-info").mkdir(parents=True)
    (tmp_path / f"site/{library}-99.dist-info/METADATA").write_text(f"Name: {library}\nVersion: 99\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    with pytest.raises(InputError, match=f"differs from this run in {library}"):
        run_tasks("test", logged, [0], shared)
    monkeypatch.setattr(sweep, "_AT_START", sweep._software())
    assert seeds_run(logged, [0], shared) == [0]


def test_a_changed_function_outside_the_package_reruns(shared, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for answer in (1, 22):
        Path("own_script.py").write_text(f"def task(task, shared):\n    return {answer}\n")
        monkeypatch.delitem(sys.modules, "own_script", raising=False)
        importlib.invalidate_caches()
        assert run_tasks("test", importlib.import_module("own_script").task, [0], None) == [answer]


def test_only_results_unused_for_two_weeks_are_deleted(shared):
    def age(days):
        for file in Path(STORE).glob("*/*"):
            os.utime(file, (file.stat().st_mtime - days * 24 * 3600,) * 2)

    run_tasks("test", logged, [0, 1], shared)
    Path(STORE, "test/notes.txt").touch()
    age(13)
    assert seeds_run(logged, [0], shared) == []
    assert len(stored()) == 3
    age(2)
    run_tasks("other", logged, [], shared)
    assert seeds_run(logged, [0, 1], shared) == [1]
    assert Path(STORE, "test/notes.txt").exists()


def test_a_damaged_result_is_made_again(shared):
    expected = run_tasks("test", logged, SEEDS, shared)
    empty, cut, *_ = stored()
    empty.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:-3])
    assert len(seeds_run(logged, SEEDS, shared)) == 2
    assert run_tasks("test", logged, SEEDS, shared) == expected


def test_a_full_disk_leaves_no_partial_result_and_loses_no_earlier_one(shared):
    run_tasks("test", logged, [0, 1], shared)
    before = stored()
    with pytest.raises(SystemExit, match=f"Error: .*{STORE}/test/"), nearly_full_disk():
        run(partial(run_tasks, "test", logged, [0, 1, 2], shared))
    assert stored() == before
    assert seeds_run(logged, [0, 1, 2], shared) == [2]


def test_a_full_disk_leaves_the_earlier_plot_and_no_part_of_the_new_one(shared):
    write_plot("curve", pd.DataFrame({"x": [1]}), "made_up")
    with pytest.raises(SystemExit, match=r"Error: .*curve\.csv"), nearly_full_disk():
        run(partial(write_plot, "curve", pd.DataFrame({"x": range(100)}), "made_up"))
    assert [file.read_text() for file in Path("metrics/plots").iterdir()] == ["x,source\n1,made_up\n"]


def test_two_runs_at_once_in_one_store_each_get_their_own_results(shared):
    inputs = [shared, shared | {"rows": shared["rows"] * 2}, shared]
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(partial(run_tasks, "test", draw, SEEDS), inputs))
    assert together == [run_tasks("alone", draw, SEEDS, each) for each in inputs]
    assert together[0] != together[1]


def test_the_store_is_private_and_in_the_checkout_and_reaches_no_remote(shared, tmp_path, monkeypatch):
    monkeypatch.setenv("DVC_ROOT", str(tmp_path / "checkout"))
    run_tasks("test", draw, [0], shared)
    (file,) = (tmp_path / "checkout" / STORE / "test").iterdir()
    assert file.stat().st_mode & 0o077 == 0
    shutil.copy(ROOT / ".gitignore", "checkout")
    subprocess.run(["git", "init", "--quiet", "checkout"], check=True)
    subprocess.run(["git", "-C", "checkout", "check-ignore", "--quiet", file], check=True)
    assert not any(STORE in pipeline.read_text() for pipeline in PIPELINES)


def test_a_cluster_that_loses_a_worker_and_local_cores_give_the_results_of_one_process(shared, monkeypatch):
    expected = run_tasks("one", logged, SEEDS, shared)
    Path("starts").write_text("")
    monkeypatch.setattr("joblib._parallel_backends.cpu_count", lambda: 2)
    assert run_tasks("cores", logged, SEEDS, shared) == expected
    assert os.getpid() not in {process for _, process in starts()}
    Path("kill-8").touch()
    with pytest.raises(InputError, match="A worker was lost"):
        run_tasks("cores", logged, [8], shared)

    Path("starts").write_text("")
    Path("hold-2").touch()
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=0, **loopback) as cluster, ThreadPoolExecutor(1) as pool:
        monkeypatch.setenv(SCHEDULER, cluster.scheduler_address)
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--host=127.0.0.1"]
        command += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        workers = [subprocess.Popen(command) for _ in range(2)]
        try:
            running = pool.submit(run_tasks, "test", logged, SEEDS, shared)
            wait_until(lambda: running.done() or 2 in dict(starts()))
            (victim,) = (worker for worker in workers if worker.pid == dict(starts())[2])
            victim.kill()
            victim.wait()
            Path("hold-2").unlink()
            assert running.result(timeout=90) == expected
            assert len({process for seed, process in starts() if seed == 2}) == 2

            # The one worker that is left still gets the work, and a task's message comes back as it was.
            Path("fail-9").touch()
            with pytest.raises(InputError, match="Task 9 failed"):
                run_tasks("test", logged, [9], shared)
            assert {process for _, process in starts()} == {worker.pid for worker in workers}

            Path("hold-7").touch()
            with dask.config.set({"distributed.comm.timeouts.connect": "1s"}):
                running = pool.submit(run_tasks, "test", logged, [7], shared)
                wait_until(lambda: running.done() or 7 in dict(starts()))
                cluster.close()
                with pytest.raises(InputError, match=r"The scheduler at .* was lost"):
                    running.result(timeout=60)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "htp://127.0.0.1:{port}", "tcp://127.0.0.1:port"])
def test_a_bad_address_is_named(shared, monkeypatch, address):
    with socket.socket() as closed, dask.config.set({"distributed.comm.timeouts.connect": "0.1s"}):
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv(SCHEDULER, address.format(port=closed.getsockname()[1]))
        with pytest.raises(InputError, match=f"{SCHEDULER}=.* leads to no Dask scheduler"):
            run_tasks("test", logged, SEEDS, shared)
    assert starts() == []
