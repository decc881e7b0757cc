"""The vectors that the sample files contain, and the names of a file in each format."""

import numpy as np

from tests.helpers import SAMPLES_DIRECTORY

VECTOR_SAMPLES_DIRECTORY = SAMPLES_DIRECTORY / "vectors"
EQUIVALENT_SAMPLE_PATHS = sorted((VECTOR_SAMPLES_DIRECTORY / "same").iterdir())
GENSIM_FIXTURES_DIRECTORY = SAMPLES_DIRECTORY.parent / "fixtures/gensim_formats"

WORDS = ["camera", "lens", "café"]
VECTORS = np.array([[1, 0, 0.5], [0.5, 0.25, -1], [0, 2, 4.25e-05]], np.float32)
FILE_NAMES = ["v.wordkin", "v.vec", "v.bin", "v.glove", "v.npz", "v.parquet", "v.tsv", "v.vec.gz", "v.bin.zst"]


def assert_vectors_equal(model, words=WORDS, vectors=VECTORS):
    np.testing.assert_equal(model.words, words)
    np.testing.assert_array_equal(model.vectors, vectors, strict=True)
