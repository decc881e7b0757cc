import numpy as np
import pytest
from scipy import sparse
lazy from sklearn.linear_model import Ridge

import wordkin
from tests.helpers import requires_package
from tests.training.blend.helpers import get_neighbors
from wordkin.compute.thread_pool import ThreadPool
from wordkin.training.blend import spelling

LETTERS = list("bcdfghklmnprstaeiou")
STEMS = ["".join(letters) for letters in np.random.default_rng(1).choice(LETTERS, (100, 6))]
SUFFIXES = ("", "s", "ed", "ing", "er", "ish")
INFLECTED_WORDS = [stem + suffix for stem in STEMS for suffix in SUFFIXES]


def generate_documents(words, seed=0):
    """Return documents over 100 groups of six consecutive `words`, of which the sixth is rare.

    Half of a document's tokens come from one group, and the rest from any.
    """
    rng = np.random.default_rng(seed)
    shape = (3000, 8)
    members = rng.choice(6, shape, p=[0.198] * 5 + [0.01])
    is_on_topic = rng.random(shape) < 0.5
    document_groups = rng.integers(100, size=(shape[0], 1))
    groups = np.where(is_on_topic, document_groups, rng.integers(100, size=shape))
    return np.array(words)[6 * groups + members].tolist()


def measure_stem_accuracy(model, stems, suffix):
    """Return the fraction of the words `stem + suffix` whose nearest neighbor has the same stem."""
    return np.mean([model.most_similar(stem + suffix, topn=1)[0][0].startswith(stem) for stem in stems])


@pytest.fixture(scope="module")
def inflection_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("spelling") / "model.wordkin"
    wordkin.train(generate_documents(INFLECTED_WORDS), dim=48, min_count=1, output=path)
    return wordkin.load(path)


@requires_package("sklearn")
@pytest.mark.parametrize(("word_count", "ngram_count", "seed"), [(30, 10, 0), (200, 300, 1)])
def test_ridge_regression_converges_to_scikit_learns(word_count, ngram_count, seed):
    rng = np.random.default_rng(seed)
    ngram_matrix = sparse.random_array((ngram_count, word_count), density=0.1, rng=seed, dtype=np.float32, format="csr")
    targets = rng.standard_normal((word_count, 40), np.float32)
    targets[:, 3] = 0
    word_weights = rng.uniform(0.2, 1, word_count).astype(np.float32)

    features = ngram_matrix.T.toarray()
    expected = Ridge(spelling._RIDGE_ALPHA, fit_intercept=False).fit(features, targets, word_weights).predict(features)
    with ThreadPool() as pool:
        actual = spelling.fit_predict_ridge(ngram_matrix, targets, word_weights, iteration_count=60, pool=pool)
    np.testing.assert_allclose(actual, expected, rtol=1e-3, atol=1e-3)  # the result is float16


def test_spelling_improves_rare_words(inflection_model):
    cbow_model = wordkin.train(generate_documents(INFLECTED_WORDS), "cbow", dim=32, min_count=1)
    stems = [stem for stem in STEMS if stem + "ish" in inflection_model]
    assert inflection_model.weights.spelling[0] > 1
    assert measure_stem_accuracy(inflection_model, stems, "ish") > measure_stem_accuracy(cbow_model, stems, "ish") + 0.2


def test_similar_spelling_does_not_override_different_usage():
    lookalike = STEMS[0] + "y"
    words = list(INFLECTED_WORDS)
    words[6 * 50] = lookalike  # spelled like group 0, but used like group 50
    model = wordkin.train(generate_documents(words), dim=48, min_count=1)
    assert all(word.startswith(STEMS[50]) for word in get_neighbors(model, lookalike, 4))
    assert lookalike not in get_neighbors(model, STEMS[0], 5)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("words", [[f"SKU-{index:05}" for index in range(600)], INFLECTED_WORDS], ids=["ids", "words"])
def test_uninformative_spelling_has_no_weight(words, seed):
    shuffled_words = np.random.default_rng(seed).permutation(words)
    model = wordkin.train(generate_documents(shuffled_words, seed), dim=48, min_count=1)
    assert model.weights.spelling[0] == 0
    with pytest.raises(KeyError):
        model[words[0] + "0"]
