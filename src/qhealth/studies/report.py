"""Stage, and `qhealth report`: one page of all that has been run."""

from pathlib import Path

from qhealth.errors import InputError
from qhealth.progress import say
from qhealth.report.folder import PAGE, check_folder, write_folder
from qhealth.report.metrics import Metrics
from qhealth.report.page import report_files
from qhealth.report.studies import STUDIES
from qhealth.studies.diagrams import diagrams
from qhealth.studies.metrics import METRICS
from qhealth.studies.recorded import recorded_runs
from qhealth.studies.stage import PARAMS_FILE, run


def write_report(folder: Path) -> Path:
    if not PARAMS_FILE.is_file():
        raise InputError(f"There is no {PARAMS_FILE} here. Run this in the top folder of a qhealth project.")
    check_folder(folder)
    metrics, runs = Metrics(METRICS), recorded_runs(*(study.key for study in STUDIES))
    write_folder(folder, report_files(metrics, runs, diagrams(metrics, runs)))
    return folder / PAGE


def main() -> None:
    say(f"Open {write_report(Path('report'))}")


if __name__ == "__main__":
    run(main)
