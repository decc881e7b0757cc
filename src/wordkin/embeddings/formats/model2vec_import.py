"""Reading a model2vec model from a directory, or from the Hugging Face Hub."""

import hashlib
import json
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from wordkin.common.errors import WordkinError, format_value, import_optional, translate_errors
from wordkin.common.progress import log_info
from wordkin.embeddings.formats.base import VectorFile, is_finite
from wordkin.embeddings.token_vectors import TokenVectors

HUB_PREFIX = "hf:"
EXAMPLE_SOURCE = f"{HUB_PREFIX}minishlab/potion-base-8M"

_CONFIG_PATTERNS = ["config.json", "config_sentence_transformers.json", "modules.json"]
_MODEL_PATTERNS = [*_CONFIG_PATTERNS, "model.safetensors", "tokenizer.json", "0_StaticEmbedding/*"]
_HUB_TIMEOUT = 10  # seconds, as in the client's other requests
# The libraries raise many unrelated types, and `tokenizers` raises `Exception` itself.
_LIBRARY_ERRORS = (Exception,)


def _check_model_type(directory: Path, source: str) -> None:
    """Raise an error unless the configuration files declare static embeddings."""
    for file_name, marker in ("config.json", b'"model2vec"'), ("modules.json", b'.StaticEmbedding"'):
        path = directory / file_name
        if path.is_file() and marker in path.read_bytes():
            return
    raise WordkinError(
        f"{source} is not a model2vec model: neither a config.json nor a modules.json declares one. "
        f"Pass a model such as {EXAMPLE_SOURCE}, or a file of vectors."
    )


def _download_snapshot(source: str) -> Path:
    """Return the directory of a Hub model in the client's cache. Its name is the commit."""
    repository, _, revision = source.removeprefix(HUB_PREFIX).partition("@")
    if repository.count("/") != 1:
        raise WordkinError(f"{format_value(source)} does not have the form hf:OWNER/NAME, as in {EXAMPLE_SOURCE}.")
    hub = import_optional("huggingface_hub", source, "pretrained")
    hub_utils = import_optional("huggingface_hub.utils", source, "pretrained")
    download = partial(hub.snapshot_download, repository, revision=revision or None)
    try:
        # `snapshot_download` has no timeout, and would wait for minutes behind a firewall that drops packets.
        hub.model_info(repository, revision=revision or None, timeout=_HUB_TIMEOUT)
        log_info(f"Fetching {source}, unless it is cached.")
        with hub_utils.disable_progress_bars():
            # The type is checked first, because the weights of another type may have many gigabytes.
            _check_model_type(Path(download(allow_patterns=_CONFIG_PATTERNS)), source)
            return Path(download(allow_patterns=_MODEL_PATTERNS))
    except WordkinError:
        raise
    except _LIBRARY_ERRORS as error:
        with suppress(*_LIBRARY_ERRORS):
            return Path(download(allow_patterns=_MODEL_PATTERNS, local_files_only=True))
        cause = str(error).partition("\n")[0]
        raise WordkinError(
            f"Cannot download {source} ({type(error).__name__}: {cause}), and it is not cached. "
            "Check the name and the network connection, or pass the directory of a copy."
        ) from error


def _read_directory(directory: Path, source: str, revision: str | None) -> VectorFile:
    model2vec = import_optional("model2vec", source, "pretrained")
    with translate_errors(_LIBRARY_ERRORS, f"Cannot read the model2vec model {source}", "Copy it again."):
        model = model2vec.StaticModel.from_pretrained(directory)
        rows = slice(None) if model.token_mapping is None else model.token_mapping
        matrix = model.embedding[rows].astype(np.float32)
        if model.weights is not None:
            matrix *= model.weights[:, None]
        if model.unk_token_id is not None:
            matrix[model.unk_token_id] = 0  # model2vec skips this token
        if not is_finite(matrix):
            raise ValueError("its embeddings contain NaN or infinity")
    matrix.flags.writeable = False

    model.tokenizer.no_padding()
    model.tokenizer.no_truncation()
    # Sorted keys make the bytes, and so the hash and the model file, reproducible.
    tokenizer_bytes = json.dumps(json.loads(model.tokenizer.to_str()), sort_keys=True, separators=(",", ":")).encode()
    if revision is None:
        digest = hashlib.sha256(tokenizer_bytes)
        digest.update(matrix.data)
        revision = f"sha256:{digest.hexdigest()}"
    token_vectors = TokenVectors(np.frombuffer(tokenizer_bytes, np.uint8), matrix, source, revision)
    return VectorFile(source, list(model.tokens), matrix, token_vectors=token_vectors)


def read_model2vec_directory(directory: Path) -> VectorFile:
    """Read a local model. The result has a row for each token, and no counts."""
    _check_model_type(directory, str(directory))
    return _read_directory(directory, directory.resolve().name, revision=None)


def download_model2vec(source: str) -> VectorFile:
    """Read the model "hf:OWNER/NAME" or "hf:OWNER/NAME@REVISION", as `read_model2vec_directory` does."""
    directory = _download_snapshot(source)
    return _read_directory(directory, source.partition("@")[0], revision=directory.name)
