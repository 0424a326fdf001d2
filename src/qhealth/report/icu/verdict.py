"""The ICU study's verdict, which its analysis has already reached."""

import re

from qhealth.report.content import Answer, Verdict
from qhealth.report.metrics import Metrics
from qhealth.report.source import Source
from qhealth.report.words import model_name

_ANSWERS: dict[str, Answer] = {"helps": "helps", "worse": "worse", "no evidence that it helps": "unproven"}


def verdict(metrics: Metrics) -> Verdict:
    content = metrics.json("icu_verdict") | metrics.json("icu_summary")
    # As the rest of the page writes names and numbers, with a paragraph for each sentence.
    named = "|".join(content[contest][side] for contest in ("best", "paper") for side in ("quantum", "classical"))
    summary = re.sub(rf"\b({named})\b", lambda key: f"“{model_name(key[0])}”", content["summary"])
    sentences = re.split(r"(?<=\.) ", re.sub(r"-(?=\d)", "\N{MINUS SIGN}", summary))
    return Verdict(_ANSWERS[content["best"]["verdict"]], sentences, Source(content["source"]))
