"""The command `classify`."""

import dataclasses
from collections import Counter
from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter

import wordkin
from wordkin.cli.app import CorpusPaths, ForceFlag, JsonFlag, QuietFlag, add_option_flags, app
from wordkin.cli.printing import print_json, print_table
from wordkin.common.errors import format_value
from wordkin.common.options import AnalysisOptions
lazy from wordkin.analysis.classification.results import ClassificationResult


@app.command
@add_option_flags
def classify(
    corpus: CorpusPaths,
    /,
    *,
    label: Annotated[str, Parameter(help="The column of classes. It is empty or NA in the records to predict.")],
    start_from: Annotated[
        str | None,
        Parameter(
            name="--from", help="Pretrained vectors: a model, any vectors, a model2vec directory, or hf:OWNER/NAME."
        ),
    ] = None,
    output: Annotated[
        Path | None, Parameter(name=["--output", "-o"], help="A .csv to write, with a label for each record.")
    ] = None,
    force: ForceFlag = False,
    quiet: QuietFlag = False,
    as_json: JsonFlag = False,
    **settings: Unpack[AnalysisOptions],
) -> None:
    """Learn from the records that have a label, report the cross-validated accuracy, and label the others."""
    result = wordkin.classify(
        corpus, label, start_from=start_from, output=output, force=force, verbose=not quiet, **settings
    )
    if as_json:
        print_json(dataclasses.asdict(result))
        return
    _print_summary(result)
    print()
    _print_class_table(result)
    if result.predictions and output is None:
        print(f"\nTo save the labels of the {len(result.predictions):,} unlabeled records, pass -o FILE.csv.")


def _print_summary(result: ClassificationResult) -> None:
    labeled_count = sum(metrics.count for metrics in result.classes)
    print(f"Accuracy  {result.accuracy:6.1%}  (95% interval {result.low:.1%} to {result.high:.1%})")
    print(f"Baseline  {result.baseline:6.1%}  (always the most frequent label, {format_value(result.baseline_label)})")
    duplicate_note = f", of which {result.duplicates:,} count as duplicates" if result.duplicates else ""
    print(f"Cross-validated in {result.folds} folds on {labeled_count:,} labeled records{duplicate_note}.")
    if not result.beats_baseline:
        print("The classifier is no better than the baseline, beyond chance. Do not rely on its labels.")


def _print_class_table(result: ClassificationResult) -> None:
    prediction_counts = Counter(prediction.label for prediction in result.predictions)
    rows = [["Class", "labeled", "precision", "recall", "filled in"]]
    for metrics in result.classes:
        precision = "-" if metrics.precision is None else f"{metrics.precision:.1%}"
        filled_count = f"{prediction_counts[metrics.label]:,}"
        rows.append([metrics.label, f"{metrics.count:,}", precision, f"{metrics.recall:.1%}", filled_count])
    print_table(rows if result.predictions else [row[:-1] for row in rows])
