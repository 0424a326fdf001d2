"""Meteocat and Idescat."""

import json
import re
import zipfile
import zlib
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from qhealth.errors import InputError
from qhealth.progress import track
from qhealth.sources.fetch.choice import Choice
from qhealth.sources.fetch.client import Key, Request, TryAgainError, excerpt
from qhealth.sources.fetch.downloads import Downloads, sha256
from qhealth.sources.heat import idescat, meteocat
from qhealth.sources.heat.published import read_json, read_text

PAGE_ROWS = 50_000
# A station's 75 years are about 1 MB.
_MAX_UNPACKED_BYTES = 1024 << 20

_CADTEP = (
    "https://static-m.meteo.cat/content/climatologia/series-climatiques/series-climatiques-baic-diaries-des-de-1950.zip"
)
_PORTAL = "https://analisi.transparenciacatalunya.cat/resource"
_PORTAL_KEY = Key("SOCRATA_APP_TOKEN", "X-App-Token", in_header=True)
_DAILY_FIELDS = "codi_estacio,data_lectura,codi_variable,valor,estat"
_IDESCAT = "https://api.idescat.cat/taules/v2"
_CODE_LIST = Request("https://www.idescat.cat/codis/", {"id": 50, "n": 10, "lang": "es", "f": "ssv"})
# The first table that has a year gives it: the municipal register in two periods, then the yearly census.
_PEOPLE_TABLES = ("pmh/1180/8078", "pmh/1180/1063", "censph/10/5975")
_EMPLOYMENT_TABLES = ("afi/10602/11111",)


def fetch_cadtep(downloads: Downloads, _: Choice) -> None:
    request = Request(_CADTEP, static=True)
    path = downloads.get("meteocat/.cadtep.zip", request, _check_archive)
    # The checksum is in each series' address, so that a new archive replaces them.
    source = f"{downloads.client.url(request)}#sha256={sha256(path)}"
    with zipfile.ZipFile(path) as archive:
        for name, member in _series(archive).items():
            downloads.save(f"meteocat/cadtep/{name}", source, partial(_unpack, archive, member))


def fetch_xema(downloads: Downloads, choice: Choice) -> None:
    stations = Request(f"{_PORTAL}/yqwd-vj5e.csv", {"$limit": PAGE_ROWS}, _PORTAL_KEY)
    downloads.get("meteocat/xema_stations.csv", stations, meteocat.read_stations, choice.years[-1])
    for year in track(choice.years, "Years", len(choice.years)):
        where = (
            f"codi_variable in ({','.join(meteocat.XEMA_CODES)}) "
            f"and data_lectura >= '{year}-01-01T00:00:00' and data_lectura < '{year + 1}-01-01T00:00:00'"
        )
        request = Request(f"{_PORTAL}/7bvh-jvq2.csv", {"$select": _DAILY_FIELDS, "$where": where}, _PORTAL_KEY)
        try:
            write = partial(_write_pages, downloads, request)
            downloads.save(f"meteocat/xema_daily_{year}.csv", downloads.client.url(request), write, year)
        except _NoRowsError:
            downloads.notes.append(f"XEMA has no daily values for {year}.")


def fetch_idescat(downloads: Downloads, choice: Choice) -> None:
    downloads.get("idescat/codes.csv", _CODE_LIST, idescat.read_code_list)
    municipalities = Request(f"{_IDESCAT}/pmh/446/477/mun/data", {"SEX": "TOTAL", "_LAST_": 1})
    downloads.get("idescat/municipalities.json", municipalities, _check_dataset)
    for subject, tables in (("population", _PEOPLE_TABLES), ("employment", _EMPLOYMENT_TABLES)):
        by_year: dict[int, Request] = {}
        for table in tables:
            if not by_year.keys() >= set(choice.years):
                by_year = _yearly_requests(downloads, table) | by_year
        for year in track(choice.years, f"Years of {subject}", len(choice.years)):
            if year in by_year:
                downloads.get(f"idescat/{subject}_{year}.json", by_year[year], _check_dataset)
        if absent := [str(year) for year in choice.years if year not in by_year]:
            downloads.notes.append(f"Idescat has no {subject} by comarca for {', '.join(absent)}.")


class _NoRowsError(Exception):
    pass


def _write_pages(downloads: Downloads, request: Request, draft: Path) -> None:
    """Count first: the portal may answer a costly query with too few rows, and no error."""
    counting = replace(request, query={**request.query, "$select": "count(*)"})
    if not (total := int(downloads.peek(counting, _check_count).split()[1].strip(b'"'))):
        raise _NoRowsError
    pages = []
    for offset in track(range(0, total, PAGE_ROWS), f"{draft.name}, pages", -(-total // PAGE_ROWS)):
        page = replace(request, query={**request.query, "$order": ":id", "$limit": PAGE_ROWS, "$offset": offset})
        lines = downloads.peek(page, partial(_check_page, min(PAGE_ROWS, total - offset))).splitlines()
        pages.append(b"\n".join(lines[1:] if offset else lines) + b"\n")
    draft.write_bytes(b"".join(pages))
    meteocat.read_daily(draft)


def _check_count(draft: Path) -> None:
    if not re.fullmatch(r'"?count\w*"?\s+"?\d+"?\s*', text := read_text(draft), re.IGNORECASE):
        raise TryAgainError(f"the portal answered a count with {excerpt(text)}")


def _check_page(expected_rows: int, draft: Path) -> None:
    header, *rows = read_text(draft).splitlines()
    if header.replace('"', "") != _DAILY_FIELDS:
        raise InputError(f"the portal answered {excerpt(header + ' '.join(rows[:5]))}")
    if len(rows) != expected_rows:
        raise TryAgainError(f"a page came with {len(rows):,} rows, not {expected_rows:,}")


def _yearly_requests(downloads: Downloads, table: str) -> dict[int, Request]:
    """One a year, which keeps a reply under Idescat's limit of 20,000 cells."""
    address = f"{_IDESCAT}/{table}/com"
    dimensions = json.loads(downloads.peek(Request(address), _check_metadata))["dimension"]
    time = next(name for name in dimensions if name.upper() in idescat.TIME_DIMENSIONS)
    periods: dict[int, list[str]] = {}
    for period in idescat.categories(dimensions[time]):
        if year := re.search(r"(19|20)\d\d", period):
            periods.setdefault(int(year[0]), []).append(period)
    return {year: Request(f"{address}/data", {time: ",".join(codes)}) for year, codes in periods.items()}


def _check_metadata(draft: Path) -> None:
    reply = read_json(draft)
    dimensions = reply.get("dimension", {}) if isinstance(reply, dict) else {}
    if not {name.upper() for name in dimensions} & set(idescat.TIME_DIMENSIONS):
        raise InputError(f"Idescat answered {excerpt(read_text(draft))}")


def _check_dataset(draft: Path) -> None:
    _check_metadata(draft)
    idescat.read_dataset(draft)


def _series(archive: zipfile.ZipFile) -> dict[str, str]:
    names = {PurePosixPath(member).name: member for member in sorted(archive.namelist())}
    return {name: member for name, member in names.items() if re.fullmatch(r"baic\d+d\.txt", name)}


def _unpack(archive: zipfile.ZipFile, member: str, draft: Path) -> None:
    draft.write_bytes(archive.read(member))


def _check_archive(draft: Path) -> None:
    try:
        with zipfile.ZipFile(draft) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise InputError(f"the archive unpacks to over {_MAX_UNPACKED_BYTES >> 20:,} MB, which is the limit.")
            if archive.testzip():
                raise TryAgainError("the archive is damaged")
            if not _series(archive):
                raise InputError("the archive has no daily series (baic*d.txt).")
    except (zipfile.BadZipFile, zlib.error) as error:
        raise TryAgainError("the archive is damaged") from error
