"""Planting markers in a cohort, and searching for them and for patients' rows wherever a project publishes."""

import base64
import io
import re
import subprocess

import numpy as np
import pandas as pd

PASSWORD = "marker-" + "pw-3f9c1"
# In two parts, or a project that holds this file would seem to leak.
TEXT = "zq" + "marker"
HIGHEST, LOWEST = 864_297_531.25, -735_918_264.75
# The same for everyone, or a hash of a whole data set.
_HARMLESS = ("params.checked", "fingerprint.txt")


def with_markers(table):
    """Add what must never come out: ids, free text, sites, a ward of three patients, and two extreme values."""
    rows = np.arange(len(table))
    assay = np.random.default_rng(0).normal(5e8, 5e7, len(table)).round(2)
    assay[:2] = HIGHEST, LOWEST
    return table.assign(
        record=[f"{TEXT}-record-{row}" for row in rows],
        note=[f"{TEXT} note {row}" for row in rows],
        ward=np.where(rows < 3, f"{TEXT}-ward", np.where(rows % 2, "north", "south")),
        site=[f"{TEXT}-site-{row % 3}" for row in rows],
        assay=assay,
    )


def _spellings(number):
    number = abs(number)
    texts = [f"{number:.0f}"[:-1], f"{number:,.0f}"[:-1], *(f"{number:.{digits}e}" for digits in range(2, 8))]
    return [text.encode() for text in texts]


MARKERS = {
    "a password": [PASSWORD.encode()],
    "a patient's text": [TEXT.encode()],
    "a patient's value": [*_spellings(HIGHEST), *_spellings(LOWEST)],
}


class Secrets:
    """What the runs that it has seen left in data/ and models/, whatever dvc.yaml says of those files."""

    def __init__(self, *passwords):
        self.markers = MARKERS | {"a password": [*MARKERS["a password"], *map(str.encode, passwords)]}
        self.files, self.ids, self.columns = {}, set(), {}

    def learn(self, project):
        for file in (*project.folder.glob("data/**/*"), *project.folder.glob("models/**/*")):
            if file.is_file() and file.name not in _HARMLESS:
                self.files[file.read_bytes()] = name = file.relative_to(project.folder).as_posix()
                if file.suffix == ".parquet" and name.startswith(("data/icu", "data/leak")):
                    self._learn_rows(name, pd.read_parquet(file))

    def _learn_rows(self, name, table):
        for _, ids in table.filter(["stay_id", "subject_id"]).select_dtypes("integer").items():
            self.ids |= set(ids[ids > 1e6])
        for column, values in table.select_dtypes("float").items():
            # To the decimals of metrics/. Rounder numbers turn up anywhere.
            telling = set(values.dropna().round(4)) - set(values.dropna().round(2))
            if len(telling) >= 50:
                self.columns[f"{name}:{column}", len(self.columns)] = telling

    def found_in(self, places):
        """`places` maps a name to its bytes. Returns {what was found: its first place}."""
        return {kind: place for place, content in reversed(places.items()) for kind in self._kinds(content)}

    def _kinds(self, content):
        for embedded in re.findall(rb"base64,([\w+/]+=*)", content):
            yield from self._kinds(base64.b64decode(embedded + b"=="))
        lower = content.lower()
        yield from (kind for kind, spellings in self.markers.items() if any(text in lower for text in spellings))
        if content in self.files:
            yield self.files[content]
        if content.startswith(b"PAR1") or content[8:10] == b'{"':
            yield "a Parquet or safetensors file"
        numbers = {round(float(number), 4) for number in set(re.findall(rb"(?<![\w.])-?\d+(?:\.\d+)?(?!\w)", content))}
        if not numbers.isdisjoint(self.ids):
            yield "a patient's id"
        for (name, _), values in self.columns.items():
            if len(values & numbers) > 0.8 * len(values):
                yield f"each patient's {name}"


def published(project, *folders):
    """Every object in the project's git, reachable or not; its report; its logs; and every file in the folders."""
    command = ["git", "cat-file", "--batch-all-objects", "--batch"]
    objects = io.BytesIO(subprocess.run(command, cwd=project.folder, capture_output=True, check=True).stdout)
    places = {f"the output of {command}": output.encode() for command, output in project.log.items()}
    while header := objects.readline().split():
        places[f"git {header[1].decode()} {header[0].decode()}"] = objects.read(int(header[2]) + 1)[:-1]
    for folder in (*folders, project.folder / "report", project.folder / "dvc_plots"):
        places |= {str(file): file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    return places
