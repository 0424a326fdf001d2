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
      stage, src/qhealth/errors.py, src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/folds.py,
      src/qhealth/evaluation/mcnemar.py, src/qhealth/evaluation/means.py, src/qhealth/evaluation/ranking.py,
      src/qhealth/evaluation/verdict.py, src/qhealth/features/encoding.py, src/qhealth/features/folds.py,
      src/qhealth/features/mice.py, src/qhealth/features/preprocess.py, src/qhealth/features/ranks.py,
      src/qhealth/features/settings.py, src/qhealth/features/split.py, src/qhealth/limits.py,
      src/qhealth/models/adam.py, src/qhealth/models/arrays.py, src/qhealth/models/boosting.py,
      src/qhealth/models/calibration.py, src/qhealth/models/circuit_network.py, src/qhealth/models/device.py,
      src/qhealth/models/dnn.py, src/qhealth/models/encoder.py, src/qhealth/models/estimator.py,
      src/qhealth/models/forest.py, src/qhealth/models/hqml.py, src/qhealth/models/imbalance.py,
      src/qhealth/models/leak_settings.py, src/qhealth/models/linear.py, src/qhealth/models/network.py,
      src/qhealth/models/quantum_only.py, src/qhealth/models/readout.py, src/qhealth/models/rich_settings.py,
      src/qhealth/models/settings.py, src/qhealth/models/training.py, src/qhealth/progress.py,
      src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py, src/qhealth/quantum/engine,
      src/qhealth/quantum/layer.py, src/qhealth/quantum/noise.py, src/qhealth/schema.py,
      src/qhealth/studies/icu/experiments/ablation_params.py, src/qhealth/studies/icu/experiments/cross_validation.py,
      src/qhealth/studies/icu/experiments/output.py, src/qhealth/studies/icu/experiments/paper_models.py,
      src/qhealth/studies/icu/experiments/params.py, src/qhealth/studies/icu/experiments/wording.py,
      src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/held_out.py, src/qhealth/studies/icu/severity.py,
      src/qhealth/studies/metrics.py, src/qhealth/studies/stage.py, src/qhealth/studies/sweep.py,
      src/qhealth/writing.py,
      ]
    outs:
      - metrics/experiments/cross_validation.json: {cache: false}
    plots:
      - metrics/experiments/cross_validation.csv:
          {cache: false, template: .dvc/plots/experiment.json, x: model, y: auroc, title: Cross-validated AUROC}

  icu_compare:
    desc: Cross-validate hybrid and ensemble against equally tuned baselines on the same features
    wdir: ..
    cmd: ./stage icu.experiments.compare
    params: [
      seed, model.depth, icu.split, icu.hybrid, icu.tabm, icu.xgboost_rich, icu.logistic_rich, icu.ensemble,
      icu.random_boosting, icu.calibration, experiments.compare,
      ]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/delong.py,
      src/qhealth/evaluation/folds.py, src/qhealth/evaluation/mcnemar.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/evaluation/summary.py, src/qhealth/evaluation/verdict.py,
      src/qhealth/features/encoding.py, src/qhealth/features/folds.py, src/qhealth/features/mice.py,
      src/qhealth/features/normal_scores.py, src/qhealth/features/preprocess.py, src/qhealth/features/ranks.py,
      src/qhealth/features/settings.py, src/qhealth/features/split.py, src/qhealth/limits.py,
      src/qhealth/models/adam.py, src/qhealth/models/arrays.py, src/qhealth/models/boosting.py,
      src/qhealth/models/bundle.py, src/qhealth/models/calibration.py, src/qhealth/models/committee.py,
      src/qhealth/models/ensemble.py, src/qhealth/models/estimator.py, src/qhealth/models/hybrid.py,
      src/qhealth/models/imbalance.py, src/qhealth/models/input_summary.py, src/qhealth/models/lightgbm_trees.py,
      src/qhealth/models/linear.py, src/qhealth/models/manifest.py, src/qhealth/models/network.py,
      src/qhealth/models/random_boosting.py, src/qhealth/models/registry.py, src/qhealth/models/rich_settings.py,
      src/qhealth/models/settings.py, src/qhealth/models/tabm.py, src/qhealth/models/training.py,
      src/qhealth/progress.py, src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py,
      src/qhealth/quantum/engine, src/qhealth/quantum/layer.py, src/qhealth/schema.py,
      src/qhealth/studies/icu/experiments/compare.py, src/qhealth/studies/icu/experiments/output.py,
      src/qhealth/studies/icu/experiments/wording.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/rich_models.py, src/qhealth/studies/icu/save.py, src/qhealth/studies/icu/train_rich.py,
      src/qhealth/studies/metrics.py, src/qhealth/studies/stage.py, src/qhealth/studies/sweep.py,
      src/qhealth/writing.py,
      ]
    outs:
      - metrics/experiments/compare.json: {cache: false}
    plots:
      - metrics/experiments/compare.csv:
          {cache: false, template: .dvc/plots/experiment.json, x: model, y: auroc, title: AUROC with series summaries}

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
      stage, src/qhealth/errors.py, src/qhealth/evaluation/delong.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/features/encoding.py, src/qhealth/features/mice.py,
      src/qhealth/features/preprocess.py, src/qhealth/features/ranks.py, src/qhealth/features/settings.py,
      src/qhealth/limits.py, src/qhealth/models/adam.py, src/qhealth/models/arrays.py, src/qhealth/models/boosting.py,
      src/qhealth/models/calibration.py, src/qhealth/models/circuit_network.py, src/qhealth/models/device.py,
      src/qhealth/models/dnn.py, src/qhealth/models/encoder.py, src/qhealth/models/estimator.py,
      src/qhealth/models/forest.py, src/qhealth/models/hqml.py, src/qhealth/models/imbalance.py,
      src/qhealth/models/leak_settings.py, src/qhealth/models/linear.py, src/qhealth/models/network.py,
      src/qhealth/models/quantum_only.py, src/qhealth/models/readout.py, src/qhealth/models/rich_settings.py,
      src/qhealth/models/settings.py, src/qhealth/models/training.py, src/qhealth/progress.py,
      src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py, src/qhealth/quantum/engine,
      src/qhealth/quantum/layer.py, src/qhealth/quantum/noise.py, src/qhealth/schema.py,
      src/qhealth/studies/icu/experiments/ablation_params.py, src/qhealth/studies/icu/experiments/output.py,
      src/qhealth/studies/icu/experiments/paper_models.py, src/qhealth/studies/icu/experiments/params.py,
      src/qhealth/studies/icu/experiments/tuning.py, src/qhealth/studies/icu/experiments/wording.py,
      src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/held_out.py, src/qhealth/studies/icu/severity.py,
      src/qhealth/studies/metrics.py, src/qhealth/studies/stage.py, src/qhealth/studies/sweep.py,
      src/qhealth/writing.py,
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
      stage, src/qhealth/errors.py, src/qhealth/evaluation/ranking.py, src/qhealth/features/encoding.py,
      src/qhealth/features/mice.py, src/qhealth/features/preprocess.py, src/qhealth/features/ranks.py,
      src/qhealth/features/settings.py, src/qhealth/limits.py, src/qhealth/models/adam.py, src/qhealth/models/arrays.py,
      src/qhealth/models/boosting.py, src/qhealth/models/calibration.py, src/qhealth/models/circuit_network.py,
      src/qhealth/models/device.py, src/qhealth/models/dnn.py, src/qhealth/models/encoder.py,
      src/qhealth/models/estimator.py, src/qhealth/models/forest.py, src/qhealth/models/hqml.py,
      src/qhealth/models/imbalance.py, src/qhealth/models/leak_settings.py, src/qhealth/models/linear.py,
      src/qhealth/models/network.py, src/qhealth/models/quantum_only.py, src/qhealth/models/readout.py,
      src/qhealth/models/rich_settings.py, src/qhealth/models/settings.py, src/qhealth/models/training.py,
      src/qhealth/progress.py, src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py,
      src/qhealth/quantum/engine, src/qhealth/quantum/layer.py, src/qhealth/quantum/noise.py, src/qhealth/schema.py,
      src/qhealth/studies/icu/experiments/ablation_params.py, src/qhealth/studies/icu/experiments/cost.py,
      src/qhealth/studies/icu/experiments/output.py, src/qhealth/studies/icu/experiments/paper_models.py,
      src/qhealth/studies/icu/experiments/params.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/held_out.py, src/qhealth/studies/icu/severity.py, src/qhealth/studies/metrics.py,
      src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - metrics/experiments/cost.json: {cache: false}
    plots:
      - metrics/experiments/cost.csv:
          {cache: false, template: .dvc/plots/experiment.json, x: model, y: training_seconds, title: Seconds to train}

  icu_controls:
    desc: Set HQML against itself without entanglement or trained angles, and against classical models of its latents
    wdir: ..
    cmd: ./stage icu.experiments.controls
    params: [
      seed, model.depth, icu.training_fraction, icu.preprocess, icu.imbalance, icu.calibration, icu.training,
      icu.encoder, icu.circuit, icu.hqml, icu.quantum_only, icu.dnn, icu.xgboost, icu.random_forest, icu.logistic,
      icu.bootstrap_samples, experiments.controls,
      ]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/means.py, src/qhealth/evaluation/ranking.py,
      src/qhealth/evaluation/seeds.py, src/qhealth/features/encoding.py, src/qhealth/features/mice.py,
      src/qhealth/features/preprocess.py, src/qhealth/features/ranks.py, src/qhealth/features/settings.py,
      src/qhealth/features/split.py, src/qhealth/limits.py, src/qhealth/models/adam.py, src/qhealth/models/arrays.py,
      src/qhealth/models/boosting.py, src/qhealth/models/calibration.py, src/qhealth/models/circuit_network.py,
      src/qhealth/models/dense_control.py, src/qhealth/models/device.py, src/qhealth/models/dnn.py,
      src/qhealth/models/encoder.py, src/qhealth/models/estimator.py, src/qhealth/models/forest.py,
      src/qhealth/models/hqml.py, src/qhealth/models/imbalance.py, src/qhealth/models/linear.py,
      src/qhealth/models/network.py, src/qhealth/models/quantum_only.py, src/qhealth/models/readout.py,
      src/qhealth/models/rich_settings.py, src/qhealth/models/settings.py, src/qhealth/models/training.py,
      src/qhealth/progress.py, src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py,
      src/qhealth/quantum/engine, src/qhealth/quantum/layer.py, src/qhealth/quantum/noise.py, src/qhealth/schema.py,
      src/qhealth/studies/icu/experiments/ablation_params.py, src/qhealth/studies/icu/experiments/controls.py,
      src/qhealth/studies/icu/experiments/output.py, src/qhealth/studies/icu/experiments/paper_models.py,
      src/qhealth/studies/icu/experiments/variant_fits.py, src/qhealth/studies/icu/experiments/variant_output.py,
      src/qhealth/studies/icu/experiments/variants.py, src/qhealth/studies/icu/experiments/wording.py,
      src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/held_out.py, src/qhealth/studies/icu/severity.py,
      src/qhealth/studies/metrics.py, src/qhealth/studies/stage.py, src/qhealth/studies/sweep.py,
      src/qhealth/writing.py,
      ]
    outs:
      - metrics/experiments/controls.json: {cache: false}
    plots:
      - metrics/experiments/controls.csv:
          {cache: false, template: .dvc/plots/experiment.json, x: controls, y: auroc, title: Controls}

  icu_depth:
    desc: Vary the circuit's depth
    wdir: ..
    cmd: ./stage icu.experiments.depth
    params: [
      seed, model.depth, icu.training_fraction, icu.preprocess, icu.imbalance, icu.calibration, icu.training,
      icu.encoder, icu.circuit, icu.hqml, icu.quantum_only, icu.dnn, icu.xgboost, icu.random_forest, icu.logistic,
      icu.bootstrap_samples, experiments.ablation_seeds, experiments.depth,
      ]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/means.py, src/qhealth/evaluation/ranking.py,
      src/qhealth/evaluation/seeds.py, src/qhealth/features/encoding.py, src/qhealth/features/mice.py,
      src/qhealth/features/preprocess.py, src/qhealth/features/ranks.py, src/qhealth/features/settings.py,
      src/qhealth/features/split.py, src/qhealth/limits.py, src/qhealth/models/adam.py, src/qhealth/models/arrays.py,
      src/qhealth/models/boosting.py, src/qhealth/models/calibration.py, src/qhealth/models/circuit_network.py,
      src/qhealth/models/dense_control.py, src/qhealth/models/device.py, src/qhealth/models/dnn.py,
      src/qhealth/models/encoder.py, src/qhealth/models/estimator.py, src/qhealth/models/forest.py,
      src/qhealth/models/hqml.py, src/qhealth/models/imbalance.py, src/qhealth/models/linear.py,
      src/qhealth/models/network.py, src/qhealth/models/quantum_only.py, src/qhealth/models/readout.py,
      src/qhealth/models/rich_settings.py, src/qhealth/models/settings.py, src/qhealth/models/training.py,
      src/qhealth/progress.py, src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py,
      src/qhealth/quantum/engine, src/qhealth/quantum/layer.py, src/qhealth/quantum/noise.py, src/qhealth/schema.py,
      src/qhealth/studies/icu/experiments/ablation.py, src/qhealth/studies/icu/experiments/ablation_params.py,
      src/qhealth/studies/icu/experiments/depth.py, src/qhealth/studies/icu/experiments/output.py,
      src/qhealth/studies/icu/experiments/paper_models.py, src/qhealth/studies/icu/experiments/variant_fits.py,
      src/qhealth/studies/icu/experiments/variant_output.py, src/qhealth/studies/icu/experiments/variants.py,
      src/qhealth/studies/icu/experiments/wording.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/held_out.py, src/qhealth/studies/icu/severity.py, src/qhealth/studies/metrics.py,
      src/qhealth/studies/stage.py, src/qhealth/studies/sweep.py, src/qhealth/writing.py,
      ]
    outs:
      - metrics/experiments/depth.json: {cache: false}
    plots:
      - metrics/experiments/depth.csv:
          {cache: false, template: .dvc/plots/experiment.json, x: depth, y: auroc, title: Circuit depth}

  icu_feature_map:
    desc: Vary the feature map
    wdir: ..
    cmd: ./stage icu.experiments.feature_map
    params: [
      seed, model.depth, icu.training_fraction, icu.preprocess, icu.imbalance, icu.calibration, icu.training,
      icu.encoder, icu.circuit, icu.hqml, icu.quantum_only, icu.dnn, icu.xgboost, icu.random_forest, icu.logistic,
      icu.bootstrap_samples, experiments.ablation_seeds, experiments.feature_map,
      ]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/means.py, src/qhealth/evaluation/ranking.py,
      src/qhealth/evaluation/seeds.py, src/qhealth/features/encoding.py, src/qhealth/features/mice.py,
      src/qhealth/features/preprocess.py, src/qhealth/features/ranks.py, src/qhealth/features/settings.py,
      src/qhealth/features/split.py, src/qhealth/limits.py, src/qhealth/models/adam.py, src/qhealth/models/arrays.py,
      src/qhealth/models/boosting.py, src/qhealth/models/calibration.py, src/qhealth/models/circuit_network.py,
      src/qhealth/models/dense_control.py, src/qhealth/models/device.py, src/qhealth/models/dnn.py,
      src/qhealth/models/encoder.py, src/qhealth/models/estimator.py, src/qhealth/models/forest.py,
      src/qhealth/models/hqml.py, src/qhealth/models/imbalance.py, src/qhealth/models/linear.py,
      src/qhealth/models/network.py, src/qhealth/models/quantum_only.py, src/qhealth/models/readout.py,
      src/qhealth/models/rich_settings.py, src/qhealth/models/settings.py, src/qhealth/models/training.py,
      src/qhealth/progress.py, src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py,
      src/qhealth/quantum/engine, src/qhealth/quantum/layer.py, src/qhealth/quantum/noise.py, src/qhealth/schema.py,
      src/qhealth/studies/icu/experiments/ablation.py, src/qhealth/studies/icu/experiments/ablation_params.py,
      src/qhealth/studies/icu/experiments/feature_map.py, src/qhealth/studies/icu/experiments/output.py,
      src/qhealth/studies/icu/experiments/paper_models.py, src/qhealth/studies/icu/experiments/variant_fits.py,
      src/qhealth/studies/icu/experiments/variant_output.py, src/qhealth/studies/icu/experiments/variants.py,
      src/qhealth/studies/icu/experiments/wording.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/held_out.py, src/qhealth/studies/icu/severity.py, src/qhealth/studies/metrics.py,
      src/qhealth/studies/stage.py, src/qhealth/studies/sweep.py, src/qhealth/writing.py,
      ]
    outs:
      - metrics/experiments/feature_map.json: {cache: false}
    plots:
      - metrics/experiments/feature_map.csv:
          {cache: false, template: .dvc/plots/experiment.json, x: feature_map, y: auroc, title: Feature map}

  icu_latent:
    desc: Vary the latent size
    wdir: ..
    cmd: ./stage icu.experiments.latent
    params: [
      seed, model.depth, icu.training_fraction, icu.preprocess, icu.imbalance, icu.calibration, icu.training,
      icu.encoder, icu.circuit, icu.hqml, icu.quantum_only, icu.dnn, icu.xgboost, icu.random_forest, icu.logistic,
      icu.bootstrap_samples, experiments.ablation_seeds, experiments.latent,
      ]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/means.py, src/qhealth/evaluation/ranking.py,
      src/qhealth/evaluation/seeds.py, src/qhealth/features/encoding.py, src/qhealth/features/mice.py,
      src/qhealth/features/preprocess.py, src/qhealth/features/ranks.py, src/qhealth/features/settings.py,
      src/qhealth/features/split.py, src/qhealth/limits.py, src/qhealth/models/adam.py, src/qhealth/models/arrays.py,
      src/qhealth/models/boosting.py, src/qhealth/models/calibration.py, src/qhealth/models/circuit_network.py,
      src/qhealth/models/dense_control.py, src/qhealth/models/device.py, src/qhealth/models/dnn.py,
      src/qhealth/models/encoder.py, src/qhealth/models/estimator.py, src/qhealth/models/forest.py,
      src/qhealth/models/hqml.py, src/qhealth/models/imbalance.py, src/qhealth/models/linear.py,
      src/qhealth/models/network.py, src/qhealth/models/quantum_only.py, src/qhealth/models/readout.py,
      src/qhealth/models/rich_settings.py, src/qhealth/models/settings.py, src/qhealth/models/training.py,
      src/qhealth/progress.py, src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py,
      src/qhealth/quantum/engine, src/qhealth/quantum/layer.py, src/qhealth/quantum/noise.py, src/qhealth/schema.py,
      src/qhealth/studies/icu/experiments/ablation.py, src/qhealth/studies/icu/experiments/ablation_params.py,
      src/qhealth/studies/icu/experiments/latent.py, src/qhealth/studies/icu/experiments/output.py,
      src/qhealth/studies/icu/experiments/paper_models.py, src/qhealth/studies/icu/experiments/variant_fits.py,
      src/qhealth/studies/icu/experiments/variant_output.py, src/qhealth/studies/icu/experiments/variants.py,
      src/qhealth/studies/icu/experiments/wording.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/held_out.py, src/qhealth/studies/icu/severity.py, src/qhealth/studies/metrics.py,
      src/qhealth/studies/stage.py, src/qhealth/studies/sweep.py, src/qhealth/writing.py,
      ]
    outs:
      - metrics/experiments/latent.json: {cache: false}
    plots:
      - metrics/experiments/latent.csv:
          {cache: false, template: .dvc/plots/experiment.json, x: latent, y: auroc, title: Latent size}

  icu_imbalance:
    desc: Vary the imbalance strategy
    wdir: ..
    cmd: ./stage icu.experiments.imbalance
    params: [
      seed, model.depth, icu.training_fraction, icu.preprocess, icu.imbalance, icu.calibration, icu.training,
      icu.encoder, icu.circuit, icu.hqml, icu.quantum_only, icu.dnn, icu.xgboost, icu.random_forest, icu.logistic,
      icu.bootstrap_samples, experiments.ablation_seeds, experiments.imbalance,
      ]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/means.py, src/qhealth/evaluation/ranking.py,
      src/qhealth/evaluation/seeds.py, src/qhealth/features/encoding.py, src/qhealth/features/mice.py,
      src/qhealth/features/preprocess.py, src/qhealth/features/ranks.py, src/qhealth/features/settings.py,
      src/qhealth/features/split.py, src/qhealth/limits.py, src/qhealth/models/adam.py, src/qhealth/models/arrays.py,
      src/qhealth/models/boosting.py, src/qhealth/models/calibration.py, src/qhealth/models/circuit_network.py,
      src/qhealth/models/dense_control.py, src/qhealth/models/device.py, src/qhealth/models/dnn.py,
      src/qhealth/models/encoder.py, src/qhealth/models/estimator.py, src/qhealth/models/forest.py,
      src/qhealth/models/hqml.py, src/qhealth/models/imbalance.py, src/qhealth/models/linear.py,
      src/qhealth/models/network.py, src/qhealth/models/quantum_only.py, src/qhealth/models/readout.py,
      src/qhealth/models/rich_settings.py, src/qhealth/models/settings.py, src/qhealth/models/training.py,
      src/qhealth/progress.py, src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py,
      src/qhealth/quantum/engine, src/qhealth/quantum/layer.py, src/qhealth/quantum/noise.py, src/qhealth/schema.py,
      src/qhealth/studies/icu/experiments/ablation.py, src/qhealth/studies/icu/experiments/ablation_params.py,
      src/qhealth/studies/icu/experiments/imbalance.py, src/qhealth/studies/icu/experiments/output.py,
      src/qhealth/studies/icu/experiments/paper_models.py, src/qhealth/studies/icu/experiments/variant_fits.py,
      src/qhealth/studies/icu/experiments/variant_output.py, src/qhealth/studies/icu/experiments/variants.py,
      src/qhealth/studies/icu/experiments/wording.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/held_out.py, src/qhealth/studies/icu/severity.py, src/qhealth/studies/metrics.py,
      src/qhealth/studies/stage.py, src/qhealth/studies/sweep.py, src/qhealth/writing.py,
      ]
    outs:
      - metrics/experiments/imbalance.json: {cache: false}
    plots:
      - metrics/experiments/imbalance.csv:
          {cache: false, template: .dvc/plots/experiment.json, x: imbalance, y: auroc, title: Class imbalance}

  icu_qubits:
    desc: Vary the number of qubits
    wdir: ..
    cmd: ./stage icu.experiments.qubits
    params: [
      seed, model.depth, icu.training_fraction, icu.preprocess, icu.imbalance, icu.calibration, icu.training,
      icu.encoder, icu.circuit, icu.hqml, icu.quantum_only, icu.dnn, icu.xgboost, icu.random_forest, icu.logistic,
      icu.bootstrap_samples, experiments.ablation_seeds, experiments.qubits,
      ]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/means.py, src/qhealth/evaluation/ranking.py,
      src/qhealth/evaluation/seeds.py, src/qhealth/features/encoding.py, src/qhealth/features/mice.py,
      src/qhealth/features/preprocess.py, src/qhealth/features/ranks.py, src/qhealth/features/settings.py,
      src/qhealth/features/split.py, src/qhealth/limits.py, src/qhealth/models/adam.py, src/qhealth/models/arrays.py,
      src/qhealth/models/boosting.py, src/qhealth/models/calibration.py, src/qhealth/models/circuit_network.py,
      src/qhealth/models/dense_control.py, src/qhealth/models/device.py, src/qhealth/models/dnn.py,
      src/qhealth/models/encoder.py, src/qhealth/models/estimator.py, src/qhealth/models/forest.py,
      src/qhealth/models/hqml.py, src/qhealth/models/imbalance.py, src/qhealth/models/linear.py,
      src/qhealth/models/network.py, src/qhealth/models/quantum_only.py, src/qhealth/models/readout.py,
      src/qhealth/models/rich_settings.py, src/qhealth/models/settings.py, src/qhealth/models/training.py,
      src/qhealth/progress.py, src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py,
      src/qhealth/quantum/engine, src/qhealth/quantum/layer.py, src/qhealth/quantum/noise.py, src/qhealth/schema.py,
      src/qhealth/studies/icu/experiments/ablation.py, src/qhealth/studies/icu/experiments/ablation_params.py,
      src/qhealth/studies/icu/experiments/output.py, src/qhealth/studies/icu/experiments/paper_models.py,
      src/qhealth/studies/icu/experiments/qubits.py, src/qhealth/studies/icu/experiments/variant_fits.py,
      src/qhealth/studies/icu/experiments/variant_output.py, src/qhealth/studies/icu/experiments/variants.py,
      src/qhealth/studies/icu/experiments/wording.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/held_out.py, src/qhealth/studies/icu/severity.py, src/qhealth/studies/metrics.py,
      src/qhealth/studies/stage.py, src/qhealth/studies/sweep.py, src/qhealth/writing.py,
      ]
    outs:
      - metrics/experiments/qubits.json: {cache: false}
    plots:
      - metrics/experiments/qubits.csv:
          {cache: false, template: .dvc/plots/experiment.json, x: qubits, y: auroc, title: Qubits}

  icu_training_fraction:
    desc: Train on fewer patients
    wdir: ..
    cmd: ./stage icu.experiments.training_fraction
    params: [
      seed, model.depth, icu.training_fraction, icu.preprocess, icu.imbalance, icu.calibration, icu.training,
      icu.encoder, icu.circuit, icu.hqml, icu.quantum_only, icu.dnn, icu.xgboost, icu.random_forest, icu.logistic,
      icu.bootstrap_samples, experiments.ablation_seeds, experiments.training_fraction,
      ]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/means.py, src/qhealth/evaluation/ranking.py,
      src/qhealth/evaluation/seeds.py, src/qhealth/features/encoding.py, src/qhealth/features/mice.py,
      src/qhealth/features/preprocess.py, src/qhealth/features/ranks.py, src/qhealth/features/settings.py,
      src/qhealth/features/split.py, src/qhealth/limits.py, src/qhealth/models/adam.py, src/qhealth/models/arrays.py,
      src/qhealth/models/boosting.py, src/qhealth/models/calibration.py, src/qhealth/models/circuit_network.py,
      src/qhealth/models/dense_control.py, src/qhealth/models/device.py, src/qhealth/models/dnn.py,
      src/qhealth/models/encoder.py, src/qhealth/models/estimator.py, src/qhealth/models/forest.py,
      src/qhealth/models/hqml.py, src/qhealth/models/imbalance.py, src/qhealth/models/linear.py,
      src/qhealth/models/network.py, src/qhealth/models/quantum_only.py, src/qhealth/models/readout.py,
      src/qhealth/models/rich_settings.py, src/qhealth/models/settings.py, src/qhealth/models/training.py,
      src/qhealth/progress.py, src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py,
      src/qhealth/quantum/engine, src/qhealth/quantum/layer.py, src/qhealth/quantum/noise.py, src/qhealth/schema.py,
      src/qhealth/studies/icu/experiments/ablation.py, src/qhealth/studies/icu/experiments/ablation_params.py,
      src/qhealth/studies/icu/experiments/output.py, src/qhealth/studies/icu/experiments/paper_models.py,
      src/qhealth/studies/icu/experiments/training_fraction.py, src/qhealth/studies/icu/experiments/variant_fits.py,
      src/qhealth/studies/icu/experiments/variant_output.py, src/qhealth/studies/icu/experiments/variants.py,
      src/qhealth/studies/icu/experiments/wording.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/held_out.py, src/qhealth/studies/icu/severity.py, src/qhealth/studies/metrics.py,
      src/qhealth/studies/stage.py, src/qhealth/studies/sweep.py, src/qhealth/writing.py,
      ]
    outs:
      - metrics/experiments/training_fraction.json: {cache: false}
    plots:
      - metrics/experiments/training_fraction.csv:
          {cache: false, template: .dvc/plots/experiment.json, x: training_fraction, y: auroc, title: Share of the training patients}

  icu_components:
    desc: Take out one part of HQML at a time
    wdir: ..
    cmd: ./stage icu.experiments.components
    params: [
      seed, model.depth, icu.training_fraction, icu.preprocess, icu.imbalance, icu.calibration, icu.training,
      icu.encoder, icu.circuit, icu.hqml, icu.quantum_only, icu.dnn, icu.xgboost, icu.random_forest, icu.logistic,
      icu.bootstrap_samples, experiments.ablation_seeds, experiments.components,
      ]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/means.py, src/qhealth/evaluation/ranking.py,
      src/qhealth/evaluation/seeds.py, src/qhealth/features/encoding.py, src/qhealth/features/mice.py,
      src/qhealth/features/preprocess.py, src/qhealth/features/ranks.py, src/qhealth/features/settings.py,
      src/qhealth/features/split.py, src/qhealth/limits.py, src/qhealth/models/adam.py, src/qhealth/models/arrays.py,
      src/qhealth/models/boosting.py, src/qhealth/models/calibration.py, src/qhealth/models/circuit_network.py,
      src/qhealth/models/dense_control.py, src/qhealth/models/device.py, src/qhealth/models/dnn.py,
      src/qhealth/models/encoder.py, src/qhealth/models/estimator.py, src/qhealth/models/forest.py,
      src/qhealth/models/hqml.py, src/qhealth/models/imbalance.py, src/qhealth/models/linear.py,
      src/qhealth/models/network.py, src/qhealth/models/quantum_only.py, src/qhealth/models/readout.py,
      src/qhealth/models/rich_settings.py, src/qhealth/models/settings.py, src/qhealth/models/training.py,
      src/qhealth/progress.py, src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py,
      src/qhealth/quantum/engine, src/qhealth/quantum/layer.py, src/qhealth/quantum/noise.py, src/qhealth/schema.py,
      src/qhealth/studies/icu/experiments/ablation.py, src/qhealth/studies/icu/experiments/ablation_params.py,
      src/qhealth/studies/icu/experiments/components.py, src/qhealth/studies/icu/experiments/output.py,
      src/qhealth/studies/icu/experiments/paper_models.py, src/qhealth/studies/icu/experiments/variant_fits.py,
      src/qhealth/studies/icu/experiments/variant_output.py, src/qhealth/studies/icu/experiments/variants.py,
      src/qhealth/studies/icu/experiments/wording.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/held_out.py, src/qhealth/studies/icu/severity.py, src/qhealth/studies/metrics.py,
      src/qhealth/studies/stage.py, src/qhealth/studies/sweep.py, src/qhealth/writing.py,
      ]
    outs:
      - metrics/experiments/components.json: {cache: false}
    plots:
      - metrics/experiments/components.csv:
          {cache: false, template: .dvc/plots/experiment.json, x: components, y: auroc, title: Component ablation}

  icu_noise:
    desc: Score under gate noise, with and without extrapolation
    wdir: ..
    cmd: ./stage icu.experiments.noise
    params: [
      seed, model.depth, icu.training_fraction, icu.preprocess, icu.imbalance, icu.calibration, icu.training,
      icu.encoder, icu.circuit, icu.hqml, icu.quantum_only, icu.dnn, icu.xgboost, icu.random_forest, icu.logistic,
      icu.bootstrap_samples, experiments.ablation_seeds, experiments.noise,
      ]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/means.py, src/qhealth/evaluation/ranking.py,
      src/qhealth/evaluation/seeds.py, src/qhealth/features/encoding.py, src/qhealth/features/mice.py,
      src/qhealth/features/preprocess.py, src/qhealth/features/ranks.py, src/qhealth/features/settings.py,
      src/qhealth/features/split.py, src/qhealth/limits.py, src/qhealth/models/adam.py, src/qhealth/models/arrays.py,
      src/qhealth/models/boosting.py, src/qhealth/models/calibration.py, src/qhealth/models/circuit_network.py,
      src/qhealth/models/dense_control.py, src/qhealth/models/device.py, src/qhealth/models/dnn.py,
      src/qhealth/models/encoder.py, src/qhealth/models/estimator.py, src/qhealth/models/forest.py,
      src/qhealth/models/hqml.py, src/qhealth/models/imbalance.py, src/qhealth/models/linear.py,
      src/qhealth/models/network.py, src/qhealth/models/quantum_only.py, src/qhealth/models/readout.py,
      src/qhealth/models/rich_settings.py, src/qhealth/models/settings.py, src/qhealth/models/training.py,
      src/qhealth/progress.py, src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py,
      src/qhealth/quantum/engine, src/qhealth/quantum/layer.py, src/qhealth/quantum/noise.py, src/qhealth/schema.py,
      src/qhealth/studies/icu/experiments/ablation.py, src/qhealth/studies/icu/experiments/ablation_params.py,
      src/qhealth/studies/icu/experiments/noise.py, src/qhealth/studies/icu/experiments/output.py,
      src/qhealth/studies/icu/experiments/paper_models.py, src/qhealth/studies/icu/experiments/variant_fits.py,
      src/qhealth/studies/icu/experiments/variant_output.py, src/qhealth/studies/icu/experiments/variants.py,
      src/qhealth/studies/icu/experiments/wording.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/held_out.py, src/qhealth/studies/icu/severity.py, src/qhealth/studies/metrics.py,
      src/qhealth/studies/stage.py, src/qhealth/studies/sweep.py, src/qhealth/writing.py,
      ]
    outs:
      - metrics/experiments/noise.json: {cache: false}
    plots:
      - metrics/experiments/noise.csv:
          {cache: false, template: .dvc/plots/experiment.json, x: noise, y: auroc, title: Error rate of each CNOT}

  icu_shots:
    desc: Score from a limited number of shots
    wdir: ..
    cmd: ./stage icu.experiments.shots
    params: [
      seed, model.depth, icu.training_fraction, icu.preprocess, icu.imbalance, icu.calibration, icu.training,
      icu.encoder, icu.circuit, icu.hqml, icu.quantum_only, icu.dnn, icu.xgboost, icu.random_forest, icu.logistic,
      icu.bootstrap_samples, experiments.ablation_seeds, experiments.shots,
      ]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/means.py, src/qhealth/evaluation/ranking.py,
      src/qhealth/evaluation/seeds.py, src/qhealth/features/encoding.py, src/qhealth/features/mice.py,
      src/qhealth/features/preprocess.py, src/qhealth/features/ranks.py, src/qhealth/features/settings.py,
      src/qhealth/features/split.py, src/qhealth/limits.py, src/qhealth/models/adam.py, src/qhealth/models/arrays.py,
      src/qhealth/models/boosting.py, src/qhealth/models/calibration.py, src/qhealth/models/circuit_network.py,
      src/qhealth/models/dense_control.py, src/qhealth/models/device.py, src/qhealth/models/dnn.py,
      src/qhealth/models/encoder.py, src/qhealth/models/estimator.py, src/qhealth/models/forest.py,
      src/qhealth/models/hqml.py, src/qhealth/models/imbalance.py, src/qhealth/models/linear.py,
      src/qhealth/models/network.py, src/qhealth/models/quantum_only.py, src/qhealth/models/readout.py,
      src/qhealth/models/rich_settings.py, src/qhealth/models/settings.py, src/qhealth/models/training.py,
      src/qhealth/progress.py, src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py,
      src/qhealth/quantum/engine, src/qhealth/quantum/layer.py, src/qhealth/quantum/noise.py, src/qhealth/schema.py,
      src/qhealth/studies/icu/experiments/ablation.py, src/qhealth/studies/icu/experiments/ablation_params.py,
      src/qhealth/studies/icu/experiments/output.py, src/qhealth/studies/icu/experiments/paper_models.py,
      src/qhealth/studies/icu/experiments/shots.py, src/qhealth/studies/icu/experiments/variant_fits.py,
      src/qhealth/studies/icu/experiments/variant_output.py, src/qhealth/studies/icu/experiments/variants.py,
      src/qhealth/studies/icu/experiments/wording.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/held_out.py, src/qhealth/studies/icu/severity.py, src/qhealth/studies/metrics.py,
      src/qhealth/studies/stage.py, src/qhealth/studies/sweep.py, src/qhealth/writing.py,
      ]
    outs:
      - metrics/experiments/shots.json: {cache: false}
    plots:
      - metrics/experiments/shots.csv:
          {cache: false, template: .dvc/plots/experiment.json, x: shots, y: auroc, title: Shots for each patient}

  icu_entanglement:
    desc: Measure how entangled the trained circuits' states are
    wdir: ..
    cmd: ./stage icu.experiments.entanglement
    params: [
      seed, model.depth, icu.training_fraction, icu.preprocess, icu.imbalance, icu.calibration, icu.training,
      icu.encoder, icu.circuit, icu.hqml, icu.quantum_only, icu.dnn, icu.xgboost, icu.random_forest, icu.logistic,
      icu.bootstrap_samples, experiments.controls,
      ]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/entanglement.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/evaluation/seeds.py, src/qhealth/features/encoding.py,
      src/qhealth/features/mice.py, src/qhealth/features/preprocess.py, src/qhealth/features/ranks.py,
      src/qhealth/features/settings.py, src/qhealth/features/split.py, src/qhealth/limits.py,
      src/qhealth/models/adam.py, src/qhealth/models/arrays.py, src/qhealth/models/boosting.py,
      src/qhealth/models/calibration.py, src/qhealth/models/circuit_network.py, src/qhealth/models/dense_control.py,
      src/qhealth/models/device.py, src/qhealth/models/dnn.py, src/qhealth/models/encoder.py,
      src/qhealth/models/estimator.py, src/qhealth/models/forest.py, src/qhealth/models/hqml.py,
      src/qhealth/models/imbalance.py, src/qhealth/models/linear.py, src/qhealth/models/network.py,
      src/qhealth/models/quantum_only.py, src/qhealth/models/readout.py, src/qhealth/models/rich_settings.py,
      src/qhealth/models/settings.py, src/qhealth/models/training.py, src/qhealth/progress.py,
      src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py, src/qhealth/quantum/engine,
      src/qhealth/quantum/layer.py, src/qhealth/quantum/noise.py, src/qhealth/schema.py,
      src/qhealth/studies/icu/experiments/ablation_params.py, src/qhealth/studies/icu/experiments/entanglement.py,
      src/qhealth/studies/icu/experiments/output.py, src/qhealth/studies/icu/experiments/paper_models.py,
      src/qhealth/studies/icu/experiments/variant_fits.py, src/qhealth/studies/icu/experiments/variants.py,
      src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/held_out.py, src/qhealth/studies/icu/severity.py,
      src/qhealth/studies/metrics.py, src/qhealth/studies/stage.py, src/qhealth/studies/sweep.py,
      src/qhealth/writing.py,
      ]
    outs:
      - metrics/experiments/entanglement.json: {cache: false}
    plots:
      - metrics/experiments/entanglement.csv:
          {cache: false, template: .dvc/plots/experiment.json, x: cut, y: entropy, title: Entanglement}

  icu_gradients:
    desc: Measure gradient variance against depth and qubits
    wdir: ..
    cmd: ./stage icu.experiments.gradients
    params: [
      seed, model.depth, icu.circuit, icu.encoder.latent, experiments.gradients,
      ]
    deps: [
      data/icu/cohort.json,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/entanglement.py, src/qhealth/evaluation/ranking.py,
      src/qhealth/limits.py, src/qhealth/models/settings.py, src/qhealth/progress.py, src/qhealth/quantum/__init__.py,
      src/qhealth/quantum/circuits.py, src/qhealth/quantum/engine, src/qhealth/schema.py,
      src/qhealth/studies/icu/experiments/ablation_params.py, src/qhealth/studies/icu/experiments/gradients.py,
      src/qhealth/studies/icu/experiments/output.py, src/qhealth/studies/icu/files.py, src/qhealth/studies/metrics.py,
      src/qhealth/studies/stage.py, src/qhealth/studies/sweep.py, src/qhealth/writing.py,
      ]
    outs:
      - metrics/experiments/gradients.json: {cache: false}
    plots:
      - metrics/experiments/gradients.csv:
          {cache: false, template: .dvc/plots/experiment.json, x: qubits, y: log2_variance, title: Gradients}

  icu_ablations:
    desc: Run every ablation and control, and say whether the quantum part helped
    wdir: ..
    cmd: ./stage icu.experiments.ablations
    deps: [
      data/icu/cohort.json, metrics/experiments/controls.json, metrics/experiments/controls.csv,
      metrics/experiments/depth.csv, metrics/experiments/feature_map.csv, metrics/experiments/latent.csv,
      metrics/experiments/imbalance.csv, metrics/experiments/qubits.csv, metrics/experiments/training_fraction.csv,
      metrics/experiments/components.csv, metrics/experiments/noise.csv, metrics/experiments/shots.csv,
      metrics/experiments/entanglement.json, metrics/experiments/gradients.json,
      # code
      stage, src/qhealth/errors.py, src/qhealth/progress.py, src/qhealth/schema.py,
      src/qhealth/studies/icu/experiments/ablations.py, src/qhealth/studies/icu/experiments/output.py,
      src/qhealth/studies/icu/files.py, src/qhealth/studies/metrics.py, src/qhealth/studies/stage.py,
      src/qhealth/writing.py,
      ]
    outs:
      - metrics/experiments/ablations.json: {cache: false}
    plots:
      - metrics/experiments/ablations.csv:
          {cache: false, template: .dvc/plots/experiment.json, x: variant, y: difference, title: All variants}
