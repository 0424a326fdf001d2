"""The ICU study's verdict, which its analysis has already reached."""

from qhealth.report.content import Answer, Verdict
from qhealth.report.metrics import Metrics
from qhealth.report.source import Source

_ANSWERS: dict[str, Answer] = {"helps": "helps", "worse": "worse", "no evidence that it helps": "unproven"}


def verdict(metrics: Metrics) -> Verdict:
    content = metrics.json("icu_verdict")
    return Verdict(_ANSWERS[content["best"]["verdict"]], [content["summary"]], Source(content["source"]))
