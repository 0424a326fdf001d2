"""Which format a file is in, judged by how it starts."""

import re
from enum import Enum, auto
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from qhealth.errors import InputError
from qhealth.sources.heat.ine import RECORD
from qhealth.sources.heat.published import UnusableFileError, read_json_text, read_text
from qhealth.sources.heat.tables import LAYOUTS, Country, Layout


class Format(Enum):
    CDC_EXPORT = auto()
    CDC_REPLY = auto()
    DAYMET = auto()
    CENSUS_ESTIMATES = auto()
    CENSUS_PROFILE = auto()
    CENSUS_REPLY = auto()
    CENSUS_CENTRES = auto()
    CADTEP = auto()
    XEMA_STATIONS = auto()
    XEMA_DAILY = auto()
    IDESCAT_CODES = auto()
    IDESCAT_DATASET = auto()
    INE_MICRODATA = auto()

    @property
    def country(self) -> Country:
        return "us" if self.name.startswith(("CDC", "DAYMET", "CENSUS")) else "catalonia"


_FIVE_YEAR_BANDS = "is a Census file without the count from age 18. Give the cc-est*-agesex file of each state."
# Columns that one header has, and the format that they mark or the reason why it is of no use. The first match holds.
_HEADERS: tuple[tuple[set[str], Format | str], ...] = (
    ({"statefips", "year", "value"}, Format.CDC_EXPORT),
    ({"popestimate", "age18plus_tot"}, Format.CENSUS_ESTIMATES),
    ({"geo_id", "dp03_0032e"}, Format.CENSUS_PROFILE),
    ({"statefp", "countyfp", "latitude"}, Format.CENSUS_CENTRES),
    ({"any", "mes", "dia"}, Format.CADTEP),
    ({"codi_estacio", "data_lectura"}, Format.XEMA_DAILY),
    ({"codi_estacio", "codi_comarca"}, Format.XEMA_STATIONS),
    ({"nivell", "codi", "nom"}, Format.IDESCAT_CODES),
    ({"sumlev", "state", "county"}, _FIVE_YEAR_BANDS),
    ({"geo_id", "name"}, "is a Census table other than DP03, which gives employment by industry."),
    ({"codi_variable", "nom_variable"}, "is XEMA's list of variables, which holds no weather."),
    (
        {"sexe", "edat", "valor"},
        "is an open-data table of Idescat's, which has no comarca codes or single years of age. "
        "`qhealth fetch idescat` gets the tables that do.",
    ),
    (
        {"sexo", "provincias", "total"},
        "is one of INE's published tables, none of which has a row for heat. Give its microdata, or a table of events.",
    ),
    (
        {"end_date", "heat_ed_visit_count"},
        "is New York's daily series, which has no county or daily minimum. It serves to check the target synthesis.",
    ),
)
_JSON_STARTS = (
    (r'\s*\[\s*\[\s*"', Format.CENSUS_REPLY),
    (r'\s*\{.*"(tableResult|tableReturnType|legendResult)"', Format.CDC_REPLY),
    (r'\s*\{.*"class"\s*:\s*"dataset"', Format.IDESCAT_DATASET),
)
_WORKBOOK = (
    "is a workbook, which is not read. Save a table of your own as CSV UTF-8; INE's workbooks have no row for heat."
)


def recognise(path: Path) -> Format | Layout:
    """A publisher's format or a tidy layout. Any other file is refused with the reason."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise UnusableFileError(path, _WORKBOOK)
    if path.suffix.lower() == ".parquet":
        try:
            return _tidy_layout(path, [_names(",".join(pyarrow.parquet.read_schema(path).names))])
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"{path} cannot be read as Parquet: {error}") from error

    head = read_text(path, 1 << 15)
    if head.startswith("Latitude:") or "\nyear,yday," in head:
        return Format.DAYMET
    if not head.strip():
        raise UnusableFileError(path, "is empty.")
    if "\0" in head:
        raise UnusableFileError(path, "is not UTF-8 text. Unpack an archive; save a table as CSV UTF-8.")
    if head.lstrip()[0] in "[{":
        # A reply's keys come in any order.
        text = read_json_text(path)
        if found := next((form for start, form in _JSON_STARTS if re.match(start, text, re.DOTALL)), None):
            return found
    lines = head.splitlines()[:50]
    if RECORD.fullmatch(lines[0]):
        return Format.INE_MICRODATA
    if re.fullmatch(r"\d{5}[\w .]{30,}", lines[0]):
        raise UnusableFileError(path, "has fixed-width records, but not INE's layout of 54 characters, the one known.")
    headers = [_names(line) for line in lines]
    for names, verdict in _HEADERS:
        if any(names <= header for header in headers):
            if isinstance(verdict, str):
                raise UnusableFileError(path, verdict)
            return verdict
    return _tidy_layout(path, headers)


def _names(line: str) -> set[str]:
    return {re.sub(r"[\s_\-]+", "_", name.strip().strip('"').strip()) for name in re.split(r"[,;\t|]", line.lower())}


def _tidy_layout(path: Path, headers: list[set[str]]) -> Layout:
    """The nearest layout that has a column of values here. Its reader then names any column that is missing."""
    headers = [header | {"date"} if "week_start" in header else header for header in headers]
    matches = [
        (len(header & required) / len(required), layout)
        for layout in LAYOUTS
        for required in [{*layout.keys, *(column.name for column in layout.values)}]
        for header in headers
        if header & (required - set(layout.keys)) and len(header & required) > 1
    ]
    if not matches:
        raise UnusableFileError(
            path,
            "is in no publisher's format that is known, and has the columns of no tidy table: "
            + "; ".join(f"{one.name} starts {', '.join((*one.keys, one.values[0].name))}" for one in LAYOUTS)
            + ".",
        )
    return max(matches, key=lambda match: match[0])[1]
