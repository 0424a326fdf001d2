"""Does a quantum model help? The answer from the test rows, in figures and in words."""

from collections.abc import Sequence
from typing import Any

from qhealth.evaluation.delong import auroc, delong
from qhealth.evaluation.verdict import verdict_from
from qhealth.studies.icu.held_out import PAPERS_MODELS, HeldOut

QUANTUM = ("hqml", "quantum_only", "hybrid")
# It may stack models of both kinds, so it speaks for neither.
_MIXED = ("ensemble",)
_HEADLINES = {
    "helps": "A quantum model ranked patients better than every classical one.",
    "worse": "The best quantum model ranked patients worse than a classical one.",
    "no evidence that it helps": "No quantum model was shown to rank patients better than the classical ones.",
}
_PHRASES = {
    "helps": "a quantum model beat every classical model",
    "worse": "a classical model beat the best quantum model",
    "no evidence that it helps": "no evidence that quantum helps",
}


def icu_verdict(test: HeldOut, source: str) -> dict[str, Any]:
    areas = {name: auroc(test.outcome, risk).value for name, risk in test.risks.items()}
    classical = [name for name in areas if name not in (*QUANTUM, *_MIXED)]
    best = _contest(test, areas, [name for name in areas if name in QUANTUM], classical)
    paper = _contest(test, areas, ["hqml"], [name for name in classical if name in PAPERS_MODELS])

    def in_words(contest: dict[str, Any]) -> str:
        return (
            "an AUROC of {:.3f} against {:.3f} for {classical}, a difference of {difference:+.3f} "
            "(95% interval {difference_low:+.3f} to {difference_high:+.3f})"
        ).format(areas[contest["quantum"]], areas[contest["classical"]], **contest)

    sentences = [
        _HEADLINES[best["verdict"]],
        f"On {len(test.outcome):,} held-out stays the best quantum model, {best['quantum']}, had {in_words(best)}.",
    ]
    if best["verdict"] == "no evidence that it helps" and best["difference_low"] * best["difference_high"] > 0:
        sentences.append("That could still be chance, since each is the best of several models on these same stays.")
    if (paper["quantum"], paper["classical"]) != (best["quantum"], best["classical"]):
        sentences.append(f"Among the paper's own models, hqml had {in_words(paper)}.")
    if best["verdict"] == "helps":
        sentences.append("Only the controls can tell whether its circuit, or its classical parts, made the difference.")
    if source == "simulated":
        sentences.append("These patients are simulated, so this says nothing about real ones.")
    summary = " ".join(sentences)
    return {"source": source, "verdict": _PHRASES[best["verdict"]], "summary": summary, "best": best, "paper": paper}


def _contest(
    test: HeldOut, areas: dict[str, float], quantum: Sequence[str], classical: Sequence[str]
) -> dict[str, Any]:
    """The best of each side is picked on these same rows, so the verdict is corrected for all that could have been."""
    champion, rival = (max(side, key=areas.__getitem__) for side in (quantum, classical))
    leads = {name: delong(test.outcome, test.risks[champion], test.risks[name], test.patients) for name in classical}
    figures = {key: value for key, value in leads[rival]._asdict().items() if key != "p"}
    verdict = verdict_from([(lead.difference, lead.p) for lead in leads.values()], len(quantum))
    return {"quantum": champion, "classical": rival, **figures, "verdict": verdict}
