"""`Vectorizer` and `Classifier` under scikit-learn's estimator checks, and in its pipelines."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import wordkin
from wordkin.sklearn import Classifier, Vectorizer

# `check_estimator` skips nearly all checks for an estimator that takes text. These are the ones that pass no data.
ESTIMATOR_CHECKS = [
    "check_estimator_cloneable",
    "check_estimator_repr",
    "check_estimator_tags_renamed",
    "check_valid_tag_types",
    "check_mixin_order",
    "check_no_attributes_set_in_init",
    "check_parameters_default_constructible",
    "check_do_not_raise_errors_in_init_or_set_params",
    "check_get_params_invariance",
    "check_set_params",
]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator_type", [Vectorizer, Classifier])
def test_estimator_checks(estimator_type):
    estimator_checks.check_estimator(estimator_type())
    for name in ESTIMATOR_CHECKS:
        getattr(estimator_checks, name)(estimator_type.__name__, estimator_type())


def test_transform_before_fit(texts):
    with pytest.raises(NotFittedError):
        Vectorizer().transform(texts)


def test_fit_transform_matches_train_and_embed(model, texts):
    vectorizer = Vectorizer(dim=16, settings={"threads": 2})
    features = vectorizer.fit_transform(iter(texts))
    np.testing.assert_array_equal(features, model.embed(texts))
    unpickled = pickle.loads(pickle.dumps(vectorizer))
    np.testing.assert_array_equal(unpickled.transform(texts[:5]), features[:5])
    assert not hasattr(clone(vectorizer), "model_")


def test_pretrained_model_needs_no_fit(model, model_file, texts):
    for model_or_path in model, model_file:
        features = clone(Vectorizer(model_or_path)).transform(texts[:5])
        np.testing.assert_array_equal(features, model.embed(texts[:5]))


def test_feature_names_in_column_transformer(model, texts):
    frame = pd.DataFrame({"text": texts[:5], "stars": range(5)})
    transformer = ColumnTransformer([("words", Vectorizer(model), "text")]).set_output(transform="pandas")
    assert list(transformer.fit_transform(frame)) == [f"words__vectorizer{column}" for column in range(16)]


def test_grid_search_in_two_processes(texts):
    pipeline = make_pipeline(Vectorizer(method="svd", threads=1), LogisticRegression())
    search = GridSearchCV(pipeline, {"vectorizer__dim": [2, 16]}, cv=2, n_jobs=2, error_score="raise")
    search.fit(texts[:300], np.arange(300) % 6)
    assert search.cv_results_["mean_test_score"][1] > 0.95
    assert search.best_estimator_[0].model_.dim == search.best_params_["vectorizer__dim"]


@pytest.mark.parametrize(
    ("data", "expected_message"), [("a lens", "in a list"), (np.array([["a", "lens"]]), "one column")]
)
def test_input_must_be_one_column_of_texts(data, expected_message, model):
    with pytest.raises(wordkin.WordkinError, match=expected_message):
        Vectorizer(model).fit(data)


def test_training_options_conflict_with_a_pretrained_model(model):
    with pytest.raises(wordkin.WordkinError, match="'dim' would have no effect"):
        Vectorizer(model, dim=8).fit(["a lens"])


def test_fit_transform_keeps_the_index_of_a_data_frame(model, texts):
    table = pd.DataFrame({"text": texts[:3], "stars": [1, 2, 3]}, index=[30, 10, 20])
    transformer = ColumnTransformer([("vectors", Vectorizer(model), "text")], remainder="passthrough")
    features = transformer.set_output(transform="pandas").fit_transform(table)
    assert features.index.tolist() == [30, 10, 20]
    assert not features.isna().any(axis=None)


@pytest.fixture(scope="module")
def classifier(texts):
    return Classifier(dim=16, threads=1).fit(texts[:120], np.arange(120) % 6)


def test_classifier_predicts_new_texts(classifier, texts):
    assert classifier.score(texts[120:240], np.arange(120) % 6) > 0.95


def test_classifier_survives_pickling(classifier, texts):
    unpickled = pickle.loads(pickle.dumps(classifier))
    np.testing.assert_array_equal(unpickled.predict_proba(texts[:9]), classifier.predict_proba(texts[:9]))


def test_classifier_is_deterministic(classifier, texts):
    refitted = clone(classifier).fit(texts[:120], np.arange(120) % 6)
    np.testing.assert_array_equal(refitted.predict_proba(texts[:9]), classifier.predict_proba(texts[:9]))


def test_classifier_result_does_not_depend_on_the_batch(classifier, texts):
    batch = classifier.predict_proba(["unseen words", texts[200], None])
    np.testing.assert_allclose(classifier.predict_proba([texts[200]])[0], batch[1], atol=1e-5)


@pytest.mark.parametrize("text", ["", "?!", None])
def test_classifier_is_uncertain_about_a_text_without_words(classifier, text):
    np.testing.assert_allclose(classifier.predict_proba([text]), 1 / 6, atol=0.02)


def test_classifier_predicts_no_texts(classifier):
    assert classifier.predict_proba([]).shape == (0, 6)


def test_classifier_predict_before_fit(texts):
    with pytest.raises(NotFittedError):
        Classifier().predict(texts)


def test_classifier_in_grid_search_on_a_data_frame(texts):
    frame = pd.DataFrame({"text": texts[:120], "topic": list("abcdef") * 20}, index=range(500, 620))
    search = GridSearchCV(Classifier(dim=16, threads=1), {"window": [2, 5]}, cv=2, error_score="raise")
    search.fit(frame[["text"]], frame["topic"])
    assert search.predict(frame["text"][:6]).tolist() == list("abcdef")


def test_classifier_matches_classify_with_missing_labels(texts):
    labels = list("abcdef") * 10 + [None, np.nan] * 30
    records = [{"text": text, "topic": label} for text, label in zip(texts, labels, strict=False)]
    expected = [prediction.probability for prediction in wordkin.classify(records, "topic", threads=1).predictions]
    probabilities = Classifier(threads=1).fit(texts[:120], labels).predict_proba(texts[60:120])
    np.testing.assert_allclose(probabilities.max(axis=1), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("labels", "expected_message"),
    [([0, 1] * 5, "inconsistent"), (np.linspace(0, 1, 20), "continuous"), ([None] * 20, "no text has a label")],
)
def test_classifier_rejects_invalid_labels(labels, expected_message, texts):
    with pytest.raises(ValueError, match=expected_message):
        Classifier().fit(texts[:20], labels)
