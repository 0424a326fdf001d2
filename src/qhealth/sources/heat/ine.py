"""Microdata of INE's hospital morbidity survey, in the layout of 54 characters that it had until 2014."""

import re
from collections import Counter
from pathlib import Path

import pandas as pd

from qhealth.errors import InputError
from qhealth.sources.heat.geography import PROVINCES
from qhealth.sources.heat.published import read_text
from qhealth.sources.heat.tables import COUNTED_MONTHS, EVENTS

# Number, hospital's province and sex; province of residence; kind of admission; discharge as YYMMDD; main diagnosis;
# reason, age, stay and weight; and a filler, which editors trim.
RECORD = re.compile(
    r"[\d ]{10}\d(?P<province>[\d ]\d)\d(?P<year>\d\d)(?:0[1-9]|1[0-2])[0-3]\d(?P<diagnosis>[\w ]{4})[\d .,]{22}.{0,8}"
)
# Effects of heat and light, in ICD-9 and ICD-10.
_HEAT = ("992", "T67")


def read_microdata(path: Path) -> pd.DataFrame:
    """Discharges whose main diagnosis is heat, by Catalan province of residence and year, unweighted.

    A province with records, but none of heat, has zero. One with no record at all has no row.
    """
    counts: Counter[tuple[str, str]] = Counter()
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if record := RECORD.fullmatch(line):
            counts[record["province"].replace(" ", "0"), record["year"]] += record["diagnosis"].startswith(_HEAT)
        elif line.strip(" \x1a"):
            # The record stays out of the message: it is a patient's.
            raise InputError(f"{path}, line {number}: not a record of 54 characters in INE's layout.")
    first, last = COUNTED_MONTHS["catalonia"]
    # The survey began in 1977.
    rows = [
        (province, int(year) + (1900 if int(year) >= 77 else 2000), events, first, last)
        for (province, year), events in counts.items()
        if province in PROVINCES
    ]
    return EVENTS.typed(pd.DataFrame(sorted(rows), columns=list(EVENTS.types)))
