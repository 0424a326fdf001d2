"""The heat study's verdict, from its paired intervals on the held-out years."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import NormalDist

from qhealth.evaluation.verdict import verdict_from
from qhealth.report.content import Answer, Verdict
from qhealth.report.metrics import Metrics, by_name
from qhealth.report.source import Source
from qhealth.report.words import CLASSICAL, QUANTUM, family, listed, model_name, number

_LEAD = "d2_difference"


def verdict(metrics: Metrics) -> Verdict:
    # The first country is the one that the models were trained on.
    country, records = next(iter(metrics.json("heat").items()))
    models = by_name(records)
    leads: dict[str, dict[str, Mapping[str, float]]] = defaultdict(dict)
    for pair, record in metrics.json("heat_paired").get(country, {}).items():
        if isinstance(record, dict) and f"{_LEAD}_low" in record:
            model, rival = pair.split("_vs_")
            leads[model][rival] = record
    if not leads:
        return Verdict("unproven", ["The held-out years have too few events to compare models."], Source.of(models))

    d2 = models["d2"]
    quantum, classical = (str(d2[d2.index.map(family) == kind].idxmax()) for kind in (QUANTUM, CLASSICAL))
    ruling = verdict_from([(lead[_LEAD], _p(lead)) for lead in leads[quantum].values()], len(leads))
    # Not every classical model is paired with every quantum one.
    helps = ruling == "helps" and d2[quantum] > d2[classical]
    answer: Answer = "helps" if helps else "worse" if ruling == "worse" else "unproven"
    standings = defaultdict(list)
    for rival, lead in leads[quantum].items():
        side = "ahead of" if lead[f"{_LEAD}_low"] > 0 else "behind" if lead[f"{_LEAD}_high"] < 0 else "about level with"
        standings[side].append(f"“{model_name(rival)}”")
    standing = "; and ".join(f"{side} {listed(rivals)}" for side, rivals in standings.items())
    reasons = [
        f"In the held-out years, the best quantum model (“{model_name(quantum)}”) explains "
        f"{number(d2[quantum], '.1%')} of the deviance, and the best classical one (“{model_name(classical)}”) "
        f"{number(d2[classical], '.1%')}.",
        f"One comparison at a time, its 95% intervals put it {standing}. The verdict corrects for making several.",
    ]
    return Verdict(answer, reasons, Source.of(models))


def _p(lead: Mapping[str, float]) -> float:
    """Two-sided, taking the half of the interval that faces zero as that of a normal distribution."""
    value = lead[_LEAD]
    margin = value - lead[f"{_LEAD}_low"] if value > 0 else lead[f"{_LEAD}_high"] - value
    normal = NormalDist()
    return 2 * normal.cdf(-abs(value) / margin * normal.inv_cdf(0.975)) if margin > 0 else float(value == 0)
