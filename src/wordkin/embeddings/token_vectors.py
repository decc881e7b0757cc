"""The tokenizer and the token vectors of a model2vec model, which give a vector to any word."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array

from wordkin.common.errors import import_optional
from wordkin.corpus.tokenization.phrases import PHRASE_DELIMITER


@dataclass(frozen=True)
class TokenVectors:
    """A word's vector is the sum of the rows of its tokens, and the norm of that sum is its weight in a text.

    Attributes:
        tokenizer_json: The bytes of a tokenizer.json without padding or truncation, as uint8.
        matrix: A row for each token id. The row of the unknown token is zero.
        source: "hf:OWNER/NAME", or the name of a directory.
        revision: The commit on the Hugging Face Hub, or for a directory a SHA-256 of the tokenizer and the matrix.
    """

    tokenizer_json: np.ndarray
    matrix: np.ndarray
    source: str
    revision: str

    def __getstate__(self) -> dict[str, Any]:
        """Omit the parsed tokenizer, which is rebuilt on demand."""
        return {name: value for name, value in vars(self).items() if name != "_tokenizer"}

    def describe_source(self) -> dict[str, str]:
        """Return the record that model files store and `info` prints."""
        return {"source": self.source, "revision": self.revision}

    def build_tokenizer(self) -> Any:
        """Return a new `tokenizers.Tokenizer`."""
        tokenizers = import_optional("tokenizers", f"A model that started from {self.source}", "pretrained")
        return tokenizers.Tokenizer.from_buffer(self.tokenizer_json.tobytes())

    @cached_property
    def _tokenizer(self) -> Any:
        return self.build_tokenizer()

    def decode_tokens(self) -> list[str]:
        """Return the text of each token. That of a special token is empty."""
        return self._tokenizer.decode_batch([[token_id] for token_id in range(len(self.matrix))])

    def count_tokens(self, words: Sequence[str]) -> csr_array:
        """Return a sparse matrix with a row for each word, and a 1 for each of its tokens."""
        texts = [word.replace(PHRASE_DELIMITER, " ").encode(errors="replace").decode() for word in words]
        token_ids = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)]
        indices = np.array([token_id for word_token_ids in token_ids for token_id in word_token_ids], np.int32)
        indptr = np.cumsum([0, *map(len, token_ids)])
        return csr_array((np.ones(len(indices), np.float32), indices, indptr), (len(words), len(self.matrix)))

    def compute_vectors(self, words: Sequence[str]) -> np.ndarray:
        """Return the vector of each word, with zeros for a word that has no known token."""
        return self.count_tokens(words) @ self.matrix

    def compute_weights(self, words: Sequence[str]) -> np.ndarray:
        """Return the weight that the source model gives each word in a text."""
        return np.linalg.norm(self.compute_vectors(words), axis=1)
