"""The objects in a file from gensim's `save`, as inert records.

The file is a pickle. gensim moves each large array to a side file, whose name is the path, followed by the attributes
that lead to the array: "my.model.wv.vectors.npy". If the path ends in .gz or .bz2, the side files are .npz archives.
"""

import io
import math
import zipfile
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from wordkin.common import limits
from wordkin.common.errors import format_list, format_value, translate_errors
from wordkin.embeddings.formats.base import READ_BLOCK_SIZE, ReadRequest
from wordkin.embeddings.formats.pickle_parser import (
    DATA_NAMES,
    DefaultDict,
    PickleParser,
    Record,
    Reference,
    decode_array,
)

# Each supported class of gensim 3.8 and 4, and the class of gensim 4 that it corresponds to.
_KINDS = {
    "gensim.models.word2vec.Word2Vec": "Word2Vec",
    "gensim.models.fasttext.FastText": "FastText",
    "gensim.models.doc2vec.Doc2Vec": "Doc2Vec",
    "gensim.models.keyedvectors.KeyedVectors": "KeyedVectors",
    "gensim.models.keyedvectors.Word2VecKeyedVectors": "KeyedVectors",
    "gensim.models.keyedvectors.Doc2VecKeyedVectors": "KeyedVectors",
    "gensim.models.keyedvectors.FastTextKeyedVectors": "FastTextKeyedVectors",
    "gensim.models.fasttext.FastTextKeyedVectors": "FastTextKeyedVectors",
    "gensim.models.phrases.Phrases": "Phrases",
    "gensim.models.phrases.Phraser": "FrozenPhrases",
    "gensim.models.phrases.FrozenPhrases": "FrozenPhrases",
}
# The other names that those classes store.
_AUXILIARY_NAMES = [
    *(f"gensim.models.word2vec.Word2Vec{part}" for part in ("Vocab", "Trainables")),
    *(f"gensim.models.fasttext.FastText{part}" for part in ("Vocab", "Trainables")),
    *(f"gensim.models.doc2vec.{name}" for name in ("Doc2VecVocab", "Doc2VecTrainables", "Doctag", "DocTag")),
    *(f"gensim.models.keyedvectors.{name}" for name in ("Vocab", "CompatVocab")),
    *(f"gensim.models.phrases.{name}_scorer" for name in ("original", "npmi")),
    *(f"numpy.random._pickle.__{name}_ctor" for name in ("randomstate", "bit_generator", "generator")),
    *(f"numpy.random.bit_generator.{name}" for name in ("SeedSequence", "__pyx_unpickle_SeedSequence")),
    "numpy.random.__RandomState_ctor",
    "numpy.random._mt19937.MT19937",
    "numpy.random._pcg64.PCG64",
    "gensim.utils.call_on_class_only",
    "builtins.hash",
    "collections.Counter",  # as `raw_vocab`
    "collections.OrderedDict",
    "numpy.memmap",  # in a model that was loaded with `mmap` and saved again
]
_ALLOWED_NAMES = frozenset([*DATA_NAMES, *_KINDS, *_AUXILIARY_NAMES])

# The limit on the work of parsing, which matters for a compressed file. Real ones have under 2 opcodes per byte.
_BASE_OPCODE_COUNT = 2_000_000
_OPCODES_PER_BYTE = 10
_REQUIRED = object()
_CORRUPTION_HINT = "Copy it again, or save it again with gensim 3.8 or 4."


def is_pickle(head: bytes, path: Path) -> bool:
    """Return whether a file starts like protocols 2 to 5. An old fastText header may too, but continues with a zero."""
    return len(head) > 2 and head[0] == 0x80 and 2 <= head[1] <= 5 and head[2] != 0


@dataclass(frozen=True)
class GensimObject:
    """A saved object, with access to its attributes that checks their types.

    Attributes:
        record: The parsed object.
        request: The file that it is in.
        attribute_path: The attributes that lead to it from the top-level object. They never come from the file, so the
            name of a side file cannot lead to another directory.
    """

    record: Record
    request: ReadRequest
    attribute_path: tuple[str, ...] = ()

    @property
    def kind(self) -> str | None:
        """The name of the corresponding class of gensim 4."""
        return _KINDS.get(self.record.name or "")

    @property
    def attributes(self) -> dict[Any, Any]:
        return self.record.state if isinstance(self.record.state, dict) else {}

    def get_value(self, name: str, expected_type: Any, default: Any = _REQUIRED) -> Any:
        """Return an attribute, or `default` if it is absent or None."""
        value = self.attributes.get(name)
        if value is None and default is not _REQUIRED:
            return default
        if not isinstance(value, expected_type):
            raise self.request.make_error(
                f"its attribute {self._get_full_name(name)} is missing or has the wrong type", _CORRUPTION_HINT
            )
        return value

    def get_child(self, name: str) -> GensimObject:
        return GensimObject(self.get_value(name, Record), self.request, (*self.attribute_path, name))

    def has_array(self, name: str) -> bool:
        return self.attributes.get(name) is not None or name in self.get_value("__numpys", list, [])

    def read_array(self, name: str, ndim: int) -> np.ndarray:
        """Return a numeric array from the pickle or from its side file. It may be read-only."""
        if self.attributes.get(name) is None and self.has_array(name):
            array = self._read_side_file(name)
        else:
            with translate_corruption_errors(self.request):
                array = decode_array(self.get_value(name, Record))
        if array.ndim != ndim or array.dtype.kind not in "fiu":
            raise self.request.make_error(
                f"{self._get_full_name(name)} has shape {array.shape} and type {array.dtype}, "
                f"but must be a numeric array with {ndim} dimensions"
            )
        return array

    def _get_full_name(self, name: str) -> str:
        return ".".join([*self.attribute_path, name])

    def _read_side_file(self, name: str) -> np.ndarray:
        main_path = self.request.path
        if not main_path.is_file():
            raise self.request.make_error(
                f"gensim saved {self._get_full_name(name)} in a side file",
                "Extract all files into one directory, and pass the path of the main file.",
            )
        is_compressed = main_path.name.endswith((".gz", ".bz2"))
        suffix = "npz" if is_compressed else "npy"
        path = main_path.with_name(f"{main_path.name}.{self._get_full_name(name)}.{suffix}")
        if not path.is_file():
            raise self.request.make_error(
                f"its side file {path.name} is missing", "Copy all files that gensim saved into one directory."
            )
        error_types = (Exception,)  # zipfile, zlib and NumPy's header parser raise many types
        with translate_errors(error_types, f"{path} is damaged or truncated", "Copy it again."):
            return _read_npz(path) if is_compressed else _read_npy(path, self.request.mmap)


def translate_corruption_errors(request: ReadRequest) -> AbstractContextManager[None]:
    """Report the errors that malformed values cause as a `WordkinError`."""
    error_types = (ValueError, TypeError, LookupError, OverflowError)
    problem = f"{request.name} is a damaged or unsupported pickle"
    return translate_errors(error_types, problem, _CORRUPTION_HINT)


def _check_npy_size(file: IO[bytes], file_size: int) -> None:
    """Check that the header of an .npy file declares exactly the data that follows it, and rewind the file."""
    npy = np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    data_size = file_size - file.tell()
    if dtype.hasobject or math.prod(shape) * dtype.itemsize != data_size:
        raise ValueError(f"it declares shape {shape} and type {dtype}, but has {data_size:,} bytes of data")
    file.seek(0)


def _read_npy(path: Path, mmap: bool) -> np.ndarray:
    with path.open("rb") as file:
        _check_npy_size(file, path.stat().st_size)
    return np.asarray(np.load(path, mmap_mode="r" if mmap else None, allow_pickle=False))


def _read_npz(path: Path) -> np.ndarray:
    with zipfile.ZipFile(path) as archive, archive.open("val.npy") as file:
        size = archive.getinfo("val.npy").file_size
        limits.check_decompressed_size(size, path.stat().st_size, str(path))
        _check_npy_size(file, size)
        return np.lib.format.read_array(file, allow_pickle=False)


def _parse_stream(stream: io.BufferedReader, request: ReadRequest) -> tuple[Any, list[Reference]]:
    """Return the top-level object of a pickle, and all the names in it."""
    file_size = request.path.stat().st_size if request.path.is_file() else None
    max_size = limits.MAX_SPOOLED_SIZE if file_size is None else limits.get_decompressed_size_limit(file_size)
    buffer = io.BytesIO()
    while block := stream.read(READ_BLOCK_SIZE):
        buffer.write(block)
        if buffer.tell() > max_size:
            raise request.make_error(
                f"this pickle is larger than {limits.format_size(max_size)}, the limit for a compressed or open file",
                "Decompress it, and pass its path.",
            )
    max_opcode_count = _BASE_OPCODE_COUNT + _OPCODES_PER_BYTE * (file_size or buffer.tell())
    parser = PickleParser(buffer.getvalue(), max_opcode_count)
    with translate_corruption_errors(request):
        return parser.parse(), parser.references


def _iter_references(root: Any) -> Iterator[Reference]:
    """Yield the names in a parsed value. gensim's objects are skipped, because a callback may refer to its model."""
    pending = [root]
    visited_ids = set()
    while pending:
        value = pending.pop()
        if id(value) in visited_ids:
            continue
        visited_ids.add(id(value))
        match value:
            case Reference():
                yield value
            case Record() if value.name not in _KINDS:
                pending += [value.factory, value.arguments, value.state, value.items]
            case DefaultDict():
                pending += [*value, *value.values(), value.arguments]
            case dict():
                pending += [*value, *value.values()]
            case list() | tuple():
                pending += value


def _find_ignored_references(saved: GensimObject) -> set[Reference]:
    """Return the names of the user's unneeded code: callbacks, `hashfxn`, and the scorer of frozen phrases."""
    functions = [saved.attributes.get("hashfxn")]
    if "trainables" in saved.attributes:
        functions.append(saved.get_child("trainables").attributes.get("hashfxn"))
    if saved.kind == "FrozenPhrases":
        functions.append(saved.attributes.get("scoring"))
    function_references = {function for function in functions if isinstance(function, Reference)}
    return function_references | set(_iter_references(saved.attributes.get("callbacks")))


def read_gensim_object(stream: io.BufferedReader, request: ReadRequest) -> GensimObject:
    """Parse a file from gensim's `save`. Nothing that it names is imported or called.

    Raises:
        WordkinError: If the pickle is malformed, or names a class or function that is not on the fixed list.
    """
    root, references = _parse_stream(stream, request)
    saved = GensimObject(root if isinstance(root, Record) else Record(None, ()), request)
    ignored_references = _find_ignored_references(saved) if saved.kind else set()
    names = dict.fromkeys(reference.name for reference in references if reference not in ignored_references)
    if refused_names := [name for name in names if name not in _ALLOWED_NAMES]:
        raise request.make_error(
            f"this pickle names {format_list(refused_names, 3)}, which wordkin does not load",
            "Nothing was run. If you trust the file, open it with gensim, and export it with save_word2vec_format.",
        )
    if saved.kind is None:
        raise request.make_error(
            f"this pickle contains {format_value(saved.record.name or type(root).__name__)}, not a gensim model",
            "Pass a file that gensim wrote with save or save_word2vec_format.",
        )
    return saved
