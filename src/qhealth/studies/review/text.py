"""A review as plain text, for a terminal and a comment alike. GitHub colours a diff block's lines that start with !"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from qhealth.studies.review.changes import Change
from qhealth.studies.review.compare import Review

_WIDEST_COLUMN = 60
_MOST_NAMES = 4


def as_lines(review: Review) -> list[str]:
    """The most important comes first, since a long comment loses its end."""
    sections = [_lock(review)]
    if review.experiments_behind:
        sections.append(["Experiments last run on older code, params or data", *_reasons(review.experiments_behind)])
    params = _table(["Param", "Base", "New"], [[change.key, change.old, change.new] for change in review.params])
    sections.append([f"Params against {review.base}" + ("" if params else ": no change"), *params])

    beyond = [change for change in review.headline if change.exceeds_interval]
    within = [change for change in review.headline if change.interval and not change.exceeds_interval]
    others = [change for change in review.headline if not change.interval]
    count = f"{len(review.headline)} changed, {len(beyond)} beyond the base's interval"
    verdicts = [change for change in review.details if change.key.endswith("verdict")]
    sections += [
        [f"Headline metrics against {review.base}: {count if review.headline else 'no change'}"],
        _judged("Beyond the interval", beyond, "!"),
        _texts([change for change in others + verdicts if _is_text(change)]),
        _judged("Within the interval", within, " "),
        _unjudged([change for change in others if not _is_text(change)]),
        _details(review.details),
    ]
    return [line for lines in sections if lines for line in ("", *lines)][1:]


def _lock(review: Review) -> list[str]:
    if not review.behind:
        return ["dvc.lock is up to date."]
    return ["! dvc.lock is behind. Run `dvc repro`, and commit dvc.lock and metrics/.", *_reasons(review.behind)]


def _reasons(behind: Mapping[str, list[str]]) -> list[str]:
    """One line a reason, since one edit can touch every stage."""
    stages = defaultdict(list)
    for stage, reasons in behind.items():
        for reason in reasons:
            stages[reason].append(stage)
    return [f"  {reason}: {_some(names)}" for reason, names in stages.items()]


def _judged(title: str, changes: Sequence[Change], mark: str) -> list[str]:
    rows = [
        [_name(change.file, change.key), change.old, change.new, _step(change), "{} to {}".format(*change.interval)]
        for change in changes
        if change.interval
    ]
    return _table([title, "Base", "New", "Change", "Base's interval"], rows, mark)


def _texts(changes: Sequence[Change]) -> list[str]:
    """Every model repeats its source, and one row says that they all changed."""
    rows = []
    for first, *alike in _grouped(changes, lambda change: (change.file, _measure(change), change.old, change.new)):
        more = f" and {len(alike)} alike" if alike else ""
        rows.append([_name(first.file, first.key) + more, first.old, first.new])
    return _table(["Sources and verdicts", "Base", "New"], rows)


def _unjudged(changes: Sequence[Change]) -> list[str]:
    """One row a model."""
    rows = [
        [
            _name(group[0].file, _model(group[0])),
            ", ".join(f"{_measure(change)} {_cell(change.old)} -> {_cell(change.new)}" for change in group),
        ]
        for group in _grouped(changes, lambda change: (change.file, _model(change)))
    ]
    return _table(["Without an interval", "Base -> new"], rows)


def _details(changes: Sequence[Change]) -> list[str]:
    lines = ["Other files, which `dvc metrics diff BASE --targets FILE` shows in full"] if changes else []
    for group in _grouped(changes, lambda change: change.file):
        count = f"{group[0].file}: {len(group)} changed"
        beyond = [change.key for change in group if change.exceeds_interval]
        lines.append(f"! {count}, {len(beyond)} beyond the interval: {_some(beyond)}" if beyond else f"  {count}")
    return lines


def _grouped(changes: Iterable[Change], key: Callable[[Change], Hashable]) -> list[list[Change]]:
    groups = defaultdict(list)
    for change in changes:
        groups[key(change)].append(change)
    return list(groups.values())


def _is_text(change: Change) -> bool:
    return isinstance(change.old, str) or isinstance(change.new, str)


def _model(change: Change) -> str:
    return change.key.rpartition(".")[0]


def _measure(change: Change) -> str:
    return change.key.rpartition(".")[2]


def _name(file: str, key: str) -> str:
    return f"{Path(file).stem}: {key}" if key else Path(file).stem


def _step(change: Change) -> str:
    return f"{round(change.new - change.old, 10):+}" if isinstance(change.old, int | float) else ""


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_NAMES]) + (f" and {len(names) - _MOST_NAMES} more" if names[_MOST_NAMES:] else "")


def _table(header: list[str], rows: list[list[Any]], mark: str = " ") -> list[str]:
    if not rows:
        return []
    cells = [list(map(_cell, row)) for row in [header, *rows]]
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*cells, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in cells]
    return [f"  {lines[0]}", *(f"{mark} {line}" for line in lines[1:])]


def _cell(value: Any) -> str:
    return "-" if value is None else str(value)
