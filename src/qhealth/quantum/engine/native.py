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
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite
from llvmlite import binding as llvm
from platformdirs import user_cache_path

from qhealth.quantum.engine import kernels
from qhealth.quantum.engine.kernels.tables import AS_MEMBER, N_COUNTERS, YIELD_SYMBOL


def immortal[T](owner: T) -> T:
    """Never free `owner`, since helper threads may still be using its memory while the interpreter shuts down."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(owner))
    return owner


_FEATURES = os.environ.get("NUMBA_CPU_FEATURES", llvm.get_host_cpu_features().flatten())
# Wider vectors than the CPU has would spill out of its registers.
VECTOR_BYTES = 64 if "+avx512f" in _FEATURES else 32

# Numba's calling convention puts places for a result and an exception first. The kernels have neither.
_C_INTERFACE = """
declare i32 @"{name}"(ptr, ptr, ptr, ptr, i64)
define void @enter(ptr %desk, i64 %role) {{
    %unused = alloca ptr
    %job = getelementptr i64, ptr %desk, i64 {counters}
    call i32 @"{name}"(ptr %unused, ptr %unused, ptr %desk, ptr %job, i64 %role)
    ret void
}}
define void @enter_as_member(ptr %desk) {{
    call void @enter(ptr %desk, i64 {member})
    ret void
}}
"""

_loading = threading.Lock()


class EntryPoints(NamedTuple):
    """`kernels.crew.enter` as C functions, which release the GIL. A desk is the shared counters followed by a job."""

    enter: Callable[[Any, int], None]
    enter_as_member: Any


@cache
def entry_points(bits: int, lanes: int) -> EntryPoints:
    with _loading:
        give_way = ctypes.CDLL("kernel32").SwitchToThread if sys.platform == "win32" else ctypes.CDLL(None).sched_yield
        llvm.add_symbol(YIELD_SYMBOL, ctypes.cast(give_way, ctypes.c_void_p).value)
        name, code = _machine_code(bits, lanes)
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        target = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
        interface = llvm.parse_assembly(_C_INTERFACE.format(name=name, counters=N_COUNTERS, member=AS_MEMBER))
        engine = immortal(llvm.create_mcjit_compiler(interface, target))
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        return EntryPoints(
            ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int64)(engine.get_function_address("enter")),
            ctypes.CFUNCTYPE(None, ctypes.c_void_p)(engine.get_function_address("enter_as_member")),
        )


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
