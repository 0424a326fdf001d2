"""Loads the kernels' machine code, compiling it first if the user's cache folder does not have it.

The cache is keyed on the kernels' source text and the CPU. Numba's own is keyed on a function's path and watches only
its file: it would recompile for each copy of the package that `dvc exp run --temp` makes, and miss an edit to a callee.
Loading through it also takes most of a second, against a few milliseconds here.
"""

import contextlib
import ctypes
import hashlib
import os
import sys
import threading
import uuid
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

import llvmlite
from llvmlite import binding as llvm
from platformdirs import user_cache_path

from qhealth.quantum.engine import kernels
from qhealth.quantum.engine.kernels.tables import YIELD_SYMBOL

_T = TypeVar("_T")


def immortal(owner: _T) -> _T:
    """Never free `owner`, since helper threads may still be using its memory while the interpreter shuts down."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(owner))
    return owner


_FEATURES = os.environ.get("NUMBA_CPU_FEATURES", llvm.get_host_cpu_features().flatten())
# Wider vectors than the CPU has would spill out of its registers.
VECTOR_BYTES = 64 if "+avx512f" in _FEATURES else 32

# Numba's calling convention puts places for a result and an exception first. The kernels have neither.
_NUMBA_FUNCTION = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 4, ctypes.c_int64)
_UNUSED = ctypes.addressof(immortal(ctypes.create_string_buffer(16)))

_loading = threading.Lock()


@cache
def entry_point(bits: int, lanes: int) -> Callable[[int, int, int], None]:
    """`kernels.crew.enter`, which takes two addresses and a number, and releases the GIL."""
    with _loading:
        give_way = ctypes.windll.kernel32.SwitchToThread if sys.platform == "win32" else ctypes.CDLL(None).sched_yield
        llvm.add_symbol(YIELD_SYMBOL, ctypes.cast(give_way, ctypes.c_void_p).value)
        name, code = _machine_code(bits, lanes)
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        target = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
        engine = immortal(llvm.create_mcjit_compiler(llvm.parse_assembly(""), target))
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        return partial(_NUMBA_FUNCTION(engine.get_function_address(name)), _UNUSED, _UNUSED)


def cache_file(bits: int, lanes: int) -> Path:
    """In NUMBA_CACHE_DIR if that is set. Machines that share a home folder get a file each, by their CPU."""
    cpu = os.environ.get("NUMBA_CPU_NAME", llvm.get_host_cpu_name())
    digest = hashlib.sha256(f"{llvmlite.__version__} {llvm.get_process_triple()} {cpu} {_FEATURES}".encode())
    for source in sorted(Path(kernels.__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("qhealth"))
    return folder / f"kernels-float{bits}x{lanes}-{digest.hexdigest()[:20]}.bin"


def _machine_code(bits: int, lanes: int) -> tuple[str, bytes]:
    path = cache_file(bits, lanes)
    with contextlib.suppress(OSError):
        checksum, _, content = path.read_bytes().partition(b"\n")
        if checksum == _checksum(content):  # Running a damaged file would crash the process.
            name, _, code = content.partition(b"\n")
            return name.decode(), code

    from qhealth.quantum.engine.kernels.build import compile_kernels

    symbol, code = compile_kernels(bits, lanes)
    content = symbol.encode() + b"\n" + code
    with contextlib.suppress(OSError):  # Without a folder to write to, each process compiles for itself.
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{uuid.uuid4().hex}")
        draft.write_bytes(_checksum(content) + b"\n" + content)
        draft.replace(path)
    return symbol, code


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
