"""word2vec's binary format."""

import numpy as np
import pytest

import wordkin
from wordkin.embeddings.formats import binary


@pytest.mark.parametrize("limit", [None, 11])
@pytest.mark.parametrize("chunk_size", [1, 7, 100])
@pytest.mark.parametrize("row_terminator", [b"", b"\n"])
def test_chunked_read_grows_matrix(chunk_size, row_terminator, limit, tmp_path, monkeypatch):
    monkeypatch.setattr(binary, "_CHUNK_SIZE", chunk_size)
    monkeypatch.setattr(binary, "_MAX_PREALLOCATED_SIZE", 20)
    words = [f"w{row**3}" for row in range(30)]
    vector_bytes = np.random.default_rng(0).choice(list(b" \n\0a"), (30, 8)).astype(np.uint8)  # mostly delimiters
    path = tmp_path / "v.bin"
    with path.open("wb") as file:
        file.write(b"30 2\n")
        for word, vector in zip(words, vector_bytes, strict=True):
            file.write(word.encode() + b" " + vector.tobytes() + row_terminator)
    loaded = wordkin.load(path, limit=limit)
    assert loaded.words == words[:limit]
    assert loaded.vectors.tobytes() == vector_bytes[:limit].tobytes()
