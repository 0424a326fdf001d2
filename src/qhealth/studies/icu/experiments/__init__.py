"""The ICU study's experiments: one module for each stage of experiments/dvc.yaml."""
