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
      seed, model.depth, icu.split, icu.preprocess, icu.imbalance, icu.training, icu.encoder, icu.circuit, icu.hqml,
      icu.quantum_only, icu.dnn, icu.xgboost, icu.random_forest, icu.logistic, experiments.cross_validation,
      ]
    deps: [
      data/icu/cohort.parquet, data/icu/cohort.json, data/icu/split.parquet,
      # code
      ]
    metrics:
      - metrics/experiments/cross_validation.json: {cache: false}
    plots:
      - metrics/experiments/cross_validation.csv:
          {cache: false, template: .dvc/plots/experiment.json, x: model, y: auroc, title: Cross-validated AUROC}
