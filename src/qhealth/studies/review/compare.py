"""The workspace against a base: is the lock current, and what did params and metrics do?"""

import subprocess
from collections.abc import Mapping
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dvc.exceptions import DvcException, NotDvcRepoError
from dvc.repo import Repo

from qhealth.errors import InputError
from qhealth.studies.review.changes import Change, changes
from qhealth.studies.review.lock import has_run, stages_behind

_PIPELINE = "dvc.yaml"


@dataclass(frozen=True)
class Review:
    """`behind` and `experiments_behind` give each out-of-date stage's reasons.

    `headline` is what `dvc metrics diff` shows, and `details` is from the other JSON files of metrics/.
    """

    base: str
    behind: Mapping[str, list[str]]
    experiments_behind: Mapping[str, list[str]]
    params: list[Change]
    headline: list[Change]
    details: list[Change]


def compare_with(base: str) -> Review:
    """Against the commit at which the work left `base`, as a pull request compares them."""
    try:
        with Repo() as repo, chdir(repo.root_dir):
            return _review(repo, base)
    except NotDvcRepoError:
        raise InputError("This folder is in no DVC project. Run this in a clone, or after `qhealth init`.") from None
    except DvcException as error:
        raise InputError(str(error)) from None


def _review(repo: Any, base: str) -> Review:
    commit = _fork_point(base)
    if not any(stage.path_in_repo == _PIPELINE for stage in repo.index.stages):
        raise InputError(f"{repo.root_dir} has no {_PIPELINE} with stages, so there is nothing to review.")
    behind, experiments_behind = {}, {}
    for stage, reasons in stages_behind([stage for stage in repo.index.stages if stage.cmd]).items():
        if stage.path_in_repo == _PIPELINE:
            behind[stage.name] = reasons
        elif has_run(stage):
            experiments_behind[stage.name] = reasons

    headline = {str(out) for out in repo.index.metrics}
    of_base = _git("ls-tree", "-rz", "--name-only", commit, "metrics").stdout.split("\0")
    files = headline | {name for name in (*of_base, *map(str, Path("metrics").rglob("*"))) if name.endswith(".json")}
    params = _readable(repo.params.diff(commit, targets=["params.yaml"]))
    metrics = list(changes(_readable(repo.metrics.diff(commit, all=True, targets=sorted(files)))))
    return Review(
        f"{base} ({commit[:7]})",
        behind,
        experiments_behind,
        list(changes(params)),
        [change for change in metrics if change.file in headline],
        [change for change in metrics if change.file not in headline],
    )


def _fork_point(base: str) -> str:
    done = _git("merge-base", "--end-of-options", base, "HEAD")
    if done.returncode:
        raise InputError(
            f"{base!r} is no branch or commit that shares history with this one. Name the base, as in "
            "`qhealth review origin/main`; a shallow clone needs `git fetch --unshallow` first."
        )
    return done.stdout.strip()


def _git(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["git", *arguments], capture_output=True, text=True, check=False)


def _readable(result: Mapping[str, Any]) -> Any:
    """DVC shows a file that it cannot read as one without values, which a reviewer would take for no change."""
    for revision, errors in result.get("errors", {}).items():
        for file, error in errors.items() if isinstance(errors, dict) else [(_PIPELINE, errors)]:
            if not isinstance(error, FileNotFoundError):
                raise InputError(f"{file} cannot be read in {revision[:9]}: {error}")
    return result.get("diff", {})
