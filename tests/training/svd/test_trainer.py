import numpy as np
import pytest
from scipy import linalg

import wordkin
from tests.training.svd.corpora import TEXTBOOK_OPTIONS, THREE_SENTENCES, generate_zipf_documents
from wordkin.embeddings.similarity import normalize_rows


@pytest.mark.parametrize(
    ("counting_options", "svd_options"),
    [
        (TEXTBOOK_OPTIONS, {"eigen_power": 0}),
        ({}, {"eigen_power": 0.5, "order": 0}),
        ({"weighting": "log"}, {"eigen_power": 1}),
    ],
)
def test_cosines_match_the_dense_svd(counting_options, svd_options):
    documents = generate_zipf_documents()
    matrix = wordkin.cooccurrence(documents, **counting_options).matrix
    left_vectors, values, _ = linalg.svd(matrix.toarray().astype(float))
    dim = 6 + int(np.argmax(values[5:20] / values[6:21]))  # at a spectral gap, where the subspace is well defined
    expected = normalize_rows(left_vectors[:, :dim] * values[:dim] ** svd_options["eigen_power"])

    model = wordkin.train(documents, "svd", dim=dim, **counting_options, **svd_options)
    actual = normalize_rows(model.vectors)
    np.testing.assert_allclose(actual @ actual.T, expected @ expected.T, atol=2e-4)


@pytest.mark.parametrize(
    "documents", [THREE_SENTENCES.split(". "), [f"hub{index % 3} leaf{index}" for index in range(300)]]
)
def test_dimension_is_lowered_to_the_rank(documents):
    rank = np.linalg.matrix_rank(wordkin.cooccurrence(documents, **TEXTBOOK_OPTIONS).matrix.toarray())
    with pytest.warns(wordkin.WordkinWarning, match=f"from 300 to {rank}"):
        model = wordkin.train(documents, "svd", dim=300, **TEXTBOOK_OPTIONS)
    assert model.dim == rank
    assert model.settings["dim"] == rank


def test_word_without_context_gets_a_zero_vector(texts):
    model = wordkin.train(texts + ["alone"] * 9, "svd", dim=8)
    assert not model["alone"].any()
    assert model.similarity("alone", "camera") == 0
    assert np.isfinite(model.most_similar("camera", topn=None)).all()
    with pytest.raises(wordkin.WordkinError, match="no context"):
        model.most_similar("alone")
