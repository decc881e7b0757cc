"""Detection of duplicate documents and of boilerplate, which a statistical test must not count as new evidence.

Near duplicates are found by MinHash with locality-sensitive hashing (Broder 1997), so no step compares all pairs.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy import sparse
lazy from scipy.sparse.csgraph import connected_components

from wordkin.compute.bits import generate_random_bits
from wordkin.compute.jit import jit_kernel
from wordkin.corpus.token_index import TokenIndex

MIN_NEAR_DUPLICATE_LENGTH = 8  # tokens; different people write shorter texts that are almost or exactly the same
_SHINGLE_LENGTH = 3  # tokens; unrelated texts with a small vocabulary share most of their bigrams
_MIN_SIMILARITY = 0.4  # the Jaccard index of the shingles, which a text keeps if one word in six is replaced
_MINHASH_COUNT = 64  # estimates that index to about 0.06
_HASH_MULTIPLIER = np.uint32(0x9E3779B1)

# Boilerplate is a long passage in many documents, or a short one that ends many documents and occurs nowhere else.
_PASSAGE_LENGTH = 8  # tokens; stock phrases such as "I would recommend this to anyone" are shorter
_MIN_PASSAGE_FRACTION = 0.005  # of the distinct documents
_MIN_SIGNATURE_LENGTH = 3  # tokens, as in "Regards, Ann Lee"
_MIN_SIGNATURE_FRACTION = 0.02  # of the distinct documents
_MIN_FINAL_FRACTION = 0.9  # of a signature's occurrences; "easy to use" ends many texts, but also occurs inside them
_MIN_BOILERPLATE_COUNT = 10  # documents, in a corpus so small that the fractions above allow fewer
_MAX_REPOST_FRACTION = 0.25  # if more documents are mostly boilerplate, they are short answers on a form


class Duplicates(NamedTuple):
    """The repeated text of a corpus.

    Attributes:
        cluster_ids: For each document, an id that it shares with its exact and near duplicates. The ids are
            consecutive from 0, in order of first occurrence.
        is_boilerplate: For each token, whether it belongs to a passage that many different documents share.
    """

    cluster_ids: np.ndarray
    is_boilerplate: np.ndarray

    @property
    def duplicate_count(self) -> int:
        """The number of documents that repeat an earlier one."""
        return len(self.cluster_ids) - int(self.cluster_ids.max(initial=-1)) - 1

    def select_representatives(self, rng: np.random.Generator) -> np.ndarray:
        """Return a mask of one document per cluster. It is a random one, as the first would favor the first group."""
        order = rng.permutation(len(self.cluster_ids))
        is_selected = np.zeros(len(order), bool)
        is_selected[order[np.unique(self.cluster_ids[order], return_index=True)[1]]] = True
        return is_selected


def encode_token_lists(token_lists: Iterable[Sequence[str]]) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Return the `token_ids` and `indptr` that `find_duplicates` takes, and the token that each id stands for."""
    index = TokenIndex[str]()
    id_arrays = [np.zeros(0, np.int32), *map(index.encode, token_lists)]
    return np.concatenate(id_arrays), np.cumsum([len(ids) for ids in id_arrays]), index.tokens


def find_duplicates(token_ids: np.ndarray, indptr: np.ndarray) -> Duplicates:
    """Cluster the documents that repeat each other, and mark the boilerplate.

    Args:
        token_ids: The tokens of all documents, as integers.
        indptr: Document i is `token_ids[indptr[i] : indptr[i + 1]]`.
    """
    tokens = _scramble_bits(token_ids.astype(np.uint32) + np.uint32(1))
    document_hashes = np.zeros(len(indptr) - 1, np.int64)
    _hash_documents(tokens, indptr, document_hashes)
    exact_originals = _find_first_equal(document_hashes)
    is_distinct = exact_originals == np.arange(len(exact_originals))
    is_boilerplate = _mark_boilerplate(tokens, indptr, is_distinct)

    # Sharing a long signature does not make two texts duplicates. But a text that is reposted often is boilerplate
    # itself, so one with hardly anything else is compared whole.
    lengths = np.diff(indptr)
    own_lengths = lengths - np.diff(np.searchsorted(np.flatnonzero(is_boilerplate), indptr))
    is_compared_whole = (own_lengths < MIN_NEAR_DUPLICATE_LENGTH) & (own_lengths < lengths)
    if is_compared_whole.sum() > _MAX_REPOST_FRACTION * len(lengths):
        is_compared_whole[:] = False
    compared_lengths = np.where(is_compared_whole, lengths, own_lengths)
    compared_tokens = tokens[~is_boilerplate | is_compared_whole.repeat(lengths)]
    candidates = np.flatnonzero(is_distinct & (compared_lengths >= MIN_NEAR_DUPLICATE_LENGTH))
    near_pairs = _find_similar_pairs(compared_tokens, np.r_[0, np.cumsum(compared_lengths)], candidates)

    pairs = np.hstack([near_pairs, [np.arange(len(lengths)), exact_originals]])
    graph = sparse.coo_array((np.ones(pairs.shape[1], bool), tuple(pairs)), (len(lengths), len(lengths)))
    _, cluster_ids = connected_components(graph, directed=False)
    return Duplicates(cluster_ids, is_boilerplate)


def _scramble_bits(values: np.ndarray) -> np.ndarray:
    """Apply a nonlinear bijection to uint32 `values`, in place."""
    values *= _HASH_MULTIPLIER
    values ^= values >> 15
    return values


def _hash_ngrams(tokens: np.ndarray, length: int) -> np.ndarray:
    """Return the hash of the `length` tokens that start at each position. It ignores the ends of documents."""
    hashes = tokens.copy()
    for offset in range(1, length):
        hashes *= _HASH_MULTIPLIER
        hashes[:-offset] += tokens[offset:]
    return hashes


@jit_kernel
def _hash_documents(tokens: np.ndarray, indptr: np.ndarray, hashes: np.ndarray) -> None:
    for document in range(len(hashes)):
        for position in range(indptr[document], indptr[document + 1]):
            hashes[document] = generate_random_bits(hashes[document], np.int64(tokens[position]) + 1)


def _find_first_equal(keys: np.ndarray) -> np.ndarray:
    """Return, for each key, the index of its first occurrence."""
    _, first_indices, inverse_indices = np.unique(keys, return_index=True, return_inverse=True)
    return first_indices[inverse_indices]


def _find_frequent_values(values: np.ndarray, min_count: int) -> np.ndarray:
    ordered = np.sort(values)
    later_values = ordered[min_count - 1 :]
    return np.unique(later_values[later_values == ordered[: len(later_values)]])


def _find_occurrences(
    hashes: np.ndarray, selected_hashes: np.ndarray, length: int, indptr: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the start and the document of each selected n-gram of `length` tokens that lies within one document."""
    starts = np.flatnonzero(selected_hashes.take(np.searchsorted(selected_hashes, hashes), mode="clip") == hashes)
    documents = np.searchsorted(indptr, starts, "right") - 1
    is_inside = starts + length <= indptr[documents + 1]
    return starts[is_inside], documents[is_inside]


def _find_passages(tokens: np.ndarray, indptr: np.ndarray, is_distinct: np.ndarray) -> np.ndarray:
    """Return the starts of the n-grams of `_PASSAGE_LENGTH` tokens that many distinct documents contain."""
    min_count = max(_MIN_BOILERPLATE_COUNT, int(_MIN_PASSAGE_FRACTION * is_distinct.sum()))
    hashes = _hash_ngrams(tokens, _PASSAGE_LENGTH)
    frequent_hashes = _find_frequent_values(hashes, min_count)
    if not len(frequent_hashes):
        return np.zeros(0, np.int64)
    starts, documents = _find_occurrences(hashes, frequent_hashes, _PASSAGE_LENGTH, indptr)
    postings = np.unique((documents << 32 | hashes[starts])[is_distinct[documents]])
    return starts[np.isin(hashes[starts], _find_frequent_values(postings.astype(np.uint32), min_count))]


def _find_signatures(tokens: np.ndarray, indptr: np.ndarray, is_distinct: np.ndarray, length: int) -> np.ndarray:
    """Return the starts of the n-grams of `length` tokens that end many distinct documents, and are rare elsewhere."""
    min_count = max(_MIN_BOILERPLATE_COUNT, int(_MIN_SIGNATURE_FRACTION * is_distinct.sum()))
    ends = indptr[1:][is_distinct & (np.diff(indptr) > length)]
    endings = tokens[ends[:, None] - np.arange(length, 0, -1)].ravel()
    frequent_hashes = _find_frequent_values(_hash_ngrams(endings, length)[::length], min_count)
    if not len(frequent_hashes):
        return np.zeros(0, np.int64)
    hashes = _hash_ngrams(tokens, length)
    starts, documents = _find_occurrences(hashes, frequent_hashes, length, indptr)
    is_final = starts + length == indptr[documents + 1]
    ngram_indices = np.unique_inverse(hashes[starts]).inverse_indices
    final_fractions = np.bincount(ngram_indices, is_final) / np.bincount(ngram_indices)
    return starts[is_final & (final_fractions[ngram_indices] >= _MIN_FINAL_FRACTION)]


def _mark_boilerplate(tokens: np.ndarray, indptr: np.ndarray, is_distinct: np.ndarray) -> np.ndarray:
    starts_by_length = {_PASSAGE_LENGTH: _find_passages(tokens, indptr, is_distinct)}
    for length in range(_MIN_SIGNATURE_LENGTH, _PASSAGE_LENGTH):
        starts_by_length[length] = _find_signatures(tokens, indptr, is_distinct, length)
    is_boilerplate = np.zeros(len(tokens), bool)
    for length, starts in starts_by_length.items():
        for offset in range(length):
            is_boilerplate[starts + offset] = True
    return is_boilerplate


@jit_kernel
def _compute_minhashes(
    shingles: np.ndarray, starts: np.ndarray, stops: np.ndarray, multipliers: np.ndarray, minhashes: np.ndarray
) -> None:
    """Lower `minhashes[i, j]` to the minimum of hash function j over `shingles[starts[i] : stops[i]]`."""
    for row in range(len(starts)):
        minima = minhashes[row]
        for position in range(starts[row], stops[row]):
            shingle = shingles[position]
            for column in range(len(multipliers)):
                minima[column] = min(minima[column], np.uint32(shingle * multipliers[column]))


def _find_similar_pairs(tokens: np.ndarray, indptr: np.ndarray, documents: np.ndarray) -> np.ndarray:
    """Return two rows of `documents`, in which each column is a pair of near duplicates."""
    shingles = _scramble_bits(_hash_ngrams(tokens, _SHINGLE_LENGTH))
    multipliers = np.random.default_rng(0).integers(2**32, size=_MINHASH_COUNT, dtype=np.uint32) | 1
    minhashes = np.full((len(documents), _MINHASH_COUNT), 2**32 - 1, np.uint32)
    _compute_minhashes(shingles, indptr[documents], indptr[documents + 1] - _SHINGLE_LENGTH + 1, multipliers, minhashes)

    pair_blocks = []
    for band in minhashes.view(np.uint64).T:  # two hashes each, so a similar pair shares a band 99.6% of the time
        first_rows = _find_first_equal(band)
        rows = np.flatnonzero(first_rows != np.arange(len(band)))
        similarities = np.mean(minhashes[rows] == minhashes[first_rows[rows]], axis=1)
        similar_rows = rows[similarities >= _MIN_SIMILARITY]
        pair_blocks.append([similar_rows, first_rows[similar_rows]])
    return documents[np.hstack(pair_blocks)]
