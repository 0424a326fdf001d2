"""Whether dvc.lock describes the files beside it.

`dvc status` cannot tell in a fresh clone, where all data is missing. Here, data is judged by the hashes in the lock.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

# Its .nan entries differ from themselves on purpose.
_WATCH_FILE = "watch.yaml"


def stages_behind(stages: Sequence[Any]) -> dict[Any, list[str]]:
    """The DVC stages whose entry in their lock is out of date, each with the reasons."""
    cached = {out.fs_path: out.hash_info for stage in stages for out in stage.outs if out.use_cache}
    return {stage: reasons for stage in stages if (reasons := list(_reasons(stage, cached)))}


def has_run(stage: Any) -> bool:
    return any(entry.hash_info for entry in (*stage.deps, *stage.outs))


def _reasons(stage: Any, cached: Mapping[str, Any]) -> Iterator[str]:
    if not has_run(stage):
        yield "never run"
        return
    if stage.cmd_changed:
        yield "its command changed"
    for dep in stage.deps:
        if not dep.hash_info and not hasattr(dep, "params"):
            yield f"{dep} is a new dependency"
        elif dep.fs_path in cached:
            if dep.hash_info != cached[dep.fs_path]:
                yield f"{dep} was made again"
        elif Path(dep.fs_path).name != _WATCH_FILE and not _is_absent_data(dep):
            yield from _changes(dep)
    for out in stage.outs:
        if not out.hash_info:
            yield f"{out} is a new output"
        elif not out.use_cache:
            yield from _changes(out)


def _is_absent_data(dep: Any) -> bool:
    """Such as a folder of several outputs, of which the lock holds no second hash to compare with."""
    return not dep.exists and bool(dep.repo.scm.is_ignored(dep.fs_path))


def _changes(entry: Any) -> Iterator[str]:
    for path, state in entry.workspace_status().items():
        # A params file has a state for each key.
        for name, change in state.items() if isinstance(state, dict) else [(path, state)]:
            yield f"{name} is {change}"
