"""The Numba interpreter. Each SIMD lane holds one row, or one slice of a row, so kernels are written as if for one.

Nothing here depends on the circuit, so it compiles once for each precision. The compile cache is keyed on the text of
this folder: code that the kernels use must live inside it.
"""
