"""`qhealth fetch` against a loopback server. No test here can reach another address."""

import gzip
import hashlib
import io
import json
import logging
import re
import socket
import traceback
import zipfile
from datetime import UTC, datetime

import numpy as np
import pytest
import typer
from support import heat_files as made
from support.loopback import Reply, serve
from typer.testing import CliRunner

from qhealth.cli.fetch import fetch as fetch_command
from qhealth.errors import InputError
from qhealth.sources.fetch import catalonia, client
from qhealth.sources.fetch.choice import Choice, parse_states, parse_years
from qhealth.sources.fetch.services import fetch_service
from qhealth.sources.heat.listing import list_files
from qhealth.sources.heat.load import load_heat
from qhealth.sources.simulated_label import SIMULATED_LABEL

KEY = "made-up+key/0123456789"
NYC = "END_DATE,MAX_DAILY_TEMP,HEAT_ED_VISIT_COUNT\n2020-07-01,90,3\n"
CDC = made.cdc_reply(("06", "2020", "800", "0"))
OUTCOMES = "RecordID,In-hospital_death\n1,0\n"
ARCHIVE = gzip.compress(np.random.default_rng(0).bytes(200_000))


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """The only address that resolves. Keys and proxies of whoever runs the tests are not used."""
    for variable in ("CDC_TRACKING_TOKEN", "CENSUS_API_KEY", "SOCRATA_APP_TOKEN"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("no_proxy", "*")
    with serve() as server:

        def only_the_server(host, port, *_, **__):
            if (host, port) != server.server_address:
                pytest.fail(f"A test tried to reach {host}:{port}.")
            return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", server.server_address)]

        monkeypatch.setattr(socket, "getaddrinfo", only_the_server)
        yield server


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(client, "sleep", waits.append)
    return waits


@pytest.fixture
def fetch(server, tmp_path):
    def fetch(service, years=range(2020, 2021), refresh=False, timeout_seconds=30):
        options = {"base_url": server.url, "timeout_seconds": timeout_seconds, "refresh": refresh}
        return fetch_service(service, tmp_path, Choice(years, ("06",)), **options)

    return fetch


def record(folder):
    return [json.loads(line) for line in (folder / "DOWNLOADS.jsonl").read_text().splitlines()]


def challenge(archive):
    """Set a comes as `archive` says, and everything else whole."""
    return lambda seen: OUTCOMES if "Outcomes" in seen.path else archive(seen) if "set-a" in seen.path else ARCHIVE


def test_the_command_records_each_file_and_does_not_fetch_it_twice(server, tmp_path):
    app = typer.Typer()
    app.command()(fetch_command)
    server.script(CDC)
    arguments = ["cdc", str(tmp_path), "--years", "2019-2020", "--outcome", "emergency", "--base-url", server.url]
    outputs = [CliRunner().invoke(app, [*arguments, *more]).output for more in ([], [], ["--refresh"])]
    assert [output.split(": ")[-1][:12] for output in outputs] == ["1 downloaded", "0 downloaded", "1 downloaded"]
    assert [seen.path for seen in server.seen] == ["/apigateway/api/v1/getCoreHolder/438/1/all/all/1/2019,2020/0/0"] * 2
    entry = record(tmp_path)[0]
    assert (entry["url"], entry["sha256"]) == (
        server.url + server.seen[0].path,
        hashlib.sha256(CDC.encode()).hexdigest(),
    )
    assert load_heat([tmp_path], "us", "emergency").events["events"].tolist() == [800]


def test_a_year_that_has_not_ended_is_fetched_again(server, fetch):
    server.script(CDC)
    year = datetime.now(UTC).year
    assert [len(fetch("cdc", range(year, year + 1)).fetched) for _ in range(2)] == [1, 1]


def test_a_file_from_another_address_is_replaced(server, fetch):
    server.script(NYC)
    fetch("nyc")
    server.url += "/mirror"
    assert [len(fetch("nyc").fetched) for _ in range(2)] == [1, 0]


def test_real_files_are_not_mixed_with_simulated_ones(fetch, tmp_path):
    (tmp_path / SIMULATED_LABEL).touch()
    with pytest.raises(InputError, match="holds simulated data"):
        fetch("nyc")


def test_a_file_that_the_user_changed_is_not_overwritten(server, fetch):
    server.script(NYC)
    (path,) = fetch("nyc").fetched
    path.write_text("mine")
    with pytest.raises(InputError, match="was changed"):
        fetch("nyc", refresh=True)
    assert path.read_text() == "mine"


def test_a_failed_refresh_keeps_the_file_and_a_torn_record_is_survived(server, fetch, tmp_path):
    server.script(NYC, Reply(status=404), NYC + "2020-07-02,90,4\n")
    (path,) = fetch("nyc").fetched
    with pytest.raises(InputError, match="HTTP 404"):
        fetch("nyc", refresh=True)
    assert path.read_text() == NYC
    with (tmp_path / "DOWNLOADS.jsonl").open("a") as file:
        file.write('{"file": "ny')
    assert fetch("nyc", refresh=True).fetched == fetch("nyc").kept == [path]


def test_passing_failures_are_retried_after_longer_and_longer_waits(server, fetch, waits):
    throttled = Reply(status=429, headers={"Retry-After": "11"})
    server.script(Reply(status=503), Reply(CDC, cut_at=9), throttled, '{"code": 429}', "", CDC)
    assert fetch("cdc").fetched[0].read_text() == CDC
    assert waits == [2, 4, 11, 30, 32]


def test_a_silent_server_times_out(server, fetch, tmp_path):
    server.script(Reply(silent=True))
    with pytest.raises(InputError, match="no answer in time, 6 times"):
        fetch("nyc", timeout_seconds=0.02)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("changed", [False, True])
def test_an_interrupted_file_stays_hidden_and_is_resumed_unless_it_changed(server, fetch, tmp_path, changed):
    cut = [Reply(ARCHIVE, headers={"ETag": '"1"'}, cut_at=140_000)]
    server.answer = challenge(lambda _: cut.pop() if cut else Reply(status=503))
    with pytest.raises(InputError, match="HTTP 503"):
        fetch("challenge2012")
    assert [path.name for path in list_files([tmp_path])] == ["Outcomes-a.txt"]

    whole = gzip.compress(b"new") if changed else ARCHIVE

    def rest(seen):
        start = int(re.fullmatch(r"bytes=(\d+)-", seen.headers["Range"])[1])
        assert start > 100_000
        assert seen.headers["If-Range"] == '"1"'
        headers = {"Content-Range": f"bytes {start}-{len(whole) - 1}/{len(whole)}"}
        return whole if changed else Reply(whole[start:], 206, headers)

    server.answer = challenge(rest)
    assert len(fetch("challenge2012").fetched) == 5
    assert (tmp_path / "set-a.tar.gz").read_bytes() == whole
    assert not (tmp_path / ".partial").exists()


@pytest.mark.parametrize("status", [206, 416])
def test_a_file_that_the_server_cannot_resume_starts_again(server, fetch, tmp_path, status):
    elsewhere = Reply(ARCHIVE[9:], status, {"Content-Range": f"bytes 9-{len(ARCHIVE) - 1}/{len(ARCHIVE)}"})
    replies = [ARCHIVE, elsewhere, Reply(ARCHIVE, headers={"ETag": '"1"'}, cut_at=140_000)]
    server.answer = challenge(lambda _: replies.pop())
    fetch("challenge2012")
    assert ["Range" in seen.headers for seen in server.seen if "set-a" in seen.path] == [False, True, False]
    assert (tmp_path / "set-a.tar.gz").read_bytes() == ARCHIVE


@pytest.mark.parametrize(
    ("service", "body", "message"),
    [
        ("cdc", '{"tableResult": []}', "no rows"),
        ("cdc", '{"code": 400, "message": "Invalid measure"}', "Invalid measure"),
        ("cdc", '{"code": 429}', "throttling"),
        ("acs", "<html><title>Invalid Key</title></html>", "web page.*Invalid Key"),
        ("acs", '{"error": "no"}', "not a list of rows"),
        ("daymet", made.daymet([2019, 2020]), "Daymet sent 2019 to 2020"),
        ("daymet", made.daymet([2020], days=200), "365 days"),
        ("idescat", '{"class": "error", "label": "Too many cells"}', "Too many cells"),
        ("xema", "[]", "answered a count"),
        ("cadtep", "PK and no more", "damaged"),
        ("challenge2012", ARCHIVE[:-9], "damaged"),
        ("mimic-demo", "another table", "checksum"),
    ],
    ids=lambda value: value[:16] if isinstance(value, str) else "bytes",
)
def test_a_failure_sent_as_http_200_leaves_no_file(server, fetch, tmp_path, monkeypatch, service, body, message):
    monkeypatch.setenv("CENSUS_API_KEY", KEY)
    first = {"CenPop": made.CENTRES, "codis": made.CODE_LIST, "yqwd": made.XEMA_STATIONS, "Outcomes": OUTCOMES}
    first["SHA256"] = f"{'0' * 64} hosp/patients.csv.gz\n"
    server.answer = lambda seen: next((text for part, text in first.items() if part in seen.path), body)
    with pytest.raises(InputError, match=message):
        fetch(service)
    kept = [path for path in tmp_path.rglob("*") if path.is_file() and path.name != "DOWNLOADS.jsonl"]
    assert {path.read_bytes() for path in kept} <= {text.encode() for text in first.values()}


def test_a_key_is_sent_and_appears_nowhere_else(server, fetch, tmp_path, monkeypatch, caplog, capsys):
    monkeypatch.setenv("CDC_TRACKING_TOKEN", KEY)
    caplog.set_level(logging.DEBUG)
    echo = made.cdc_reply(("06", "2020", "800", "0"), request=KEY)
    server.script(Reply(CDC, cut_at=5), Reply(f"bad token {KEY}", 400), echo)
    with pytest.raises(InputError, match="HTTP 400 bad token") as refusal:
        fetch("cdc")
    fetch("cdc")
    assert {seen.query["apiToken"] for seen in server.seen} == {KEY}
    assert "apiToken=KEY" in caplog.text
    written = [path.read_text() for path in tmp_path.rglob("*.*")]
    assert "0123456789" not in "".join(
        [*traceback.format_exception(refusal.value), caplog.text, *capsys.readouterr(), *written]
    )


def test_a_key_is_required_by_the_census_and_follows_no_redirect(server, fetch, monkeypatch):
    with pytest.raises(InputError, match="Set CENSUS_API_KEY"):
        fetch("acs")
    monkeypatch.setenv("CENSUS_API_KEY", KEY)
    server.script(Reply(status=302, headers={"Location": "/invalid_key.html"}))
    with pytest.raises(InputError, match="key in CENSUS_API_KEY is not valid"):
        fetch("acs")
    assert len(server.seen) == 1


def test_the_us_sources_load_as_downloaded(server, fetch, tmp_path, monkeypatch):
    def answer(seen):
        if "single-pixel" in seen.path:
            off_grid = seen.query["lat"] == "38.5"
            return Reply('{"message": "off"}', 400) if off_grid else made.daymet(seen.query["years"].split(","))
        if "acs5" in seen.path:
            return made.profile_reply() if "/2019/" in seen.path else Reply(status=404)
        codes = range(1, 13 if "est2019" in seen.path else 7)
        return made.CENTRES if "CenPop" in seen.path else made.estimates(codes, "06", "001").encode("latin-1")

    monkeypatch.setenv("CENSUS_API_KEY", KEY)
    server.answer = answer
    notes = [note for service in ("daymet", "census", "acs") for note in fetch(service, range(2019, 2021)).notes]
    assert notes == [
        "Daymet has no pixel for the centres of counties 06003.",
        "There is no five-year table DP03 for 2020.",
    ]
    tables = load_heat([tmp_path], "us")
    assert [len(table) for table in (tables.climate, tables.population, tables.employment)] == [730, 15, 1]
    assert tables.notes == ("No file gives events.",)


def test_xema_is_paged_and_a_short_page_is_asked_for_again(server, fetch, tmp_path, monkeypatch):
    rows = [f"A1,2020-07-{day:02}T00:00:00.000,1001,{20 + day},Representatiu\n" for day in range(1, 6)]
    losses = [2]

    def answer(seen):
        if "yqwd" in seen.path:
            return made.XEMA_STATIONS
        if seen.query["$select"] == "count(*)":
            total = len(rows) if ">= '2020" in seen.query["$where"] else 0
            return f'"count"\n"{total}"\n'
        start = int(seen.query["$offset"])
        if start in losses:
            losses.clear()
            return made.XEMA_HEADER
        return made.XEMA_HEADER + "".join(rows[start : start + int(seen.query["$limit"])])

    monkeypatch.setattr(catalonia, "PAGE_ROWS", 2)
    monkeypatch.setenv("SOCRATA_APP_TOKEN", KEY)
    server.answer = answer
    assert fetch("xema", range(2020, 2022)).notes == ["XEMA has no daily values for 2021."]
    assert [seen.query["$offset"] for seen in server.seen if "$offset" in seen.query] == ["0", "2", "2", "4"]
    assert {seen.headers["X-App-Token"] for seen in server.seen} == {KEY}
    assert load_heat([tmp_path], "catalonia").climate["tmax_c"].tolist() == [21, 22, 23, 24, 25]


def test_idescat_is_asked_a_year_at_a_time_from_the_table_that_has_it(server, fetch, tmp_path):
    people = {"COM": ["13"], "AGE": made.AGES, "SEX": "MF"}
    tables = {
        "8078": {"YEAR": ["2019", "2020"]} | people,
        "1063": {"YEAR": ["2013"]} | people,
        "5975": {"YEAR": ["2020", "2021"]} | people,
        "11111": {"MONTH": ["2020M03", "2020M06"], "COM": ["13"], "SEC_ACTIV_G": ["A", "B-E", "F", "G-U"]},
        "477": {"YEAR": ["2021"], "MUN": ["089001"], "SEX": ["TOTAL"]},
    }

    def answer(seen):
        if "codis" in seen.path:
            return made.CODE_LIST
        dimensions = tables[seen.path.split("/")[5]]
        return made.json_stat(dimensions | {n: codes.split(",") for n, codes in seen.query.items() if n in dimensions})

    server.answer = answer
    assert fetch("idescat", range(2020, 2022)).notes == ["Idescat has no employment by comarca for 2021."]
    sources = {entry["file"]: entry["url"] for entry in record(tmp_path)}
    assert sources["idescat/population_2020.json"].endswith("8078/com/data?YEAR=2020")
    loaded = load_heat([tmp_path], "catalonia")
    assert (loaded.population["year"].tolist(), loaded.employment["year"].tolist()) == ([2020, 2021], [2020])


def test_cadteps_series_are_unpacked(server, fetch, tmp_path):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("series/baic9001d.txt", made.cadtep())
        archive.writestr("series/readme.pdf", "text")
    server.script(content.getvalue())
    fetch("cadtep")
    assert list_files([tmp_path]) == [tmp_path / "meteocat/cadtep/baic9001d.txt"]
    assert load_heat([tmp_path], "catalonia").climate["tmax_c"].tolist() == [30]


def test_an_archive_stays_in_its_folder_and_within_its_limit(server, fetch, tmp_path):
    def packed(claimed_size=None):
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            archive.writestr("../../baic9001d.txt", made.cadtep())
            archive.infolist()[0].file_size = claimed_size or archive.infolist()[0].file_size
        return content.getvalue()

    server.script(packed(1025 << 20), packed())
    with pytest.raises(InputError, match="unpacks to over 1,024 MB"):
        fetch("cadtep")
    assert list_files([tmp_path]) == []
    fetch("cadtep")
    assert list_files([tmp_path]) == [tmp_path / "meteocat/cadtep/baic9001d.txt"]


def test_the_mimic_demo_follows_the_publishers_list_and_its_redirects(server, fetch, tmp_path):
    checksum = hashlib.sha256(ARCHIVE).hexdigest()
    listing = "".join(f"{checksum} {name}\n" for name in ("icu/icustays.csv.gz", "../outside.csv.gz"))
    server.script(listing, Reply(status=301, headers={"Location": "/moved"}), ARCHIVE)
    assert fetch("mimic-demo").fetched == [tmp_path / "SHA256SUMS.txt", tmp_path / "icu/icustays.csv.gz"]
    assert (tmp_path / "icu/icustays.csv.gz").read_bytes() == ARCHIVE


def test_years_and_states_as_users_type_them():
    assert (parse_years(" 2019 - 2020"), parse_years("2020")) == (range(2019, 2021), range(2020, 2021))
    assert (parse_states("or, 6,CA"), len(parse_states("all"))) == (("06", "41"), 51)
    for parse, text in ((parse_years, "2020-2019"), (parse_years, "20"), (parse_states, "CA,XX")):
        with pytest.raises(InputError, match="not a"):
            parse(text)
