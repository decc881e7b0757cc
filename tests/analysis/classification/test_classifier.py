import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from wordkin import WordkinError
from wordkin.analysis.classification.classifier import fit_classifier
from wordkin.analysis.classification.validation import assign_folds


def fit_labels(model, texts, labels):
    class_names = [f"class {label}" for label in range(max(labels) + 1)]
    return fit_classifier(texts, np.array(labels), class_names, lambda: model, seed=1)


def generate_random_texts(text_count, seed=0):
    word_ids = np.random.default_rng(seed).integers(500, size=(text_count, 20))
    return [" ".join(f"w{word_id}" for word_id in row) for row in word_ids]


@pytest.mark.parametrize("class_count", [2, 3, 6])
def test_learns_topics(class_count, model, texts):
    evaluation = fit_labels(model, texts[:120], np.arange(120) % class_count).evaluation
    assert evaluation.accuracy > 0.95
    assert evaluation.beats_baseline


def test_learns_many_classes_from_words_without_vectors(model):
    labels = np.arange(240) % 12
    texts = [f"{text} key{label} key{label}" for text, label in zip(generate_random_texts(240), labels, strict=True)]
    assert fit_labels(model, texts, labels).evaluation.accuracy > 0.95


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_labels_claim_nothing(seed, model, texts):
    labels = np.random.default_rng(seed).permutation(200) % 2
    result = fit_labels(model, texts[:200], labels)
    assert not result.evaluation.beats_baseline
    assert result.probabilities.max(axis=1).mean() < 0.6


def test_duplicates_do_not_leak_their_labels(model):
    originals = generate_random_texts(100)
    copies = [text.upper() for text in originals] + [f"{text} w1" for text in originals]
    evaluation = fit_labels(model, originals + copies, np.arange(300) % 2).evaluation
    assert evaluation.duplicates == 200
    assert evaluation.accuracy < 0.65
    assert not evaluation.beats_baseline


def test_repeated_answer_counts_once(model, texts):
    evaluation = fit_labels(model, texts[:60] + ["no comment"] * 200, [0, 1] * 30 + [1] * 200).evaluation
    assert evaluation.baseline == pytest.approx(31 / 61)
    assert evaluation.beats_baseline


def test_metrics_match_scikit_learn(model, texts):
    labels = np.where(np.random.default_rng(0).random(150) < 0.3, 0, np.arange(150) % 3)
    distinct_texts = [f"{text} key{index % 3}" for index, text in enumerate(generate_random_texts(150))]
    result = fit_labels(model, distinct_texts, labels)
    predictions = result.probabilities.argmax(axis=1)
    precision, recall, _, counts = precision_recall_fscore_support(labels, predictions, average=None, zero_division=0)
    classes = sorted(result.evaluation.classes, key=lambda metrics: metrics.label)
    actual = [(metrics.precision or 0, metrics.recall, metrics.count) for metrics in classes]
    np.testing.assert_allclose(actual, np.c_[precision, recall, counts])
    assert result.evaluation.baseline == counts.max() / 150


def test_class_with_one_text_is_never_predicted_out_of_fold(model, texts):
    evaluation = fit_labels(model, texts[:61], [1, 2] * 30 + [0]).evaluation
    assert evaluation.classes[-1].recall == 0
    assert evaluation.accuracy > 0.9


def test_too_few_labels_fail_before_training(texts):
    with pytest.raises(WordkinError, match="'a' has 9, 'b' has 4"):
        fit_classifier(texts[:13], np.repeat([0, 1], [9, 4]), ["a", "b"], pytest.fail, seed=1)


def test_duplicates_count_as_one_label(model, texts):
    with pytest.raises(WordkinError, match="5 distinct texts"):
        fit_labels(model, texts[:2] * 20, [0, 1] * 20)


def test_too_many_classes(model, texts):
    with pytest.raises(WordkinError, match="1,001 different labels"):
        fit_labels(model, texts[:1001], range(1001))


def test_assign_folds_stratifies_whole_clusters():
    cluster_ids = np.r_[np.arange(100), np.arange(100)]
    labels = (cluster_ids >= 90).astype(int)
    folds = assign_folds(labels, cluster_ids, seed=1)
    np.testing.assert_array_equal(folds[:100], folds[100:])
    assert np.bincount(folds[90:100]).tolist() == [2] * 5
