"""Assignment of every text of a corpus to one of the clusters that were fitted to a sample."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
lazy from scipy import sparse

from wordkin.analysis.text_utils import get_document_text
from wordkin.analysis.themes.clustering import SmoothedKMeans
from wordkin.analysis.themes.embedder import MaskedEmbedder
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.readers.records import Document
from wordkin.embeddings.bag_of_words import BagOfWordsBatch, iter_bag_of_words_batches

NO_CLUSTER = -1  # the label of a text that has no known word
# The fraction of the texts that are assigned by their neighbors. Doing so for all is slower and no more accurate.
_AMBIGUOUS_FRACTION = 0.3


class ClusterAssignment(NamedTuple):
    """The first three arrays have one entry for each text."""

    record_numbers: np.ndarray
    labels: np.ndarray
    scores: np.ndarray  # cosines with the assigned centroids
    document_frequencies: Any  # sparse, clusters by words: the number of the cluster's texts that contain the word


def _compute_margins(cosines: np.ndarray) -> np.ndarray:
    """Return the difference between the two highest cosines of each row."""
    if cosines.shape[1] < 2:
        return np.zeros(len(cosines), np.float32)
    ascending = np.sort(cosines)
    return ascending[:, -1] - ascending[:, -2]


def choose_min_margin(sample_cosines: np.ndarray) -> float:
    """Return the margin below which a text is ambiguous, from the cosines of the sample with the centroids."""
    return float(np.quantile(_compute_margins(sample_cosines), _AMBIGUOUS_FRACTION))


def assign_clusters(
    embedder: MaskedEmbedder, clustering: SmoothedKMeans, min_margin: float, documents: Iterable[Document]
) -> ClusterAssignment:
    """Assign each text to its nearest centroid, or by its neighbors if the next centroid is within `min_margin`."""
    vocab_size = len(embedder.model)
    shape = len(clustering.centroids), vocab_size

    def assign_batch(batch_with_bags: tuple[list[Document], BagOfWordsBatch]) -> ClusterAssignment:
        batch, bags = batch_with_bags
        vectors = embedder.embed_bags(bags)
        has_known_word = vectors.any(1)
        cosines = clustering.compute_cosines(vectors)
        labels = cosines.argmax(1)
        ambiguous_rows = np.flatnonzero(has_known_word & (_compute_margins(cosines) < min_margin))
        if len(ambiguous_rows):
            labels[ambiguous_rows] = clustering.predict_from_neighbors(vectors[ambiguous_rows])
        scores = cosines[np.arange(len(labels)), labels] * has_known_word
        labels[~has_known_word] = NO_CLUSTER

        entry_labels = labels.repeat(np.diff(bags.indptr))
        is_counted = (entry_labels != NO_CLUSTER) & (bags.ids < vocab_size) & (embedder.mask_counts(bags) > 0)
        ones = np.ones(np.count_nonzero(is_counted), np.int64)
        frequencies = sparse.csr_array((ones, (entry_labels[is_counted], bags.ids[is_counted])), shape)
        record_numbers = np.array([document.number for document in batch])
        return ClusterAssignment(record_numbers, labels, scores, frequencies)

    record_numbers = []
    labels = []
    scores = []
    document_frequencies = sparse.csr_array(shape, dtype=np.int64)
    batches = iter_bag_of_words_batches(embedder.model, documents, get_document_text)
    with ThreadPool() as pool:
        for assignment in pool.map_bounded(assign_batch, batches):
            record_numbers.append(assignment.record_numbers)
            labels.append(assignment.labels)
            scores.append(assignment.scores)
            document_frequencies += assignment.document_frequencies
    return ClusterAssignment(
        np.concatenate(record_numbers), np.concatenate(labels), np.concatenate(scores), document_frequencies
    )
