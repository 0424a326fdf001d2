"""A folder names its feature map and device, so later releases must build the same ones. Never regenerate these."""

import json
from pathlib import Path

import numpy as np
import pytest

from qhealth.models.hqml import Hqml

STORED = Path(__file__).with_name("format_1")
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.mark.parametrize(("name", "logits"), EXPECTED["logits"].items())
def test_a_stored_variant_gives_its_scores(name, logits):
    assert Hqml.load(STORED / name).logits(np.array(EXPECTED["rows"], np.float32)) == pytest.approx(logits, abs=1e-8)
