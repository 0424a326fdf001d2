"""The three studies, each with its exhibits in the order that the page shows them."""

from qhealth.report.content import Study
from qhealth.report.heat import exhibits as heat
from qhealth.report.heat.verdict import verdict as heat_verdict
from qhealth.report.icu import cohort, explanation, performance, subgroups
from qhealth.report.icu.verdict import verdict as icu_verdict
from qhealth.report.leak import exhibits as leak
from qhealth.report.leak.verdict import verdict as leak_verdict

ICU = Study(
    "icu",
    "ICU mortality",
    "HQML-ICU: hybrid quantum-classical machine learning for ICU mortality prediction using MIMIC-IV electronic "
    "health records",
    "icu_analyse",
    icu_verdict,
    (
        performance.headline,
        cohort.flow,
        cohort.baseline,
        performance.roc,
        performance.precision_recall,
        performance.delong,
        performance.calibration_curves,
        performance.calibration,
        performance.decisions,
        performance.reclassification,
        performance.decision_curves,
        explanation.importance,
        explanation.interactions,
        subgroups.performance,
        subgroups.fairness,
    ),
)
LEAK = Study(
    "leak",
    "Anastomotic leak",
    "Quantum Machine Learning for Colorectal Cancer Data: Anastomotic Leak Classification and Risk Factors",
    "leak_evaluate",
    leak_verdict,
    (
        leak.cross_validation,
        leak.risk_factors,
        leak.single_split,
        leak.roc,
        leak.convergence,
        leak.mcnemar,
        leak.importance,
    ),
)
HEAT = Study(
    "heat",
    "Heat illness",
    "Classical and Quantum Machine Learning for Population-Level Prediction of Heat-Related Physiological Events",
    "heat_evaluate",
    heat_verdict,
    (heat.paired, heat.errors, heat.predicted_against_target, heat.residuals, heat.yearly_totals, heat.weekly_risk),
)
STUDIES = (ICU, LEAK, HEAT)
