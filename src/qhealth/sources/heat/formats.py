"""Which format a file is in, judged by how it starts."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from qhealth.errors import InputError
from qhealth.sources.heat.ine import RECORD
from qhealth.sources.heat.published import UnusableFileError, read_json_text, read_text
from qhealth.sources.heat.tables import EVENTS, LAYOUTS, OBSERVED, Country, Layout
from qhealth.sources.table_formats.names import ROWS_TO_FIND_HEADER_IN, key
from qhealth.sources.table_formats.origin import Origin
from qhealth.sources.table_formats.workbook import first_rows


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
_INE_TABLE = (
    "is one of INE's published tables, none of which has a row for heat. Give its microdata, or a table of events."
)
_INE_TITLE = "Encuesta de morbilidad hospitalaria"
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
    ({"sexo", "provincias", "total"}, _INE_TABLE),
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
_WORKBOOKS = (".xlsx", ".xlsm", ".ods")


def recognise(path: Path) -> Sequence[Format | Layout]:
    """A publisher's format, or each tidy layout that the file holds. Any other file is refused with the reason."""
    suffix = path.suffix.lower()
    if suffix == ".xls":
        raise UnusableFileError(path, "is an .xls file, which is not read. Save it as .xlsx, or as CSV UTF-8.")
    if suffix not in (".parquet", *_WORKBOOKS):
        return _of_text(path)
    try:
        rows = first_rows(Origin.of(path)) if suffix in _WORKBOOKS else [pyarrow.parquet.read_schema(path).names]
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{path} cannot be read as a table: {error}") from error
    if rows and rows[0] and rows[0][0].startswith(_INE_TITLE):
        raise UnusableFileError(path, _INE_TABLE)
    forms = _of_headers(path, rows)
    # The other readers count on the publisher's own text, and most on its file name too.
    if isinstance(forms[0], Format) and forms[0] is not Format.CDC_EXPORT:
        raise InputError(f"{path} is a publisher's file that was saved in another format. Give it as it came.")
    return forms


def _of_text(path: Path) -> Sequence[Format | Layout]:
    head = read_text(path, 1 << 15)
    if head.startswith("Latitude:") or "\nyear,yday," in head:
        return [Format.DAYMET]
    if not head.strip():
        raise UnusableFileError(path, "is empty.")
    if "\0" in head:
        raise UnusableFileError(path, "is not UTF-8 text. Unpack an archive; save a table as CSV UTF-8.")
    if head.lstrip()[0] in "[{":
        # A reply's keys come in any order.
        text = read_json_text(path)
        if found := next((form for start, form in _JSON_STARTS if re.match(start, text, re.DOTALL)), None):
            return [found]
    lines = head.splitlines()[:ROWS_TO_FIND_HEADER_IN]
    if RECORD.fullmatch(lines[0]):
        return [Format.INE_MICRODATA]
    if re.fullmatch(r"\d{5}[\w .]{30,}", lines[0]):
        raise UnusableFileError(path, "has fixed-width records, but not INE's layout of 54 characters, the one known.")
    return _of_headers(path, [re.split(r"[,;\t|]", line.replace('"', "")) for line in lines])


def _of_headers(path: Path, rows: list[list[str]]) -> Sequence[Format | Layout]:
    """Any of the rows may be a header."""
    headers = [set(map(key, row)) for row in rows]
    for names, verdict in _HEADERS:
        if any(names <= header for header in headers):
            if isinstance(verdict, str):
                raise UnusableFileError(path, verdict)
            return [verdict]
    whole: list[Layout] = []
    for header in headers:
        held = [layout for layout in LAYOUTS if _share_held(layout, header) == 1]
        # Beside a table of areas, `events` is not a region's total.
        whole += [layout for layout in held if layout is not EVENTS or len(held) == 1]
    if whole:
        return list(dict.fromkeys(whole))

    # The nearest layout's reader will name the columns that are missing.
    shares = {layout: max((_share_held(layout, header) for header in headers), default=0) for layout in LAYOUTS}
    if not any(shares.values()):
        raise UnusableFileError(
            path,
            "is in no publisher's format that is known, and has the columns of no tidy table: "
            + "; ".join(f"{one.name} starts {', '.join((*one.keys, one.values[0].name))}" for one in LAYOUTS)
            + ".",
        )
    return [max(shares, key=shares.__getitem__)]


def _share_held(layout: Layout, header: set[str]) -> float:
    """Of the layout's required columns. It takes a column of values, and one more, to count at all."""
    if layout is OBSERVED and "week_start" in header:
        header = header | {"date"}
    values = {column.name for column in layout.values}
    held = header & {*layout.keys, *values}
    return len(held) / (len(layout.keys) + len(values)) if held & values and len(held) > 1 else 0
