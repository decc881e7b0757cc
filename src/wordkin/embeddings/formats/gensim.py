"""The vectors in a file from the `save` of gensim 3.8 or 4, read-only. `gensim_objects` parses the file."""

from dataclasses import dataclass
from io import BufferedReader
from typing import Any

import numpy as np

from wordkin.common import limits
from wordkin.common.errors import format_value, warn
from wordkin.embeddings.formats.base import ReadRequest, VectorFile, VectorFormat, is_finite
from wordkin.embeddings.formats.gensim_objects import (
    GensimObject,
    is_pickle,
    read_gensim_object,
    translate_corruption_errors,
)
from wordkin.embeddings.formats.pickle_parser import Record, decode_array
from wordkin.embeddings.subwords import Subwords

MODEL_KINDS = ("Word2Vec", "FastText", "Doc2Vec")
_MAX_NGRAM_LENGTH = 100
_MAX_ATTRIBUTE_COUNT = 100  # many names could refer to one array, and each gets a copy
_INTERNAL_ATTRIBUTES = ("sample_int", "code", "point", "index")  # gensim's caches for training


@dataclass(frozen=True)
class GensimVectors:
    """The contents of a saved `KeyedVectors`.

    Attributes:
        keys: Distinct strings and numbers.
        vectors: A row for each key, in the saved data type.
        attributes: A value for each key, by the name of the attribute, such as "count".
        subwords: The n-gram buckets of a FastText model.
        word_inputs: With `subwords`, each word's own row before it is averaged with its n-grams.
    """

    keys: list[Any]
    vectors: np.ndarray
    attributes: dict[str, np.ndarray]
    subwords: Subwords | None = None
    word_inputs: np.ndarray | None = None


def _read_keys(saved: GensimObject) -> list[Any]:
    if "offset2doctag" in saved.attributes:  # gensim 3 stores only the highest integer tag
        integer_tag_count = saved.get_value("max_rawint", int) + 1
        if integer_tag_count > saved.read_array("vectors_docs", 2).size:
            raise saved.request.make_error("it has more document tags than vectors")
        keys = [*range(integer_tag_count), *saved.get_value("offset2doctag", list)]
    else:
        keys = list(saved.get_value("index2word" if "index2word" in saved.attributes else "index_to_key", list))
    while keys and keys[-1] is None:  # preallocated rows
        keys.pop()

    for key in keys:
        if not isinstance(key, str | int | float):
            raise saved.request.make_error(
                f"it has a key of type {type(key).__name__}",
                "Convert the keys to strings in gensim, and save it again.",
            )
        if len(str(key)) > limits.MAX_WORD_LENGTH:
            raise saved.request.make_error(
                f"the key {format_value(key)} has over {limits.MAX_WORD_LENGTH:,} characters"
            )
    if not keys or len(set(keys)) < len(keys):
        raise saved.request.make_error(f"it has {len(keys):,} keys, of which {len(set(keys)):,} are distinct")
    return keys


def _get_saved_count(entry: Any) -> Any:
    match entry:
        case Record(state={"count": count}):
            return count
    return 0


def _read_attributes(saved: GensimObject, keys: list[Any]) -> dict[str, np.ndarray]:
    expandos = saved.get_value("expandos", dict, {})
    if len(expandos) > _MAX_ATTRIBUTE_COUNT:
        raise saved.request.make_error(f"its keys have {len(expandos):,} attributes, over {_MAX_ATTRIBUTE_COUNT}")
    attributes = {
        name: decode_array(record)
        for name, record in expandos.items()
        if isinstance(name, str) and name not in _INTERNAL_ATTRIBUTES
    }
    if vocabulary := saved.get_value("vocab", dict, {}):  # gensim 3 has a record for each word
        attributes["count"] = np.fromiter((_get_saved_count(vocabulary.get(key)) for key in keys), object)

    row_count = len(saved.get_value("index_to_key", list, keys))
    complete_attributes = {}
    for name, values in attributes.items():
        if values.ndim != 1 or len(values) > row_count:  # keys were removed in place, so the values are misaligned
            continue
        values = np.concatenate([values[: len(keys)], np.zeros(max(len(keys) - len(values), 0), values.dtype)])
        if name == "count":
            values = np.array([value if isinstance(value, int | float) else 0 for value in values.tolist()], np.int64)
        complete_attributes[name] = values
    return complete_attributes


def _read_matrix(saved: GensimObject, name: str, row_count: int) -> np.ndarray:
    """Return the first `row_count` rows of a matrix. Any further rows are preallocated."""
    matrix = saved.read_array(name, 2)
    saved.request.check_dim(matrix.shape[1])
    if len(matrix) < row_count:
        raise saved.request.make_error(f"{name} has {len(matrix):,} rows, but needs {row_count:,}")
    return matrix[:row_count]


def _read_subwords(saved: GensimObject) -> Subwords | None:
    bucket_count = saved.get_value("bucket", int, 0)
    min_length = saved.get_value("min_n", int, 0)
    max_length = saved.get_value("max_n", int, 0)
    if bucket_count <= 0 or max_length < max(min_length, 1):
        return None
    if not saved.get_value("compatible_hash", int, False):
        raise saved.request.make_error(
            "this FastText model hashes n-grams as gensim did before 3.7",
            "Export it with gensim 3.8's save_word2vec_format.",
        )
    with np.errstate(over="ignore", invalid="ignore"):
        matrix = np.asarray(_read_matrix(saved, "vectors_ngrams", bucket_count), np.float32)
    if min_length < 0 or max_length > _MAX_NGRAM_LENGTH or not is_finite(matrix):
        raise saved.request.make_error("its n-gram lengths or n-gram vectors are invalid")
    return Subwords(min_length, max_length, matrix)


def read_keyed_vectors(saved: GensimObject) -> GensimVectors:
    """Return the contents of a saved `KeyedVectors`, or the word vectors of a saved model.

    Raises:
        WordkinError: If the object has no vectors or is malformed, or a side file is missing.
    """
    if saved.kind in ("Phrases", "FrozenPhrases"):
        raise saved.request.make_error(
            f"it is a gensim {saved.kind} model, which has no vectors", "Open it with wordkin.gensim.Phrases.load."
        )
    if saved.kind in MODEL_KINDS:
        saved = saved.get_child("wv")
    with translate_corruption_errors(saved.request), np.errstate(over="ignore", invalid="ignore"):
        keys = _read_keys(saved)
        attributes = _read_attributes(saved, keys)
        subwords = _read_subwords(saved)
        if subwords is None:
            # gensim 4 saves no `vectors` for a FastText model, even if it has no n-grams.
            name = next(filter(saved.has_array, ("vectors_docs", "vectors", "vectors_vocab")), "vectors")
            return GensimVectors(keys, _read_matrix(saved, name, len(keys)), attributes)

        word_inputs = np.asarray(_read_matrix(saved, "vectors_vocab", len(keys)), np.float32)
        if saved.has_array("vectors"):
            vectors = _read_matrix(saved, "vectors", len(keys))
        else:
            vectors = subwords.compose_vectors(list(map(str, keys)), word_inputs)
        if not vectors.shape[1] == word_inputs.shape[1] == subwords.matrix.shape[1]:
            raise saved.request.make_error("its word vectors and n-gram vectors differ in dimension")
        return GensimVectors(keys, vectors, attributes, subwords, word_inputs)


def _read_vectors(stream: BufferedReader, request: ReadRequest) -> VectorFile:
    saved = read_gensim_object(stream, request)
    contents = read_keyed_vectors(saved)
    if saved.kind == "Doc2Vec" and saved.get_value("sg", int, 0) and not saved.get_value("dbow_words", int, 0):
        warn(
            f"{request.name} is a Doc2Vec with dm=0 and dbow_words=0, so its word vectors are untrained random values. "
            "wordkin.gensim.Doc2Vec.load(path).dv has its document vectors."
        )
    counts = contents.attributes.get("count")
    # gensim counts down from the number of keys if a file has no counts, and gives an added key the count 0.
    if counts is not None and (counts.min() < 1 or np.array_equal(counts, np.arange(len(counts), 0, -1))):
        counts = None
    return request.build_vector_file(list(map(str, contents.keys)), contents.vectors, counts, contents.subwords)


FORMAT = VectorFormat(name="gensim", suffixes=(), detect=is_pickle, read=_read_vectors)
