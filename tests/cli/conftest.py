import io
import sys

import pytest
from support.fitted import fitted

from qhealth.cli.main import main


@pytest.fixture
def qhealth(monkeypatch, capsys, tmp_path):
    """Runs the command in an empty folder. Returns its output, or the message with which it failed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MIMIC_URL", raising=False)

    def run(*arguments, succeeds=True, stdin=b"", terminal=False):
        monkeypatch.setattr(sys, "argv", ["qhealth", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
        monkeypatch.setenv("TERM", "dumb")
        with pytest.raises(SystemExit) as ended:
            main()
        assert (not ended.value.code) == succeeds, ended.value.code
        output, run.notes = capsys.readouterr()
        assert succeeds or not output
        return output if succeeds else str(ended.value.code)

    return run


@pytest.fixture
def model(qhealth, tmp_path):
    fitted("logistic").save(tmp_path / "model")
    return tmp_path / "model"


@pytest.fixture
def score(qhealth, model):
    def run(rows, *options, **expectation):
        rows.to_csv("rows.csv", index=False)
        return qhealth("score", "model", "rows.csv", *options, **expectation)

    return run
