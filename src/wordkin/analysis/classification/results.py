"""The results of classification. The field names are keys of the command's JSON."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ClassMetrics:
    """The cross-validated metrics of one class.

    Attributes:
        label: The name of the class.
        count: The number of texts that have this label.
        precision: The fraction of the predictions of this class that are correct, or None if there are none.
        recall: The fraction of the texts with this label that are predicted correctly.
    """

    label: str
    count: int
    precision: float | None
    recall: float


@dataclass(frozen=True)
class Evaluation:
    """How well the labeled texts are predicted by models that saw neither their labels nor those of their duplicates.

    In each fraction, a text and its duplicates together count as one.

    Attributes:
        accuracy: The fraction of correct predictions.
        low, high: Its 95% confidence interval.
        baseline: The accuracy of always predicting `baseline_label`.
        baseline_label: The label of the most distinct texts.
        beats_baseline: Whether `accuracy` exceeds `baseline` by more than chance would explain.
        folds: The number of folds.
        duplicates: The number of labeled texts that repeat an earlier one, exactly or nearly.
        classes: The metrics of each class, most frequent first.
    """

    accuracy: float
    low: float
    high: float
    baseline: float
    baseline_label: str
    beats_baseline: bool
    folds: int
    duplicates: int
    classes: list[ClassMetrics]


@dataclass(frozen=True, slots=True)
class Prediction:
    """The most probable label of a record. `document` is the record's index in the corpus, from 0."""

    document: int
    label: str
    probability: float


@dataclass(frozen=True)
class ClassificationResult(Evaluation):
    """An `Evaluation`, with a prediction for each record that has text but no label."""

    predictions: list[Prediction]
