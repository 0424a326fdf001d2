"""The leak study's verdict, which its cross-validation has already reached."""

from qhealth.report.content import Answer, Verdict
from qhealth.report.metrics import Metrics, by_name
from qhealth.report.source import Source
from qhealth.report.words import QUANTUM, family, number


def verdict(metrics: Metrics) -> Verdict:
    summary, validation = metrics.json("leak_verdict"), metrics.json("leak_validation")
    auroc = summary["auroc"]
    contenders = sum(family(name) == QUANTUM for name in by_name(validation["models"]).index)
    better, worse = auroc["quantum_models_better"], auroc["quantum_models_worse"]
    answer: Answer = "helps" if better else "worse" if worse == contenders else "unproven"
    reasons = [
        f"Of {contenders} quantum models, {better or 'none'} beat every classical model in cross-validation, and "
        f"{worse or 'none'} lost to one. The best AUROC is {number(auroc['best_quantum'])} for quantum and "
        f"{number(auroc['best_classical'])} for classical.",
        f"A lead under {number(auroc['detectable_lead'], '.2f')} would probably go unseen in a cohort of this size.",
    ]
    if claim := summary.get("paper_claim"):
        reasons.append(
            f"The paper's gain in sensitivity comes to one patient (exact p = {number(claim['p'], '.2g')}). "
            f"Showing such a gain would take at least {claim['test_patients_needed']:,} test patients."
        )
    return Verdict(answer, reasons, Source(summary["source"]))
