"""The contents of a saved object, whichever file format it came from."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wordkin.embeddings.word_vectors import WordVectors


@dataclass(frozen=True)
class SavedState:
    """The contents of a file. The keys of `metadata` and `arrays` are part of the file format."""

    word_vectors: WordVectors
    metadata: dict[str, Any] = field(default_factory=dict)  # JSON values
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    documents: SavedState | None = None  # the document vectors of a Doc2Vec that gensim saved
