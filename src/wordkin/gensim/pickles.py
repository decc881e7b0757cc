"""Convert the parsed objects of gensim's own files to the state that wordkin's files hold."""

from typing import Any

import numpy as np

from wordkin.common import limits
from wordkin.embeddings.formats.gensim import MODEL_KINDS, GensimVectors, read_keyed_vectors
from wordkin.embeddings.formats.gensim_objects import GensimObject, translate_corruption_errors
from wordkin.embeddings.formats.pickle_parser import Reference
from wordkin.embeddings.word_vectors import WordVectors, make_read_only_view
from wordkin.gensim.state import SavedState

# The numeric attributes that are restored. The others are caches, or belong to features that wordkin lacks.
_MODEL_SETTINGS = (
    *("sg", "hs", "negative", "ns_exponent", "window", "shrink_windows", "cbow_mean", "alpha", "min_alpha", "epochs"),
    *("sample", "min_count", "effective_min_count", "max_vocab_size", "max_final_vocab", "sorted_vocab", "null_word"),
    *("seed", "workers", "batch_words", "compute_loss", "layer1_size", "corpus_count", "corpus_total_words"),
    *("train_count", "running_training_loss", "total_train_time"),
    *("dbow_words", "dm_concat", "dm_tag_count"),  # Doc2Vec
)
_SCORER_NAMES = {"gensim.models.phrases.original_scorer": "default", "gensim.models.phrases.npmi_scorer": "npmi"}
_FASTTEXT_LOCKS = ("vectors_vocab_lockf", "vectors_ngrams_lockf")


def _convert_vectors(contents: GensimVectors, lock_factors: np.ndarray | None) -> SavedState:
    attributes = dict(contents.attributes)
    counts = attributes.pop("count", None)
    words = map(str, contents.keys)
    word_vectors = WordVectors(words, make_read_only_view(contents.vectors), counts, contents.subwords)
    metadata = {
        "keys": contents.keys,
        "attributes": {name: values.tolist() for name, values in attributes.items()},
        "dtype": contents.vectors.dtype.name,
    }
    arrays = {"vectors": contents.vectors}
    if contents.word_inputs is not None:
        arrays["own"] = np.array(contents.word_inputs)
    if lock_factors is not None and len(lock_factors) in (1, len(contents.keys)):
        arrays["lockf"] = lock_factors.astype(np.float32)
    return SavedState(word_vectors, metadata, arrays)


def _read_lock_factors(owner: GensimObject, name: str) -> np.ndarray | None:
    if owner.kind == "FastTextKeyedVectors":  # training refuses any lock, so one factor can stand for them all
        factors = [owner.read_array(name, 1).min(initial=1) for name in _FASTTEXT_LOCKS if owner.has_array(name)]
        return np.array([min(factors, default=1)])
    return owner.read_array(name, 1) if owner.has_array(name) else None


def _read_model_settings(parts: list[GensimObject], contents: GensimVectors) -> dict[str, Any]:
    dim = contents.vectors.shape[1]
    settings: dict[str, Any] = {"vector_size": dim, "layer1_size": dim}
    for part in parts:
        for name in _MODEL_SETTINGS:
            value = part.attributes.get(name)
            if isinstance(value, int | float):
                settings[name] = value
    if parts[0].attributes.get("sample", 1) is None:
        settings["sample"] = 0
    if isinstance(comment := parts[0].attributes.get("comment"), str):
        settings["comment"] = comment
    if subwords := contents.subwords:
        settings |= {"min_n": subwords.min_length, "max_n": subwords.max_length, "bucket": len(subwords.matrix)}
    return settings


def _convert_model(saved: GensimObject) -> SavedState:
    # gensim 3 keeps some settings in `vocabulary`, and the output weights and the lock factors in `trainables`.
    is_version_3 = "trainables" in saved.attributes
    trainables = saved.get_child("trainables") if is_version_3 else saved
    parts = [saved, trainables, saved.get_child("vocabulary")] if is_version_3 else [saved]
    contents = read_keyed_vectors(saved)
    lock_owner = trainables if is_version_3 else saved.get_child("wv")
    state = _convert_vectors(contents, _read_lock_factors(lock_owner, "vectors_lockf"))
    state.metadata["model"] = _read_model_settings(parts, contents)

    if trainables.has_array("syn1neg"):
        outputs = trainables.read_array("syn1neg", 2)
        if outputs.shape[1] != state.metadata["model"]["layer1_size"]:
            raise saved.request.make_error(f"syn1neg has shape {outputs.shape}, which does not match layer1_size")
        if len(outputs) <= len(contents.keys):  # otherwise keys were removed in place, and the rows are misaligned
            state.arrays["outputs"] = np.require(outputs, np.float32, ["W"])
    if saved.kind != "Doc2Vec":
        return state

    documents = saved.get_child("docvecs" if "docvecs" in saved.attributes else "dv")
    lock_owner, lock_name = (trainables, "vectors_docs_lockf") if is_version_3 else (documents, "vectors_lockf")
    document_state = _convert_vectors(read_keyed_vectors(documents), _read_lock_factors(lock_owner, lock_name))
    return SavedState(state.word_vectors, state.metadata, state.arrays, document_state)


def convert_to_state(saved: GensimObject) -> SavedState:
    """Return the state of a `KeyedVectors`, `Word2Vec`, `FastText` or `Doc2Vec` that gensim saved."""
    with translate_corruption_errors(saved.request), np.errstate(over="ignore", invalid="ignore"):
        if saved.kind in MODEL_KINDS:
            return _convert_model(saved)
        return _convert_vectors(read_keyed_vectors(saved), None)


def _decode_token(token: Any) -> str:
    """gensim 3 stores the tokens of phrase models as UTF-8."""
    if not isinstance(token, str | bytes):
        raise TypeError(f"a token has the type {type(token).__name__}")
    return token if isinstance(token, str) else token.decode()


def _read_phrase_table(saved: GensimObject, name: str, delimiter: str) -> dict[str, Any]:
    """Return the counts or the scores, by joined phrase. gensim 3 has a tuple of tokens as the key of a score."""
    table = saved.get_value(name, dict)
    joined_length = sum(len(token) + len(delimiter) for key in table if isinstance(key, tuple) for token in key)
    limits.check_memory(joined_length, f"Joining the phrases of {saved.request.name}", "Check the file.")
    if not all(isinstance(value, int | float) for value in table.values()):
        raise TypeError(f"a value of {name} is not a number")
    return {
        delimiter.join(map(_decode_token, key)) if isinstance(key, tuple) else _decode_token(key): value
        for key, value in table.items()
    }


def convert_to_phrase_state(saved: GensimObject) -> dict[str, Any]:
    """Return the attributes of a `Phrases` or `FrozenPhrases` that gensim saved, as wordkin's JSON has them."""
    if saved.kind not in ("Phrases", "FrozenPhrases"):
        raise saved.request.make_error(
            f"it is a gensim {saved.kind}, not a phrase model", "Use the load of that class."
        )
    with translate_corruption_errors(saved.request):
        delimiter = _decode_token(saved.attributes.get("delimiter"))
        connector_words = saved.get_value("connector_words", list, None) or saved.get_value("common_terms", list, [])
        state = {
            "scoring": _SCORER_NAMES.get(saved.get_value("scoring", Reference).name),
            "min_count": saved.get_value("min_count", int | float),
            "threshold": saved.get_value("threshold", int | float),
            "delimiter": delimiter,
            "connector_words": set(map(_decode_token, connector_words)),
        }
        if saved.kind == "FrozenPhrases":
            return state | {"phrasegrams": _read_phrase_table(saved, "phrasegrams", delimiter)}
        if state["scoring"] is None:
            raise TypeError("its scoring function is not one of gensim's")
        for name in "max_vocab_size", "corpus_word_count", "min_reduce":
            state[name] = saved.get_value(name, int | float)
        return state | {"vocab": _read_phrase_table(saved, "vocab", delimiter)}
