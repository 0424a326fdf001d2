"""One task of an ablation: fit, calibrate and score as the pipeline's stages would under the same params."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from qhealth.evaluation.ranking import if_repeated
from qhealth.evaluation.seeds import resampled_scores
from qhealth.features.preprocess import Preprocessor
from qhealth.features.ranks import auroc
from qhealth.features.split import thin_training
from qhealth.models.calibration import CALIBRATIONS
from qhealth.models.dense_control import fit_dense_control
from qhealth.models.encoder import Encoder, pretrain_encoder
from qhealth.models.estimator import Estimator, Floats
from qhealth.models.hqml import Hqml, HqmlArchitecture, fit_hqml
from qhealth.models.imbalance import rebalanced
from qhealth.models.settings import Device, Fraction
from qhealth.schema import Column
from qhealth.studies.icu.experiments.paper_models import Matrices, Settings, by_part, fit
from qhealth.studies.icu.files import COHORT, COHORT_FACTS, OUTCOME, PREPROCESSOR, SPLIT, CohortFacts
from qhealth.studies.stage import Seed, param

ON_LATENTS = "_on_latents"


class Setup(Settings):
    training_fraction: Fraction

    @classmethod
    def of_pipeline(cls) -> Self:
        return cls(**dict(Settings.from_params()), training_fraction=param("icu.training_fraction", Fraction))

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """The keys are those of params.yaml, as `dvc exp run -S` takes them."""
        values = self.model_dump()
        for key, value in changes.items():
            *sections, name = key.removeprefix("icu.").removeprefix("model.").split(".")
            section = values
            for part in sections:
                section = section[part]
            section[name] = value
        return self.model_validate(values)

    def has_rows_of(self, other: Self) -> bool:
        return (self.training_fraction, self.preprocess) == (other.training_fraction, other.preprocess)

    def has_encoder_of(self, other: Self) -> bool:
        return self.has_rows_of(other) and self.encoder == other.encoder

    def has_hqml_of(self, other: Self) -> bool:
        """Whether the two differ only in what follows training."""
        afterwards = {"calibration": "none", "circuit.device": Device()}
        return self.changed(afterwards) == other.changed(afterwards)


class Cohort(NamedTuple):
    """What all the tasks share. `rows` is `table` after the pipeline's own preprocessing."""

    table: pd.DataFrame
    parts: pd.Series
    inputs: tuple[Column, ...]
    rows: Matrices
    resamples: int
    resample_seed: int

    @classmethod
    def read(cls) -> Self:
        inputs, parts = CohortFacts.read(COHORT_FACTS).inputs, pd.read_parquet(SPLIT)["part"]
        table = pd.read_parquet(COHORT, columns=["subject_id", OUTCOME, *(column.name for column in inputs)])
        rows = Matrices.of(by_part(table, parts), Preprocessor.load(PREPROCESSOR))
        return cls(table, parts, inputs, rows, param("icu.bootstrap_samples", int), param("seed", Seed))

    def prepared_for(self, setup: Setup) -> Matrices:
        patients, outcome = self.table["subject_id"], self.table[OUTCOME]
        parts = thin_training(self.parts, patients, outcome, setup.training_fraction, setup.seed)
        rng = np.random.default_rng(setup.seed)
        preprocessor = Preprocessor.fit(self.table[parts == "train"], self.inputs, setup.preprocess, rng)
        return Matrices.of(by_part(self.table, parts), preprocessor)


class Trained(NamedTuple):
    """A fitted HQML as plain data, which unlike a torch module is the same key to a stored task in every process."""

    architecture: HqmlArchitecture
    state: dict[str, NDArray[Any]]
    reconstruction_r2: float

    @classmethod
    def of(cls, network: Hqml, reconstruction_r2: float) -> Self:
        state = {name: tensor.numpy().copy() for name, tensor in network.state_dict().items()}
        return cls(network.architecture, state, reconstruction_r2)

    def network(self) -> Hqml:
        network = Hqml(self.architecture)
        network.load_state_dict({name: torch.tensor(array) for name, array in self.state.items()})
        return network.eval()


class Job(NamedTuple):
    """Fit these models under `setup`. Whatever it has in common with `default` is taken from `trained`, if given."""

    models: tuple[str, ...]
    setup: Setup
    default: Setup
    trained: Trained | None = None


class Run(NamedTuple):
    """`scores` is of the test rows, by `resampled_scores`."""

    scores: Floats
    facts: dict[str, float]
    trained: Trained | None


def run_job(job: Job, cohort: Cohort) -> dict[str, Run]:
    rows = cohort.rows if job.setup.has_rows_of(job.default) else cohort.prepared_for(job.setup)
    return {model: _run(model, job, rows, cohort) for model in job.models}


def _run(model: str, job: Job, rows: Matrices, cohort: Cohort) -> Run:
    setup, trained = job.setup, None
    estimator: Estimator
    if model == "hqml":
        trained = _hqml(job, rows)
        estimator = trained.network()
    elif model.endswith(ON_LATENTS):
        estimator, rows = _on_latents(model.removesuffix(ON_LATENTS), _hqml(job, rows).network(), setup, rows)
    else:
        estimator = fit(model, rows.train, rows.validation, setup)

    logits = estimator.logits(rows.validation.features)
    risk = CALIBRATIONS[setup.calibration](logits, rows.validation.outcome).risk(estimator.logits(rows.test.features))
    facts = {"validation_auroc": auroc(rows.validation.outcome, logits), "mean_risk": risk.mean(), **estimator.sizes()}
    if trained:
        facts["reconstruction_r2"] = trained.reconstruction_r2
    patients = if_repeated(cohort.table["subject_id"][cohort.parts == "test"])
    scores = resampled_scores(rows.test.outcome, risk, cohort.resamples, cohort.resample_seed, patients)
    return Run(scores, facts, trained)


def _hqml(job: Job, rows: Matrices) -> Trained:
    _, setup, default, known = job
    if known and setup.has_hqml_of(default):
        return known._replace(architecture=known.architecture.model_copy(update={"device": setup.circuit.device}))
    if known and setup.has_encoder_of(default):
        encoder, r2 = known.network().compressor, known.reconstruction_r2
        assert isinstance(encoder, Encoder)
    else:
        encoder, r2 = pretrain_encoder(rows.train.features, rows.validation.features, setup.encoder, setup.seed)
    train = rebalanced(rows.train.features, rows.train.outcome, setup.imbalance, setup.seed)
    network = fit_hqml(
        train, rows.validation, encoder, setup.hqml, setup.circuit, setup.depth, setup.training, setup.seed
    )
    return Trained.of(network, r2)


def _on_latents(model: str, hqml: Hqml, setup: Setup, rows: Matrices) -> tuple[Estimator, Matrices]:
    """A classical model of exactly what the circuit gets, standardised."""
    inputs = [hqml.circuit_inputs(torch.tensor(part.features)).numpy() for part in rows]
    mean, sd = inputs[0].mean(axis=0), inputs[0].std(axis=0)
    standardised = [(latents - mean) / np.where(sd > 0, sd, 1) for latents in inputs]
    rows = Matrices(*(replace(part, features=latents) for part, latents in zip(rows, standardised, strict=True)))
    if model != "dense_layer":
        return fit(model, rows.train, rows.validation, setup), rows
    train = rebalanced(rows.train.features, rows.train.outcome, setup.imbalance, setup.seed)
    return fit_dense_control(train, rows.validation, hqml, setup.circuit, setup.training, setup.seed), rows
