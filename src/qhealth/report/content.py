"""What the page is made of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from qhealth.report.metrics import Metrics
from qhealth.report.source import Source

Answer = Literal["helps", "unproven", "worse"]
# A study's section of params.yaml, with `seed` and `depth`.
Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Table:
    """`cells` holds text, and its index heads the rows. `paper` names the paper's own table or figure."""

    title: str
    note: str
    source: Source
    cells: pd.DataFrame
    paper: str = ""
    folded: bool = False


@dataclass(frozen=True)
class Chart:
    """`name` is that of its SVG file. A circuit diagram has no source."""

    name: str
    title: str
    note: str
    source: Source | None
    figure: Figure
    paper: str = ""


class Run(NamedTuple):
    """`behind` names the stages whose inputs have been made anew since they ran."""

    settings: Settings
    behind: Sequence[str]


class Verdict(NamedTuple):
    answer: Answer
    reasons: Sequence[str]
    source: Source


Exhibit = Table | Chart
Exhibits = Callable[[Metrics], Iterable[Exhibit]]


class Study(NamedTuple):
    """`key` begins the names of its metrics. `stage` is the one that its verdict waits for."""

    key: str
    title: str
    paper: str
    stage: str
    verdict: Callable[[Metrics], Verdict]
    exhibits: Sequence[Exhibits]
