"""DVC's diff of values, with each one's interval beside it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Change:
    """`old` or `new` is None where that side lacks the key. `interval` is the one that the base gives for `old`."""

    file: str
    key: str
    old: Any
    new: Any
    interval: tuple[float, float] | None = None

    @property
    def exceeds_interval(self) -> bool:
        return self.interval is not None and not self.interval[0] <= self.new <= self.interval[1]


def changes(diff: Mapping[str, Mapping[str, Mapping[str, Any]]]) -> Iterator[Change]:
    """From DVC's {file: {key: {old, new}}}, unchanged keys included. A value that changed stands for its bounds."""
    for file, values in sorted(diff.items()):
        changed = {key for key, value in values.items() if value["old"] != value["new"]}
        bounds = {bound for key in changed for bound in _bounds(key)}
        for key in sorted(changed - bounds):
            old, new = values[key]["old"], values[key]["new"]
            low, high = (values[bound]["old"] if bound in values else None for bound in _bounds(key))
            if isinstance(new, int | float) and isinstance(low, int | float) and isinstance(high, int | float):
                yield Change(file, key, old, new, (low, high))
            else:
                yield Change(file, key, old, new)


def _bounds(key: str) -> tuple[str, str]:
    """`auroc` has `auroc_low`, and `lead.value` has `lead.low`."""
    stem = key.removesuffix("value") if key.endswith(".value") else f"{key}_"
    return f"{stem}low", f"{stem}high"
