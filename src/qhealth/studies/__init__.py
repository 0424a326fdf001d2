"""The DVC stages, which wire the other packages together."""
