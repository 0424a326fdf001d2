"""The simulator beside its peers. Run `python -m benchmarks.simulator --help` from the repository root."""
