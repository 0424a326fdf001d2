import os
from pathlib import Path

import pytest
from support import patients

from qhealth.sources.simulated_icu.cohort import simulate_cohort


def pytest_collection_modifyitems(items):
    """The slowest files start first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: (item.path.name != "test_pipeline.py", item.path.parent.name != "studies"))


@pytest.fixture(scope="session")
def open_data():
    if "QHEALTH_OPEN_DATA" not in os.environ:
        pytest.skip("QHEALTH_OPEN_DATA does not name a folder of real data")
    return Path(os.environ["QHEALTH_OPEN_DATA"]).resolve()


@pytest.fixture(scope="session")
def made_up_cohort():
    return patients.cohort(1500, seed=0)


@pytest.fixture(scope="session")
def simulated_icu(tmp_path_factory):
    """A small simulation's folder and cohort."""
    folder = tmp_path_factory.mktemp("simulated")
    return folder, simulate_cohort(folder, 300, seed=1)
