"""Writing the verdict of cross-validation to metrics/."""

import pandas as pd

from qhealth.features.stepwise import candidate_factors
from qhealth.progress import say
from qhealth.studies.leak.files import COHORT, COHORT_FACTS, FOLD_SCORES, CohortFacts, read_part
from qhealth.studies.leak.params import ValidationSettings
from qhealth.studies.leak.verdict import RECONSTRUCTED, REFERENCE, compare, paper_claim, summarise
from qhealth.studies.metrics import write_metrics
from qhealth.studies.stage import param


def write_verdict() -> None:
    facts, scores = CohortFacts.read(COHORT_FACTS), pd.read_parquet(FOLD_SCORES)
    validation: ValidationSettings = param("leak.validation", ValidationSettings)
    label = {"source": facts.source} | ({} if facts.overlap is None else {"caveat": RECONSTRUCTED})

    models = compare(scores, validation.folds)
    selected = scores.loc[scores["model"] == REFERENCE, "factors"]
    shares = {name: sum(name in kept for kept in selected) / len(selected) for name in candidate_factors(facts.factors)}
    design = validation.model_dump() | {"reference": REFERENCE}
    write_metrics("leak_validation", label | design | {"models": models, "selected_share": shares})

    events, test_events = (int(rows[facts.outcome].sum()) for rows in (pd.read_parquet(COHORT), read_part("test")))
    summary = summarise(models, events, test_events)
    write_metrics("leak_verdict", label | summary | ({} if facts.overlap is None else {"paper_claim": paper_claim()}))

    say(f"\n{validation.repeats} repeats of {validation.folds}-fold cross-validation on the {facts.source} cohort")
    shown = ["auroc", "auroc_low", "auroc_high", "matched_sensitivity", "brier"]
    say(pd.DataFrame(list(models.values()), list(models))[shown].round(3).to_string())
    say(f"Verdict: {summary['verdict']}. {label.get('caveat', '')}".strip())
