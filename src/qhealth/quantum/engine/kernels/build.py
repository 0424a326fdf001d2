"""Compiles the kernels to machine code. This is the only time that Numba is imported."""

from typing import Any

from numba.core import types

from qhealth.quantum.engine.kernels.crew import enter
from qhealth.quantum.engine.kernels.lanes import LanesType, kernel, row_type
from qhealth.quantum.engine.kernels.tables import Job


def compile_kernels(bits: int, lanes: int) -> tuple[str, bytes]:
    """An object file for this CPU, and the name of the entry point in it."""
    scalar = types.float32 if bits == 32 else types.float64
    words, vectors, scalars = (types.CPointer(item) for item in (types.int64, LanesType(scalar, lanes), scalar))
    arrays = dict.fromkeys(("inputs", "weights", "outputs", "input_gradients", "weight_gradients"), scalars)
    arrays |= {"program": words, "memory": vectors, "kept": vectors}
    job = row_type(Job, **{name: types.CPointer(items) for name, items in arrays.items()})
    signature = (words, types.CPointer(job), types.int64)

    dispatcher: Any = kernel(enter)
    dispatcher.compile(signature)
    compiled = dispatcher.overloads[signature]
    _, _, (code, _) = compiled.library.serialize_using_object_code()
    return compiled.fndesc.llvm_func_name, code
