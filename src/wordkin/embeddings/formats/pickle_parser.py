"""A pickle parser that imports and calls nothing that the pickle names. `pickletools` decodes the opcodes.

A name becomes a `Reference`, and a call becomes a `Record`. Both are inert data. Sets become lists, so that their
items are not hashed. The parser itself decodes the calls by which pickle stores bytes, containers and NumPy scalars.
"""

import math
import pickletools
import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wordkin.common.errors import format_value

_MODULE_ALIASES = {
    "__builtin__": "builtins",
    "copy_reg": "copyreg",
    "numpy.core.multiarray": "numpy._core.multiarray",
    "numpy.core.numeric": "numpy._core.numeric",
}
_ARRAY_FROM_STATE = "numpy._core.multiarray._reconstruct"
_ARRAY_FROM_BUFFER = "numpy._core.numeric._frombuffer"  # protocol 5
_SCALAR = "numpy._core.multiarray.scalar"
_SET_TYPES = ("builtins.set", "builtins.frozenset")
# The names that a pickle needs for plain data.
DATA_NAMES = frozenset(
    [
        *("_codecs.encode", "builtins.bytes", "collections.defaultdict", "builtins.int", "builtins.long", *_SET_TYPES),
        *("numpy.dtype", "numpy.ndarray", _ARRAY_FROM_STATE, _ARRAY_FROM_BUFFER, _SCALAR),
    ]
)

_LITERAL_OPCODES = frozenset(
    [
        *("INT", "BININT", "BININT1", "BININT2", "LONG1", "LONG4", "BINFLOAT", "NONE"),
        *("SHORT_BINUNICODE", "BINUNICODE", "BINUNICODE8", "SHORT_BINSTRING", "BINSTRING"),
        *("SHORT_BINBYTES", "BINBYTES", "BINBYTES8", "BYTEARRAY8"),
    ]
)
_DTYPE_PATTERN = re.compile(r"[<>|](?:b1|[iu][1248]|f[248]|U\d{1,6})")
_MAX_NAME_LENGTH = 1000
_MAX_KEY_TUPLE_LENGTH = 100  # bounds the time to hash a key
_MAX_KEY_BIT_LENGTH = 64  # longer integers can be chosen so that all their hashes collide


@dataclass(frozen=True, eq=False, slots=True)
class Reference:
    """A class or function that the pickle names, such as "numpy.dtype"."""

    name: str


@dataclass(eq=False, repr=False, slots=True)
class Record:
    """An object that unpickling would create by calling `factory` with `arguments`, and then give `state`."""

    factory: Any
    arguments: Any
    state: Any = None
    items: list[Any] = field(default_factory=list)  # the contents, if the object is a container

    @property
    def name(self) -> str | None:
        return self.factory.name if isinstance(self.factory, Reference) else None


class DefaultDict(dict[Any, Any]):
    """The items of a `collections.defaultdict`. Its factory is among `arguments`, and is never called."""

    __slots__ = ("arguments",)

    def __init__(self, arguments: Any) -> None:
        self.arguments = arguments


def _decode_dtype(record: Any) -> np.dtype | None:
    """Return the data type that a record describes, if it is a number or a string."""
    match record:
        case Record(name="numpy.dtype", arguments=(str(code), *_), state=(_, str(byte_order), *_)):
            is_supported = len(code) + len(byte_order) < 10 and _DTYPE_PATTERN.fullmatch(byte_order + code)
            return np.dtype(byte_order + code) if is_supported else None
    return None


def decode_array(record: Any) -> np.ndarray:
    """Return the NumPy array that a record describes. A numeric array is a view of the bytes in the pickle.

    Raises:
        ValueError: If the record is not an array of numbers, strings or objects, or its shape does not match its data.
    """
    match record:
        case Record(state=(_, shape, dtype_record, is_fortran, data)) if record.name == _ARRAY_FROM_STATE:
            pass
        case Record(arguments=(data, dtype_record, shape, order)) if record.name == _ARRAY_FROM_BUFFER:
            is_fortran = order == "F"
        case _:
            raise ValueError("expected a NumPy array")
    if not (isinstance(shape, tuple) and len(shape) <= 2 and all(map(_is_small_integer, shape))):
        raise ValueError("an array has an invalid shape")

    if isinstance(data, list):
        values = np.fromiter(data, object)
    elif (dtype := _decode_dtype(dtype_record)) is not None:
        values = np.frombuffer(_to_bytes(data), dtype)
    else:
        raise ValueError("an array has an unsupported data type")
    if values.size != math.prod(shape):
        raise ValueError(f"an array of shape {shape} has {values.size:,} values")
    return values.reshape(shape, order="F" if is_fortran else "C")


def _to_bytes(data: Any) -> Any:
    """Protocol 2 stores bytes as Latin-1 text."""
    return data.encode("latin-1") if isinstance(data, str) else data


def _is_small_integer(value: object) -> bool:
    return isinstance(value, int) and value.bit_length() <= _MAX_KEY_BIT_LENGTH


def _make_safe_key(key: Any) -> Any:
    """Return `key` if it is cheap to hash, and otherwise an opaque record. A deep tuple would overflow the C stack."""
    if isinstance(key, str | bytes | float) or _is_small_integer(key):
        return key
    is_short_tuple = isinstance(key, tuple) and len(key) <= _MAX_KEY_TUPLE_LENGTH
    if is_short_tuple and all(isinstance(item, str | bytes) for item in key):
        return key
    return Record(None, key)


class PickleParser:
    """The stack machine of pickle protocols 2 to 5.

    Attributes:
        references: Every name in the pickle, whether or not the result contains it.
    """

    def __init__(self, data: bytes, max_opcode_count: int) -> None:
        self.references: list[Reference] = []
        self._data = data
        self._max_opcode_count = max_opcode_count
        self._stack: list[Any] = []
        self._outer_stacks: list[list[Any]] = []  # one for each open MARK
        self._memo: dict[int, Any] = {}
        # A pickle can refer to one string many times. A real one decodes each string at most twice: bytes, then scalar.
        self._decoding_budget = 2 * len(data)

    def parse(self) -> Any:
        """Return the top-level object.

        Raises:
            ValueError: If the pickle is malformed or exceeds `max_opcode_count`.
        """
        try:
            # Reading from bytes bounds every length field by the size of the data.
            for count, (opcode, argument, _) in enumerate(pickletools.genops(self._data)):
                if count > self._max_opcode_count:
                    raise ValueError(f"it has more than {self._max_opcode_count:,} opcodes, the limit for its size")
                if opcode.name in _LITERAL_OPCODES:
                    self._stack.append(argument)
                else:
                    self._apply_opcode(opcode.name, argument)
            return self._stack.pop()
        except (LookupError, TypeError, AttributeError, DeprecationWarning) as error:
            raise ValueError("an opcode has invalid operands") from error

    def _apply_opcode(self, opcode: str, argument: Any) -> None:
        stack = self._stack
        match opcode:  # the most frequent opcodes come first
            case "MEMOIZE":
                self._memo[len(self._memo)] = stack[-1]
            case "BINPUT" | "LONG_BINPUT":
                self._memo[argument] = stack[-1]
            case "BINGET" | "LONG_BINGET":
                stack.append(self._memo[argument])
            case "MARK":
                self._outer_stacks.append(stack)
                self._stack = []
            case "REDUCE" | "NEWOBJ":
                stack.append(self._create_object(*self._pop_items(2)))
            case "BUILD":
                record, state = self._pop_items(2)
                record.state = state  # no other type on the stack accepts the assignment
                stack.append(record)
            case "EMPTY_DICT":
                stack.append({})
            case "EMPTY_LIST" | "EMPTY_SET":
                stack.append([])
            case "EMPTY_TUPLE":
                stack.append(())
            case "SETITEMS" | "APPENDS" | "ADDITEMS":
                self._add_items(self._pop_to_mark())
            case "SETITEM" | "APPEND":
                self._add_items(self._pop_items(2 if opcode == "SETITEM" else 1))
            case "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(tuple(self._pop_items(int(opcode[-1]))))
            case "TUPLE" | "FROZENSET":
                items = self._pop_to_mark()
                self._stack.append(tuple(items) if opcode == "TUPLE" else items)
            case "NEWTRUE" | "NEWFALSE":
                stack.append(opcode == "NEWTRUE")
            case "GLOBAL":
                stack.append(self._create_reference(*argument.split(" ", 1)))
            case "STACK_GLOBAL":
                stack.append(self._create_reference(*self._pop_items(2)))
            case "NEWOBJ_EX":
                factory, *arguments = self._pop_items(3)
                stack.append(Record(factory, arguments))
            case "POP":
                stack.pop()
            case "POP_MARK":
                self._pop_to_mark()
            case "PROTO" | "FRAME" | "STOP":
                pass
            case _:
                raise ValueError(f"it has the unsupported opcode {opcode}")

    def _pop_items(self, count: int) -> list[Any]:
        if len(self._stack) < count:
            raise ValueError("an opcode has too few operands")
        items = self._stack[-count:]
        del self._stack[-count:]
        return items

    def _pop_to_mark(self) -> list[Any]:
        items = self._stack
        self._stack = self._outer_stacks.pop()
        return items

    def _add_items(self, items: list[Any]) -> None:
        container = self._stack[-1]
        if isinstance(container, dict):
            container.update(zip(map(_make_safe_key, items[::2]), items[1::2], strict=True))
        else:
            list.extend(container.items if isinstance(container, Record) else container, items)

    def _create_reference(self, module: Any, attribute: Any) -> Reference:
        if not all(isinstance(part, str) and len(part) <= _MAX_NAME_LENGTH for part in (module, attribute)):
            raise ValueError("it has an invalid name")
        self.references.append(Reference(f"{_MODULE_ALIASES.get(module, module)}.{attribute}"))
        return self.references[-1]

    def _create_object(self, factory: Any, arguments: Any) -> Any:
        record = Record(factory, arguments)
        match record.name, arguments:
            case "collections.defaultdict", _:
                return DefaultDict(arguments)
            case "builtins.bytes", ():
                return b""
            case "_codecs.encode", (str(text), "latin1"):
                return self._consume_budget(text)
            case name, (list(items),) if name in _SET_TYPES:
                return items
            case name, (dtype_record, str(data) | bytes(data)) if name == _SCALAR:
                dtype = _decode_dtype(dtype_record)
                return record if dtype is None else self._decode_scalar(dtype, self._consume_budget(data))
        return record

    def _consume_budget(self, data: str | bytes) -> bytes:
        """Return `data` as bytes, after checking that the total decoded size stays in proportion to the pickle."""
        self._decoding_budget -= len(data)
        if self._decoding_budget < 0:
            raise ValueError(f"it decodes the same data repeatedly, such as {format_value(data[:20])}")
        return _to_bytes(data)

    @staticmethod
    def _decode_scalar(dtype: np.dtype, data: bytes) -> Any:
        if dtype.kind == "U":  # NumPy does not validate the code points
            return data.decode("utf-32-be" if dtype.str[0] == ">" else "utf-32-le", "surrogatepass")
        return np.frombuffer(data, dtype).item()
