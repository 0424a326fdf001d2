"""Time the pipeline as a user runs it: a cold `dvc repro`, one with nothing to do, and an experiment."""

import argparse
import os
import re
import resource
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

ROOT = Path(__file__).parents[1]
EXPERIMENT = "model.depth=4"

_STAGE = re.compile(r"Running stage '(.+)':")
# Bash's `time` reports when the stage's own process has ended, which DVC's log does not.
_SHELL = """#!/usr/bin/env bash
TIMEFORMAT='stage took %R %U %S'
time sh "$@"
"""
_TOOK = re.compile(r"stage took ([\d.,]+) ([\d.,]+) ([\d.,]+)$")


@dataclass
class Run:
    seconds: float = 0.0
    # Of each stage's process, from its start to its exit: on the clock, and of CPU.
    stages: dict[str, tuple[float, float]] = field(default_factory=dict)

    @property
    def dvc_seconds(self) -> float:
        return self.seconds - sum(clock for clock, _ in self.stages.values())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.stages", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="STAGE", help="with those it needs; by default, all")
    parser.add_argument("-S", dest="changes", action="append", default=[], metavar="KEY=VALUE", help="set a param")
    parser.add_argument(
        "--here", action="store_true", help="rerun every stage in this checkout, and keep its dvc.lock and metrics"
    )
    parser.add_argument("--no-experiment", action="store_true", help=f"leave out `dvc exp run -S {EXPERIMENT}`")
    options = parser.parse_args()
    if options.here and options.changes:
        parser.error("-S would rewrite this checkout's params.yaml, so it cannot go with --here")

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        shell = scratch / "timed"
        shell.write_text(_SHELL)
        shell.chmod(0o755)
        project = ROOT if options.here else copy_project(scratch / "project", options.changes)

        def dvc(*arguments: str) -> Run:
            return timed([*arguments, *options.targets], project, shell)

        cold = dvc("repro", *["--force"] * options.here)
        report_stages(cold)
        print("\n| command | stages run | seconds | of which DVC's own |\n| --- | ---: | ---: | ---: |")
        report_run("`dvc repro`, " + ("forced" if options.here else "cold"), cold)
        report_run("`dvc repro`, with nothing to do", dvc("repro"))
        if not options.no_experiment:
            # In the checkout, an experiment would take the place of the results that were just made.
            arguments = [*["--temp"] * options.here, "-S", EXPERIMENT]
            report_run(f"`dvc exp run {' '.join(arguments)}`", dvc("exp", "run", *arguments))
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"\nThe largest process held {peak / 1e9:.1f} GB.")


def copy_project(folder: Path, changes: list[str]) -> Path:
    """What `qhealth init` lays out: the code and the params, and no results."""
    from dvc.utils.hydra import apply_overrides

    from qhealth.studies.project import create_project

    for role in "AUTHOR", "COMMITTER":
        os.environ |= {f"GIT_{role}_NAME": "benchmark", f"GIT_{role}_EMAIL": "benchmark@example.invalid"}
    create_project(folder)
    if changes:
        apply_overrides(folder / "params.yaml", changes)
    return folder


def timed(arguments: list[str], project: Path, shell: Path) -> Run:
    """DVC's log goes to standard error."""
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
                clock, user, system = (float(number.replace(",", ".")) for number in took.groups())
                run.stages[stage] = clock, user + system
    if process.returncode:
        sys.exit(f"dvc {' '.join(arguments)} failed; its error is above.")
    run.seconds = perf_counter() - started
    return run


def report_stages(run: Run) -> None:
    print("| stage | seconds | CPU seconds |\n| --- | ---: | ---: |")
    clock_of, cpu_of = Counter(), Counter()
    for stage, (clock, cpu) in run.stages.items():
        print(f"| {stage} | {clock:.1f} | {cpu:.1f} |")
        study = stage.partition("_")[0]
        clock_of[study] += clock
        cpu_of[study] += cpu
    for study in (study for study in ("icu", "leak", "heat") if study in clock_of):
        print(f"| **all of {study}** | {clock_of[study]:.1f} | {cpu_of[study]:.1f} |")


def report_run(command: str, run: Run) -> None:
    print(f"| {command} | {len(run.stages)} | {run.seconds:.1f} | {run.dvc_seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
