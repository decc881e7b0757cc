"""Calls from one kernel to another through a function pointer.

For a direct call, Numba would optimize the callee and generate its machine code again as part of the caller. Through a
pointer, each kernel is compiled once and cached separately. A caller that only passes matrices on is compiled once for
all row widths.
"""

from collections.abc import Callable
from typing import Any, cast

import numba
from numba import types
from numba.core import cgutils
from numba.extending import NativeValue, intrinsic, models, register_model, unbox

from wordkin.compute.jit import jit_kernel
from wordkin.compute.simd_types import MatrixType

_OPAQUE_MATRIX = MatrixType(0, 0)  # a matrix of any width is passed as a single pointer


class _KernelPointerType(types.Type):
    def __init__(self, return_type: types.Type, argument_types: tuple[types.Type, ...]) -> None:
        self.return_type = return_type
        self.argument_types = argument_types
        super().__init__(f"KernelPointer_{return_type}{argument_types}")

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return "KernelPointer", ()


register_model(_KernelPointerType)(models.OpaqueModel)


def _erase_widths(numba_type: Any) -> Any:
    """Return `numba_type` with an opaque matrix for each matrix, including those in named tuples."""
    if isinstance(numba_type, types.BaseNamedTuple):
        return types.BaseTuple.from_types([_erase_widths(field) for field in numba_type], numba_type.instance_class)
    return _OPAQUE_MATRIX if isinstance(numba_type, MatrixType) else numba_type


def compile_for_any_width[F: Callable[..., Any]](kernel: F, *arguments: Any) -> F:
    """Like `compile_for_arguments`, for a kernel that uses matrices only as arguments of `call_kernel`."""
    argument_types = tuple(_erase_widths(numba.typeof(argument)) for argument in arguments)
    return cast(F, cast(Any, kernel).compile(argument_types))


def jit_indirect[F: Callable[..., Any]](function: F) -> F:
    """Like `jit_kernel`, without the code that converts Python arguments. Only a `KernelPointer` may call it."""
    kernel = jit_kernel(function)
    cast(Any, kernel).targetoptions["no_cpython_wrapper"] = True
    return kernel


class KernelPointer:
    """The specialization of a kernel for the types of `arguments`. Another kernel passes it to `call_kernel`.

    The widths of matrices are not checked in that call.
    """

    def __init__(self, kernel: Callable[..., Any], *arguments: Any) -> None:
        dispatcher = cast(Any, kernel)
        argument_types = tuple(map(numba.typeof, arguments))
        dispatcher.compile(argument_types)
        compiled = dispatcher.overloads[argument_types]
        self.address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
        self._numba_type_ = _KernelPointerType(
            compiled.signature.return_type, tuple(map(_erase_widths, argument_types))
        )


@unbox(_KernelPointerType)
def _unbox_kernel_pointer(_: _KernelPointerType, kernel_pointer: Any, context: Any) -> NativeValue:
    address = context.pyapi.object_getattr_string(kernel_pointer, "address")
    pointer = context.pyapi.long_as_voidptr(address)
    context.pyapi.decref(address)
    return NativeValue(pointer)


@intrinsic
def call_kernel(_: Any, kernel: Any, arguments: Any) -> Any:
    """Return the result of a `KernelPointer` for the tuple `arguments`. The kernel must not raise an exception."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = cgutils.unpack_tuple(builder, args[1])
        cast_values = [
            context.cast(builder, value, value_type, parameter_type)
            for value, value_type, parameter_type in zip(values, arguments, kernel.argument_types, strict=True)
        ]
        function_type = context.call_conv.get_function_type(kernel.return_type, kernel.argument_types)
        function = builder.bitcast(args[0], function_type.as_pointer())
        _, result = context.call_conv.call_function(
            builder, function, kernel.return_type, kernel.argument_types, cast_values
        )
        return result

    return kernel.return_type(kernel, arguments), codegen
