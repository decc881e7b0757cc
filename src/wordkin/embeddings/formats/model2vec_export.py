"""Writing a directory that model2vec and sentence-transformers load.

Both libraries average the rows of a text's tokens and normalize the result. So each row has the word weight, the
centering and the whitening of `embed` applied to it.
"""

import itertools
import json
import string
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
lazy import regex

from wordkin.common import files
from wordkin.common.errors import WordkinError, format_option, import_optional, translate_errors
from wordkin.common.version import VERSION
from wordkin.corpus.tokenization.patterns import compile_patterns
from wordkin.corpus.tokenization.phrases import PHRASE_DELIMITER
from wordkin.embeddings.formats.base import check_words_writable
from wordkin.embeddings.similarity import normalize_rows
from wordkin.embeddings.token_vectors import TokenVectors
from wordkin.embeddings.word_vectors import WordVectors

_VERSION_KEY = "wordkin_version"  # in config.json, where it marks a directory that may be overwritten
_UNKNOWN_TOKENS = "[UNK]", "<unk>"  # of pretrained tokenizers
_WORD_PREFIX = "\u2581"
_PIECE_COUNT = 2000  # for unknown words
_PIECE_NORM = 0.35  # the sum of four pieces, a typical number, is as long as a hash vector of `embed`
_MAX_ADDED_TOKENS = 10_000  # model2vec indexes 6,000 of them in 0.3 s, but its time grows faster than linearly
_SEPARATOR_PATTERN = r"(?:'s\b|[^\p{L}\p{M}\p{N}])+"  # an unknown possessive counts as its noun
# Tags, entities, URLs and e-mail addresses.
_MARKUP_PATTERN = r"</?[A-Za-z][^<>]*>|&#?\w+;|(?:https?://|www\.)\S+|[\w.+-]{1,64}@[\w-]+\.[\w.-]+"


def _import_dependency(module: str) -> Any:
    return import_optional(module, format_option("format", "model2vec"), "pretrained")


def check_output_directory(directory: Path, force: bool) -> None:
    """Raise an error unless `directory` is new, empty or an earlier export. With `force`, it may be any directory."""
    if not directory.exists():
        files.check_writable(directory)
        return
    if not directory.is_dir():
        raise WordkinError(f"Cannot write {directory}: it is a file, and a model2vec model is a directory.")
    config_path = directory / "config.json"
    is_export = config_path.is_file() and _VERSION_KEY.encode() in config_path.read_bytes()
    if any(directory.iterdir()) and not (is_export or force):
        raise WordkinError(
            f"Cannot write {directory}: it contains files that wordkin did not export. "
            f"Choose another directory, or pass {format_option('force', True)}."
        )


def _compute_word_rows(model: WordVectors) -> np.ndarray:
    weighting = model.text_weighting
    weights = weighting.weights * (model.inverse_norms > 0)
    centered_vectors = normalize_rows(model.vectors) - weighting.mean
    return (weights[:, None] * centered_vectors) @ weighting.whitening.astype(np.float32)


def _build_normalizers(model: WordVectors) -> list[Any]:
    tokenizers = _import_dependency("tokenizers")
    if model.tokenizer.splitter.whitespace_only:
        return []
    normalizers = [
        tokenizers.normalizers.Replace(tokenizers.Regex(_MARKUP_PATTERN), " "),
        tokenizers.normalizers.Replace("\u2019", "'"),
        tokenizers.normalizers.NFC(),
    ]
    if not model.tokenizer.keep_case and all(word == word.lower() for word in model.words):
        normalizers += [tokenizers.normalizers.Replace("İ", "i"), tokenizers.normalizers.Lowercase()]
    return normalizers


def _learn_word_pieces(words: list[str]) -> tuple[list[str], list[tuple[str, str]]]:
    """Return the pieces and the merges of a byte-pair encoding of `words`."""
    tokenizers = _import_dependency("tokenizers")
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE())
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=_PIECE_COUNT, show_progress=False)
    tokenizer.train_from_iterator([*words, *string.digits], trainer)  # numbers matter even if no word has a digit
    encoding = json.loads(tokenizer.to_str())["model"]
    return list(encoding["vocab"]), list(map(tuple, encoding["merges"]))


def _build_word_tokenizer(model: WordVectors) -> tuple[Any, np.ndarray]:
    """Return a tokenizer for the words that contain no separator, and the initial row of each of its tokens.

    A known word is one token, which starts with `_WORD_PREFIX`. An unknown word is split into pieces. Their rows are
    pseudorandom if `embed` hashes unknown words, so no piece is mistaken for the word that it spells.
    """
    tokenizers = _import_dependency("tokenizers")
    separator = r"\s+" if model.tokenizer.splitter.whitespace_only else _SEPARATOR_PATTERN
    words = list(itertools.filterfalse(regex.compile(separator).search, model.words))
    pieces, merges = _learn_word_pieces(words) if model.borrows_oov_vectors else ([], [])
    tokens = dict.fromkeys([*pieces, _WORD_PREFIX, *(_WORD_PREFIX + word for word in words)])
    vocabulary = {token: token_id for token_id, token in enumerate(tokens)}

    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, merges, ignore_merges=True))
    tokenizer.normalizer = tokenizers.normalizers.Sequence(_build_normalizers(model))
    split_words = tokenizers.pre_tokenizers.Split(tokenizers.Regex(separator), "removed")
    add_prefix = tokenizers.pre_tokenizers.Metaspace(_WORD_PREFIX, split=False)
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Sequence([split_words, add_prefix])

    token_rows = np.zeros((len(tokens), model.dim), np.float32)
    random_rows = np.random.default_rng(0).standard_normal((len(pieces), model.dim), np.float32)
    token_rows[: len(pieces)] = _PIECE_NORM * normalize_rows(random_rows)
    return tokenizer, token_rows


def _build_source_tokenizer(model: WordVectors, token_vectors: TokenVectors) -> tuple[Any, np.ndarray]:
    """Return the tokenizer of the pretrained source and its rows, with zeros for the punctuation that `embed` drops."""
    tokenizers = _import_dependency("tokenizers")
    tokenizer = token_vectors.build_tokenizer()
    source_normalizers = [] if tokenizer.normalizer is None else [tokenizer.normalizer]
    tokenizer.normalizer = tokenizers.normalizers.Sequence(_build_normalizers(model) + source_normalizers)
    is_word_piece = np.array([any(map(str.isalnum, text)) for text in token_vectors.decode_tokens()])
    return tokenizer, token_vectors.matrix * is_word_piece[:, None]


def _register_words(tokenizer: Any, model: WordVectors) -> dict[int, int]:
    """Make each word a single token of `tokenizer`, and return the model's row for each of those token ids.

    A word that the tokenizer would split, such as "wi-fi" or a phrase, becomes an added token, which is matched before
    the text is split. Beyond `_MAX_ADDED_TOKENS`, the rarest of those words are represented by their pieces.
    Of several words with the same normalized form, the first is used.
    """
    tokenizers = _import_dependency("tokenizers")
    texts = model.words
    if model.tokenizer.phrases:
        texts = [word.replace(PHRASE_DELIMITER, " ") for word in texts]
    rows_by_normalized_text: dict[str, int] = {}
    for row, text in enumerate(texts):
        rows_by_normalized_text.setdefault(tokenizer.normalizer.normalize_str(text).strip(), row)
    rows_by_normalized_text.pop("", None)
    rows = list(rows_by_normalized_text.values())

    rows_by_token_id = {}
    added_tokens: dict[int, Any] = {}
    is_unspaced = compile_patterns().unspaced_run.search
    for row, encoding in zip(rows, tokenizer.encode_batch([texts[row] for row in rows], False, False), strict=True):
        text = texts[row]
        is_one_token = encoding.offsets == [(0, len(text))] and encoding.tokens[0] not in _UNKNOWN_TOKENS
        if is_one_token and not is_unspaced(text):
            rows_by_token_id[encoding.ids[0]] = row
        elif len(added_tokens) < _MAX_ADDED_TOKENS:
            needs_boundaries = any(map(str.isalnum, text)) and not is_unspaced(text)
            added_tokens[row] = tokenizers.AddedToken(text, single_word=needs_boundaries, normalized=True)
    tokenizer.add_tokens(list(added_tokens.values()))
    return {tokenizer.token_to_id(texts[row]): row for row in added_tokens} | rows_by_token_id


def _build_static_model(model: WordVectors) -> tuple[Any, np.ndarray]:
    """Return the tokenizer of the export, and a row for each of its tokens."""
    if model.token_vectors:
        tokenizer, token_rows = _build_source_tokenizer(model, model.token_vectors)
    else:
        tokenizer, token_rows = _build_word_tokenizer(model)
    rows_by_token_id = _register_words(tokenizer, model)
    matrix = np.pad(token_rows, ((0, tokenizer.get_vocab_size() - len(token_rows)), (0, 0)))
    matrix[list(rows_by_token_id)] = _compute_word_rows(model)[list(rows_by_token_id.values())]
    return tokenizer, matrix


def write_model2vec(model: WordVectors, directory: Path, force: bool = False) -> None:
    """Export `model`. Files are moved to `directory` once all are complete, and its other files are kept.

    Raises:
        WordkinError: The model has a custom tokenizer, or `directory` cannot or must not be written.
    """
    check_output_directory(directory, force)
    if model.tokenizer.kind == "own":
        raise WordkinError(f"Cannot write {directory}: the model2vec format cannot store a custom tokenizer function.")
    check_words_writable(model.words, directory, "the model2vec format")
    persistence = _import_dependency("model2vec.persistence")
    tokenizer, matrix = _build_static_model(model)
    config = {"model_type": "model2vec", "normalize": True, "max_length": None, _VERSION_KEY: VERSION}
    with translate_errors((Exception,), f"Cannot write {directory}", "Check the path and the free disk space."):
        directory.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=directory) as temp_directory:
            persistence.save_pretrained(Path(temp_directory), matrix, tokenizer, config, create_model_card=False)
            for path in list(Path(temp_directory).iterdir()):
                path.chmod(directory.stat().st_mode & 0o666)  # safetensors makes its file private
                path.replace(directory / path.name)
