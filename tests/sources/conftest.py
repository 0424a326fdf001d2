import pytest
from support import postgres

from qhealth.sources.mimic.load import load_mimic


@pytest.fixture(scope="session")
def postgres_url():
    with postgres.cluster() as url:
        yield url


@pytest.fixture(scope="session")
def loaded(postgres_url):
    """A function that loads a folder into a new database, and returns its URL."""

    def load(folder):
        url = postgres.new_database(postgres_url)
        load_mimic(folder, url)
        return url

    return load


@pytest.fixture(scope="session")
def mimic_demo(open_data):
    return open_data / "mimic-iv-demo-2.2"
