"""scikit-learn estimators: text vectors as a step of a pipeline, and a text classifier."""

import itertools
from collections.abc import Iterable
from typing import Any, Self, cast

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from wordkin.analysis.classification.classifier import fit_classifier
from wordkin.api.classification import train_classifier_vectors
from wordkin.api.loading import load
from wordkin.api.training import train
from wordkin.common.errors import WordkinError, format_list, format_value
from wordkin.common.files import PathLike
from wordkin.common.options import RuntimeOptions, TrainOptions
from wordkin.common.validation import is_missing
from wordkin.corpus.tokenization.queries import Text
from wordkin.model import Embeddings
from wordkin.training.defaults import get_runtime_settings
from wordkin.training.registry import MethodName


def _validate_texts(texts: Any) -> list[Text]:
    """Return the texts as a list. A string would be iterated by character, and a table's rows taken for tokens."""
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise WordkinError(f"X must be a list of texts, not {format_value(texts)}. Put one text in a list.")
    shape = getattr(texts, "shape", ())
    if shape[1:] == (1,):
        return list(np.asarray(texts, object)[:, 0])
    if len(shape) > 1:
        raise WordkinError(f'X must be one column of texts, not a table of shape {shape}. Pass table["text"].')
    return list(texts)


def _get_training_options(estimator: Vectorizer | Classifier) -> dict[str, Any]:
    """Return the keywords of `train` that the estimator's parameters set."""
    options = {name: value for name, value in estimator.get_params(deep=False).items() if value is not None}
    options.pop("model", None)
    extra_options = options.pop("settings", {})
    return {**extra_options, **options}


class Vectorizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Transform texts, or lists of tokens, into the vectors of `Embeddings.embed`.

    Args:
        model: Vectors to use as they are, or their path. By default, `fit` trains vectors on its texts.
        method, dim, window, epochs, min_count, phrases, start_from, seed, threads: As in `wordkin.train`.
        settings: Any other options of `wordkin.train`.

    Attributes:
        model_: The word vectors, after `fit`.
    """

    def __init__(
        self,
        model: Embeddings | PathLike | None = None,
        *,
        method: MethodName | None = None,
        dim: int | None = None,
        window: int | None = None,
        epochs: int | None = None,
        min_count: int | None = None,
        phrases: bool | None = None,
        start_from: Embeddings | PathLike | None = None,
        seed: int | None = None,
        threads: int | None = None,
        settings: TrainOptions | None = None,
    ) -> None:
        self.model = model
        self.method = method
        self.dim = dim
        self.window = window
        self.epochs = epochs
        self.min_count = min_count
        self.phrases = phrases
        self.start_from = start_from
        self.seed = seed
        self.threads = threads
        self.settings = settings

    def _load_pretrained_model(self, model: Embeddings | PathLike) -> Embeddings:
        if unused_options := _get_training_options(self):
            raise WordkinError(
                f"With a model nothing is trained, so {format_list(unused_options)} would have no effect. "
                "Omit that, or pass the model as start_from to continue its training."
            )
        return model if isinstance(model, Embeddings) else load(model)

    def _get_model(self) -> Embeddings:
        if self.model is not None and not hasattr(self, "model_"):
            return self._load_pretrained_model(self.model)
        check_is_fitted(self)
        return self.model_

    @property
    def _n_features_out(self) -> int:
        return self._get_model().dim

    def fit(self, X: Iterable[Text], y: object = None) -> Self:
        """Train word vectors on the texts, unless `model` was given.

        Args:
            X: Strings, or lists of tokens.
            y: Ignored.

        Returns:
            This transformer.

        Raises:
            WordkinError: `X` is not one column of texts, or training failed.
        """
        texts = iter(_validate_texts(X))  # `train` could take a list of short strings for file names
        if self.model is None:
            self.model_: Embeddings = train(texts, **_get_training_options(self))
        else:
            self.model_ = self._load_pretrained_model(self.model)
        return self

    def transform(self, X: Iterable[Text]) -> np.ndarray:
        """Embed the texts.

        Args:
            X: Strings, or lists of tokens.

        Returns:
            A float32 matrix with a row for each text.

        Raises:
            NotFittedError: There is no `model`, and `fit` has not been called.
        """
        return self._embed_texts(_validate_texts(X))

    def fit_transform(self, X: Iterable[Text], y: object = None) -> np.ndarray:
        """Call `fit` and then `transform`. `X` is iterated once, so it may be a generator."""
        texts = _validate_texts(X)
        # scikit-learn wraps the result of `transform`, which would get a default index from the list.
        return self.fit(texts)._embed_texts(texts)

    def _embed_texts(self, texts: list[Text]) -> np.ndarray:
        options = _get_training_options(self)
        return self._get_model().embed(texts, field=options.get("field"))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        tags.requires_fit = self.model is None
        return tags


class Classifier(ClassifierMixin, BaseEstimator):
    """Classify texts, or lists of tokens, with the model of `wordkin.classify`.

    Args:
        start_from, dim, window, epochs, min_count, seed, threads: As in `wordkin.train`, for the word vectors.
            `seed` also determines the folds.
        settings: Any other options of `wordkin.train`.

    Attributes:
        classes_: The labels, sorted as the columns of `predict_proba` are.
        evaluation_: The cross-validated accuracy, the majority baseline and the metrics of each class.
        model_: The word vectors.
    """

    def __init__(
        self,
        start_from: Embeddings | PathLike | None = None,
        *,
        dim: int | None = None,
        window: int | None = None,
        epochs: int | None = None,
        min_count: int | None = None,
        seed: int | None = None,
        threads: int | None = None,
        settings: TrainOptions | None = None,
    ) -> None:
        self.start_from = start_from
        self.dim = dim
        self.window = window
        self.epochs = epochs
        self.min_count = min_count
        self.seed = seed
        self.threads = threads
        self.settings = settings

    def fit(self, X: Iterable[Text], y: Any) -> Self:
        """Train word vectors on all texts, and the classifier on those that have a label.

        Args:
            X: Strings, or lists of tokens.
            y: The label of each text, or None or NaN for an unlabeled one.

        Returns:
            This classifier.

        Raises:
            ValueError: `X` is not one column of texts, `y` is not one column of classes of the same length, or fewer
                than two classes have 5 distinct texts.
        """
        texts = _validate_texts(X)
        targets = column_or_1d(np.asarray(y, object), warn=True)
        check_consistent_length(texts, targets)
        is_labeled = [not is_missing(target) for target in targets]
        targets = np.array(targets[is_labeled].tolist())
        check_classification_targets(targets)
        classes, labels = np.unique(targets, return_inverse=True)
        options = _get_training_options(self)
        self._classifier, self.evaluation_, _ = fit_classifier(
            list(itertools.compress(texts, is_labeled)),
            labels,
            list(map(str, classes)),
            lambda: train_classifier_vectors(iter(texts), options),
            get_runtime_settings(cast(RuntimeOptions, options)).seed,
        )
        self.classes_ = classes
        self.model_ = self._classifier.extractor.model
        return self

    def predict_proba(self, X: Iterable[Text]) -> np.ndarray:
        """Compute calibrated probabilities.

        Args:
            X: Strings, or lists of tokens.

        Returns:
            A matrix with a row for each text, and a column for each of `classes_`.

        Raises:
            NotFittedError: `fit` has not been called.
        """
        check_is_fitted(self)
        empty_block = np.zeros((0, len(self.classes_)))  # gives the result its shape if there are no texts
        return np.concatenate([empty_block, *self._classifier.iter_probabilities(_validate_texts(X))])

    def predict(self, X: Iterable[Text]) -> np.ndarray:
        """Return the most probable of `classes_` for each text. `X` is as in `predict_proba`."""
        class_indices = self.predict_proba(X).argmax(axis=1)
        return self.classes_[class_indices]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags
