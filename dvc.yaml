# `make deps` writes each stage's "# code" list from its imports, and a test holds the lists to them.
# What describes patients, or was fitted on them, goes only to the remote named `restricted`.

stages:
  params_check:
    desc: Check the whole of params.yaml
    cmd: ./stage params
    params: [{params.yaml: null}]
    deps: [
      # code
      stage, src/qhealth/__init__.py, src/qhealth/errors.py, src/qhealth/features/__init__.py,
      src/qhealth/features/settings.py, src/qhealth/models/__init__.py, src/qhealth/models/settings.py,
      src/qhealth/schema.py, src/qhealth/sources/__init__.py, src/qhealth/sources/icu_choice.py,
      src/qhealth/studies/__init__.py, src/qhealth/studies/icu/__init__.py, src/qhealth/studies/icu/params.py,
      src/qhealth/studies/params.py, src/qhealth/studies/stage.py,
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
      stage, src/qhealth/__init__.py, src/qhealth/errors.py, src/qhealth/schema.py, src/qhealth/sources/__init__.py,
      src/qhealth/sources/challenge2012.py, src/qhealth/sources/cohort.py, src/qhealth/sources/icu_choice.py,
      src/qhealth/sources/mimic/__init__.py, src/qhealth/sources/mimic/fingerprint.py,
      src/qhealth/sources/mimic/folder.py, src/qhealth/sources/mimic/server.py, src/qhealth/sources/mimic/tables.py,
      src/qhealth/studies/__init__.py, src/qhealth/studies/icu/__init__.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/fingerprint.py, src/qhealth/studies/stage.py,
      ]
    outs:
      - data/icu/fingerprint.txt: {persist: true} # or the run cache would answer in place of the stage

  icu_extract:
    desc: Select the cohort and summarise each stay
    cmd: ./stage icu.extract
    params: [seed, icu.source, icu.path, icu.window_hours, icu.simulated_patients]
    deps: [
      data/icu/fingerprint.txt, sql,
      # code
      stage, src/qhealth/__init__.py, src/qhealth/errors.py, src/qhealth/progress.py, src/qhealth/schema.py,
      src/qhealth/sources/__init__.py, src/qhealth/sources/challenge2012.py, src/qhealth/sources/cohort.py,
      src/qhealth/sources/icu.py, src/qhealth/sources/icu_choice.py, src/qhealth/sources/mimic/__init__.py,
      src/qhealth/sources/mimic/columns.py, src/qhealth/sources/mimic/concepts.py, src/qhealth/sources/mimic/duck.py,
      src/qhealth/sources/mimic/extract.py, src/qhealth/sources/mimic/folder.py, src/qhealth/sources/mimic/postgres.py,
      src/qhealth/sources/mimic/server.py, src/qhealth/sources/mimic/tables.py, src/qhealth/sources/simulated_icu,
      src/qhealth/studies/__init__.py, src/qhealth/studies/icu/__init__.py, src/qhealth/studies/icu/extract.py,
      src/qhealth/studies/icu/files.py, src/qhealth/studies/metrics.py, src/qhealth/studies/stage.py,
      ]
    outs:
      - data/icu/cohort.parquet: {remote: restricted}
      - data/icu/cohort.json
    metrics:
      - metrics/icu_cohort.json: {cache: false}

  icu_split:
    desc: Assign patients to training, validation and test
    cmd: ./stage icu.split
    params: [seed, icu.split]
    deps: [
      data/icu/cohort.parquet,
      # code
      stage, src/qhealth/__init__.py, src/qhealth/errors.py, src/qhealth/features/__init__.py,
      src/qhealth/features/settings.py, src/qhealth/features/split.py, src/qhealth/schema.py,
      src/qhealth/studies/__init__.py, src/qhealth/studies/icu/__init__.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/split.py, src/qhealth/studies/stage.py,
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
      stage, src/qhealth/__init__.py, src/qhealth/errors.py, src/qhealth/features/__init__.py,
      src/qhealth/features/mice.py, src/qhealth/features/preprocess.py, src/qhealth/features/settings.py,
      src/qhealth/progress.py, src/qhealth/schema.py, src/qhealth/studies/__init__.py,
      src/qhealth/studies/icu/__init__.py, src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/preprocess.py,
      src/qhealth/studies/stage.py,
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
      stage, src/qhealth/__init__.py, src/qhealth/errors.py, src/qhealth/features/__init__.py,
      src/qhealth/features/mice.py, src/qhealth/features/preprocess.py, src/qhealth/features/settings.py,
      src/qhealth/models/__init__.py, src/qhealth/models/encoder.py, src/qhealth/models/estimator.py,
      src/qhealth/models/network.py, src/qhealth/models/settings.py, src/qhealth/models/training.py,
      src/qhealth/progress.py, src/qhealth/schema.py, src/qhealth/studies/__init__.py,
      src/qhealth/studies/icu/__init__.py, src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/pretrain.py,
      src/qhealth/studies/metrics.py, src/qhealth/studies/stage.py,
      ]
    outs:
      - data/icu/encoder: {remote: restricted}
    metrics:
      - metrics/icu_encoder.json: {cache: false}

  icu_train_hqml:
    desc: Train the paper's hybrid model
    cmd: ./stage icu.train_hqml
    params: [seed, model.depth, icu.hqml, icu.circuit, icu.training, icu.imbalance]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor, data/icu/encoder,
      # code
      stage, src/qhealth/__init__.py, src/qhealth/errors.py, src/qhealth/features/__init__.py,
      src/qhealth/features/mice.py, src/qhealth/features/preprocess.py, src/qhealth/features/settings.py,
      src/qhealth/models/__init__.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/circuit_network.py, src/qhealth/models/encoder.py, src/qhealth/models/estimator.py,
      src/qhealth/models/hqml.py, src/qhealth/models/manifest.py, src/qhealth/models/network.py,
      src/qhealth/models/settings.py, src/qhealth/models/training.py, src/qhealth/progress.py,
      src/qhealth/quantum/__init__.py, src/qhealth/quantum/circuits.py, src/qhealth/quantum/engine,
      src/qhealth/quantum/layer.py, src/qhealth/schema.py, src/qhealth/studies/__init__.py,
      src/qhealth/studies/icu/__init__.py, src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/train.py,
      src/qhealth/studies/icu/train_hqml.py, src/qhealth/studies/stage.py,
      ]
    outs:
      - models/icu/hqml: {remote: restricted}
      - data/icu/test_risks/hqml.parquet: {remote: restricted}

  icu_train_quantum_only:
    desc: Train the circuit alone
    cmd: ./stage icu.train_quantum_only
    params: [seed, model.depth, icu.quantum_only, icu.circuit, icu.training, icu.imbalance]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/__init__.py, src/qhealth/errors.py, src/qhealth/features/__init__.py,
      src/qhealth/features/mice.py, src/qhealth/features/preprocess.py, src/qhealth/features/settings.py,
      src/qhealth/models/__init__.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/circuit_network.py, src/qhealth/models/estimator.py, src/qhealth/models/manifest.py,
      src/qhealth/models/network.py, src/qhealth/models/quantum_only.py, src/qhealth/models/settings.py,
      src/qhealth/models/training.py, src/qhealth/progress.py, src/qhealth/quantum/__init__.py,
      src/qhealth/quantum/circuits.py, src/qhealth/quantum/engine, src/qhealth/quantum/layer.py, src/qhealth/schema.py,
      src/qhealth/studies/__init__.py, src/qhealth/studies/icu/__init__.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/icu/train.py, src/qhealth/studies/icu/train_quantum_only.py, src/qhealth/studies/stage.py,
      ]
    outs:
      - models/icu/quantum_only: {remote: restricted}
      - data/icu/test_risks/quantum_only.parquet: {remote: restricted}

  icu_train_xgboost:
    desc: Train XGBoost
    cmd: ./stage icu.train_xgboost
    params: [seed, icu.xgboost, icu.imbalance]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/__init__.py, src/qhealth/errors.py, src/qhealth/features/__init__.py,
      src/qhealth/features/mice.py, src/qhealth/features/preprocess.py, src/qhealth/features/settings.py,
      src/qhealth/models/__init__.py, src/qhealth/models/boosting.py, src/qhealth/models/bundle.py,
      src/qhealth/models/calibration.py, src/qhealth/models/estimator.py, src/qhealth/models/manifest.py,
      src/qhealth/models/settings.py, src/qhealth/schema.py, src/qhealth/studies/__init__.py,
      src/qhealth/studies/icu/__init__.py, src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/train.py,
      src/qhealth/studies/icu/train_xgboost.py, src/qhealth/studies/stage.py,
      ]
    outs:
      - models/icu/xgboost: {remote: restricted}
      - data/icu/test_risks/xgboost.parquet: {remote: restricted}

  icu_train_random_forest:
    desc: Train the random forest
    cmd: ./stage icu.train_random_forest
    params: [seed, icu.random_forest, icu.imbalance]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/__init__.py, src/qhealth/errors.py, src/qhealth/features/__init__.py,
      src/qhealth/features/mice.py, src/qhealth/features/preprocess.py, src/qhealth/features/settings.py,
      src/qhealth/models/__init__.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/estimator.py, src/qhealth/models/forest.py, src/qhealth/models/manifest.py,
      src/qhealth/models/settings.py, src/qhealth/progress.py, src/qhealth/schema.py, src/qhealth/studies/__init__.py,
      src/qhealth/studies/icu/__init__.py, src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/train.py,
      src/qhealth/studies/icu/train_random_forest.py, src/qhealth/studies/stage.py,
      ]
    outs:
      - models/icu/random_forest: {remote: restricted}
      - data/icu/test_risks/random_forest.parquet: {remote: restricted}

  icu_train_logistic:
    desc: Train logistic regression
    cmd: ./stage icu.train_logistic
    params: [icu.logistic, icu.imbalance]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/__init__.py, src/qhealth/errors.py, src/qhealth/features/__init__.py,
      src/qhealth/features/mice.py, src/qhealth/features/preprocess.py, src/qhealth/features/settings.py,
      src/qhealth/models/__init__.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/estimator.py, src/qhealth/models/linear.py, src/qhealth/models/manifest.py,
      src/qhealth/models/settings.py, src/qhealth/schema.py, src/qhealth/studies/__init__.py,
      src/qhealth/studies/icu/__init__.py, src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/train.py,
      src/qhealth/studies/icu/train_logistic.py, src/qhealth/studies/stage.py,
      ]
    outs:
      - models/icu/logistic: {remote: restricted}
      - data/icu/test_risks/logistic.parquet: {remote: restricted}

  icu_train_dnn:
    desc: Train the deep neural network
    cmd: ./stage icu.train_dnn
    params: [seed, icu.dnn, icu.training, icu.imbalance]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet, data/icu/preprocessor,
      # code
      stage, src/qhealth/__init__.py, src/qhealth/errors.py, src/qhealth/features/__init__.py,
      src/qhealth/features/mice.py, src/qhealth/features/preprocess.py, src/qhealth/features/settings.py,
      src/qhealth/models/__init__.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/dnn.py, src/qhealth/models/estimator.py, src/qhealth/models/manifest.py,
      src/qhealth/models/network.py, src/qhealth/models/settings.py, src/qhealth/models/training.py,
      src/qhealth/progress.py, src/qhealth/schema.py, src/qhealth/studies/__init__.py,
      src/qhealth/studies/icu/__init__.py, src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/train.py,
      src/qhealth/studies/icu/train_dnn.py, src/qhealth/studies/stage.py,
      ]
    outs:
      - models/icu/dnn: {remote: restricted}
      - data/icu/test_risks/dnn.parquet: {remote: restricted}

  icu_train_saps2:
    desc: Train a model of the severity score alone
    cmd: ./stage icu.train_saps2
    params: [icu.imbalance]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet,
      # code
      stage, src/qhealth/__init__.py, src/qhealth/errors.py, src/qhealth/features/__init__.py,
      src/qhealth/features/mice.py, src/qhealth/features/preprocess.py, src/qhealth/features/settings.py,
      src/qhealth/models/__init__.py, src/qhealth/models/bundle.py, src/qhealth/models/calibration.py,
      src/qhealth/models/estimator.py, src/qhealth/models/linear.py, src/qhealth/models/manifest.py,
      src/qhealth/models/settings.py, src/qhealth/schema.py, src/qhealth/studies/__init__.py,
      src/qhealth/studies/icu/__init__.py, src/qhealth/studies/icu/files.py, src/qhealth/studies/icu/train.py,
      src/qhealth/studies/icu/train_saps2.py, src/qhealth/studies/stage.py,
      ]
    outs:
      - models/icu/saps2: {remote: restricted}
      - data/icu/test_risks/saps2.parquet: {remote: restricted}

  icu_evaluate:
    desc: Measure every model on the test rows
    cmd: ./stage icu.evaluate
    params: [seed, icu.bootstrap_samples]
    deps: [
      data/icu/cohort.json, models/icu/hqml, models/icu/quantum_only, models/icu/xgboost, models/icu/random_forest,
      models/icu/logistic, models/icu/dnn, models/icu/saps2, data/icu/test_risks/hqml.parquet,
      data/icu/test_risks/quantum_only.parquet, data/icu/test_risks/xgboost.parquet,
      data/icu/test_risks/random_forest.parquet, data/icu/test_risks/logistic.parquet, data/icu/test_risks/dnn.parquet,
      data/icu/test_risks/saps2.parquet,
      # code
      stage, src/qhealth/__init__.py, src/qhealth/errors.py, src/qhealth/evaluation, src/qhealth/models/__init__.py,
      src/qhealth/models/manifest.py, src/qhealth/progress.py, src/qhealth/schema.py, src/qhealth/studies/__init__.py,
      src/qhealth/studies/icu/__init__.py, src/qhealth/studies/icu/evaluate.py, src/qhealth/studies/icu/files.py,
      src/qhealth/studies/metrics.py, src/qhealth/studies/stage.py,
      ]
    outs:
      - metrics/plots/icu_roc.csv: {cache: false}
      - metrics/plots/icu_precision_recall.csv: {cache: false}
      - metrics/plots/icu_calibration.csv: {cache: false}
    metrics:
      - metrics/icu.json: {cache: false}
      - metrics/icu_delong.json: {cache: false}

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
