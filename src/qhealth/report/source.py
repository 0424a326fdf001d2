"""Where a result's data came from, and what a reader must be told about it."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd


class Mark(NamedTuple):
    word: str
    label: str
    meaning: str


_MADE_UP = (
    Mark("simulated", "SIMULATED DATA", "A program made up these data. The results say nothing about real people."),
    Mark(
        "reconstructed",
        "RECONSTRUCTED DATA",
        "These rows were rebuilt from a paper's published counts. They are not the real patients, and can neither "
        "confirm nor refute a result on those.",
    ),
)
_SYNTHESISED = Mark(
    "synthesised",
    "SYNTHESISED TARGET",
    "The weekly counts were synthesised from yearly totals and the models' own inputs, so skill is partly circular.",
)
_NAMES = {
    "mimic": "MIMIC-IV",
    "challenge2012": "PhysioNet Challenge 2012",
    "table": "the user's own table",
    "files": "publishers' or the user's own files",
    "nyc": "New York City's daily series",
    "published (reconstructed)": "reconstructed from published counts",
}


@dataclass(frozen=True)
class Source:
    """`key` is the `source` of a metrics file, and `target` the heat study's."""

    key: str
    target: str = ""

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Source:
        return cls(" and ".join(rows["source"].unique()), " and ".join(rows.get("target", pd.Series()).unique()))

    @property
    def name(self) -> str:
        return _NAMES.get(self.key, self.key)

    @property
    def made_up(self) -> list[Mark]:
        return [mark for mark in _MADE_UP if mark.word in self.key]

    @property
    def marks(self) -> list[Mark]:
        return self.made_up + [_SYNTHESISED] * (_SYNTHESISED.word in self.target)
