"""Numba pipelines that optimize each kernel once.

By default, Numba optimizes every function and generates its machine code, and repeats both for each caller that inlines
it. Here an inlined function is only simplified, and the kernel that contains it does the rest.

This module subclasses Numba's code library and its lowering pass. pyproject.toml caps Numba at the tested version.
"""

import functools
from typing import Any, override

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering

from wordkin.common.progress import log_info


class _KernelLibrary(JITCodeLibrary):
    """The LLVM module of a kernel."""

    @override
    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout

    @override
    def _optimize_final_module(self) -> None:
        pass_manager, pass_builder = self._codegen._module_pass_manager()
        pass_manager.run(self._final_module, pass_builder)


class _InlineLibrary(_KernelLibrary):
    """The LLVM module of an inlined function, which is only linked into the modules of its callers."""

    @override
    def _optimize_final_module(self) -> None:
        pass

    @override
    def _finalize_final_module(self) -> None:
        self._finalized = True


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(NativeLowering):
    _name = "wordkin_lowering"

    @override
    def run_pass(self, state: Any) -> bool:
        is_inline = state.flags.forceinline
        library_type = _InlineLibrary if is_inline else _KernelLibrary
        state.library = library_type(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        state.flags.no_compile = is_inline
        super().run_pass(state)
        if is_inline:
            # Numba identifies a specialization by its entry point, which can be any built-in function.
            entry_point = object().__sizeof__
            state.targetctx.insert_user_function(entry_point, state.cr.fndesc, [state.library])
            state.cr = state.cr._replace(cfunc=entry_point)
        return True


@functools.cache  # once in a process
def _log_compilation() -> None:
    log_info("Compiling for this CPU, which takes a few seconds. Later runs reuse the result.")


class KernelCompiler(Compiler):
    """The `pipeline_class` of kernels and of the functions that they inline."""

    @override
    def define_pipelines(self) -> list[Any]:
        _log_compilation()
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [(_Lowering if step is NativeLowering else step, title) for step, title in pipeline.passes]
        pipeline.finalize()
        return [pipeline]
