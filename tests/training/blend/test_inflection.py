import numpy as np
import pytest

import wordkin
from wordkin.embeddings.similarity import normalize_rows
from wordkin.training.blend import inflection

LEMMA_COUNT = 60
DIM = 64
WORDS = [f"noun{index}{ending}" for ending in ("x", "xes") for index in range(LEMMA_COUNT)]
LEMMA_IDS = np.tile(np.arange(LEMMA_COUNT), 2)
RARE_PLURAL = LEMMA_COUNT  # the row of "noun0xes"


@pytest.fixture
def true_vectors():
    """Singulars, followed by plurals that differ from them by one offset."""
    rng = np.random.default_rng(0)
    singulars = rng.standard_normal((LEMMA_COUNT, DIM), np.float32)
    return normalize_rows(np.vstack([singulars, singulars + 0.7 * rng.standard_normal(DIM, np.float32)]))


def blend(vectors, words=WORDS, lemma_ids=LEMMA_IDS, plural_count=100):
    counts = np.full(len(words), 100)
    counts[RARE_PLURAL] = plural_count
    vectors = vectors.copy()
    inflection.blend_inflections(words, vectors, counts, lemma_ids)
    return vectors


def replace_plural_with_noise(vectors):
    vectors = vectors.copy()
    vectors[RARE_PLURAL] = normalize_rows(np.random.default_rng(1).standard_normal((1, DIM), np.float32))
    return vectors


def test_rare_form_gets_the_vector_that_its_lemma_predicts(true_vectors):
    blended = blend(replace_plural_with_noise(true_vectors), plural_count=2)
    assert blended[RARE_PLURAL] @ true_vectors[RARE_PLURAL] > 0.75
    assert blended[0] @ true_vectors[0] > 0.95


def test_frequent_form_with_another_meaning_is_kept(true_vectors):
    vectors = replace_plural_with_noise(true_vectors)
    assert blend(vectors, plural_count=2000)[RARE_PLURAL] @ vectors[RARE_PLURAL] > 0.99


def test_offset_of_an_ending_is_kept(true_vectors):
    assert np.einsum("ij,ij->i", blend(true_vectors), true_vectors).min() > 0.99


def test_words_without_other_forms_do_not_change(true_vectors):
    np.testing.assert_array_equal(blend(true_vectors, lemma_ids=~np.arange(len(WORDS))), true_vectors)


def test_words_that_differ_in_case_are_not_blended(true_vectors):
    words = WORDS[:LEMMA_COUNT] + [word.title() for word in WORDS[:LEMMA_COUNT]]
    np.testing.assert_array_equal(blend(true_vectors, words), true_vectors)


def test_result_does_not_depend_on_the_batch_size(true_vectors, monkeypatch):
    vectors = replace_plural_with_noise(true_vectors)
    expected = blend(vectors)
    monkeypatch.setattr(inflection, "_BATCH_SIZE", 7)
    np.testing.assert_allclose(blend(vectors), expected, atol=1e-6)


def test_separation_limits_the_cosine_with_the_most_frequent_form(true_vectors):
    vectors = true_vectors.copy()
    inflection.separate_inflections(WORDS, vectors, LEMMA_IDS)
    singulars, plurals = np.split(vectors, 2)
    original_cosines = np.einsum("ij,ij->i", *np.split(true_vectors, 2))
    np.testing.assert_allclose(np.einsum("ij,ij->i", singulars, plurals), np.minimum(original_cosines, 0.7), atol=1e-6)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-6)
    np.testing.assert_array_equal(singulars, true_vectors[:LEMMA_COUNT])


def test_separation_keeps_a_distant_form(true_vectors):
    expected = replace_plural_with_noise(true_vectors)
    vectors = expected.copy()
    inflection.separate_inflections(WORDS, vectors, LEMMA_IDS)
    np.testing.assert_allclose(vectors[RARE_PLURAL], expected[RARE_PLURAL], atol=1e-6)


def test_training_links_an_irregular_form_and_stores_the_lemmas(texts):
    documents = texts + ["the mouse is a guitar pedal tuner"] * 40 + ["mice"] * 3
    model = wordkin.train(documents, dim=16, min_count=1)
    assert model.most_similar("mice", topn=1)[0][0] == "mouse"
    assert model.lemma_ids[model.index["mice"]] == model.lemma_ids[model.index["mouse"]]


def test_ids_are_not_lemmatized(texts):
    model = wordkin.train([text.split() for text in texts[:200]], "blend", ids=True, dim=16, epochs=1)
    assert model.lemma_ids is None
