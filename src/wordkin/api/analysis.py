"""The public functions `contrast` and `axis`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Unpack

from wordkin.common.options import AnalysisOptions
from wordkin.common.outputs import write_or_rescue
from wordkin.common.progress import configure_verbosity, log_info
from wordkin.common.validation import check_number, expose_options, validate_options
lazy from wordkin.analysis.axis import AxisResult, Poles, parse_axis_words, parse_poles, run_axis
lazy from wordkin.analysis.contrast import ContrastResult, Cuts, run_contrast
lazy from wordkin.corpus.readers.paths import Source, describe_source, resolve_source
lazy from wordkin.corpus.tokenization.redaction import redact_pii
lazy from wordkin.embeddings.query_words import Words, parse_word_list
lazy from wordkin.training.defaults import get_runtime_settings
lazy from wordkin.training.registry import MethodName, get_method
lazy from wordkin.training.request import TrainingRequest
lazy from wordkin.visualization.formatting import build_word_formatter
lazy from wordkin.visualization.result_files import (
    AXIS_FILE_TYPES,
    CONTRAST_FILE_TYPES,
    MAX_PAGE_WORDS,
    OutputPaths,
    RenderContext,
    validate_outputs,
    write_axis,
    write_contrast,
)

DEFAULT_AXIS_METHOD: MethodName = "svd"  # the fastest method, and one whose vectors do not depend on spelling
DEFAULT_RESAMPLES = 20
_MIN_RESAMPLES = 5  # with fewer, an interval is about 50% wider, and its width is mostly noise
_MAX_RESAMPLES = 10_000


@expose_options
def contrast(
    corpus: Source,
    by: str | None = None,
    *,
    cuts: Cuts = (),
    cluster_by: str | None = None,
    words: Words = (),
    output: OutputPaths = None,
    quotes: bool = True,
    force: bool = False,
    verbose: bool | None = None,
    **settings: Unpack[AnalysisOptions],
) -> ContrastResult:
    """Find the words whose usage or frequency differs significantly between groups of documents.

    A word's usage is the mean vector of its context words, and is tested by permuting the groups among whole documents.
    Both lists of words are controlled at the result's `false_discovery_rate`, which is 5% if one is claimed.
    Exact and near duplicates are one piece of evidence.

    Args:
        corpus: Any source that `train` accepts. It is read once.
        by: The column that holds each document's group. If None, each directory or file is a group.
        cuts: Ascending numbers or dates that divide the column `by` into ranges, as a list or as "1870,1940".
        cluster_by: A column such as the product or the author. Records with the same value are one piece of evidence.
        words: Words to describe in every group whether they differ or not, as a list or as "a,b,c".
        output: One or more files to write, each ending in .csv, .html, .png, .svg or .pdf.
        quotes: Whether to select example sentences. E-mail addresses and phone numbers in them are redacted.
        force: Whether `output` may replace an input or a file of another type.
        verbose: Whether to print progress to standard error. By default only a notebook shows progress.
        **settings: The options of `train` for reading a corpus, and `seed` and `threads`.

    Returns:
        The groups, the words that are used differently, the overused words, and a citable description of the method.

    Raises:
        WordkinError: An argument is invalid, the corpus cannot be read, fewer than 2 or more than 30 groups have
            10 documents, no word is frequent enough to test, or none of `words` is in the vocabulary.
        SaveError: An output file cannot be written. The exception holds the result.
    """
    user_options = validate_options(settings, AnalysisOptions)
    query_words = parse_word_list(words)
    output_paths, source = validate_outputs(output, CONTRAST_FILE_TYPES, resolve_source(corpus), force)
    with configure_verbosity(verbose):
        run = run_contrast(
            source,
            corpus,
            by=by,
            cuts=cuts,
            cluster_by=cluster_by,
            query_words=query_words,
            with_quotes=quotes,
            max_quoted_words=MAX_PAGE_WORDS,
            user_options=user_options,
        )
        title = redact_pii(describe_source(source, short=True))
        context = RenderContext(title, by, build_word_formatter(run.model), run.quotes, run.conditions)
        _write_outputs(run.result, lambda path: write_contrast(path, run.result, context), output_paths)
    return run.result


@expose_options
def axis(
    corpus: Source,
    poles: Poles,
    words: Words,
    *,
    cluster_by: str | None = None,
    resamples: int = DEFAULT_RESAMPLES,
    method: MethodName = DEFAULT_AXIS_METHOD,
    output: OutputPaths = None,
    force: bool = False,
    verbose: bool | None = None,
    **settings: Unpack[AnalysisOptions],
) -> AxisResult:
    """Train on a corpus, and project words onto the axis between pairs of opposites, with 95% intervals.

    A score is a word's cosine with the axis, and is positive toward the first word of each pair. The intervals come
    from retraining on random halves of the documents. Words that are in fewer than 5 documents are excluded with a
    warning, and so are the pairs that contain one.

    Args:
        corpus: Any source that `train` accepts, with at least 20 documents. It is read once.
        poles: Pairs of opposite words, as "she:he,woman:man" or as a list of pairs.
        words: The words to project, as a list or as "a,b,c".
        cluster_by: A column such as the product or the author. Records with the same value are resampled together.
        resamples: The number of random halves to train on, from 5 to 10,000.
        method: The training method.
        output: One or more files to write, each ending in .csv, .png, .svg or .pdf.
        force: Whether `output` may replace an input or a file of another type.
        verbose: Whether to print progress to standard error. By default only a notebook shows progress.
        **settings: The options of `train` for reading a corpus, and `seed` and `threads`.

    Returns:
        The poles that were used, each word's score and interval, and a citable description of the method.

    Raises:
        WordkinError: An argument is invalid, the corpus cannot be read or has too few documents, no pair of poles or
            none of `words` is frequent enough, or the poles cancel out.
        SaveError: An output file cannot be written. The exception holds the result.
    """
    user_options = validate_options(settings, AnalysisOptions)
    runtime = get_runtime_settings(user_options)
    pairs = parse_poles(poles)
    query_words = parse_axis_words(words)
    resample_count = check_number("resamples", resamples, int, _MIN_RESAMPLES, _MAX_RESAMPLES)
    training_method = get_method(method)
    training_options = training_method.prepare_options({"seed": runtime.seed, "threads": runtime.threads})
    request = TrainingRequest(training_method, training_options)
    output_paths, source = validate_outputs(output, AXIS_FILE_TYPES, resolve_source(corpus), force)
    with configure_verbosity(verbose):
        run = run_axis(
            source,
            pairs,
            query_words,
            cluster_by=cluster_by,
            request=request,
            resample_count=resample_count,
            user_options=user_options,
        )
        format_word = build_word_formatter(run.model)
        _write_outputs(run.result, lambda path: write_axis(path, run.result, format_word), output_paths)
    return run.result


def _write_outputs(result: object, write: Callable[[Path], None], paths: Iterable[Path]) -> None:
    for path in paths:
        write_or_rescue(result, write, path)
        log_info(f"Wrote {path}.")
