"""The steps of theme detection: cluster a sample, assign every text to a cluster, and describe each cluster."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from wordkin.analysis.document_source import DocumentSource
from wordkin.analysis.keyword_matcher import KeywordMatcher
from wordkin.analysis.result_table import TableLayout
from wordkin.analysis.text_store import SpooledDocumentStore
from wordkin.analysis.text_utils import iter_sentence_documents
from wordkin.analysis.themes.assignment import NO_CLUSTER, assign_clusters, choose_min_margin
from wordkin.analysis.themes.clustering import SmoothedKMeans
from wordkin.analysis.themes.description import select_theme_quotes, select_theme_words
from wordkin.analysis.themes.embedder import MaskedEmbedder
from wordkin.analysis.themes.repetition import analyze_repetition
from wordkin.analysis.themes.results import Theme, ThemeList
from wordkin.analysis.themes.significance import CooccurrenceTest
from wordkin.common.errors import WordkinError, format_option, format_value, warn
from wordkin.common.progress import show_progress
from wordkin.common.validation import check_number
from wordkin.compute.blas import limit_blas_threads
from wordkin.corpus.readers.records import Document
from wordkin.corpus.tokenization.stop_words import build_content_word_filter
from wordkin.embeddings.word_vectors import WordVectors

THEME_TABLE = TableLayout("a table of wordkin's themes", ("theme", "words", "score"))
THEME_SAMPLE_SIZE = 8_000  # texts; the time to find their neighbors is quadratic in this
_MAX_THEME_COUNT = 500  # so that each theme has several texts of the sample
_QUOTED_TEXT_COUNT = 30  # a theme's quotes come from this many texts nearest to its centroid
_SCORE_DECIMALS = 4
_NO_THEME = -1

type DocumentCollection = SpooledDocumentStore | list[Document]


class ThemeClustering(NamedTuple):
    themes: list[Theme]  # largest first
    theme_indices: np.ndarray  # for each text, its index in `themes`, or `_NO_THEME`
    scores: np.ndarray  # for each text, its cosine with the centroid of its theme
    unknown_count: int  # texts that have no known word
    rejected_count: int  # clusters that chance would explain


def _take_documents(documents: DocumentCollection, indices: np.ndarray) -> list[Document]:
    """Return the documents at `indices`, in that order, after one sequential pass."""
    is_selected = np.zeros(len(documents), bool)
    is_selected[indices] = True
    document_by_index = dict(itertools.compress(enumerate(documents), is_selected))
    return [document_by_index[index] for index in indices.tolist()]


@limit_blas_threads()
def find_themes(
    model: WordVectors, documents: DocumentCollection, k: int, seed: int, keyword_matcher: KeywordMatcher | None = None
) -> ThemeClustering | None:
    """Cluster `documents` into `k` themes, ignoring the words that `keyword_matcher` matches.

    Only the clusters whose words occur together beyond chance are themes, and the result is None if there is none.
    """
    rng = np.random.default_rng(seed)
    sample_indices = rng.choice(len(documents), min(THEME_SAMPLE_SIZE, len(documents)), replace=False)
    sample = _take_documents(documents, sample_indices)
    repetition = analyze_repetition(model, sample, rng)
    embedder = MaskedEmbedder(model, keyword_matcher, repetition.boilerplate_words)
    vectors = np.concatenate([batch.vectors for batch in embedder.iter_batches(sample)])
    is_fitted = vectors.any(1) & (repetition.is_representative | repetition.is_common_answer)
    if np.count_nonzero(is_fitted) < 2:
        return None

    sample = list(itertools.compress(sample, is_fitted))
    sample_indices = sample_indices[is_fitted]
    vectors = vectors[is_fitted]
    is_common_answer = repetition.is_common_answer[is_fitted]
    clustering = SmoothedKMeans.fit(vectors, min(k, len(sample)), rng)
    sample_cosines = clustering.compute_cosines(vectors)
    assignment = assign_clusters(embedder, clustering, choose_min_margin(sample_cosines), documents)

    cluster_sizes = np.bincount(assignment.labels[assignment.labels != NO_CLUSTER])
    clusters_by_size = np.argsort(-cluster_sizes, kind="stable")[: np.count_nonzero(cluster_sizes)]
    corpus_frequencies = assignment.document_frequencies.sum(0)
    is_content_word = build_content_word_filter(model.words)
    words_by_cluster = {}
    for cluster in clusters_by_size.tolist():
        frequencies = assignment.document_frequencies[cluster].toarray()
        centroid = clustering.centroids[cluster]
        words_by_cluster[cluster] = select_theme_words(
            model, frequencies, corpus_frequencies, centroid, is_content_word
        )
    sample_labels = assignment.labels[sample_indices]
    clusters = _select_valid_clusters(words_by_cluster, repetition.test, sample_labels, is_common_answer)

    themes = []
    theme_indices = np.full(len(assignment.labels), _NO_THEME)
    for theme_index, cluster in enumerate(clusters):
        is_member = assignment.labels == cluster
        theme_indices[is_member] = theme_index
        member_rows = np.flatnonzero(sample_labels == cluster)
        nearest_first = np.argsort(-sample_cosines[member_rows, cluster], kind="stable")
        central_documents = [sample[row] for row in member_rows[nearest_first[:_QUOTED_TEXT_COUNT]]]
        theme = Theme(
            words=words_by_cluster[cluster],
            share=float(cluster_sizes[cluster] / cluster_sizes.sum()),
            quotes=select_theme_quotes(embedder, clustering, cluster, central_documents),
            documents=np.unique(assignment.record_numbers[is_member]).tolist(),
        )
        themes.append(theme)
    if not themes:
        return None
    unknown_count = len(documents) - int(cluster_sizes.sum())
    return ThemeClustering(themes, theme_indices, assignment.scores, unknown_count, len(clusters_by_size) - len(themes))


def _select_valid_clusters(
    words_by_cluster: dict[int, list[str]], test: CooccurrenceTest, labels: np.ndarray, is_common_answer: np.ndarray
) -> list[int]:
    """Return the clusters that are themes. `labels` and `is_common_answer` describe the fitted texts.

    A cluster of common answers is too short to test. It is a theme if another cluster passes the test, or if the corpus
    is mostly such answers. Otherwise it is a repeated line among random words.
    """
    significant = [cluster for cluster, words in words_by_cluster.items() if test.is_significant(words)]
    if not significant and is_common_answer.mean() <= 0.5:
        return []
    answer_balances = {cluster: np.sum(2 * is_common_answer[labels == cluster] - 1) for cluster in words_by_cluster}
    return [cluster for cluster in words_by_cluster if cluster in significant or answer_balances[cluster] > 0]


def _iter_result_cells(result: ThemeClustering) -> Iterator[list[object]]:
    """Yield the cells of `THEME_TABLE` for each text. Themes are numbered from 1, as in the command's output."""
    theme_words = [", ".join(theme.words) for theme in result.themes]
    for theme_index, score in zip(map(int, result.theme_indices), map(float, result.scores), strict=True):
        if theme_index == _NO_THEME:
            yield [None, None, None]
        else:
            yield [theme_index + 1, theme_words[theme_index], round(score, _SCORE_DECIMALS)]


def _drop_cells(document: Document) -> Document:
    return document._replace(cells={}) if document.cells else document


def _iter_input_texts(source: DocumentSource, keyword_matcher: KeywordMatcher | None) -> Iterator[Document]:
    """Yield the documents, or the sentences that contain the keyword. They keep their cells only for a table."""
    documents: Iterable[Document] = source
    if keyword_matcher:
        # Sentence splitting is slow, so the documents are filtered before it as well.
        sentences = iter_sentence_documents(keyword_matcher.filter_documents(documents))
        documents = keyword_matcher.filter_documents(sentences)
    return map(source.prepare_result_cells if source.output_path else _drop_cells, documents)


def assign_themes(model: WordVectors, source: DocumentSource, k: int, about: str | None, seed: int) -> ThemeList:
    """Return up to `k` themes of `source`, largest first, and write its table if it has an output path.

    If `about` is a keyword, the sentences that contain it are clustered instead of the documents.
    """
    k = check_number("k", k, int, 2, _MAX_THEME_COUNT)
    seed = check_number("seed", seed, int, 0)
    keyword_matcher = None if about is None else KeywordMatcher(model, about, "about")
    text_description = f"sentences that contain {format_value(about)}" if keyword_matcher else "texts"

    with SpooledDocumentStore() as store, show_progress("Finding themes"):
        store.extend(_iter_input_texts(source, keyword_matcher))
        text_count = len(store)
        if text_count < k:
            if text_count > 1:
                hint = f"Lower {format_option('k')}, or use more text."
            else:
                hint = "Use more text, or another keyword."
            raise WordkinError(f"{text_count} {text_description} in {source.name} are too few for {k} themes. {hint}")
        result = find_themes(model, store, k, seed, keyword_matcher)
        if result is None:
            raise WordkinError(
                f"There are no themes in the {text_count:,} {text_description}: either they cluster no better than "
                "randomly shuffled words, or the model knows none of their words. "
                "Check the text column, or use more text."
            )
        source.write_results(store, _iter_result_cells(result))

    if result.unknown_count:
        cause = "no other known word" if keyword_matcher else "no known word"
        warn(f"{result.unknown_count:,} of the {text_count:,} {text_description} have {cause}, and so no theme.")
    if result.rejected_count:
        warn(
            f"Only {len(result.themes)} of the {len(result.themes) + result.rejected_count} clusters are themes beyond "
            f"chance. They hold {sum(theme.share for theme in result.themes):.0%} of the {text_description}."
        )
    elif len(result.themes) < k:
        warn(f"The {text_description} are too similar for {k} themes, and form only {len(result.themes)}.")
    return ThemeList(result.themes)
