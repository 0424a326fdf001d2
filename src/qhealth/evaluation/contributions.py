"""Why one row has its score: the inputs with the largest Shapley values, against a single reference row."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from qhealth.evaluation.ranking import Floats
from qhealth.evaluation.shapley import Matrix, Predict, kernel_shap
from qhealth.features.heat.columns import POP_TOTAL
from qhealth.progress import track

if TYPE_CHECKING:
    from qhealth.models.bundle import RiskModel
    from qhealth.models.heat.bundle import CountModel

RANKS = range(1, 6)
# Less is rounding.
_SMALLEST = 1e-7
_ROWS_AT_ONCE = 64
# Each pass of Kernel SHAP samples coalitions of its own, and their errors average out.
_PASSES = 4


def explain_risks(model: RiskModel, rows: pd.DataFrame) -> pd.DataFrame:
    """Against a patient with the typical value of each input. A missing input counts as the model fills it in."""
    described = model.description
    typical = {name: summary.typical for name, summary in (described.input_summaries or {}).items()}
    reference = pd.DataFrame([{name: typical.get(name, np.nan) for name in rows.columns}])
    input_of_feature = rows.columns.get_indexer(pd.Index([feature.column for feature in model.preprocessor.features]))
    features = model.preprocessor.transform(pd.concat([reference, rows]) if len(rows) else reference)

    def risk(mixed: Matrix) -> Floats:
        return described.calibration.risk(model.estimator.logits(mixed))

    return _largest(risk, rows, features[1:], np.broadcast_to(features[0], features[1:].shape), input_of_feature)


def explain_counts(model: CountModel, rows: pd.DataFrame) -> pd.DataFrame:
    """Against as many people in the same week, with the training means of the weather and of their make-up."""
    scales = model.description.preparation.reduction.scales
    reference = rows.assign(**{name: scale.mean for name, scale in scales.items() if name != POP_TOTAL.name})

    def expected(mixed: Matrix) -> Floats:
        return np.maximum(model.predict(pd.DataFrame(mixed, columns=rows.columns)), 0)

    return _largest(expected, rows, rows.to_numpy(float), reference.to_numpy(float), np.arange(rows.shape[1]))


def _largest(
    predict: Predict, rows: pd.DataFrame, matrix: Matrix, references: Matrix, input_of_column: np.ndarray
) -> pd.DataFrame:
    baseline, contributions = np.empty(len(rows)), np.zeros((len(rows), rows.shape[1] + len(RANKS)))
    starts = range(0, len(rows), _ROWS_AT_ONCE)
    for start in track(starts, f"Explaining, {_ROWS_AT_ONCE} rows at a time", len(starts)):
        part = slice(start, start + _ROWS_AT_ONCE)
        own, reference = matrix[part], references[part].copy()
        # The same coalitions every time, so that a row's explanation does not depend on the other rows.
        values = kernel_shap(
            predict, own, reference[:, None].repeat(_PASSES, 1), input_of_column, np.random.default_rng(0)
        )
        # An input at its reference value contributes nothing, whatever sampling error says.
        differs = (own != reference) & ~(np.isnan(own) & np.isnan(reference))
        moved = differs @ (input_of_column[:, None] == np.arange(values.shape[1]))
        baseline[part], contributions[part, : values.shape[1]] = predict(reference), values * moved

    order = np.argsort(-np.abs(contributions).round(9), axis=1, kind="stable")
    cells, table = rows.to_numpy(object), pd.DataFrame({"baseline": baseline}, index=rows.index)
    every_row = np.arange(len(rows))
    for rank in RANKS:
        sizes = contributions[every_row, order[:, rank - 1]]
        shown, chosen = np.abs(sizes) > _SMALLEST, order[:, rank - 1].clip(max=rows.shape[1] - 1)
        texts = {"input": rows.columns[chosen], "value": list(map(_text, cells[every_row, chosen]))}
        for name, text in texts.items():
            table[f"{name}_{rank}"] = pd.Series(text, index=rows.index, dtype="str").where(shown)
        table[f"contribution_{rank}"] = np.where(shown, sizes, np.nan)
    return table


def _text(value: str | float) -> str:
    return value if isinstance(value, str) else "missing" if np.isnan(value) else f"{value:g}"
