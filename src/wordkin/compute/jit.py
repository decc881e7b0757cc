"""The decorators that compile hot loops with Numba."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import LazyImportType
from typing import Any, cast

import numba

from wordkin.compute.compiler import KernelCompiler
from wordkin.compute.kernel_cache import KernelCache, iter_global_names, snapshot_source

_NUMBA_OPTIONS: dict[str, Any] = {
    "pipeline_class": KernelCompiler,
    "nogil": True,
    "fastmath": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_rewrites": True,
    "_nrt": False,  # kernels allocate nothing, so they need no reference counting
}


def _resolve_lazy_globals(function: Callable[..., Any]) -> None:
    """Perform the lazy imports that `function` uses. Numba reads `__globals__`, which does not trigger them."""
    namespace = function.__globals__
    for name in iter_global_names(function.__code__):
        value = namespace.get(name)
        if isinstance(value, LazyImportType):
            namespace[name] = value.resolve()


def _create_dispatcher(function: Callable[..., Any], **options: bool) -> Any:
    snapshot_source(Path(function.__code__.co_filename))
    _resolve_lazy_globals(function)
    return numba.njit(**_NUMBA_OPTIONS, **options)(function)


def jit_kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that Python calls. It releases the GIL, and its machine code is cached on disk."""
    dispatcher = _create_dispatcher(function)
    with suppress(RuntimeError):  # no cache directory is writable, so each process compiles the kernel
        dispatcher._cache = KernelCache(function)
    return cast(F, dispatcher)


def jit_inline[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that only kernels call. It is inlined into each caller."""
    dispatcher = _create_dispatcher(function, no_cpython_wrapper=True, forceinline=True)
    get_call_template = dispatcher.get_call_template

    def get_template_without_literals(args: Any, kwargs: Any) -> Any:
        """Compile once for all values of a constant argument. LLVM specializes the inlined code anyway."""
        unliteral = numba.types.unliteral
        return get_call_template(tuple(map(unliteral, args)), {name: unliteral(kwargs[name]) for name in kwargs})

    dispatcher.get_call_template = get_template_without_literals
    return cast(F, dispatcher)


def has_empty_cache(kernel: Callable[..., Any]) -> bool:
    """Return whether `kernel` has a writable cache without code for its current source, as after installation."""
    cache = cast(Any, kernel)._cache
    return isinstance(cache, KernelCache) and cache.is_empty()


def compile_for_arguments[F: Callable[..., Any]](kernel: F, *arguments: Any) -> F:
    """Return the specialization of `kernel` for the types of `arguments`. It does not check the types when called.

    A normal call infers the type of each argument while holding the GIL, which is slow for named tuples.
    """
    argument_types = tuple(map(numba.typeof, arguments))
    return cast(F, cast(Any, kernel).compile(argument_types))
