"""The public function `classify`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, Unpack, cast

from wordkin.api.training import train
from wordkin.common.files import PathLike
from wordkin.common.options import AnalysisOptions, SourceOptions
from wordkin.common.progress import configure_verbosity
from wordkin.common.validation import expose_options, get_option_specs, validate_options
from wordkin.model import Embeddings, Model
lazy from wordkin.analysis.classification.pipeline import CLASSIFICATION_TABLE, classify_records
lazy from wordkin.analysis.classification.results import ClassificationResult
lazy from wordkin.analysis.document_source import DocumentSource
lazy from wordkin.corpus.readers.paths import Source
lazy from wordkin.corpus.tokenization.queries import Text
lazy from wordkin.training.defaults import get_runtime_settings

_EPOCHS = 8  # the 20 to 40 that `train` gives a small corpus take longer, and classify no better


def train_classifier_vectors(texts: Iterator[Text], options: Mapping[str, Any]) -> Model:
    """Train the word vectors of a classifier. `options` are keywords of `train`."""
    defaults = {} if options.get("method") else {"epochs": _EPOCHS}
    return train(texts, **{**defaults, **options})


@expose_options
def classify(
    corpus: Source,
    label: str,
    *,
    start_from: Embeddings | PathLike | None = None,
    output: PathLike | None = None,
    force: bool = False,
    verbose: bool | None = None,
    **settings: Unpack[AnalysisOptions],
) -> ClassificationResult:
    """Learn from the records that have a label, and predict it for the others, with calibrated probabilities.

    Word vectors are trained on all texts, labeled or not. `wordkin.sklearn.Classifier` is the same model.

    Args:
        corpus: Any source of records that `train` accepts. It is read once.
        label: The column that holds each record's class. A record is unlabeled if it is absent, empty or "NA".
        start_from: Pretrained vectors, as in `train`.
        output: A .csv file to write, with a row for each record that has text.
        force: Whether `output` may replace an input or a file of another type.
        verbose: Whether to print progress to standard error. By default only a notebook shows progress.
        **settings: The options of `train` for reading a corpus, and `seed` and `threads`.

    Returns:
        The cross-validated accuracy, the majority baseline, the metrics of each class, and the predictions.

    Raises:
        WordkinError: An argument is invalid, the corpus cannot be read or lacks the column, fewer than two classes
            have 5 distinct texts, or there are more than 1,000 classes.
    """
    options = validate_options(settings, AnalysisOptions)
    source_option_specs = get_option_specs(SourceOptions)
    source_options = {name: value for name, value in options.items() if name in source_option_specs}
    training_options = {name: value for name, value in options.items() if name == "ids" or name not in source_options}
    source = DocumentSource(corpus, cast(SourceOptions, source_options), CLASSIFICATION_TABLE, output, force)
    train_vectors = partial(train_classifier_vectors, options=training_options | {"start_from": start_from})
    with configure_verbosity(verbose):
        return classify_records(source, str(label), train_vectors, get_runtime_settings(options).seed)
