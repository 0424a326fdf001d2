# `make deps` writes each stage's "# code" list from its imports, and a test holds the lists to them.
# What describes patients, or was fitted on them, goes only to the remote named `restricted`.
# Only headline files are `metrics`, so that `dvc metrics diff` stays short. `qhealth review` reads the rest too.

stages:
  params_check:
    desc: Check the whole of params.yaml
    cmd: ./stage params
    params: [{params.yaml: null}]
    deps: [
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/settings.py, src/qhealth/features/heat/columns.py,
      src/qhealth/features/heat/settings.py, src/qhealth/features/settings.py, src/qhealth/limits.py,
      src/qhealth/models/heat/settings.py, src/qhealth/models/leak_settings.py, src/qhealth/models/rich_settings.py,
      src/qhealth/models/settings.py, src/qhealth/schema.py, src/qhealth/sources/heat/tables.py,
      src/qhealth/sources/icu_choice.py, src/qhealth/sources/leak_choice.py, src/qhealth/studies/heat/params.py,
      src/qhealth/studies/icu/experiments/ablation_params.py, src/qhealth/studies/icu/experiments/params.py,
      src/qhealth/studies/icu/params.py, src/qhealth/studies/leak/params.py, src/qhealth/studies/params.py,
      src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - data/params.checked

  icu_fingerprint:
    desc: Notice changes in the raw files or the database
    cmd: ./stage icu.fingerprint
    params: [icu.source, icu.path, {watch.yaml: ["icu.${icu.source}"]}]
    deps: [
      data/params.checked,
      # code
      stage, src/qhealth/errors.py, src/qhealth/schema.py, src/qhealth/sources/challenge2012.py,
      src/qhealth/sources/challenge2012_records.py, src/qhealth/sources/cohort.py, src/qhealth/sources/icu_choice.py,
      src/qhealth/sources/mimic/fingerprint.py, src/qhealth/sources/mimic/folder.py,
      src/qhealth/sources/mimic/server.py, src/qhealth/sources/mimic/tables.py, src/qhealth/sources/series.py,
      src/qhealth/studies/fingerprints.py, src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/fingerprint.py,
      src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - data/icu/fingerprint.txt: {persist: true} # or the run cache would answer in place of the stage

  icu_extract:
    desc: Select the cohort and summarise each stay
    cmd: ./stage icu.extract
    params: [seed, icu.source, icu.path, icu.window_hours, icu.simulated_patients, icu.table]
    deps: [
      data/icu/fingerprint.txt, sql,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/disclosure.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/progress.py, src/qhealth/schema.py,
      src/qhealth/sources/challenge2012.py, src/qhealth/sources/challenge2012_records.py, src/qhealth/sources/cohort.py,
      src/qhealth/sources/column_kinds.py, src/qhealth/sources/giveaway.py, src/qhealth/sources/icu.py,
      src/qhealth/sources/icu_choice.py, src/qhealth/sources/icu_table.py, src/qhealth/sources/mimic/columns.py,
      src/qhealth/sources/mimic/concepts.py, src/qhealth/sources/mimic/duck.py, src/qhealth/sources/mimic/extract.py,
      src/qhealth/sources/mimic/folder.py, src/qhealth/sources/mimic/postgres.py, src/qhealth/sources/mimic/server.py,
      src/qhealth/sources/mimic/tables.py, src/qhealth/sources/patient_ids.py, src/qhealth/sources/series.py,
      src/qhealth/sources/simulated_icu, src/qhealth/sources/simulated_label.py, src/qhealth/sources/table_file.py,
      src/qhealth/sources/table_formats, src/qhealth/sources/table_numbers.py, src/qhealth/sources/table_values.py,
      src/qhealth/studies/icu/extract.py, src/qhealth/studies/icu/files.py, src/qhealth/studies/metrics.py,
      src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - data/icu/cohort.parquet: {remote: restricted}
      - data/icu/cohort.json: {remote: restricted}
    metrics:
      - metrics/icu_cohort.json: {cache: false}

  icu_split:
    desc: Assign patients to training, validation and test
    cmd: ./stage icu.split
    params: [seed, icu.split, icu.training_fraction]
    deps: [
      data/icu/cohort.parquet,
      # code
      stage, src/qhealth/errors.py, src/qhealth/features/settings.py, src/qhealth/features/split.py,
      src/qhealth/limits.py, src/qhealth/models/settings.py, src/qhealth/schema.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/split.py, src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - data/icu/split.parquet: {remote: restricted}

  icu_preprocess:
    desc: Fit imputation and scaling
    cmd: ./stage icu.preprocess
    params: [seed, icu.preprocess]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet,
      # code
      stage, src/qhealth/errors.py, src/qhealth/features/encoding.py, src/qhealth/features/mice.py,
      src/qhealth/features/preprocess.py, src/qhealth/features/settings.py, src/qhealth/limits.py,
      src/qhealth/progress.py, src/qhealth/schema.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/preprocess.py, src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - data/icu/preprocessor: {remote: restricted}

  icu_pretrain:
    desc: Pre-train HQML's encoder
    cmd: ./stage icu.pretrain
    params: [seed, icu.encoder]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/errors.py, src/qhealth/features/encoding.py, src/qhealth/features/mice.py,
      src/qhealth/features/preprocess.py, src/qhealth/features/ranks.py, src/qhealth/features/settings.py,
      src/qhealth/limits.py, src/qhealth/models/adam.py, src/qhealth/models/encoder.py, src/qhealth/models/estimator.py,
      src/qhealth/models/imbalance.py, src/qhealth/models/network.py, src/qhealth/models/settings.py,
      src/qhealth/models/training.py, src/qhealth/progress.py, src/qhealth/schema.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/pretrain.py, src/qhealth/studies/metrics.py, src/qhealth/studies/stage.py,
      src/qhealth/writing.py,
      ]
    outs:
      - data/icu/encoder: {remote: restricted}
      - metrics/icu_encoder.json: {cache: false}

  icu_train_hqml:
    desc: Train the paper's hybrid model
    cmd: ./stage icu.train_hqml
    params: [seed, model.depth, icu.hqml, icu.circuit, icu.training, icu.imbalance, icu.calibration]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor, data/icu/encoder,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/evaluation/summary.py, src/qhealth/features/encoding.py,
      src/qhealth/features/mice.py, src/qhealth/features/normal_scores.py, src/qhealth/features/preprocess.py,
      src/qhealth/features/ranks.py, src/qhealth/features/settings.py, src/qhealth/limits.py,
      src/qhealth/models/adam.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/circuit_network.py, src/qhealth/models/device.py, src/qhealth/models/encoder.py,
      src/qhealth/models/estimator.py, src/qhealth/models/hqml.py, src/qhealth/models/imbalance.py,
      src/qhealth/models/input_summary.py, src/qhealth/models/manifest.py, src/qhealth/models/network.py,
      src/qhealth/models/readout.py, src/qhealth/models/registry.py, src/qhealth/models/settings.py,
      src/qhealth/models/training.py, src/qhealth/progress.py, src/qhealth/quantum/__init__.py,
      src/qhealth/quantum/circuits.py, src/qhealth/quantum/engine, src/qhealth/quantum/layer.py,
      src/qhealth/quantum/noise.py, src/qhealth/schema.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/save.py, src/qhealth/studies/icu/train.py, src/qhealth/studies/icu/train_hqml.py,
      src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - models/icu/hqml: {remote: restricted}
      - data/icu/test_risks/hqml.parquet: {remote: restricted}

  icu_train_quantum_only:
    desc: Train the circuit alone
    cmd: ./stage icu.train_quantum_only
    params: [seed, model.depth, icu.quantum_only, icu.circuit, icu.training, icu.imbalance, icu.calibration]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/evaluation/summary.py, src/qhealth/features/encoding.py,
      src/qhealth/features/mice.py, src/qhealth/features/normal_scores.py, src/qhealth/features/preprocess.py,
      src/qhealth/features/ranks.py, src/qhealth/features/settings.py, src/qhealth/limits.py,
      src/qhealth/models/adam.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/circuit_network.py, src/qhealth/models/device.py, src/qhealth/models/estimator.py,
      src/qhealth/models/imbalance.py, src/qhealth/models/input_summary.py, src/qhealth/models/manifest.py,
      src/qhealth/models/network.py, src/qhealth/models/quantum_only.py, src/qhealth/models/readout.py,
      src/qhealth/models/registry.py, src/qhealth/models/settings.py, src/qhealth/models/training.py,
      src/qhealth/progress.py, src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py,
      src/qhealth/quantum/engine, src/qhealth/quantum/layer.py, src/qhealth/quantum/noise.py, src/qhealth/schema.py,
      src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/save.py, src/qhealth/studies/icu/train.py,
      src/qhealth/studies/icu/train_quantum_only.py, src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - models/icu/quantum_only: {remote: restricted}
      - data/icu/test_risks/quantum_only.parquet: {remote: restricted}

  icu_train_xgboost:
    desc: Train XGBoost
    cmd: ./stage icu.train_xgboost
    params: [seed, icu.xgboost, icu.imbalance, icu.calibration]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/evaluation/summary.py, src/qhealth/features/encoding.py,
      src/qhealth/features/mice.py, src/qhealth/features/normal_scores.py, src/qhealth/features/preprocess.py,
      src/qhealth/features/ranks.py, src/qhealth/features/settings.py, src/qhealth/limits.py,
      src/qhealth/models/boosting.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/estimator.py, src/qhealth/models/imbalance.py, src/qhealth/models/input_summary.py,
      src/qhealth/models/manifest.py, src/qhealth/models/registry.py, src/qhealth/models/rich_settings.py,
      src/qhealth/models/settings.py, src/qhealth/schema.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/save.py, src/qhealth/studies/icu/train.py, src/qhealth/studies/icu/train_xgboost.py,
      src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - models/icu/xgboost: {remote: restricted}
      - data/icu/test_risks/xgboost.parquet: {remote: restricted}

  icu_train_random_forest:
    desc: Train the random forest
    cmd: ./stage icu.train_random_forest
    params: [seed, icu.random_forest, icu.imbalance, icu.calibration]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/evaluation/summary.py, src/qhealth/features/encoding.py,
      src/qhealth/features/mice.py, src/qhealth/features/normal_scores.py, src/qhealth/features/preprocess.py,
      src/qhealth/features/ranks.py, src/qhealth/features/settings.py, src/qhealth/limits.py,
      src/qhealth/models/arrays.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/estimator.py, src/qhealth/models/forest.py, src/qhealth/models/imbalance.py,
      src/qhealth/models/input_summary.py, src/qhealth/models/manifest.py, src/qhealth/models/registry.py,
      src/qhealth/models/settings.py, src/qhealth/progress.py, src/qhealth/schema.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/save.py, src/qhealth/studies/icu/train.py, src/qhealth/studies/icu/train_random_forest.py,
      src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - models/icu/random_forest: {remote: restricted}
      - data/icu/test_risks/random_forest.parquet: {remote: restricted}

  icu_train_logistic:
    desc: Train logistic regression
    cmd: ./stage icu.train_logistic
    params: [seed, icu.logistic, icu.imbalance, icu.calibration]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/evaluation/summary.py, src/qhealth/features/encoding.py,
      src/qhealth/features/mice.py, src/qhealth/features/normal_scores.py, src/qhealth/features/preprocess.py,
      src/qhealth/features/ranks.py, src/qhealth/features/settings.py, src/qhealth/limits.py,
      src/qhealth/models/arrays.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/estimator.py, src/qhealth/models/imbalance.py, src/qhealth/models/input_summary.py,
      src/qhealth/models/linear.py, src/qhealth/models/manifest.py, src/qhealth/models/registry.py,
      src/qhealth/models/settings.py, src/qhealth/schema.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/save.py, src/qhealth/studies/icu/train.py, src/qhealth/studies/icu/train_logistic.py,
      src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - models/icu/logistic: {remote: restricted}
      - data/icu/test_risks/logistic.parquet: {remote: restricted}

  icu_train_dnn:
    desc: Train the deep neural network
    cmd: ./stage icu.train_dnn
    params: [seed, icu.dnn, icu.training, icu.imbalance, icu.calibration]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/evaluation/summary.py, src/qhealth/features/encoding.py,
      src/qhealth/features/mice.py, src/qhealth/features/normal_scores.py, src/qhealth/features/preprocess.py,
      src/qhealth/features/ranks.py, src/qhealth/features/settings.py, src/qhealth/limits.py,
      src/qhealth/models/adam.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/dnn.py, src/qhealth/models/estimator.py, src/qhealth/models/imbalance.py,
      src/qhealth/models/input_summary.py, src/qhealth/models/manifest.py, src/qhealth/models/network.py,
      src/qhealth/models/registry.py, src/qhealth/models/settings.py, src/qhealth/models/training.py,
      src/qhealth/progress.py, src/qhealth/schema.py, src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/save.py,
      src/qhealth/studies/icu/train.py, src/qhealth/studies/icu/train_dnn.py, src/qhealth/studies/stage.py,
      src/qhealth/writing.py,
      ]
    outs:
      - models/icu/dnn: {remote: restricted}
      - data/icu/test_risks/dnn.parquet: {remote: restricted}

  icu_train_saps2:
    desc: Train a model of the severity score alone
    cmd: ./stage icu.train_saps2
    params: [seed, icu.imbalance, icu.calibration]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/evaluation/summary.py, src/qhealth/features/encoding.py,
      src/qhealth/features/mice.py, src/qhealth/features/normal_scores.py, src/qhealth/features/preprocess.py,
      src/qhealth/features/ranks.py, src/qhealth/features/settings.py, src/qhealth/limits.py,
      src/qhealth/models/arrays.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/estimator.py, src/qhealth/models/imbalance.py, src/qhealth/models/input_summary.py,
      src/qhealth/models/linear.py, src/qhealth/models/manifest.py, src/qhealth/models/registry.py,
      src/qhealth/models/settings.py, src/qhealth/progress.py, src/qhealth/schema.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/save.py, src/qhealth/studies/icu/severity.py, src/qhealth/studies/icu/train.py,
      src/qhealth/studies/icu/train_saps2.py, src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - models/icu/saps2: {remote: restricted}
      - data/icu/test_risks/saps2.parquet: {remote: restricted}

  icu_train_hybrid:
    desc: Train an encoder and the circuit together, on the series summaries too
    cmd: ./stage icu.train_hybrid
    params: [seed, model.depth, icu.hybrid, icu.calibration]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/evaluation/summary.py, src/qhealth/features/encoding.py,
      src/qhealth/features/mice.py, src/qhealth/features/normal_scores.py, src/qhealth/features/preprocess.py,
      src/qhealth/features/ranks.py, src/qhealth/features/settings.py, src/qhealth/limits.py,
      src/qhealth/models/adam.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/committee.py, src/qhealth/models/estimator.py, src/qhealth/models/hybrid.py,
      src/qhealth/models/imbalance.py, src/qhealth/models/input_summary.py, src/qhealth/models/manifest.py,
      src/qhealth/models/network.py, src/qhealth/models/registry.py, src/qhealth/models/rich_settings.py,
      src/qhealth/models/settings.py, src/qhealth/models/training.py, src/qhealth/progress.py,
      src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py, src/qhealth/quantum/engine,
      src/qhealth/quantum/layer.py, src/qhealth/schema.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/save.py, src/qhealth/studies/icu/train_hybrid.py, src/qhealth/studies/icu/train_rich.py,
      src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - models/icu/hybrid: {remote: restricted}
      - data/icu/test_risks/hybrid.parquet: {remote: restricted}

  icu_train_tabm:
    desc: Train TabM, on the series summaries too
    cmd: ./stage icu.train_tabm
    params: [seed, icu.tabm, icu.calibration]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/evaluation/summary.py, src/qhealth/features/encoding.py,
      src/qhealth/features/mice.py, src/qhealth/features/normal_scores.py, src/qhealth/features/preprocess.py,
      src/qhealth/features/ranks.py, src/qhealth/features/settings.py, src/qhealth/limits.py,
      src/qhealth/models/adam.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/committee.py, src/qhealth/models/estimator.py, src/qhealth/models/imbalance.py,
      src/qhealth/models/input_summary.py, src/qhealth/models/manifest.py, src/qhealth/models/network.py,
      src/qhealth/models/registry.py, src/qhealth/models/rich_settings.py, src/qhealth/models/settings.py,
      src/qhealth/models/tabm.py, src/qhealth/models/training.py, src/qhealth/progress.py, src/qhealth/schema.py,
      src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/save.py, src/qhealth/studies/icu/train_rich.py,
      src/qhealth/studies/icu/train_tabm.py, src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - models/icu/tabm: {remote: restricted}
      - data/icu/test_risks/tabm.parquet: {remote: restricted}

  icu_train_xgboost_rich:
    desc: Train XGBoost, on the series summaries too
    cmd: ./stage icu.train_xgboost_rich
    params: [seed, icu.xgboost_rich, icu.calibration]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/evaluation/summary.py, src/qhealth/features/encoding.py,
      src/qhealth/features/mice.py, src/qhealth/features/normal_scores.py, src/qhealth/features/preprocess.py,
      src/qhealth/features/ranks.py, src/qhealth/features/settings.py, src/qhealth/limits.py,
      src/qhealth/models/boosting.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/estimator.py, src/qhealth/models/imbalance.py, src/qhealth/models/input_summary.py,
      src/qhealth/models/manifest.py, src/qhealth/models/registry.py, src/qhealth/models/rich_settings.py,
      src/qhealth/models/settings.py, src/qhealth/schema.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/save.py, src/qhealth/studies/icu/train_rich.py,
      src/qhealth/studies/icu/train_xgboost_rich.py, src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - models/icu/xgboost_rich: {remote: restricted}
      - data/icu/test_risks/xgboost_rich.parquet: {remote: restricted}

  icu_train_logistic_rich:
    desc: Train logistic regression, on the series summaries too
    cmd: ./stage icu.train_logistic_rich
    params: [icu.logistic_rich, icu.calibration]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/evaluation/summary.py, src/qhealth/features/encoding.py,
      src/qhealth/features/mice.py, src/qhealth/features/normal_scores.py, src/qhealth/features/preprocess.py,
      src/qhealth/features/ranks.py, src/qhealth/features/settings.py, src/qhealth/limits.py,
      src/qhealth/models/arrays.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/estimator.py, src/qhealth/models/input_summary.py, src/qhealth/models/linear.py,
      src/qhealth/models/manifest.py, src/qhealth/models/registry.py, src/qhealth/models/settings.py,
      src/qhealth/schema.py, src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/save.py,
      src/qhealth/studies/icu/train_logistic_rich.py, src/qhealth/studies/icu/train_rich.py,
      src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - models/icu/logistic_rich: {remote: restricted}
      - data/icu/test_risks/logistic_rich.parquet: {remote: restricted}

  icu_train_ensemble:
    desc: Stack the hybrid, TabM, XGBoost and randomised boosting
    cmd: ./stage icu.train_ensemble
    params: [seed, icu.random_boosting, icu.ensemble, icu.calibration]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet,
      models/icu/hybrid, models/icu/tabm, models/icu/xgboost_rich,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/evaluation/summary.py, src/qhealth/features/encoding.py,
      src/qhealth/features/mice.py, src/qhealth/features/normal_scores.py, src/qhealth/features/preprocess.py,
      src/qhealth/features/ranks.py, src/qhealth/features/settings.py, src/qhealth/limits.py,
      src/qhealth/models/boosting.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/ensemble.py, src/qhealth/models/estimator.py, src/qhealth/models/imbalance.py,
      src/qhealth/models/input_summary.py, src/qhealth/models/lightgbm_trees.py, src/qhealth/models/manifest.py,
      src/qhealth/models/random_boosting.py, src/qhealth/models/registry.py, src/qhealth/models/rich_settings.py,
      src/qhealth/models/settings.py, src/qhealth/progress.py, src/qhealth/schema.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/save.py, src/qhealth/studies/icu/train_ensemble.py, src/qhealth/studies/icu/train_rich.py,
      src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - models/icu/ensemble: {remote: restricted}
      - data/icu/test_risks/ensemble.parquet: {remote: restricted}

  icu_refit:
    desc: With icu.refit=true, fit the chosen models on all rows, for use on new patients
    cmd: ./stage icu.refit
    params: [
      seed, model.depth, icu.refit, icu.refitting, icu.hybrid, icu.tabm, icu.xgboost_rich, icu.logistic_rich,
      icu.random_boosting, icu.ensemble, icu.calibration,
      ]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/evaluation/summary.py, src/qhealth/features/encoding.py,
      src/qhealth/features/folds.py, src/qhealth/features/mice.py, src/qhealth/features/normal_scores.py,
      src/qhealth/features/preprocess.py, src/qhealth/features/ranks.py, src/qhealth/features/settings.py,
      src/qhealth/features/split.py, src/qhealth/limits.py, src/qhealth/models/adam.py, src/qhealth/models/arrays.py,
      src/qhealth/models/boosting.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/committee.py, src/qhealth/models/ensemble.py, src/qhealth/models/estimator.py,
      src/qhealth/models/hybrid.py, src/qhealth/models/imbalance.py, src/qhealth/models/input_summary.py,
      src/qhealth/models/lightgbm_trees.py, src/qhealth/models/linear.py, src/qhealth/models/manifest.py,
      src/qhealth/models/network.py, src/qhealth/models/random_boosting.py, src/qhealth/models/registry.py,
      src/qhealth/models/rich_settings.py, src/qhealth/models/settings.py, src/qhealth/models/tabm.py,
      src/qhealth/models/training.py, src/qhealth/progress.py, src/qhealth/quantum/__init__.py,
      src/qhealth/quantum/circuits.py, src/qhealth/quantum/engine, src/qhealth/quantum/layer.py, src/qhealth/schema.py,
      src/qhealth/studies/icu/cross_fit.py, src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/refit.py,
      src/qhealth/studies/icu/rich_models.py, src/qhealth/studies/icu/save.py, src/qhealth/studies/icu/train_rich.py,
      src/qhealth/studies/stage.py, src/qhealth/studies/sweep.py, src/qhealth/writing.py,
      ]
    outs:
      - models/icu_refit: {remote: restricted}

  icu_evaluate:
    desc: Measure every model on the test rows
    cmd: ./stage icu.evaluate
    params: [seed, icu.bootstrap_samples]
    deps: [
      data/icu/cohort.json, models/icu/hqml, models/icu/quantum_only, models/icu/xgboost, models/icu/random_forest,
      models/icu/logistic, models/icu/dnn, models/icu/saps2, data/icu/test_risks/hqml.parquet,
      data/icu/test_risks/quantum_only.parquet, data/icu/test_risks/xgboost.parquet,
      data/icu/test_risks/random_forest.parquet, data/icu/test_risks/logistic.parquet, data/icu/test_risks/dnn.parquet,
      data/icu/test_risks/saps2.parquet, data/icu/cohort.parquet,
      models/icu/hybrid, models/icu/ensemble, models/icu/tabm, models/icu/xgboost_rich, models/icu/logistic_rich,
      data/icu/test_risks/hybrid.parquet, data/icu/test_risks/ensemble.parquet, data/icu/test_risks/tabm.parquet,
      data/icu/test_risks/xgboost_rich.parquet, data/icu/test_risks/logistic_rich.parquet,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/curves.py,
      src/qhealth/evaluation/delong.py, src/qhealth/evaluation/disclosure.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/evaluation/summary.py, src/qhealth/features/ranks.py,
      src/qhealth/models/manifest.py, src/qhealth/progress.py, src/qhealth/schema.py,
      src/qhealth/studies/icu/evaluate.py, src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/held_out.py,
      src/qhealth/studies/metrics.py, src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - metrics/plots/icu_roc.csv: {cache: false}
      - metrics/plots/icu_precision_recall.csv: {cache: false}
      - metrics/plots/icu_calibration.csv: {cache: false}
      - metrics/icu_delong.json: {cache: false}
    metrics:
      - metrics/icu.json: {cache: false}

  icu_describe:
    desc: Tabulate the cohort's flow and baseline
    cmd: ./stage icu.describe
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, metrics/icu_cohort.json,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/baseline.py, src/qhealth/evaluation/disclosure.py,
      src/qhealth/evaluation/means.py, src/qhealth/evaluation/ranking.py, src/qhealth/schema.py,
      src/qhealth/spreadsheet.py, src/qhealth/studies/icu/describe.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/tables.py, src/qhealth/studies/metrics.py, src/qhealth/studies/stage.py,
      src/qhealth/writing.py,
      ]
    outs:
      - metrics/tables/icu_flow.csv: {cache: false}
      - metrics/tables/icu_baseline.csv: {cache: false}

  icu_analyse:
    desc: Test calibration, decisions and subgroups, and give the verdict
    cmd: ./stage icu.analyse
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/test_risks, models/icu,
      metrics/icu.json,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/association.py, src/qhealth/evaluation/baseline.py,
      src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/curves.py, src/qhealth/evaluation/decisions.py,
      src/qhealth/evaluation/delong.py, src/qhealth/evaluation/disclosure.py, src/qhealth/evaluation/goodness_of_fit.py,
      src/qhealth/evaluation/means.py, src/qhealth/evaluation/net_benefit.py, src/qhealth/evaluation/paired.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/evaluation/subgroups.py, src/qhealth/evaluation/verdict.py,
      src/qhealth/features/ranks.py, src/qhealth/models/manifest.py, src/qhealth/progress.py, src/qhealth/schema.py,
      src/qhealth/spreadsheet.py, src/qhealth/studies/icu/analyse.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/groupings.py, src/qhealth/studies/icu/held_out.py, src/qhealth/studies/icu/tables.py,
      src/qhealth/studies/icu/verdict.py, src/qhealth/studies/metrics.py, src/qhealth/studies/stage.py,
      src/qhealth/writing.py,
      ]
    outs:
      - metrics/tables/icu_calibration.csv: {cache: false}
      - metrics/tables/icu_decisions.csv: {cache: false}
      - metrics/tables/icu_pairs.csv: {cache: false}
      - metrics/tables/icu_subgroups.csv: {cache: false}
      - metrics/tables/icu_fairness.csv: {cache: false}
      - metrics/plots/icu_decision_curve.csv: {cache: false}
      - metrics/icu_summary.json: {cache: false}
    metrics:
      - metrics/icu_verdict.json: {cache: false}

  icu_explain:
    desc: Measure SHAP importance and interactions of HQML and XGBoost
    cmd: ./stage icu.explain
    params: [seed, icu.explain]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, models/icu/hqml, models/icu/xgboost,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/means.py, src/qhealth/evaluation/ranking.py,
      src/qhealth/evaluation/settings.py, src/qhealth/evaluation/shapley.py, src/qhealth/features/encoding.py,
      src/qhealth/features/mice.py, src/qhealth/features/normal_scores.py, src/qhealth/features/preprocess.py,
      src/qhealth/features/ranks.py, src/qhealth/features/settings.py, src/qhealth/limits.py,
      src/qhealth/models/boosting.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/estimator.py, src/qhealth/models/imbalance.py, src/qhealth/models/input_summary.py,
      src/qhealth/models/manifest.py, src/qhealth/models/registry.py, src/qhealth/models/rich_settings.py,
      src/qhealth/models/settings.py, src/qhealth/schema.py, src/qhealth/spreadsheet.py,
      src/qhealth/studies/icu/explain.py, src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/tables.py,
      src/qhealth/studies/metrics.py, src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - metrics/tables/icu_importance.csv: {cache: false}
      - metrics/tables/icu_interactions.csv: {cache: false}

  leak_fingerprint:
    desc: Notice changes in the user's table
    cmd: ./stage leak.fingerprint
    params: [leak.path, {watch.yaml: ["leak.${leak.source}"]}]
    deps: [
      data/params.checked,
      # code
      stage, src/qhealth/errors.py, src/qhealth/schema.py, src/qhealth/studies/fingerprints.py,
      src/qhealth/studies/leak/files.py, src/qhealth/studies/leak/fingerprint.py, src/qhealth/studies/stage.py,
      src/qhealth/writing.py,
      ]
    outs:
      - data/leak/fingerprint.txt: {persist: true}

  leak_extract:
    desc: Reconstruct the published cohort, or read the user's table
    cmd: ./stage leak.extract
    params: [seed, leak.source, leak.path, leak.outcome, leak.event, leak.factors, leak.categories, leak.numbers, leak.overlap]
    deps: [
      data/leak/fingerprint.txt,
      # code
      stage, src/qhealth/errors.py, src/qhealth/features/settings.py, src/qhealth/features/split.py,
      src/qhealth/limits.py, src/qhealth/models/leak_settings.py, src/qhealth/models/settings.py,
      src/qhealth/progress.py, src/qhealth/schema.py, src/qhealth/sources/column_kinds.py,
      src/qhealth/sources/factor_table.py, src/qhealth/sources/giveaway.py, src/qhealth/sources/leak_choice.py,
      src/qhealth/sources/leak_published.py, src/qhealth/sources/patient_ids.py, src/qhealth/sources/table_file.py,
      src/qhealth/sources/table_formats, src/qhealth/sources/table_numbers.py, src/qhealth/sources/table_values.py,
      src/qhealth/studies/leak/extract.py, src/qhealth/studies/leak/files.py, src/qhealth/studies/leak/params.py,
      src/qhealth/studies/metrics.py, src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - data/leak/cohort.parquet: {remote: restricted}
      - data/leak/cohort.json: {remote: restricted}
    metrics:
      - metrics/leak_cohort.json: {cache: false}

  leak_screen:
    desc: Describe and test each risk factor
    cmd: ./stage leak.screen
    params: [leak.selection]
    deps: [
      data/leak/cohort.parquet, data/leak/cohort.json,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/association.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/features/encoding.py, src/qhealth/features/mice.py,
      src/qhealth/features/preprocess.py, src/qhealth/features/settings.py, src/qhealth/features/stepwise.py,
      src/qhealth/limits.py, src/qhealth/models/leak_settings.py, src/qhealth/models/settings.py,
      src/qhealth/progress.py, src/qhealth/schema.py, src/qhealth/studies/leak/files.py,
      src/qhealth/studies/leak/screen.py, src/qhealth/studies/metrics.py, src/qhealth/studies/stage.py,
      src/qhealth/writing.py,
      ]
    metrics:
      - metrics/leak_factors.json: {cache: false}

  leak_select:
    desc: Set the test rows aside, and select factors on the rest
    cmd: ./stage leak.select
    params: [seed, leak.test_share, leak.selection]
    deps: [
      data/leak/cohort.parquet, data/leak/cohort.json,
      # code
      stage, src/qhealth/errors.py, src/qhealth/features/encoding.py, src/qhealth/features/mice.py,
      src/qhealth/features/preprocess.py, src/qhealth/features/settings.py, src/qhealth/features/split.py,
      src/qhealth/features/stepwise.py, src/qhealth/limits.py, src/qhealth/models/leak_settings.py,
      src/qhealth/models/settings.py, src/qhealth/progress.py, src/qhealth/schema.py, src/qhealth/studies/leak/files.py,
      src/qhealth/studies/leak/select.py, src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - data/leak/split.parquet: {remote: restricted}
      - data/leak/preprocessor: {remote: restricted}

  leak_train_classical:
    desc: Tune and train the classical models
    cmd: ./stage leak.train_classical
    params: [seed, leak.tuning_folds, leak.decision]
    deps: [
      data/leak/cohort.parquet, data/leak/cohort.json, data/leak/split.parquet, data/leak/preprocessor,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/perturbation.py, src/qhealth/evaluation/ranking.py, src/qhealth/evaluation/summary.py,
      src/qhealth/features/encoding.py, src/qhealth/features/mice.py, src/qhealth/features/normal_scores.py,
      src/qhealth/features/preprocess.py, src/qhealth/features/ranks.py, src/qhealth/features/settings.py,
      src/qhealth/limits.py, src/qhealth/models/arrays.py, src/qhealth/models/bundle.py,
      src/qhealth/models/calibration.py, src/qhealth/models/classical.py, src/qhealth/models/estimator.py,
      src/qhealth/models/input_summary.py, src/qhealth/models/leak_settings.py, src/qhealth/models/linear.py,
      src/qhealth/models/manifest.py, src/qhealth/models/registry.py, src/qhealth/models/settings.py,
      src/qhealth/models/tuning.py, src/qhealth/schema.py, src/qhealth/sources/leak_choice.py,
      src/qhealth/studies/leak/files.py, src/qhealth/studies/leak/holdout.py, src/qhealth/studies/leak/params.py,
      src/qhealth/studies/leak/train_classical.py, src/qhealth/studies/leak/training.py, src/qhealth/studies/stage.py,
      src/qhealth/writing.py,
      ]
    outs:
      - models/leak/logistic: {remote: restricted}
      - models/leak/adaboost: {remote: restricted}
      - models/leak/lda: {remote: restricted}
      - models/leak/naive_bayes: {remote: restricted}
      - models/leak/mlp: {remote: restricted}
      - data/leak/test_risks/classical.parquet: {remote: restricted}
      - data/leak/importance/classical.parquet: {remote: restricted}

  leak_train_quantum:
    desc: Train each circuit with each optimiser, and the quantum-kernel SVM
    cmd: ./stage leak.train_quantum
    params: [seed, model.depth, leak.qnn, leak.runs, leak.tuning_folds, leak.decision]
    deps: [
      data/leak/cohort.parquet, data/leak/cohort.json, data/leak/split.parquet, data/leak/preprocessor,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/calibration.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/perturbation.py, src/qhealth/evaluation/ranking.py, src/qhealth/evaluation/summary.py,
      src/qhealth/features/encoding.py, src/qhealth/features/mice.py, src/qhealth/features/normal_scores.py,
      src/qhealth/features/preprocess.py, src/qhealth/features/ranks.py, src/qhealth/features/settings.py,
      src/qhealth/limits.py, src/qhealth/models/arrays.py, src/qhealth/models/bundle.py,
      src/qhealth/models/calibration.py, src/qhealth/models/estimator.py, src/qhealth/models/input_summary.py,
      src/qhealth/models/leak_settings.py, src/qhealth/models/manifest.py, src/qhealth/models/optimizers.py,
      src/qhealth/models/phases.py, src/qhealth/models/qnn.py, src/qhealth/models/qnn_loss.py,
      src/qhealth/models/qnn_rows.py, src/qhealth/models/qnn_training.py, src/qhealth/models/quantum_svm.py,
      src/qhealth/models/registry.py, src/qhealth/models/settings.py, src/qhealth/models/tuning.py,
      src/qhealth/progress.py, src/qhealth/quantum/__init__.py, src/qhealth/quantum/engine,
      src/qhealth/quantum/fidelity.py, src/qhealth/quantum/leak_circuits.py, src/qhealth/quantum/noise.py,
      src/qhealth/schema.py, src/qhealth/sources/leak_choice.py, src/qhealth/studies/leak/files.py,
      src/qhealth/studies/leak/holdout.py, src/qhealth/studies/leak/params.py,
      src/qhealth/studies/leak/train_quantum.py, src/qhealth/studies/leak/training.py, src/qhealth/studies/metrics.py,
      src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - models/leak/qnn_ra_bfgs: {remote: restricted}
      - models/leak/qnn_ra_slsqp: {remote: restricted}
      - models/leak/qnn_ra_cma: {remote: restricted}
      - models/leak/qnn_ra_cobyla: {remote: restricted}
      - models/leak/qnn_ra_spsa: {remote: restricted}
      - models/leak/qnn_su2_bfgs: {remote: restricted}
      - models/leak/qnn_su2_slsqp: {remote: restricted}
      - models/leak/qnn_su2_cma: {remote: restricted}
      - models/leak/qnn_su2_cobyla: {remote: restricted}
      - models/leak/qnn_su2_spsa: {remote: restricted}
      - models/leak/qnn_literal_link: {remote: restricted}
      - models/leak/qnn_calibration_aware: {remote: restricted}
      - models/leak/quantum_svm: {remote: restricted}
      - data/leak/test_risks/quantum.parquet: {remote: restricted}
      - data/leak/importance/quantum.parquet: {remote: restricted}
      - metrics/plots/leak_convergence.csv: {cache: false}

  leak_cross_validate:
    desc: Repeat the whole procedure in every fold
    cmd: ./stage leak.cross_validate
    params: [seed, model.depth, leak.selection, leak.qnn, leak.tuning_folds, leak.decision, leak.validation]
    deps: [
      data/leak/cohort.parquet, data/leak/cohort.json, data/leak/preprocessor,
      # The preprocessor is not read: it makes leak_select refuse too many factors first.
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/association.py, src/qhealth/evaluation/decisions.py,
      src/qhealth/evaluation/disclosure.py, src/qhealth/evaluation/means.py, src/qhealth/evaluation/ranking.py,
      src/qhealth/features/encoding.py, src/qhealth/features/mice.py, src/qhealth/features/normal_scores.py,
      src/qhealth/features/preprocess.py, src/qhealth/features/ranks.py, src/qhealth/features/settings.py,
      src/qhealth/features/stepwise.py, src/qhealth/limits.py, src/qhealth/models/arrays.py,
      src/qhealth/models/bundle.py, src/qhealth/models/calibration.py, src/qhealth/models/classical.py,
      src/qhealth/models/estimator.py, src/qhealth/models/input_summary.py, src/qhealth/models/leak_settings.py,
      src/qhealth/models/linear.py, src/qhealth/models/manifest.py, src/qhealth/models/optimizers.py,
      src/qhealth/models/phases.py, src/qhealth/models/qnn.py, src/qhealth/models/qnn_loss.py,
      src/qhealth/models/qnn_rows.py, src/qhealth/models/qnn_training.py, src/qhealth/models/quantum_svm.py,
      src/qhealth/models/registry.py, src/qhealth/models/settings.py, src/qhealth/models/tuning.py,
      src/qhealth/progress.py, src/qhealth/quantum/__init__.py, src/qhealth/quantum/engine,
      src/qhealth/quantum/fidelity.py, src/qhealth/quantum/leak_circuits.py, src/qhealth/quantum/noise.py,
      src/qhealth/schema.py, src/qhealth/sources/leak_choice.py, src/qhealth/sources/leak_published.py,
      src/qhealth/studies/leak/cross_validate.py, src/qhealth/studies/leak/files.py, src/qhealth/studies/leak/fold.py,
      src/qhealth/studies/leak/params.py, src/qhealth/studies/leak/training.py, src/qhealth/studies/stage.py,
      src/qhealth/writing.py,
      ]
    outs:
      - data/leak/fold_scores.parquet: {remote: restricted}

  leak_evaluate:
    desc: Measure every model on the test rows, and give the verdict
    cmd: ./stage leak.evaluate
    params: [seed, leak.bootstrap_samples, leak.validation]
    deps: [
      data/leak/cohort.parquet, data/leak/cohort.json, data/leak/split.parquet, data/leak/fold_scores.parquet,
      data/leak/test_risks/classical.parquet, data/leak/importance/classical.parquet,
      data/leak/test_risks/quantum.parquet, data/leak/importance/quantum.parquet, models/leak/logistic,
      models/leak/adaboost, models/leak/lda, models/leak/naive_bayes, models/leak/mlp, models/leak/qnn_ra_bfgs,
      models/leak/qnn_ra_slsqp, models/leak/qnn_ra_cma, models/leak/qnn_ra_cobyla, models/leak/qnn_ra_spsa,
      models/leak/qnn_su2_bfgs, models/leak/qnn_su2_slsqp, models/leak/qnn_su2_cma, models/leak/qnn_su2_cobyla,
      models/leak/qnn_su2_spsa, models/leak/qnn_literal_link, models/leak/qnn_calibration_aware,
      models/leak/quantum_svm, metrics/leak_factors.json,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/association.py, src/qhealth/evaluation/calibration.py,
      src/qhealth/evaluation/curves.py, src/qhealth/evaluation/decisions.py, src/qhealth/evaluation/disclosure.py,
      src/qhealth/evaluation/folds.py, src/qhealth/evaluation/mcnemar.py, src/qhealth/evaluation/means.py,
      src/qhealth/evaluation/ranking.py, src/qhealth/evaluation/summary.py, src/qhealth/evaluation/verdict.py,
      src/qhealth/features/encoding.py, src/qhealth/features/mice.py, src/qhealth/features/preprocess.py,
      src/qhealth/features/settings.py, src/qhealth/features/stepwise.py, src/qhealth/limits.py,
      src/qhealth/models/leak_settings.py, src/qhealth/models/manifest.py, src/qhealth/models/settings.py,
      src/qhealth/progress.py, src/qhealth/schema.py, src/qhealth/sources/leak_choice.py,
      src/qhealth/studies/leak/evaluate.py, src/qhealth/studies/leak/files.py, src/qhealth/studies/leak/judge.py,
      src/qhealth/studies/leak/params.py, src/qhealth/studies/leak/verdict.py, src/qhealth/studies/metrics.py,
      src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - metrics/leak_table.json: {cache: false}
      - metrics/leak_validation.json: {cache: false}
      - metrics/plots/leak_roc.csv: {cache: false}
      - metrics/plots/leak_mcnemar.csv: {cache: false}
      - metrics/plots/leak_importance.csv: {cache: false}
    metrics:
      - metrics/leak.json: {cache: false}
      - metrics/leak_verdict.json: {cache: false}

  heat_fingerprint:
    desc: Notice changes in the raw files
    cmd: ./stage heat.fingerprint
    params: [heat.paths, {watch.yaml: ["heat.${heat.source}"]}]
    deps: [
      data/params.checked,
      # code
      stage, src/qhealth/errors.py, src/qhealth/schema.py, src/qhealth/sources/heat/listing.py,
      src/qhealth/studies/fingerprints.py, src/qhealth/studies/heat/files.py, src/qhealth/studies/heat/fingerprint.py,
      src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - data/heat/fingerprint.txt: {persist: true}

  heat_load:
    desc: Read the publishers' files into tidy tables
    cmd: ./stage heat.load
    params: [seed, heat.source, heat.paths, heat.outcome]
    deps: [
      data/heat/fingerprint.txt,
      # code
      stage, src/qhealth/errors.py, src/qhealth/features/heat/columns.py, src/qhealth/features/heat/new_york.py,
      src/qhealth/features/heat/settings.py, src/qhealth/limits.py, src/qhealth/models/heat/settings.py,
      src/qhealth/models/settings.py, src/qhealth/progress.py, src/qhealth/schema.py, src/qhealth/sources/heat,
      src/qhealth/sources/simulated_heat, src/qhealth/sources/simulated_label.py, src/qhealth/sources/table_file.py,
      src/qhealth/sources/table_formats, src/qhealth/sources/table_numbers.py, src/qhealth/sources/table_values.py,
      src/qhealth/studies/heat/files.py, src/qhealth/studies/heat/load.py, src/qhealth/studies/heat/params.py,
      src/qhealth/studies/heat/tables.py, src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - data/heat/tables: {remote: restricted}

  heat_harmonise:
    desc: Build area-weeks and their target, split the years, and fit the preprocessing
    cmd: ./stage heat.harmonise
    params: [seed, heat.training_states, heat.years, heat.weather, heat.synthesis, heat.reduction]
    deps: [
      data/heat/tables,
      # code
      stage, src/qhealth/errors.py, src/qhealth/features/heat/columns.py, src/qhealth/features/heat/daily.py,
      src/qhealth/features/heat/dataset.py, src/qhealth/features/heat/harmonise.py,
      src/qhealth/features/heat/observed.py, src/qhealth/features/heat/people.py, src/qhealth/features/heat/records.py,
      src/qhealth/features/heat/reduction.py, src/qhealth/features/heat/settings.py,
      src/qhealth/features/heat/similarity.py, src/qhealth/features/heat/synthesis.py,
      src/qhealth/features/heat/weekly.py, src/qhealth/features/heat/years.py, src/qhealth/limits.py,
      src/qhealth/models/heat/description.py, src/qhealth/models/manifest.py, src/qhealth/progress.py,
      src/qhealth/schema.py, src/qhealth/sources/heat/humidity.py, src/qhealth/sources/heat/tables.py,
      src/qhealth/studies/heat/files.py, src/qhealth/studies/heat/harmonise.py, src/qhealth/studies/heat/tables.py,
      src/qhealth/studies/metrics.py, src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - data/heat/weeks: {remote: restricted}
      - metrics/heat_data.json: {cache: false}

  heat_train_classical:
    desc: Train LightGBM and the baselines
    cmd: ./stage heat.train_classical
    params: [seed, heat.lightgbm, heat.lightgbm_poisson]
    deps: [
      data/heat/weeks,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/heat/errors.py, src/qhealth/evaluation/heat/performance.py,
      src/qhealth/evaluation/heat/resampling.py, src/qhealth/features/heat/columns.py,
      src/qhealth/features/heat/reduction.py, src/qhealth/features/heat/settings.py, src/qhealth/limits.py,
      src/qhealth/models/estimator.py, src/qhealth/models/heat/baselines.py, src/qhealth/models/heat/boosting.py,
      src/qhealth/models/heat/bundle.py, src/qhealth/models/heat/description.py, src/qhealth/models/heat/estimator.py,
      src/qhealth/models/heat/interval.py, src/qhealth/models/heat/settings.py, src/qhealth/models/heat/tree_sums.py,
      src/qhealth/models/lightgbm_trees.py, src/qhealth/models/manifest.py, src/qhealth/models/marks.py,
      src/qhealth/models/settings.py, src/qhealth/progress.py, src/qhealth/schema.py,
      src/qhealth/sources/heat/tables.py, src/qhealth/studies/heat/files.py, src/qhealth/studies/heat/tables.py,
      src/qhealth/studies/heat/train.py, src/qhealth/studies/heat/train_classical.py, src/qhealth/studies/stage.py,
      src/qhealth/writing.py,
      ]
    outs:
      - models/heat/lightgbm: {remote: restricted}
      - data/heat/predictions/lightgbm.parquet: {remote: restricted}
      - models/heat/lightgbm_poisson: {remote: restricted}
      - data/heat/predictions/lightgbm_poisson.parquet: {remote: restricted}
      - models/heat/lightgbm_no_pca: {remote: restricted}
      - data/heat/predictions/lightgbm_no_pca.parquet: {remote: restricted}
      - models/heat/poisson_regression: {remote: restricted}
      - data/heat/predictions/poisson_regression.parquet: {remote: restricted}
      - models/heat/seasonal_mean: {remote: restricted}
      - data/heat/predictions/seasonal_mean.parquet: {remote: restricted}
      - models/heat/zero: {remote: restricted}
      - data/heat/predictions/zero.parquet: {remote: restricted}

  heat_train_qsm:
    desc: Train the Quantum Sequential Model
    cmd: ./stage heat.train_qsm
    params: [seed, model.depth, heat.max_qubits, heat.qsm, heat.qsm_poisson]
    deps: [
      data/heat/weeks,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/heat/errors.py, src/qhealth/evaluation/heat/performance.py,
      src/qhealth/evaluation/heat/resampling.py, src/qhealth/features/heat/columns.py,
      src/qhealth/features/heat/reduction.py, src/qhealth/features/heat/settings.py, src/qhealth/features/ranks.py,
      src/qhealth/limits.py, src/qhealth/models/adam.py, src/qhealth/models/estimator.py,
      src/qhealth/models/heat/bundle.py, src/qhealth/models/heat/description.py, src/qhealth/models/heat/estimator.py,
      src/qhealth/models/heat/interval.py, src/qhealth/models/heat/qsm.py, src/qhealth/models/heat/settings.py,
      src/qhealth/models/imbalance.py, src/qhealth/models/manifest.py, src/qhealth/models/marks.py,
      src/qhealth/models/network.py, src/qhealth/models/settings.py, src/qhealth/models/training.py,
      src/qhealth/progress.py, src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py,
      src/qhealth/quantum/engine, src/qhealth/quantum/layer.py, src/qhealth/quantum/sequential.py,
      src/qhealth/schema.py, src/qhealth/sources/heat/tables.py, src/qhealth/studies/heat/files.py,
      src/qhealth/studies/heat/tables.py, src/qhealth/studies/heat/train.py, src/qhealth/studies/heat/train_qsm.py,
      src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - models/heat/qsm: {remote: restricted}
      - data/heat/predictions/qsm.parquet: {remote: restricted}
      - models/heat/qsm_poisson: {remote: restricted}
      - data/heat/predictions/qsm_poisson.parquet: {remote: restricted}
      - models/heat/no_circuit: {remote: restricted}
      - data/heat/predictions/no_circuit.parquet: {remote: restricted}
      - models/heat/no_circuit_poisson: {remote: restricted}
      - data/heat/predictions/no_circuit_poisson.parquet: {remote: restricted}

  heat_evaluate:
    desc: Measure every model on the held-out years and on Catalonia
    cmd: ./stage heat.evaluate
    params: [seed, heat.tolerance, heat.bootstrap_samples]
    deps: [
      data/heat/weeks, models/heat/qsm, models/heat/qsm_poisson, models/heat/lightgbm, models/heat/lightgbm_poisson,
      models/heat/lightgbm_no_pca, models/heat/poisson_regression, models/heat/seasonal_mean, models/heat/zero,
      data/heat/predictions/qsm.parquet, data/heat/predictions/qsm_poisson.parquet,
      data/heat/predictions/lightgbm.parquet, data/heat/predictions/lightgbm_poisson.parquet,
      data/heat/predictions/lightgbm_no_pca.parquet, data/heat/predictions/poisson_regression.parquet,
      data/heat/predictions/seasonal_mean.parquet, data/heat/predictions/zero.parquet,
      models/heat/no_circuit, models/heat/no_circuit_poisson, data/heat/predictions/no_circuit.parquet,
      data/heat/predictions/no_circuit_poisson.parquet,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/heat/curves.py, src/qhealth/evaluation/heat/errors.py,
      src/qhealth/evaluation/heat/paired.py, src/qhealth/evaluation/heat/resampling.py,
      src/qhealth/evaluation/heat/totals.py, src/qhealth/features/heat/columns.py,
      src/qhealth/features/heat/reduction.py, src/qhealth/features/heat/settings.py, src/qhealth/limits.py,
      src/qhealth/models/heat/interval.py, src/qhealth/models/manifest.py, src/qhealth/progress.py,
      src/qhealth/schema.py, src/qhealth/sources/heat/tables.py, src/qhealth/studies/heat/evaluate.py,
      src/qhealth/studies/heat/files.py, src/qhealth/studies/heat/tables.py, src/qhealth/studies/metrics.py,
      src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - metrics/plots/heat_residuals.csv: {cache: false}
      - metrics/plots/heat_predicted_observed.csv: {cache: false}
      - metrics/plots/heat_weekly_risk.csv: {cache: false}
      - metrics/heat_paired.json: {cache: false}
      - metrics/heat_totals.json: {cache: false}
    metrics:
      - metrics/heat.json: {cache: false}

  # It shows metrics/experiments too, but cannot depend on them, or `dvc repro` would run every experiment.
  report:
    desc: Write the HTML report and its figures
    cmd: ./stage report
    params: [{params.yaml: null}]
    deps: [
      metrics/icu.json, metrics/icu_cohort.json, metrics/icu_delong.json, metrics/icu_encoder.json,
      metrics/icu_summary.json,
      metrics/icu_verdict.json, metrics/leak_cohort.json, metrics/leak_factors.json, metrics/leak_table.json,
      metrics/leak_validation.json, metrics/leak_verdict.json, metrics/heat.json, metrics/heat_data.json,
      metrics/heat_paired.json, metrics/heat_totals.json, metrics/tables/icu_flow.csv, metrics/tables/icu_baseline.csv,
      metrics/tables/icu_calibration.csv, metrics/tables/icu_decisions.csv, metrics/tables/icu_pairs.csv,
      metrics/tables/icu_subgroups.csv, metrics/tables/icu_fairness.csv, metrics/tables/icu_importance.csv,
      metrics/tables/icu_interactions.csv, metrics/plots/icu_roc.csv, metrics/plots/icu_precision_recall.csv,
      metrics/plots/icu_calibration.csv, metrics/plots/icu_decision_curve.csv, metrics/plots/leak_roc.csv,
      metrics/plots/leak_convergence.csv, metrics/plots/leak_mcnemar.csv, metrics/plots/leak_importance.csv,
      metrics/plots/heat_residuals.csv, metrics/plots/heat_predicted_observed.csv, metrics/plots/heat_weekly_risk.csv,
      # code
      stage, src/qhealth/errors.py, src/qhealth/evaluation/means.py, src/qhealth/evaluation/ranking.py,
      src/qhealth/evaluation/verdict.py, src/qhealth/limits.py, src/qhealth/models/settings.py, src/qhealth/progress.py,
      src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py, src/qhealth/quantum/leak_circuits.py,
      src/qhealth/quantum/sequential.py, src/qhealth/report, src/qhealth/schema.py, src/qhealth/studies/diagrams.py,
      src/qhealth/studies/metrics.py, src/qhealth/studies/recorded.py, src/qhealth/studies/report.py,
      src/qhealth/studies/stage.py, src/qhealth/writing.py,
      ]
    outs:
      - report: {persist: true} # or the run cache would bring back a page without the later experiments

plots:
  - metrics/plots/icu_roc.csv:
      title: ROC of the ICU models
      template: .dvc/plots/line_per_model.json
      x: false_positive_rate
      y: sensitivity
  - metrics/plots/icu_precision_recall.csv:
      title: Precision and recall of the ICU models
      template: .dvc/plots/line_per_model.json
      x: recall
      y: precision
  - metrics/plots/icu_calibration.csv:
      title: Calibration of the ICU models
      template: .dvc/plots/line_per_model.json
      x: risk
      y: observed
  - metrics/plots/icu_decision_curve.csv:
      title: Net benefit of the ICU models
      template: .dvc/plots/line_per_model.json
      x: threshold
      y: net_benefit
  - metrics/plots/leak_roc.csv:
      title: ROC of the leak models
      template: .dvc/plots/line_per_model.json
      x: false_positive_rate
      y: sensitivity
  - metrics/plots/leak_convergence.csv:
      title: Training loss of the leak circuits
      template: .dvc/plots/line_per_model.json
      x: evaluations
      y: loss
  - metrics/plots/heat_residuals.csv:
      title: Residuals of the heat models (skill on a synthesised target is partly circular)
      template: .dvc/plots/line_per_model_and_country.json
      x: residual
      y: share_at_most
  - metrics/plots/heat_predicted_observed.csv:
      title: Weekly events against their prediction (skill on a synthesised target is partly circular)
      template: .dvc/plots/line_per_model_and_country.json
      x: predicted
      y: observed
  - metrics/plots/heat_weekly_risk.csv:
      title: Predicted weekly risk of heat illness
      template: .dvc/plots/area_by_week.json
      x: week_start
      y: area
