"""Read and write whole models in fastText's .bin format, which `formats.fasttext` describes."""

import dataclasses
import re
import struct
from typing import IO, Any

import numpy as np

from wordkin.common import limits
from wordkin.common.files import PathLike
from wordkin.embeddings.formats.base import check_words_writable
from wordkin.embeddings.formats.fasttext import ARGUMENTS_LAYOUT, MAGIC, SUPERVISED_MODEL, Arguments, Reader
from wordkin.embeddings.subwords import Subwords
from wordkin.embeddings.word_vectors import WordVectors
from wordkin.gensim.serialization import PathOrFile, make_read_request, open_source, open_target
from wordkin.gensim.state import SavedState

_VERSION = 12
_HIERARCHICAL_SOFTMAX_LOSS = 1
_NEGATIVE_SAMPLING_LOSS = 2
_CBOW_MODEL = 1
_SKIPGRAM_MODEL = 2
_NOT_PRUNED = -1
_WORD_ENTRY = 0


def read_facebook_state(path: PathLike, encoding: str) -> SavedState:
    """Return the vectors, weights and settings of an unsupervised model."""
    request = make_read_request(path)
    with open_source(path) as stream:
        reader = Reader(stream, request)
        header = reader.read_header()
        arguments = header.arguments
        if arguments.model == SUPERVISED_MODEL:
            raise request.make_error("it is a supervised fastText model", "Use load_facebook_vectors.")
        encoded_words, counts = reader.read_dictionary(header)
        word_inputs, bucket_rows = np.split(reader.read_input_matrix(header), [header.word_count])
        arrays = {"own": word_inputs}
        if arguments.loss != _HIERARCHICAL_SOFTMAX_LOSS:
            arrays["outputs"] = reader.read_output_matrix(header)

    settings: dict[str, Any] = {
        "vector_size": arguments.dim,
        "layer1_size": arguments.dim,
        "window": arguments.window,
        "epochs": arguments.epochs,
        "min_count": arguments.min_count,
        "negative": arguments.negative,
        "sample": arguments.sample,
        "hs": int(arguments.loss == _HIERARCHICAL_SOFTMAX_LOSS),
        "sg": int(arguments.model == _SKIPGRAM_MODEL),
        "corpus_total_words": header.token_count,
    }
    words = request.decode_words(encoded_words, encoding)
    vectors = word_inputs
    subwords = None
    if arguments.bucket_count and arguments.max_ngram_length:
        subwords = Subwords(arguments.min_ngram_length, arguments.max_ngram_length, bucket_rows)
        vectors = subwords.compose_vectors(words, word_inputs)
        settings |= {"min_n": subwords.min_length, "max_n": subwords.max_length, "bucket": len(bucket_rows)}
    return SavedState(WordVectors(words, vectors, np.array(counts), subwords), {"model": settings}, arrays)


def _hash_into_buckets(subwords: Subwords, bucket_count: int) -> Subwords:
    """Return a table in which each bucket has the mean of its n-grams' rows, or zeros if it has none."""
    assert subwords.keys is not None
    dim = subwords.matrix.shape[1]
    limits.check_memory(4 * bucket_count * dim, f"A table of {bucket_count:,} buckets", "Lower model.bucket.")
    buckets = subwords.keys.astype(np.int64) % bucket_count
    ngram_counts = np.bincount(buckets)[buckets].astype(np.float32)
    matrix = np.zeros((bucket_count, dim), np.float32)
    np.add.at(matrix, buckets, subwords.matrix / ngram_counts[:, None])
    return dataclasses.replace(subwords, matrix=matrix, keys=None)


def _write_matrix(file: IO[bytes], *parts: np.ndarray) -> None:
    is_quantized = False
    file.write(struct.pack("<?2q", is_quantized, sum(map(len, parts)), parts[0].shape[1]))
    for part in parts:
        file.write(np.ascontiguousarray(part, "<f4").data.cast("B"))


def write_facebook_model(model: Any, target: PathOrFile, encoding: str, lr_update_rate: int, word_ngrams: int) -> None:
    """Write a `FastText`, in which every word has an input row, an output row and a count."""
    words = model.wv.index_to_key
    check_words_writable(words, make_read_request(target).path, "fastText's format", re.compile("\0"))
    subwords = model.wv.subwords
    word_inputs = model.wv.vectors_vocab
    if subwords.keys is not None:
        # Each word's own row absorbs the change in its n-grams, so that the mean of its rows stays the same.
        subwords = _hash_into_buckets(subwords, model.bucket)
        ngram_sums, ngram_counts = subwords.sum_ngram_rows(words)
        word_inputs = model.wv.vectors * (ngram_counts + np.float32(1)) - ngram_sums

    arguments = Arguments(
        dim=model.vector_size,
        window=model.window,
        epochs=model.epochs,
        min_count=int(model.min_count),
        negative=model.negative,
        word_ngrams=word_ngrams,
        loss=_NEGATIVE_SAMPLING_LOSS,
        model=_SKIPGRAM_MODEL if model.sg else _CBOW_MODEL,
        bucket_count=len(subwords.matrix),
        min_ngram_length=subwords.min_length,
        max_ngram_length=subwords.max_length,
        lr_update_rate=lr_update_rate,
        sample=model.sample or 0,
    )
    label_count = 0
    with open_target(target) as file:
        file.write(MAGIC + struct.pack("<i", _VERSION) + struct.pack(ARGUMENTS_LAYOUT, *arguments))
        file.write(struct.pack("<3i2q", len(words), len(words), label_count, model.corpus_total_words, _NOT_PRUNED))
        for word, count in zip(words, model.wv.expandos["count"].tolist(), strict=True):
            file.write(word.encode(encoding) + b"\0" + struct.pack("<qb", int(count), _WORD_ENTRY))
        _write_matrix(file, word_inputs, subwords.matrix)
        _write_matrix(file, model.syn1neg)
