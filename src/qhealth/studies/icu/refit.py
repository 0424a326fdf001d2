"""Stage: with `icu.refit=true`, fit the chosen models again on all the rows, for use on new patients."""

from qhealth.models.rich_settings import RefitSettings
from qhealth.progress import say
from qhealth.studies.icu.files import REFITTED
from qhealth.studies.stage import param, run


def main() -> None:
    REFITTED.mkdir(parents=True, exist_ok=True)
    if not param("icu.refit", bool):
        (REFITTED / "EMPTY.txt").write_text("With icu.refit=true, the models fitted on all rows are written here.\n")
        return

    from qhealth.studies.icu.cross_fit import cross_fitted_models  # Slow to import, and seldom needed.

    for name, model in cross_fitted_models(param("icu.refitting", RefitSettings)).items():
        model.save(REFITTED / name)
        say(f"Fitted on all rows, to score new patients with: {REFITTED / name}")


if __name__ == "__main__":
    run(main)
