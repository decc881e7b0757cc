"""Classification of the records of a corpus: read the labels, learn them, and predict the missing ones."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from wordkin.analysis.classification.results import ClassificationResult, Evaluation, Prediction
from wordkin.analysis.column_values import fold_value, normalize_value
from wordkin.analysis.document_source import DocumentSource
from wordkin.analysis.result_table import TableLayout
from wordkin.analysis.text_store import SpooledDocumentStore
from wordkin.common.errors import WordkinError, format_list, format_option, format_value, warn
from wordkin.common.progress import log_info
from wordkin.corpus.readers.columns import TableSchema
from wordkin.corpus.tokenization.queries import Text
from wordkin.embeddings.word_vectors import WordVectors
lazy from wordkin.analysis.classification.classifier import MIN_CLASS_SIZE, fit_classifier

CLASSIFICATION_TABLE = TableLayout("a table of predicted labels", ("filled_label", "predicted_label", "probability"))
_NO_LABEL = -1
_PROBABILITY_DECIMALS = 4


class _Records(NamedTuple):
    numbers: list[int]
    labels: np.ndarray  # for each record, an index into `class_names`, or `_NO_LABEL`
    class_names: list[str]  # sorted, as in scikit-learn
    labeled_texts: list[Text]


def _find_label_column(store: SpooledDocumentStore, name: str, source_name: str) -> str:
    """Search the columns of all records, because the unlabeled ones may come first and lack the column."""
    if not store.column_names:
        raise WordkinError(
            f"{source_name} has only text, with no column {format_value(name)} for {format_option('label')}. "
            "Pass a table with a column of labels."
        )
    schema = TableSchema([dict.fromkeys(store.column_names)], f"{source_name}, apart from its text,")
    return schema.find_column(name, format_option("label")).name


def _read_records(store: SpooledDocumentStore, column_name: str) -> _Records:
    """Read the labels. Those that differ only in letter case are one class, named by its first spelling."""
    numbers = []
    names = []
    labeled_texts: list[Text] = []
    first_spellings: dict[str, str] = {}
    missing_markers = Counter[str]()
    for document in store:
        cell = document.cells.get(column_name)
        if isinstance(cell, list):
            if len(cell) > 1:
                raise WordkinError(
                    f"A record has the labels {format_list(cell)} in {format_value(column_name)}, but a text can have "
                    "only one class. Use a column of yes and no for each label."
                )
            cell = cell[0] if cell else None
        name = normalize_value(cell)
        numbers.append(document.number)
        names.append(first_spellings.setdefault(fold_value(name), name))
        if name:
            labeled_texts.append(document.text)
        elif isinstance(cell, str) and cell.strip():
            missing_markers[cell.strip()] += 1
    for marker, count in missing_markers.items():
        log_info(f"{format_value(marker)} counts as no label, in {count:,} records.")
    class_names = sorted(filter(None, first_spellings.values()))
    label_by_name = {name: label for label, name in enumerate(class_names)}
    labels = np.array([label_by_name.get(name, _NO_LABEL) for name in names])
    return _Records(numbers, labels, class_names, labeled_texts)


def _warn_about_small_classes(evaluation: Evaluation) -> None:
    if names := [metrics.label for metrics in evaluation.classes if metrics.count < MIN_CLASS_SIZE]:
        warn(
            f"These labels have fewer than {MIN_CLASS_SIZE} texts, and will rarely be predicted: {format_list(names)}. "
            "Check their spelling, or label more texts."
        )


def _iter_predictions(probability_batches: Iterable[np.ndarray], class_names: list[str]) -> Iterator[tuple[str, float]]:
    for probabilities in probability_batches:
        for label, probability in zip(probabilities.argmax(axis=1), probabilities.max(axis=1), strict=True):
            yield class_names[label], round(float(probability), _PROBABILITY_DECIMALS)


def _iter_result_cells(
    records: _Records, held_out_probabilities: np.ndarray, predictions: list[Prediction]
) -> Iterator[list[object]]:
    """Yield the cells of `CLASSIFICATION_TABLE`. A labeled record has its prediction from cross-validation."""
    held_out_predictions = _iter_predictions([held_out_probabilities], records.class_names)
    new_predictions = iter(predictions)
    for label in records.labels.tolist():
        if label == _NO_LABEL:
            prediction = next(new_predictions)
            yield [prediction.label, prediction.label, prediction.probability]
        else:
            yield [records.class_names[label], *next(held_out_predictions)]


def classify_records(
    source: DocumentSource, label: str, train_vectors: Callable[[Iterator[Text]], WordVectors], seed: int
) -> ClassificationResult:
    """Learn the column `label`, predict it where it is missing, and write the table if `source` has an output path.

    `train_vectors` receives all texts. Only the labeled ones are held in memory.
    """
    with SpooledDocumentStore() as store:
        store.extend(map(source.prepare_result_cells, source))
        records = _read_records(store, _find_label_column(store, label, source.name))
        is_unlabeled = records.labels == _NO_LABEL
        classifier, evaluation, held_out_probabilities = fit_classifier(
            records.labeled_texts,
            records.labels[~is_unlabeled],
            records.class_names,
            lambda: train_vectors(document.text for document in store),
            seed,
        )
        _warn_about_small_classes(evaluation)

        unlabeled_texts = (document.text for document in itertools.compress(store, is_unlabeled))
        unlabeled_numbers = itertools.compress(records.numbers, is_unlabeled)
        pairs = _iter_predictions(classifier.iter_probabilities(unlabeled_texts), records.class_names)
        predictions = [Prediction(number, *pair) for number, pair in zip(unlabeled_numbers, pairs, strict=True)]
        source.write_results(store, _iter_result_cells(records, held_out_probabilities, predictions))
    return ClassificationResult(**vars(evaluation), predictions=predictions)
