"""An on-disk cache of compiled kernels that never returns stale, mismatched or corrupt code.

Numba's own cache misses an edit to an inlined function in another file, ignores code-generation settings such as
`NUMBA_OPT`, and can store one process's code under another's signature. Here the file name is a digest of
everything that the machine code depends on, so two processes share a file only if they would write the same
bytes. Each file starts with a checksum.

This module uses two Numba internals: the dispatcher's cache interface, and `CompileResultCacheImpl`, which selects
the directory and serializes the code. pyproject.toml caps Numba at the tested version.
"""

import functools
import glob
import hashlib
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

import llvmlite
import numba
from numba.core import serialize
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.extending import is_jitted

from wordkin.common import files
from wordkin.common.errors import WordkinError

_CHECKSUM_SIZE = hashlib.sha256().digest_size
_DIGEST_LENGTH = 16  # hex digits in a file name; short because Windows limits the length of a path
_PACKAGE = "wordkin"

# The Numba settings that change the generated code. The CPU name and features are in `codegen.magic_tuple()`.
_CODEGEN_SETTINGS = (
    "OPT",
    "LOOP_VECTORIZE",
    "SLP_VECTORIZE",
    "ENABLE_AVX",
    "DISABLE_INTEL_SVML",
    "BOUNDSCHECK",
    "DEBUGINFO_DEFAULT",
    "EXTEND_VARIABLE_LIFETIMES",
)


def _compute_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_DIGEST_LENGTH]


@functools.cache
def snapshot_source(path: Path) -> str:
    """Return the digest that a source file had at the first call, which is made while its module is imported."""
    return _compute_digest(path.read_bytes())


# Every kernel depends on this package: it holds the compiler options, the intrinsics and the SIMD types.
_COMPUTE_SOURCES = sorted(path for path in Path(__file__).parent.glob("*.py") if path.is_file())
for _path in _COMPUTE_SOURCES:
    snapshot_source(_path)


class _Dependencies(NamedTuple):
    """What a kernel's machine code is generated from, apart from its argument types."""

    source_paths: set[Path]
    constants: set[str]  # "name=repr" of each global value that is compiled in


def iter_global_names(code: CodeType) -> Iterator[str]:
    """Yield every name that `code` or a function nested in it may look up as a global."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from iter_global_names(constant)


def _collect_dependencies(function: Any, dependencies: _Dependencies) -> None:
    """Add the source file and the globals of `function`, and of each compiled function that it calls."""
    dependencies.source_paths.add(Path(function.__code__.co_filename))
    for name in function.__globals__.keys() & iter_global_names(function.__code__):
        value = function.__globals__[name]
        if is_jitted(value):
            _collect_dependencies(value.py_func, dependencies)
        elif isinstance(value, ModuleType):
            if value.__name__.startswith(_PACKAGE):
                dependencies.source_paths.add(Path(str(value.__file__)))
        elif hasattr(value, "_fields"):
            dependencies.constants.add(f"{name}={value!r}{value._fields}")
        elif not callable(value):
            dependencies.constants.add(f"{function.__module__}.{name}={value!r}")


def _iter_record_fields(argument_types: Any) -> Iterator[tuple[str, ...]]:
    """Yield the field names of each named tuple among the arguments. The `repr` of a Numba type omits them."""
    for argument_type in argument_types:
        if isinstance(argument_type, numba.types.BaseNamedTuple):
            yield argument_type.fields
        if isinstance(argument_type, numba.types.BaseTuple):
            yield from _iter_record_fields(argument_type)


class KernelCache(NullCache):
    """The cache of one kernel, with a file for each signature and target.

    Raises:
        RuntimeError: No cache directory is writable.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._serializer = CompileResultCacheImpl(function)
        self._directory = Path(self._serializer.locator.get_cache_path())
        self._name = f"{function.__module__.rpartition('.')[2]}.{function.__qualname__}"

    @functools.cached_property
    def _dependencies(self) -> _Dependencies:
        dependencies = _Dependencies(set(_COMPUTE_SOURCES), set())
        _collect_dependencies(self._function, dependencies)
        return dependencies

    @functools.cached_property
    def _source_digest(self) -> str:
        file_digests = sorted(map(snapshot_source, self._dependencies.source_paths))
        constants = sorted(self._dependencies.constants)
        return _compute_digest(repr((file_digests, constants)).encode())

    def _get_path(self, signature: Any, codegen: Any) -> Path:
        versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__
        settings = [getattr(numba.config, name) for name in _CODEGEN_SETTINGS]
        record_fields = list(_iter_record_fields(signature))
        variant = signature, record_fields, codegen.magic_tuple(), versions, settings
        variant_digest = _compute_digest(repr(variant).encode())
        return self._directory / f"{self._name}-{self._source_digest}-{variant_digest}.kernel"

    def is_empty(self) -> bool:
        """Return whether no signature is stored for the current source."""
        return not any(self._directory.glob(f"{glob.escape(self._name)}-{self._source_digest}-*.kernel"))

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        """Return the cached kernel, or None to have it compiled.

        Numba's cache would first initialize the whole compiler, which takes 0.2 s and 40 MB and which no kernel needs.
        """
        try:
            contents = self._get_path(signature, target_context.codegen()).read_bytes()
        except OSError:
            return None
        checksum, payload = contents[:_CHECKSUM_SIZE], contents[_CHECKSUM_SIZE:]
        if hashlib.sha256(payload).digest() != checksum:
            return None
        return self._serializer.rebuild(target_context, pickle.loads(payload))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Store a compiled kernel. A failure to write, such as a full disk, is ignored."""
        with suppress(OSError, WordkinError):
            if self._has_edited_source() or not self._serializer.check_cachable(compiled):
                return
            payload = serialize.dumps(self._serializer.reduce(compiled))
            with files.write_atomically(self._get_path(signature, compiled.codegen)) as temp_path:
                temp_path.write_bytes(hashlib.sha256(payload).digest() + payload)
            self._remove_outdated_files()

    def _has_edited_source(self) -> bool:
        """Return whether a dependency changed on disk since its import, so that its digest may not match the code."""
        paths = self._dependencies.source_paths
        return any(_compute_digest(path.read_bytes()) != snapshot_source(path) for path in paths)

    def _remove_outdated_files(self) -> None:
        for path in self._directory.glob(f"{glob.escape(self._name)}-*.kernel"):
            if self._source_digest not in path.name:
                path.unlink(missing_ok=True)
