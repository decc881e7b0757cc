"""Share evidence among the inflections of one lemma, after training.

A word's vector is modeled as its lemma's vector plus an offset for its ending. The offsets are shared by all lemmas,
so "cameras" stays to "camera" as "lenses" is to "lens", and analogies of inflection survive.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from wordkin.embeddings.similarity import normalize_rows

# The weight of the prediction relative to a rare word's own vector, and the count at which it is halved.
_PREDICTION_WEIGHT = 2
_HALF_WEIGHT_COUNT = 1000
_ENDING_LENGTH = 2  # characters
_RELIABLE_COUNT = 50  # the vector of a rarer word is noisy
_OFFSET_SHRINKAGE = 3  # an ending with this many reliable examples gets half of their mean offset
# A frequent word whose cosine with its prediction is lower has a meaning of its own, as "stills" and "based" do.
_FULL_WEIGHT_COSINE = 0.4
# A form with a higher cosine is a near copy of its lemma's most frequent form, and wins analogies that start from that
# word: "king" + "woman" - "man" gives "kings". Below 0.65, the vectors score worse on word similarity.
_MAX_FORM_COSINE = 0.7
_BATCH_SIZE = 1024  # rows, which bounds the temporary arrays


def _get_group_indices(words: Sequence[str], lemma_ids: np.ndarray) -> np.ndarray:
    """Return a dense index for each word's lemma. If the vocabulary keeps case, "Apple" stays apart from "apple"."""
    has_upper_case = np.array([word != word.lower() for word in words])
    return np.unique(2 * lemma_ids.astype(np.int64) + has_upper_case, return_inverse=True)[1]


def _find_base_rows(words: Sequence[str], group_indices: np.ndarray) -> np.ndarray:
    """Return for each word the row of its group's base form: the shortest word, and of those the most frequent."""
    order = np.lexsort((np.array([len(word) for word in words]), group_indices))
    group_starts = np.flatnonzero(np.diff(group_indices[order], prepend=-1))
    return np.asarray(order[group_starts][group_indices])


def _build_sum_matrix(weights: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((weights.astype(np.float32), (rows, columns)), (rows.max() + 1, len(columns)))


def _fit_ending_offsets(
    words: Sequence[str], vectors: np.ndarray, counts: np.ndarray, base_rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each ending's mean offset from the base form, and each word's ending index. Base forms have no offset."""
    rows = np.arange(len(words))
    is_inflected = base_rows != rows
    endings = [word[-_ENDING_LENGTH:] if flag else "" for word, flag in zip(words, is_inflected, strict=True)]
    ending_indices = np.unique(endings, return_inverse=True)[1]
    weights = is_inflected * np.minimum(np.minimum(counts, counts[base_rows]) / _RELIABLE_COUNT, 1)
    weights /= np.bincount(ending_indices, weights)[ending_indices] + _OFFSET_SHRINKAGE
    word_means = _build_sum_matrix(weights, ending_indices, rows)
    base_means = _build_sum_matrix(weights, ending_indices, base_rows)
    return (word_means - base_means) @ vectors, ending_indices


def blend_inflections(words: Sequence[str], vectors: np.ndarray, counts: np.ndarray, lemma_ids: np.ndarray) -> None:
    """Move each of the centered unit `vectors`, in place, toward what the other forms of its lemma predict.

    Args:
        words: The vocabulary, most frequent first.
        vectors: A row for each word.
        counts: The occurrences of each word. A form contributes in proportion to the square root of its count.
        lemma_ids: An integer for each word, which is equal for the forms of one lemma.
    """
    group_indices = _get_group_indices(words, lemma_ids)
    offsets, ending_indices = _fit_ending_offsets(words, vectors, counts, _find_base_rows(words, group_indices))
    root_counts = np.sqrt(counts)
    fractions = (root_counts / np.bincount(group_indices, root_counts)[group_indices]).astype(np.float32)
    max_weights = (_PREDICTION_WEIGHT / (1 + counts / _HALF_WEIGHT_COUNT)).astype(np.float32)
    reliabilities = (counts / (counts + _RELIABLE_COUNT)).astype(np.float32)

    # The batches consist of whole groups, so that no updated vector is read again.
    shared_rows = np.flatnonzero(np.bincount(group_indices)[group_indices] > 1)
    shared_rows = shared_rows[np.argsort(group_indices[shared_rows], kind="stable")]
    shared_groups = group_indices[shared_rows]
    batch_starts = np.unique(np.searchsorted(shared_groups, shared_groups[::_BATCH_SIZE]))
    for rows in np.split(shared_rows, batch_starts)[1:]:
        own_vectors = vectors[rows]
        own_offsets = offsets[ending_indices[rows]]
        own_fractions = fractions[rows, None]
        contributions = own_fractions * (own_vectors - own_offsets)
        _, group_starts, batch_groups = np.unique(group_indices[rows], return_index=True, return_inverse=True)
        lemma_vectors = np.add.reduceat(contributions, group_starts)[batch_groups]
        predictions = lemma_vectors - contributions + (1 - own_fractions) * own_offsets

        cosines = np.einsum("ij,ij->i", normalize_rows(predictions), own_vectors)
        disagreements = 1 - np.clip(cosines / _FULL_WEIGHT_COSINE, 0, 1)
        weights = max_weights[rows] * (1 - reliabilities[rows] * disagreements)
        vectors[rows] = normalize_rows(own_vectors + weights[:, None] * predictions)


def separate_inflections(words: Sequence[str], vectors: np.ndarray, lemma_ids: np.ndarray) -> None:
    """Rotate each unit vector, in place, away from its lemma's most frequent form, down to `_MAX_FORM_COSINE`."""
    group_indices = _get_group_indices(words, lemma_ids)
    first_rows = np.unique(group_indices, return_index=True)[1][group_indices]
    form_rows = np.flatnonzero(first_rows != np.arange(len(words)))
    for start in range(0, len(form_rows), _BATCH_SIZE):
        rows = form_rows[start : start + _BATCH_SIZE]
        first_vectors = vectors[first_rows[rows]]
        cosines = np.einsum("ij,ij->i", vectors[rows], first_vectors)[:, None]
        orthogonal_vectors = normalize_rows(vectors[rows] - cosines * first_vectors)
        cosines = np.clip(cosines, -1, _MAX_FORM_COSINE)
        vectors[rows] = normalize_rows(cosines * first_vectors + np.sqrt(1 - cosines**2) * orthogonal_vectors)
