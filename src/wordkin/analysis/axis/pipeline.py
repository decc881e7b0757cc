"""The steps of an axis analysis: read the corpus, train, project the words, and resample for their intervals."""

from typing import NamedTuple

import numpy as np

from wordkin.analysis.axis.poles import PolePair, format_pole_pair, resolve_poles
from wordkin.analysis.axis.projection import compute_axis_scores, project_onto_axis
from wordkin.analysis.axis.resampling import estimate_margins
from wordkin.analysis.axis.results import AxisPosition, AxisResult
from wordkin.analysis.method_description import describe_duplicates, describe_vectors
from wordkin.analysis.segmented_corpus import SegmentedCorpus, read_segmented_corpus
from wordkin.analysis.word_lookup import MIN_DOCUMENT_FREQUENCY, build_row_finder
from wordkin.common.errors import WordkinError, format_option, format_value
from wordkin.common.options import AnalysisOptions, CorpusConfig
from wordkin.common.validation import apply_overrides
from wordkin.common.version import VERSION
from wordkin.compute.blas import limit_blas_threads
from wordkin.corpus.encoded import EncodedCorpus
from wordkin.corpus.readers.paths import ResolvedSource
from wordkin.embeddings.query_words import find_word_rows
from wordkin.training.defaults import get_runtime_settings
from wordkin.training.pipeline import train_on_corpus
from wordkin.training.registry import METHODS
from wordkin.training.request import TrainingRequest
from wordkin.training.trained_vectors import TrainedVectors

_MIN_DOCUMENT_COUNT = 20  # so that a half is as large as the smallest group of a contrast
_MAX_CONCURRENT_TOKENS = 5_000_000  # in all halves that are trained at the same time, which then need about 1 GB


class AxisRun(NamedTuple):
    """A result, with the model of the whole corpus."""

    result: AxisResult
    model: TrainedVectors


@limit_blas_threads()
def run_axis(
    source: ResolvedSource,
    pairs: list[PolePair],
    query_words: list[str],
    *,
    cluster_by: str | None,
    request: TrainingRequest,
    resample_count: int,
    user_options: AnalysisOptions,
) -> AxisRun:
    """Train on a corpus, and project words onto an axis with 95% intervals.

    Args:
        source: The corpus.
        pairs: The poles of the axis.
        query_words: The words to project.
        cluster_by: The column whose equal values mark related records, if any.
        request: The training method and its options.
        resample_count: The number of random halves that the intervals are estimated from.
        user_options: The validated options for reading, the seed and the threads.
    """
    runtime = get_runtime_settings(user_options)
    original_corpus = _read_documents(source, cluster_by, user_options)
    segmented_corpus, _ = original_corpus.remove_repetitions(runtime.seed)
    _check_sample_size(segmented_corpus, cluster_by)
    pairs, query_words = _resolve_words(segmented_corpus, pairs, query_words)
    model = train_on_corpus(segmented_corpus.select_documents(np.ones(segmented_corpus.document_count, bool)), request)
    ranking = project_onto_axis(model, pairs, query_words)
    ranked_words = [word for word, _ in ranking]

    concurrency = _choose_concurrency(segmented_corpus.corpus, request, runtime.threads)
    half_request = TrainingRequest(request.method, {**request.options, "threads": runtime.threads // concurrency})

    def compute_scores(half: EncodedCorpus) -> np.ndarray:
        return compute_axis_scores(train_on_corpus(half, half_request), pairs, ranked_words)

    margins = estimate_margins(segmented_corpus, compute_scores, resample_count, runtime.seed, concurrency)
    positions = [
        AxisPosition(word, score, low=max(score - margin, -1.0), high=min(score + margin, 1.0))
        for (word, score), margin in zip(ranking, margins.tolist(), strict=True)
    ]
    method = _describe_method(pairs, resample_count, original_corpus, cluster_by, describe_vectors(model, user_options))
    return AxisRun(AxisResult(poles=pairs, positions=positions, method=method), model)


def _read_documents(source: ResolvedSource, cluster_by: str | None, user_options: AnalysisOptions) -> SegmentedCorpus:
    config = apply_overrides(CorpusConfig(), user_options)
    segmented_corpus = read_segmented_corpus(source, config, user_options.get("threads"), cluster_by=cluster_by)
    return segmented_corpus.choose_document_unit(1, user_options.get("boundary"))


def _check_sample_size(segmented_corpus: SegmentedCorpus, cluster_by: str | None) -> None:
    cluster_count = segmented_corpus.cluster_ids.max() + 1
    if cluster_count >= _MIN_DOCUMENT_COUNT:
        return
    noun = "documents"
    hint = f"Duplicates count once. {segmented_corpus.get_more_documents_hint()}"
    if cluster_by is not None:
        noun = f"values of {format_value(cluster_by)}"
        hint = f"Pass a finer column as {format_option('cluster_by')}."
    raise WordkinError(f"Intervals need at least {_MIN_DOCUMENT_COUNT} {noun}, and there are {cluster_count}. {hint}")


def _resolve_words(
    segmented_corpus: SegmentedCorpus, pairs: list[PolePair], query_words: list[str]
) -> tuple[list[PolePair], list[str]]:
    """Return the pairs and the words as the vocabulary spells them, without those that are in too few documents."""
    corpus = segmented_corpus.corpus
    find_row = build_row_finder(corpus)

    def find_frequent_row(word: str) -> int | None:
        row = find_row(word)
        if row is None or corpus.counts[row] < corpus.vocabulary_config.min_count:
            return None
        return row if segmented_corpus.count_clusters_containing(row) >= MIN_DOCUMENT_FREQUENCY else None

    resolved_pairs = resolve_poles(pairs, find_frequent_row, corpus.words)
    min_count_option = format_option("min_count", corpus.vocabulary_config.min_count)
    cause = f"in fewer than {MIN_DOCUMENT_FREQUENCY} documents, or below {min_count_option}"
    rows = find_word_rows(query_words, find_frequent_row, corpus.words, cause)
    return resolved_pairs, [corpus.words[row] for row in rows]


def _choose_concurrency(corpus: EncodedCorpus, request: TrainingRequest, thread_count: int) -> int:
    """Return the number of halves to train at the same time.

    Only SVD runs are concurrent. Much of a small SVD is serial, and unlike the other methods its result does not depend
    on the number of threads.
    """
    if request.method is not METHODS["svd"]:
        return 1
    halves_within_limit = 2 * _MAX_CONCURRENT_TOKENS // corpus.summary.words
    return max(1, min(thread_count, halves_within_limit))


def _describe_method(
    pairs: list[PolePair],
    resample_count: int,
    segmented_corpus: SegmentedCorpus,
    cluster_by: str | None,
    vector_description: str,
) -> str:
    """Return the citable sentence for `AxisResult.method`."""
    unit = segmented_corpus.unit
    clustering = "" if cluster_by is None else f", keeping those with the same {cluster_by} together"
    pole_list = ", ".join(map(format_pole_pair, pairs))
    return (
        f"Words were placed with wordkin {VERSION} by their cosine with the mean difference of {pole_list}, "
        f"{describe_duplicates(segmented_corpus.duplicates)}"
        f"in {vector_description} trained on {segmented_corpus.document_count:,} {unit}s of "
        f"{segmented_corpus.corpus.summary.words:,} words in all; "
        f"the 95% intervals come from training again on {resample_count} random halves of the {unit}s{clustering}."
    )
