# The ICU study's experiments, which plain `dvc repro` leaves alone. See docs/experiments.md.
#   dvc repro experiments/dvc.yaml                        all of them
#   dvc repro experiments/dvc.yaml:icu_cross_validation   one
# Paths start at the repository's root. `make deps` writes each stage's "# code" list.

stages:
  icu_cross_validation:
    desc: Cross-validate the paper's seven models, with all preprocessing refitted in each fold
    wdir: ..
    cmd: ./stage icu.experiments.cross_validation
    params: [
      seed, model.depth, icu.split, icu.preprocess, icu.imbalance, icu.calibration, icu.training, icu.encoder,
      icu.circuit, icu.hqml, icu.quantum_only, icu.dnn, icu.xgboost, icu.random_forest, icu.logistic,
      experiments.cross_validation,
      ]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet,
      # code
      stage, src/qhealth/__init__.py, src/qhealth/errors.py, src/qhealth/evaluation/__init__.py,
      src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/folds.py, src/qhealth/evaluation/mcnemar.py,
      src/qhealth/evaluation/means.py, src/qhealth/evaluation/performance.py, src/qhealth/evaluation/ranking.py,
      src/qhealth/evaluation/verdict.py, src/qhealth/features/__init__.py, src/qhealth/features/mice.py,
      src/qhealth/features/preprocess.py, src/qhealth/features/settings.py, src/qhealth/features/split.py,
      src/qhealth/models/__init__.py, src/qhealth/models/adam.py, src/qhealth/models/boosting.py,
      src/qhealth/models/bundle.py, src/qhealth/models/calibration.py, src/qhealth/models/circuit_network.py,
      src/qhealth/models/device.py, src/qhealth/models/dnn.py, src/qhealth/models/encoder.py,
      src/qhealth/models/estimator.py, src/qhealth/models/forest.py, src/qhealth/models/hqml.py,
      src/qhealth/models/imbalance.py, src/qhealth/models/input_summary.py, src/qhealth/models/leak_settings.py,
      src/qhealth/models/linear.py, src/qhealth/models/manifest.py, src/qhealth/models/network.py,
      src/qhealth/models/quantum_only.py, src/qhealth/models/readout.py, src/qhealth/models/settings.py,
      src/qhealth/models/training.py, src/qhealth/progress.py, src/qhealth/quantum/__init__.py,
      src/qhealth/quantum/circuits.py, src/qhealth/quantum/engine, src/qhealth/quantum/layer.py,
      src/qhealth/quantum/noise.py, src/qhealth/schema.py, src/qhealth/studies/__init__.py,
      src/qhealth/studies/icu/__init__.py, src/qhealth/studies/icu/experiments/__init__.py,
      src/qhealth/studies/icu/experiments/cross_validation.py, src/qhealth/studies/icu/experiments/folds.py,
      src/qhealth/studies/icu/experiments/output.py, src/qhealth/studies/icu/experiments/paper_models.py,
      src/qhealth/studies/icu/experiments/params.py, src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/train.py,
      src/qhealth/studies/icu/train_saps2.py, src/qhealth/studies/metrics.py, src/qhealth/studies/stage.py,
      src/qhealth/studies/sweep.py,
      ]
    outs:
      - metrics/experiments/cross_validation.json: {cache: false}
    plots:
      - metrics/experiments/cross_validation.csv:
          {cache: false, template: .dvc/plots/experiment.json, x: model, y: auroc, title: Cross-validated AUROC}

  icu_tuning:
    desc: Search the paper's grids for the baselines, and like ones for the quantum models
    wdir: ..
    cmd: ./stage icu.experiments.tuning
    params: [
      seed, model.depth, icu.preprocess, icu.imbalance, icu.calibration, icu.training, icu.encoder,
      icu.circuit, icu.hqml, icu.quantum_only, icu.dnn, icu.xgboost, icu.random_forest, icu.logistic,
      icu.bootstrap_samples,
      experiments.tuning,
      ]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet,
      # code
      stage, src/qhealth/__init__.py, src/qhealth/errors.py, src/qhealth/evaluation/__init__.py,
      src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/delong.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/performance.py, src/qhealth/evaluation/ranking.py, src/qhealth/features/__init__.py,
      src/qhealth/features/mice.py, src/qhealth/features/preprocess.py, src/qhealth/features/settings.py,
      src/qhealth/models/__init__.py, src/qhealth/models/adam.py, src/qhealth/models/boosting.py,
      src/qhealth/models/bundle.py, src/qhealth/models/calibration.py, src/qhealth/models/circuit_network.py,
      src/qhealth/models/device.py, src/qhealth/models/dnn.py, src/qhealth/models/encoder.py,
      src/qhealth/models/estimator.py, src/qhealth/models/forest.py, src/qhealth/models/hqml.py,
      src/qhealth/models/imbalance.py, src/qhealth/models/input_summary.py, src/qhealth/models/leak_settings.py,
      src/qhealth/models/linear.py, src/qhealth/models/manifest.py, src/qhealth/models/network.py,
      src/qhealth/models/quantum_only.py, src/qhealth/models/readout.py, src/qhealth/models/settings.py,
      src/qhealth/models/training.py, src/qhealth/progress.py, src/qhealth/quantum/__init__.py,
      src/qhealth/quantum/circuits.py, src/qhealth/quantum/engine, src/qhealth/quantum/layer.py,
      src/qhealth/quantum/noise.py, src/qhealth/schema.py, src/qhealth/studies/__init__.py,
      src/qhealth/studies/icu/__init__.py, src/qhealth/studies/icu/experiments/__init__.py,
      src/qhealth/studies/icu/experiments/output.py, src/qhealth/studies/icu/experiments/paper_models.py,
      src/qhealth/studies/icu/experiments/params.py, src/qhealth/studies/icu/experiments/tuning.py,
      src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/train.py, src/qhealth/studies/icu/train_saps2.py,
      src/qhealth/studies/metrics.py, src/qhealth/studies/stage.py, src/qhealth/studies/sweep.py,
      ]
    outs:
      - metrics/experiments/tuning.json: {cache: false}
    plots:
      - metrics/experiments/tuning.csv:
          {cache: false, template: .dvc/plots/experiment.json, x: model, y: auroc, title: Test AUROC after tuning}

  icu_cost:
    desc: Time each model's training and scoring on one core
    wdir: ..
    cmd: ./stage icu.experiments.cost
    params: [
      seed, model.depth, icu.preprocess, icu.imbalance, icu.calibration, icu.training, icu.encoder,
      icu.circuit, icu.hqml, icu.quantum_only, icu.dnn, icu.xgboost, icu.random_forest, icu.logistic,
      experiments.cost,
      ]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet,
      # code
      stage, src/qhealth/__init__.py, src/qhealth/errors.py, src/qhealth/evaluation/__init__.py,
      src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/performance.py, src/qhealth/evaluation/ranking.py,
      src/qhealth/features/__init__.py, src/qhealth/features/mice.py, src/qhealth/features/preprocess.py,
      src/qhealth/features/settings.py, src/qhealth/models/__init__.py, src/qhealth/models/adam.py,
      src/qhealth/models/boosting.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/circuit_network.py, src/qhealth/models/device.py, src/qhealth/models/dnn.py,
      src/qhealth/models/encoder.py, src/qhealth/models/estimator.py, src/qhealth/models/forest.py,
      src/qhealth/models/hqml.py, src/qhealth/models/imbalance.py, src/qhealth/models/input_summary.py,
      src/qhealth/models/leak_settings.py, src/qhealth/models/linear.py, src/qhealth/models/manifest.py,
      src/qhealth/models/network.py, src/qhealth/models/quantum_only.py, src/qhealth/models/readout.py,
      src/qhealth/models/settings.py, src/qhealth/models/training.py, src/qhealth/progress.py,
      src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py, src/qhealth/quantum/engine,
      src/qhealth/quantum/layer.py, src/qhealth/quantum/noise.py, src/qhealth/schema.py,
      src/qhealth/studies/__init__.py, src/qhealth/studies/icu/__init__.py,
      src/qhealth/studies/icu/experiments/__init__.py, src/qhealth/studies/icu/experiments/cost.py,
      src/qhealth/studies/icu/experiments/output.py, src/qhealth/studies/icu/experiments/paper_models.py,
      src/qhealth/studies/icu/experiments/params.py, src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/train.py,
      src/qhealth/studies/icu/train_saps2.py, src/qhealth/studies/metrics.py, src/qhealth/studies/stage.py,
      ]
    outs:
      - metrics/experiments/cost.json: {cache: false}
    plots:
      - metrics/experiments/cost.csv:
          {cache: false, template: .dvc/plots/experiment.json, x: model, y: training_seconds, title: Seconds to train}
