"""Time the pipeline as a user runs it: a cold `dvc repro`, one with nothing to do, and an experiment."""

import argparse
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

from dvc.utils.hydra import apply_overrides

from benchmarks.scaled_inputs import scaled_inputs
from qhealth.studies.project import create_project

ROOT = Path(__file__).parents[1]
EXPERIMENT = "model.depth=4"

_STAGE = re.compile(r"Running stage '(.+)':")
# Stands in for the shell in which DVC runs a stage, since DVC's log does not say when the stage's process has ended.
_SHELL = f"""#!{sys.executable} -IS
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.spawnvp(os.P_NOWAIT, "sh", ["sh", *sys.argv[1:]]), 0)
print("stage took", time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(bool(status))
"""
_TOOK = re.compile(r"stage took (\S+) (\d+)$")


class Cost(NamedTuple):
    """From a process's start to its exit. The memory is the peak of that process, or of its largest worker."""

    seconds: float
    peak_bytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.peak_bytes / 1e9:.1f} GB"


@dataclass
class Run:
    seconds: float = 0.0
    stages: dict[str, Cost] = field(default_factory=dict)

    def of(self, prefix: str) -> Cost:
        costs = [cost for name, cost in self.stages.items() if name.startswith(prefix)]
        return Cost(sum(cost.seconds for cost in costs), max((cost.peak_bytes for cost in costs), default=0))

    @property
    def dvc_seconds(self) -> float:
        return self.seconds - self.of("").seconds


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.stages", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="STAGE", help="with those it needs; by default, all")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--here", action="store_true", help="rerun every stage in this checkout, and keep the results")
    where.add_argument("--scales", nargs="+", type=float, help="only the cold run, on new data of these usual sizes")
    options = parser.parse_args()
    if options.scales:
        report_stages({f"{scale:g}x": time_scale(scale, options.targets) for scale in options.scales})
        return

    with TemporaryDirectory() as scratch:
        project = ROOT if options.here else new_project(Path(scratch))
        # In the checkout, an experiment would take the place of the results that were just made.
        commands = {
            "`dvc repro`": ["repro", *["--force"] * options.here],
            "`dvc repro`, with nothing to do": ["repro"],
            f"`dvc exp run --temp -S {EXPERIMENT}`": ["exp", "run", "--temp", "-S", EXPERIMENT],
        }
        runs = {label: timed([*arguments, *options.targets], project) for label, arguments in commands.items()}
    report_stages({"default": runs["`dvc repro`"]})
    print("\n| command | stages run | seconds | of which DVC's own |\n| --- | ---: | ---: | ---: |")
    for label, run in runs.items():
        print(f"| {label} | {len(run.stages)} | {run.seconds:.1f} | {run.dvc_seconds:.1f} |")


def new_project(scratch: Path) -> Path:
    """What `qhealth init` lays out: the code and the params, and no results."""
    for role in "AUTHOR", "COMMITTER":
        os.environ |= {f"GIT_{role}_NAME": "benchmark", f"GIT_{role}_EMAIL": "benchmark@example.invalid"}
    create_project(scratch / "project")
    return scratch / "project"


def time_scale(scale: float, targets: list[str]) -> Run:
    with TemporaryDirectory() as scratch:
        project = new_project(Path(scratch))
        apply_overrides(project / "params.yaml", scaled_inputs(Path(scratch), scale))
        return timed(["repro", *targets], project)


def timed(arguments: list[str], project: Path) -> Run:
    """DVC's log goes to standard error."""
    with TemporaryDirectory() as folder:
        shell = Path(folder, "timed")
        shell.write_text(_SHELL)
        shell.chmod(0o755)
        run, stage, started = Run(), "", perf_counter()
        with subprocess.Popen(
            [sys.executable, "-m", "dvc", *arguments],
            cwd=project,
            env=os.environ | {"SHELL": str(shell), "PYTHONUNBUFFERED": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process:
            for line in process.stdout:
                print(line, end="", file=sys.stderr)
                if running := _STAGE.search(line):
                    stage = running[1]
                elif took := _TOOK.search(line):
                    run.stages[stage] = Cost(*map(float, took.groups()))
    if process.returncode:
        sys.exit(f"dvc {' '.join(arguments)} failed; its error is above.")
    run.seconds = perf_counter() - started
    return run


def report_stages(runs: dict[str, Run]) -> None:
    rows = {stage: [run.stages[stage] for run in runs.values()] for stage in sorted(next(iter(runs.values())).stages)}
    rows |= {f"**all of {study}**": [run.of(study) for run in runs.values()] for study in ("icu", "leak", "heat")}
    rows["DVC's own"] = [f"{run.dvc_seconds:.1f} s" for run in runs.values()]
    print(f"| stage | {' | '.join(runs)} |\n| --- |{' ---: |' * len(runs)}")
    for name, costs in rows.items():
        print(f"| {name} | {' | '.join(map(str, costs))} |")


if __name__ == "__main__":
    main()
