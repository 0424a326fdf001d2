"""The Numba interpreter. Each SIMD lane holds one row, so every kernel is written as if for one row.

Nothing here depends on the circuit, so it compiles once for each precision. The compile cache is keyed on the text of
this folder: code that the kernels use must live inside it.
"""
