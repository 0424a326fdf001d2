import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def open_data():
    if "QHEALTH_OPEN_DATA" not in os.environ:
        pytest.skip("QHEALTH_OPEN_DATA does not name a folder of real data")
    return Path(os.environ["QHEALTH_OPEN_DATA"]).resolve()
