import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/simulator.md"


def test_the_examples_run_and_the_first_one_learns():
    names = {}
    for example in re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL):
        exec(example, names)
    assert names["loss"].item() < 0.3
    assert names["risks"].shape == (2, 1)
