"""The steps of a contrast: read the groups, train context vectors, test the words, and select quotes."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple

from wordkin.analysis.contrast.comparison import ContrastTest
from wordkin.analysis.contrast.context_embeddings import ContextEmbeddings, train_context_vectors
from wordkin.analysis.contrast.evidence import Evidence, collect_evidence
from wordkin.analysis.contrast.groups import read_grouped_corpus
from wordkin.analysis.contrast.labeling import Bins, Cuts
from wordkin.analysis.contrast.permutation import PERMUTATION_COUNT
from wordkin.analysis.contrast.rates import WordRates
from wordkin.analysis.contrast.results import FALSE_DISCOVERY_RATE, ContrastResult, WordDifference
from wordkin.analysis.method_description import describe_duplicates, describe_vectors
from wordkin.analysis.quotes import ExcerptStore, Quote
from wordkin.analysis.segmented_corpus import SegmentedCorpus
from wordkin.analysis.word_lookup import MIN_DOCUMENT_FREQUENCY, build_row_finder
from wordkin.common import limits
from wordkin.common.errors import WordkinError, format_option
from wordkin.common.options import AnalysisOptions
from wordkin.common.version import VERSION
from wordkin.compute.blas import limit_blas_threads
from wordkin.corpus.readers.paths import ResolvedSource, Source
from wordkin.embeddings.query_words import find_word_rows
from wordkin.training.base import RuntimeSettings
from wordkin.training.defaults import get_runtime_settings
from wordkin.training.trained_vectors import TrainedVectors

_SEGMENTS_PER_QUOTE = 5  # candidate segments that one quote is selected from

type QuotesByWordAndGroup = dict[tuple[str, str], Quote]


class ContrastRun(NamedTuple):
    """A result, with what is needed to render it."""

    result: ContrastResult
    model: TrainedVectors
    quotes: QuotesByWordAndGroup | None  # None if no quotes were requested
    conditions: tuple[str, ...]  # of `where`


@limit_blas_threads()
def run_contrast(
    source: ResolvedSource,
    unresolved_source: Source,
    *,
    by: str | None,
    cuts: Cuts,
    cluster_by: str | None,
    query_words: list[str],
    with_quotes: bool,
    max_quoted_words: int,
    user_options: AnalysisOptions,
) -> ContrastRun:
    """Compare word usage and frequency between the groups of a corpus.

    Args:
        source: The corpus, with its directories expanded to files.
        unresolved_source: The corpus as the user passed it.
        by: The column that defines the groups, or None to group by directory or file.
        cuts: Numbers or dates that divide that column into ranges.
        cluster_by: The column whose equal values mark related records, if any.
        query_words: Words to describe whether they differ or not.
        with_quotes: Whether to select an example sentence from each group.
        max_quoted_words: The number of changed words that get quotes, in addition to `query_words`.
        user_options: The validated options for reading, the seed and the threads.
    """
    runtime = get_runtime_settings(user_options)
    bins = Bins.from_cuts(cuts)
    with ExcerptStore() if with_quotes else nullcontext() as excerpts:
        on_block = excerpts.add_block if excerpts else None
        segmented_corpus, groups, unlabeled_count = read_grouped_corpus(
            source, unresolved_source, by, bins, cluster_by, user_options, on_block
        )
        corpus = segmented_corpus.corpus
        cause = f"absent, or below {format_option('min_count', corpus.vocabulary_config.min_count)}"
        find_row = build_row_finder(corpus)
        query_ids = find_word_rows(query_words, find_row, corpus.words, cause)
        evidence = collect_evidence(segmented_corpus, groups, cluster_by, runtime.seed)

        model = train_context_vectors(corpus, runtime)
        limits.release_memory()
        test = build_contrast_test(segmented_corpus, evidence, model, runtime)
        result = test.compare_groups(query_ids)
        if not result.tested:
            raise WordkinError(
                f"No word is in {MIN_DOCUMENT_FREQUENCY} different documents of each of two groups, "
                "so none can be tested. Use more text, or fewer groups."
            )

        quotes = None
        if excerpts:
            quotes = _select_quotes([*result.changed[:max_quoted_words], *result.asked], test, model, excerpts)
            result = replace(
                result, changed=_attach_quotes(result.changed, quotes), asked=_attach_quotes(result.asked, quotes)
            )

    result = replace(
        result,
        false_discovery_rate=FALSE_DISCOVERY_RATE if evidence.is_independent else None,
        duplicates=segmented_corpus.duplicates.duplicate_count,
        unlabeled=unlabeled_count,
        excluded_groups=evidence.groups.excluded,
        missing_words=[word for word in query_words if find_row(word) is None],
    )
    method = _describe_method(result, by, segmented_corpus, evidence, describe_vectors(model, user_options))
    return ContrastRun(replace(result, method=method), model, quotes, corpus.summary.where)


def build_contrast_test(
    segmented_corpus: SegmentedCorpus, evidence: Evidence, model: TrainedVectors, runtime: RuntimeSettings
) -> ContrastTest:
    """Return the test of `evidence`, which reports the counts and rates of the whole `segmented_corpus`."""
    reported_rates = WordRates(
        segmented_corpus.count_words().T,
        segmented_corpus.document_lengths,
        evidence.original_groups,
        evidence.original_clusters,
    )
    embeddings = ContextEmbeddings(evidence.segmented_corpus, model.vectors)
    return ContrastTest(embeddings, evidence.groups, runtime.seed, runtime.threads, reported_rates)


def _select_quotes(
    differences: Iterable[WordDifference], test: ContrastTest, model: TrainedVectors, excerpts: ExcerptStore
) -> QuotesByWordAndGroup:
    tokenize = model.query_tokenizer.tokenize
    quotes = {}
    for difference in differences:
        word_id = model.index[difference.word]
        for group, usage in enumerate(difference.groups):
            neighbor_ids = [model.index[word] for word in usage.neighbours]
            segment_numbers = test.find_example_segments(word_id, group, neighbor_ids, _SEGMENTS_PER_QUOTE)
            if quote := excerpts.select_quote(difference.word, segment_numbers, usage.neighbours, tokenize):
                quotes[difference.word, usage.group] = quote
    return quotes


def _attach_quotes(differences: Iterable[WordDifference], quotes: QuotesByWordAndGroup) -> list[WordDifference]:
    """Return copies of `differences` in which each usage has the text of its quote, if there is one."""
    quoted_differences = []
    for difference in differences:
        usages = []
        for usage in difference.groups:
            quote = quotes.get((difference.word, usage.group))
            usages.append(replace(usage, quote=quote.text) if quote else usage)
        quoted_differences.append(replace(difference, groups=usages))
    return quoted_differences


def _describe_method(
    result: ContrastResult,
    by: str | None,
    segmented_corpus: SegmentedCorpus,
    evidence: Evidence,
    vector_description: str,
) -> str:
    """Return the citable sentence for `result.method`."""
    unit = segmented_corpus.unit
    group_sizes = "; ".join(
        f"{group.name}: {group.documents:,} {unit}s, {group.words:,} words" for group in result.groups
    )
    grouping = "folder" if by is None else by
    control = f"holding the false discovery rate at {FALSE_DISCOVERY_RATE:.0%} (Benjamini-Hochberg)"
    if not evidence.is_independent:
        control = f"claiming no error rate, because adjacent {unit}s are related"
    return (
        f"Word use was compared between groups by {grouping} ({group_sizes}) with wordkin {VERSION}, "
        f"{describe_duplicates(segmented_corpus.duplicates)}"
        f"taking a word's use in a {unit} as the mean of its context's {vector_description}, "
        f"shuffling the groups among whole {evidence.description} {PERMUTATION_COUNT} times "
        f"for each of {result.tested:,} words, and {control}."
    )
