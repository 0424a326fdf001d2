"""Compiles Qiskit circuits to tables, and runs the tables on precompiled SIMD kernels.

The way of a circuit, module by module:

    gates        any circuit -> Pauli rotations and CNOTs, with its angles on a `tape`
    layers       CNOTs become a relabelling of amplitudes, and rotations fuse into layers
    pure         layers -> passes over a state vector, forward and back
    mixed        gates and `channels` -> passes over a density matrix, forward and back
    program      passes and tape -> one table, and the calls that run it on `kernels`
    estimators   exact values, `shots`, parameter `shift` and extrapolation, behind one interface
    simulator    the public face, which checks arguments and picks among those
"""
