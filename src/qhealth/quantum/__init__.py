"""Qiskit circuits, and a fast differentiable simulator for them."""
