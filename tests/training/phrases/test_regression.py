import numpy as np
import pytest
lazy from sklearn.linear_model import Ridge

import wordkin
from tests.helpers import TOPICS, generate_topic_texts, requires_package
from wordkin.embeddings.similarity import normalize_rows
from wordkin.training.phrases import regression

# Each phrase replaces a word of one topic, although its own words also occur, and more often, in other topics.
PHRASES_BY_WORD = {"tripod": "hot shoe", "zoom": "hot shoes", "flash": "white balance", "charger": "point of sale"}
OTHER_USES = {"kettle": "hot", "collar": "shoe", "hood": "shoes"}


def generate_documents(seed=0, count=3000):
    rng = np.random.default_rng(seed)

    def replace_word(word):
        return OTHER_USES.get(word, PHRASES_BY_WORD.get(word, word) if rng.random() < 0.5 else word)

    return [" ".join(map(replace_word, text.split())) for text in generate_topic_texts(count, seed)]


def count_occurrences(phrase, documents):
    return sum(f" {document} ".replace(" ", "  ").count(f" {phrase.replace(' ', '  ')} ") for document in documents)


def get_nearest_topic(model, phrase):
    return max(TOPICS, key=lambda word: model.similarity(phrase, word))


@pytest.fixture(scope="module")
def documents():
    return generate_documents()


@pytest.fixture(scope="module")
def phrase_model(documents):
    return wordkin.train(documents, dim=16)


@requires_package("sklearn")
def test_ridge_regression_matches_scikit_learns():
    features, targets, new_features = np.random.default_rng(0).standard_normal((3, 50, 8))
    expected = Ridge(regression._RIDGE_ALPHA).fit(features, targets).predict(new_features)
    actual = regression._predict_by_ridge(features, targets, new_features)
    np.testing.assert_allclose(actual, normalize_rows(expected), atol=1e-5)


def test_phrase_has_the_sense_of_its_contexts_and_not_of_its_words(phrase_model):
    assert get_nearest_topic(phrase_model, "hot shoe") == "camera"
    assert get_nearest_topic(phrase_model, "point of sale") == "battery"


def test_phrases_leave_the_vocabulary_and_its_counts_unchanged(phrase_model, documents):
    assert not any(" " in word or "_" in word for word in phrase_model.words)
    assert phrase_model.counts[phrase_model.index["hot"]] == count_occurrences("hot", documents)


def test_phrase_query_is_normalized(phrase_model):
    assert "Hot  Shoe" in phrase_model
    np.testing.assert_array_equal(phrase_model["Hot  Shoe"], phrase_model["hot shoe"])


def test_unseen_phrase_is_unknown(phrase_model):
    assert "guitar hose" not in phrase_model
    with pytest.raises(KeyError, match="no such phrase"):
        phrase_model.similar("guitar hose")


def test_list_of_a_phrase_has_other_phrases_but_not_its_own_words(phrase_model, documents):
    phrase_list, word_list = phrase_model.similar(["hot shoe", "camera"], topn=100)
    counts = {entry.word: entry.count for entry in phrase_list.entries}
    assert counts["white balance"] == count_occurrences("white balance", documents)
    assert counts.keys().isdisjoint({"hot", "shoe", "shoes", "hot shoes"})
    assert phrase_list.spellings == ["hot shoes"]
    assert not phrase_list.guessed
    assert not any(" " in entry.word for entry in word_list.entries)


@pytest.mark.parametrize("compact", [False, True])
def test_command_finds_the_phrases_of_a_saved_model(compact, phrase_model, tmp_path, cli):
    phrase_model.save(tmp_path / "model.wordkin", compact=compact)
    assert "white balance" in cli("similar", tmp_path / "model.wordkin", "hot shoe").stdout


def test_continued_training_on_one_sentence_keeps_the_phrases(phrase_model):
    continued_model = wordkin.train(["the camera is a lens"], start_from=phrase_model)
    assert continued_model.phrase_vectors.words == phrase_model.phrase_vectors.words
    assert continued_model["hot shoe"] @ phrase_model["hot shoe"] > 0.95


def test_continued_training_adds_the_counts(phrase_model, documents):
    new_documents = generate_documents(seed=1, count=200)
    table = wordkin.train(new_documents, start_from=phrase_model).phrase_vectors
    assert table.counts[table.index["hot shoe"]] == count_occurrences("hot shoe", documents + new_documents)


def test_phrases_lie_in_the_space_of_pretrained_vectors(documents, phrase_model):
    rotation, _ = np.linalg.qr(np.random.default_rng(0).standard_normal((16, 16)))
    pretrained = wordkin.Embeddings(phrase_model.words, phrase_model.vectors @ rotation)
    assert get_nearest_topic(wordkin.train(documents, start_from=pretrained), "hot shoe") == "camera"


def test_ids_have_no_phrases(documents):
    model = wordkin.train([document.split() for document in documents[:500]], "blend", ids=True, dim=16, epochs=1)
    assert model.phrase_vectors is None
