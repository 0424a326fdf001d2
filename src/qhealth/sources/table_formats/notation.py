"""How numbers and missing values are written, in any country."""

import pandas as pd

MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "<na>", "na_na", "?", ".")
# Only among numbers is a dash a missing value: elsewhere it can mean a negative test.
NO_NUMBER = sorted({*MISSING, *map(str.upper, MISSING), "NaN", "-"})

WITH_MARK = {
    ".": r"[+-]?(([0-9]+|[1-9][0-9]{0,2}(,[0-9]{3})+)(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?",
    ",": r"[+-]?(([0-9]+|[1-9][0-9]{0,2}(\.[0-9]{3})+)(,[0-9]*)?|,[0-9]+)([eE][+-]?[0-9]+)?",
}


def shows_mark(text: pd.Series, mark: str) -> pd.Series:
    """Which cells are numbers with this decimal mark, and with the other are not."""
    return text.str.fullmatch(WITH_MARK[mark]) & ~text.str.fullmatch(WITH_MARK["," if mark == "." else "."])


def presumed_marks(delimiter: str) -> set[str]:
    """Between commas, a point is a decimal point unless the file shows otherwise."""
    return {"."} if delimiter == "," else set()
