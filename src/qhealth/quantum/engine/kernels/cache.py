"""Keeps compiled kernels in the user's cache folder, under a digest of their source.

Numba's own cache is keyed on a function's path, and watches only its file. It would recompile for every copy of the
package, which `dvc exp run --temp` makes each time, and would miss an edit to a function that the kernel calls.
"""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching
from numba.core.registry import cpu_target
from platformdirs import user_cache_path


@cache
def cache_folder() -> Path:
    """Under NUMBA_CACHE_DIR if that is set. Machines that share a home folder get one each, by their CPU."""
    digest = hashlib.sha256(repr((numba.__version__, cpu_target.target_context.codegen().magic_tuple())).encode())
    for path in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(path.read_bytes())
    root = Path(numba.config.CACHE_DIR) if numba.config.CACHE_DIR else user_cache_path("qhealth")
    return root / f"kernels-{digest.hexdigest()[:20]}"


def attach_cache(compiler: Any, function: Any, variant: str) -> None:
    """Make a dispatcher or cfunc that has not compiled yet use the cache, if its folder can be written.

    Each variant has files of its own, which Numba replaces atomically, so processes may fill the cache at once.
    """

    class Locator(caching._CacheLocator):
        def get_cache_path(self) -> str:
            return str(cache_folder())

        def get_source_stamp(self) -> str:
            return cache_folder().name

        def get_disambiguator(self) -> str:
            return variant

    class Storage(caching.CompileResultCacheImpl):
        def __init__(self, _: Any) -> None:
            self._lineno = 0
            self._locator = Locator()
            self._filename_base = self.get_filename_base(function.__name__, "")

    class Cache(caching.FunctionCache):
        _impl_class = Storage

    try:
        Locator().ensure_cache_path()
    except OSError:
        return
    compiler._cache = Cache(function)
