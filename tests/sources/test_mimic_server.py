"""Loading, reading and fingerprinting a PostgreSQL database."""

import csv
import re
import shutil
import socket
import time
from collections import Counter
from urllib.parse import quote

import pandas as pd
import psycopg
import pytest
from support.mimic_rows import Hospital, assert_same_cohort, chart, infusion, lab, output, procedure
from support.postgres import execute, new_database, tunnel

from qhealth.errors import InputError
from qhealth.sources.mimic import fingerprint, postgres, server
from qhealth.sources.mimic.concepts import statement
from qhealth.sources.mimic.extract import from_files, from_server
from qhealth.sources.mimic.load import load_mimic
from qhealth.sources.mimic.tables import COLUMNS_READ


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    hospital = Hospital()
    hospital.admit(*(chart(hour / 100, 220045, 60 + hour % 37) for hour in range(500)))
    hospital.admit(lab(1, 51006, 20), infusion(1, 2, 221906), output(1, 226559, 50), procedure(1, 2, 225792))
    return hospital.write(tmp_path_factory.mktemp("mimic"))


@pytest.fixture
def url(folder, loaded, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return loaded(folder)


def as_user(url, credentials):
    return re.sub("//.*@", f"//{credentials}@", url)


def add_indexes(url):
    keys = [(table, name) for table, columns in COLUMNS_READ.items() for name in columns if name.endswith("id")]
    execute(url, "".join(f"CREATE INDEX ON {table} ({name});" for table, name in keys) + "ANALYZE")


def test_a_role_that_can_only_read_gets_the_simulated_cohort(simulated_icu, loaded):
    folder, _ = simulated_icu
    url = loaded(folder)
    execute(
        url,
        f"""CREATE ROLE reader LOGIN PASSWORD 'p@ss/word'; ALTER ROLE reader SET default_transaction_read_only = on;
        REVOKE TEMP ON DATABASE {url.rpartition("/")[2]} FROM PUBLIC""",
    )
    reader = as_user(url, f"reader:{quote('p@ss/word', safe='')}")
    with pytest.raises(InputError, match=r"permission denied.*USAGE"):
        from_server(reader)
    schemas = "SCHEMA mimiciv_hosp, mimiciv_icu"
    execute(url, f"GRANT USAGE ON {schemas} TO reader; GRANT SELECT ON ALL TABLES IN {schemas} TO reader")
    assert_same_cohort(from_server(reader.replace("postgresql:", "postgresql+psycopg:"), 12), from_files(folder, 12))
    assert fingerprint.of_server(reader) == fingerprint.of_server(url)


@pytest.mark.parametrize("indexed", [False, True])
def test_the_plan_scans_each_event_table_once_and_nests_no_loop(url, indexed):
    if indexed:
        add_indexes(url)
    with postgres.reader(url) as read:
        plan = "\n".join(read(f"EXPLAIN {statement('cohort', 24)}").iloc[:, 0])
    scans = Counter(re.findall(r"(?:Seq Scan|Heap Scan|Scan using \w+) on (\w+)", plan))
    assert "Nested Loop" not in plan
    assert set(scans) == {table.name for table in COLUMNS_READ} - {"d_labitems"}
    assert [name for name, count in scans.items() if count > 1] == ["admissions"]


@pytest.mark.parametrize("indexed", [False, True])
def test_a_whole_extraction_reads_each_row_of_each_event_table_once_by_the_servers_own_count(url, indexed):
    if indexed:
        add_indexes(url)

    def rows_read():
        # A session hands in its counts as it ends.
        others = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
        while execute(url, f"SELECT EXISTS ({others})")[0][0]:
            time.sleep(0.02)
        counts = "SELECT relname, seq_tup_read + coalesce(idx_tup_fetch, 0) FROM pg_stat_user_tables"
        return Counter(dict(execute(url, f"{counts} WHERE relname LIKE '%events'")))

    before = rows_read()
    from_server(url)
    stored = {"chartevents": 512, "labevents": 1, "inputevents": 1, "outputevents": 1, "procedureevents": 1}
    assert rows_read() - before == stored


def test_values_that_are_not_finite_or_are_empty_quotes_count_as_missing_on_both_engines(loaded, tmp_path):
    hospital = Hospital()
    hospital.admit()
    hospital.admit(
        *(chart(2, 220045, None, valuenum=value) for value in ("Infinity", "-Infinity", "NaN")),
        *(lab(2, 50912, None, valuenum=value) for value in ("Infinity", "-Infinity", "NaN")),
        chart(3, 220045, None),
    )
    charted = hospital.write(tmp_path) / "icu/chartevents.csv.gz"
    pd.read_csv(charted, dtype=str, keep_default_na=False).to_csv(charted, index=False, quoting=csv.QUOTE_ALL)
    cohort = from_files(tmp_path)
    assert_same_cohort(from_server(loaded(tmp_path)), cohort)
    assert len(cohort.table) == 2
    assert len(cohort.table.drop(columns=["stay_id", "subject_id", "hadm_id"]).drop_duplicates()) == 1


@pytest.mark.parametrize("job", [from_server, fingerprint.of_server])
def test_a_failure_to_connect_is_explained_without_the_password(job, postgres_url):
    failures = {
        as_user(postgres_url, "admin:SECRET"): "refused the password",
        as_user(postgres_url, "admin:SECRET").replace(":5432/", ":1/"): "unreachable",
        as_user(postgres_url, "admin:SECRET%zz"): "URL is not valid",
        as_user(postgres_url, "admin:a@SECRET"): "URL is not valid",
        "mysql://admin:SECRET@/mimic": "URL is not valid",
        postgres_url + "_typo": "no database of that name",
        postgres_url: "lacks mimiciv_hosp.patients",
    }
    for url, message in failures.items():
        with pytest.raises(InputError, match=message) as caught:
            job(url)
        assert "SECRET" not in str(caught.value)
        assert caught.value.__cause__ is None


def test_a_write_between_two_statements_of_an_extraction_is_not_seen(url):
    with postgres.reader(url) as read:
        assert read("SELECT current_setting('transaction_read_only')").iloc[0, 0] == "on"
        execute(url, "DELETE FROM mimiciv_icu.icustays")
        assert len(read("TABLE mimiciv_icu.icustays")) == 2


def test_a_missing_column_is_named(url):
    execute(url, "ALTER TABLE mimiciv_hosp.admissions RENAME race TO ethnicity")
    with pytest.raises(InputError, match=r"race does not exist.*2\.2 or 3\.1"):
        from_server(url)


def test_a_session_that_ends_mid_query_is_explained(url):
    execute(
        url,
        """ALTER TABLE mimiciv_icu.chartevents RENAME TO stored;
        CREATE VIEW mimiciv_icu.chartevents AS
        SELECT * FROM mimiciv_icu.stored WHERE (SELECT pg_terminate_backend(pg_backend_pid()))""",
    )
    with pytest.raises(InputError, match=r"PostgreSQL stopped.*run this again"):
        from_server(url)
    execute(url, "DROP VIEW mimiciv_icu.chartevents")
    with pytest.raises(InputError, match=r"lacks mimiciv_icu\.chartevents\. "):
        from_server(url)
    execute(url, "ALTER TABLE mimiciv_icu.stored RENAME TO chartevents")
    assert len(from_server(url).table) == 2


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(server, "_SECONDS_BETWEEN_PROBES", 0.02)
    monkeypatch.setattr(server, "_UNANSWERED_PROBES", 1)


def test_a_link_that_falls_silent_mid_query_is_given_up(url, impatient):
    with tunnel(url, silent_from=b"FROM cohort") as relayed:
        started = time.monotonic()
        with pytest.raises(InputError, match=r"the connection was lost\. Check the network"):
            from_server(relayed)
        assert time.monotonic() - started < 20, "only the relay's own end woke the reader"
    with tunnel(url) as relayed:
        assert len(from_server(relayed).table) == 2


def test_a_slow_statement_is_waited_for_even_where_no_second_connection_is_allowed(url, impatient):
    execute(url, "CREATE ROLE single LOGIN PASSWORD 'word' CONNECTION LIMIT 1")
    with tunnel(as_user(url, "single:word")) as relayed, server.connect(relayed) as connection:
        assert connection.execute("SELECT 1 FROM pg_sleep(0.3)").fetchall() == [(1,)]
        with socket.socket(fileno=socket.dup(connection.fileno())) as link:
            assert link.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL) == 10


def test_loading_overwrites_only_on_request_and_only_as_a_whole(folder, url, tmp_path):
    def patients():
        return execute(url, "SELECT count(*) FROM mimiciv_hosp.patients")[0][0]

    execute(url, "DELETE FROM mimiciv_hosp.patients WHERE subject_id = 1")
    with pytest.raises(InputError, match="already has"):
        load_mimic(folder, url)
    broken = shutil.copytree(folder, tmp_path / "broken")
    packed = broken / "icu/chartevents.csv.gz"
    packed.write_bytes(packed.read_bytes()[:-4])
    with pytest.raises(InputError, match="truncated"):
        load_mimic(broken, url, replace=True)
    assert patients() == 1
    rows = load_mimic(folder, url, replace=True)
    assert (rows["mimiciv_hosp.patients"], rows["mimiciv_icu.chartevents"], patients()) == (2, 512, 2)


def test_a_bad_row_is_placed_but_not_quoted_and_nothing_is_loaded(postgres_url, tmp_path):
    hospital = Hospital()
    hospital.admit(chart(1, 220045, None, valuenum="SECRET"))
    url = new_database(postgres_url)
    with pytest.raises(InputError, match=r"chartevents\.csv, line 8, column valuenum") as caught:
        load_mimic(hospital.write(tmp_path, ".csv"), url)
    assert "SECRET" not in str(caught.value)
    assert execute(url, "SELECT nspname FROM pg_namespace WHERE nspname LIKE 'mimiciv%'") == []


def test_fingerprint_moves_with_every_write(url):
    seen = [fingerprint.of_server(url)]
    for change in [
        "UPDATE mimiciv_icu.chartevents SET valuenum = 81 WHERE stay_id = 2 AND itemid = 220045",
        "INSERT INTO mimiciv_hosp.omr (subject_id) VALUES (1)",
        "DELETE FROM mimiciv_hosp.omr; INSERT INTO mimiciv_hosp.omr (subject_id) VALUES (2); SELECT pg_stat_reset()",
        "DELETE FROM mimiciv_hosp.services WHERE hadm_id = 1",
        "TRUNCATE mimiciv_hosp.services",
        "ALTER TABLE mimiciv_hosp.omr RENAME TO stored; CREATE VIEW mimiciv_hosp.omr AS TABLE mimiciv_hosp.stored",
        "UPDATE mimiciv_hosp.stored SET result_value = '70'",
    ]:
        execute(url, change)
        seen.append(fingerprint.of_server(url))
    assert len(set(seen)) == len(seen)


def test_fingerprint_ignores_upkeep_and_waits_for_a_commit(url):
    first = fingerprint.of_server(url)
    for upkeep in [
        "VACUUM (FULL, FREEZE, ANALYZE) mimiciv_icu.chartevents",
        "CREATE INDEX ON mimiciv_icu.chartevents (stay_id); CREATE TABLE other AS SELECT 1; SELECT pg_stat_reset()",
        "BEGIN; DELETE FROM mimiciv_icu.chartevents; ROLLBACK",
    ]:
        execute(url, upkeep)
        assert fingerprint.of_server(url) == first
    with psycopg.connect(url) as writer:
        writer.execute("UPDATE mimiciv_hosp.patients SET anchor_age = 50")
        execute(url, "DROP TABLE other")
        assert fingerprint.of_server(url) == first
    assert fingerprint.of_server(url) != first
