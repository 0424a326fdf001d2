"""Compiles Qiskit circuits to tables, and runs the tables on precompiled SIMD kernels.

The way of a circuit, module by module:

    gates        any circuit -> the few `operations`, with angles on a `tape` and noise from `channels`
    layers       CNOTs become a relabelling of amplitudes, and rotations fuse into layers
    cones        each group of observables gets only the gates and qubits that it can see
    pure         layers -> passes over a state `vector`, forward and back, as `planning` finds cheapest
    spread       the same with one row on all the lanes, for few rows or a large state
    recycling    qubits that are done give their places to those yet to start
    mixed        operations -> passes over a density matrix, forward and back
    assembler    passes and tape -> one `program`, which `threads` run on the `native` code of the `kernels`
    estimators   exact values, `shots`, parameter `shift` and extrapolation, behind one interface
    simulator    the public face, which checks arguments and picks among those
"""
