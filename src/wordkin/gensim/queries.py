"""The similarity queries of `KeyedVectors`. Unlike `Embeddings`, it does not normalize the spelling of keys."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.stats import wasserstein_distance_nd

from wordkin.common.errors import WordkinError, format_list, warn
from wordkin.embeddings.query_terms import QueryTerms, parse_query_terms
from wordkin.embeddings.similarity import (
    compute_cosines,
    compute_cosmul,
    compute_inverse_norms,
    normalize_rows,
    select_top_k_excluding,
)
from wordkin.gensim.vector_store import SCALAR_KEY_TYPES, Key, VectorStore, normalize_vector


def _compute_cosine(first: np.ndarray, second: np.ndarray) -> np.float32:
    """Compute in double precision, so that the cosine of a vector with itself rounds to exactly 1."""
    pair = np.array([first, second], np.float64)
    norm_product = np.linalg.norm(pair, axis=1).prod()
    return np.float32(pair[0] @ pair[1] / norm_product if norm_product else 0)


def _parse_terms(positive: Any, negative: Any) -> QueryTerms:
    return parse_query_terms(positive, negative, allow_integer_keys=True, pair_types=(tuple, list))


class QueryableVectors(VectorStore):
    """Adds the similarity queries to `VectorStore`."""

    def _stack_vectors(self, keys: Iterable[Key], normalize: bool) -> np.ndarray:
        """Return a matrix with a row per key. An item that is already a vector is never normalized."""
        keys = list(keys)
        rows = [key if isinstance(key, np.ndarray) else self._lookup_vector(key) for key in keys]
        dtype = np.promote_types(self._vectors.dtype, np.float32)
        matrix = np.array(rows, dtype).reshape(len(keys), self.vector_size)
        if normalize:
            is_key = [not isinstance(key, np.ndarray) for key in keys]
            matrix[is_key] = normalize_rows(matrix[is_key])
        return matrix

    def get_mean_vector(
        self,
        keys: Sequence[Key],
        weights: ArrayLike | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> np.ndarray:
        """Return the weighted sum of some vectors, divided by the sum of the absolute weights.

        Args:
            keys: Keys, vectors, or a mix of both.
            weights: One weight per item of `keys`. None weights all equally.
            pre_normalize: Scale the vector of each key to length 1 first. Explicit vectors are not scaled.
            post_normalize: Scale the result to length 1.
            ignore_missing: Skip missing keys instead of raising an error.

        Returns:
            An array of shape (vector_size,), which is zero if every key is missing.

        Raises:
            WordkinError: If `keys` is empty, or `weights` has another length.
            KeyError: If a key is missing and `ignore_missing` is False.
        """
        all_weights = np.ones(len(keys), np.float32) if weights is None else np.asarray(weights, np.float32)
        if not len(keys) or len(all_weights) != len(keys):
            raise WordkinError(
                f"Got {len(keys)} keys and {len(all_weights)} weights. Pass at least one key, and one weight per key."
            )
        is_used = [isinstance(key, np.ndarray) or not ignore_missing or key in self for key in keys]
        vectors = self._stack_vectors(itertools.compress(keys, is_used), pre_normalize)
        used_weights = all_weights[is_used]
        mean = used_weights @ vectors / (np.abs(used_weights).sum() or 1)
        return normalize_vector(mean) if post_normalize else mean

    def _rank_keys(self, scores: np.ndarray, topn: int | None, query_keys: list[Key], first_row: int = 0) -> Any:
        """Return the `topn` best keys other than `query_keys`, or `scores` itself if `topn` is None.

        `scores[0]` is the score of the row `first_row`.
        """
        if topn is None:
            return scores
        if topn < 1 or not len(scores):
            return []
        excluded = {self.get_index(key, -1) - first_row for key in query_keys if not isinstance(key, np.ndarray)}
        best_entries = select_top_k_excluding(scores, int(topn), excluded)
        return [(self.index_to_key[first_row + index], score) for index, score in best_entries]

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
    ) -> Any:
        """Return the keys with the highest cosine to the mean of the positive terms minus the negative terms.

        Args:
            positive: A key or a vector, or an iterable of keys, vectors and (key, weight) pairs. The default
                weight is 1.
            negative: Like `positive`, with a default weight of -1.
            topn: The number of results. None returns the cosine of every searched row.
            clip_start: The first row to search.
            clip_end: The row at which the search stops. None searches to the end.
            restrict_vocab: Search only this many leading rows. It overrides `clip_start` and `clip_end`.
            indexer: An approximate index. Its `most_similar(vector, topn)` then replaces the exact search.

        Returns:
            (key, cosine) pairs in descending order, without the keys of the query. If `topn` is None, an array.

        Raises:
            WordkinError: If `positive` and `negative` are both empty.
            KeyError: If a key is missing.
        """
        keys, weights = _parse_terms(positive, negative)
        query = self.get_mean_vector(keys, weights, post_normalize=True, ignore_missing=False)
        if indexer is not None and topn:
            return indexer.most_similar(query, topn)
        rows = slice(0, restrict_vocab) if restrict_vocab else slice(clip_start, clip_end or None)
        cosines = compute_cosines(query, self._vectors[rows], self._inverse_norms[rows])
        return self._rank_keys(cosines, topn, keys, rows.start)

    def most_similar_cosmul(
        self, positive: Any = None, negative: Any = None, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """Return the best keys by 3CosMul (Levy and Goldberg 2014).

        The score is the product of the similarities to the positive terms, divided by that of the negative terms.

        Args:
            positive: A key or a vector, or an iterable of them.
            negative: Like `positive`.
            topn: The number of results. None returns the score of every row.
            restrict_vocab: Ignored, as in gensim 4.4. Passing it causes a warning.

        Returns:
            (key, score) pairs in descending order, without the keys of the query. If `topn` is None, an array.

        Raises:
            WordkinError: If `positive` and `negative` are both empty.
            KeyError: If a key is missing.
        """
        if restrict_vocab:
            warn("restrict_vocab is ignored, as in gensim. to_wordkin().most_similar_cosmul applies it.")
        keys, signs = _parse_terms(positive, negative)
        scores = compute_cosmul(self._stack_vectors(keys, normalize=True), signs, self._vectors, self._inverse_norms)
        return self._rank_keys(scores, topn, keys)

    def similar_by_key(self, key: Key, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        """Return the nearest neighbors of one key.

        Args:
            key: The query key.
            topn: The number of results. None returns the cosine of every searched row.
            restrict_vocab: Search only this many leading rows.

        Returns:
            The result of `most_similar`.

        Raises:
            KeyError: If the key is missing.
        """
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(self, word: Key, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        """Return the nearest neighbors of one word. This is `similar_by_key` with another parameter name.

        Args:
            word: The query key.
            topn: The number of results. None returns the cosine of every searched row.
            restrict_vocab: Search only this many leading rows.

        Returns:
            The result of `most_similar`.

        Raises:
            KeyError: If the word is missing.
        """
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(self, vector: ArrayLike, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        """Return the keys that are nearest to a vector.

        Args:
            vector: `vector_size` values.
            topn: The number of results. None returns the cosine of every searched row.
            restrict_vocab: Search only this many leading rows.

        Returns:
            The result of `most_similar`. No key is excluded.

        Raises:
            ValueError: If the vector has the wrong length.
        """
        return self.similar_by_key(np.asarray(vector), topn, restrict_vocab)

    def similarity(self, w1: Key, w2: Key) -> np.float32:
        """Return the cosine of two keys.

        Args:
            w1: One key.
            w2: The other key.

        Returns:
            A value from -1 to 1, or 0 if either vector is zero.

        Raises:
            KeyError: If a key is missing.
        """
        return _compute_cosine(self._lookup_vector(w1), self._lookup_vector(w2))

    def distance(self, w1: Key, w2: Key) -> np.float32:
        """Return the cosine distance of two keys.

        Args:
            w1: One key.
            w2: The other key.

        Returns:
            1 minus `similarity`, from 0 to 2.

        Raises:
            KeyError: If a key is missing.
        """
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: Sequence[Key], ws2: Sequence[Key]) -> np.float32:
        """Return the cosine between the mean vectors of two lists of keys. Missing keys are skipped.

        Args:
            ws1: One list of keys.
            ws2: The other list.

        Returns:
            A value from -1 to 1, or 0 if all keys of a list are missing.

        Raises:
            ZeroDivisionError: If a list is empty. gensim raises the same type.
        """
        if not len(ws1) or not len(ws2):
            raise ZeroDivisionError("n_similarity requires at least one key in each of ws1 and ws2.")
        first_mean = self.get_mean_vector(ws1, pre_normalize=False)
        second_mean = self.get_mean_vector(ws2, pre_normalize=False)
        return _compute_cosine(first_mean, second_mean)

    @staticmethod
    def cosine_similarities(vector_1: np.ndarray, vectors_all: ArrayLike) -> np.ndarray:
        """Return the cosine of one vector with each row of a matrix.

        Args:
            vector_1: An array of shape (dim,).
            vectors_all: An array of shape (row_count, dim).

        Returns:
            A float32 array of shape (row_count,).

        Raises:
            WordkinError: If a vector contains NaN or infinity.
        """
        matrix = np.asarray(vectors_all, np.float32)
        return compute_cosines(normalize_vector(vector_1), matrix, compute_inverse_norms(matrix))

    def distances(self, word_or_vector: Key, other_words: Sequence[Key] = ()) -> np.ndarray:
        """Return the cosine distances from one key or vector to several keys.

        Args:
            word_or_vector: A key or a vector.
            other_words: The keys to measure against. If empty, all keys are used.

        Returns:
            One distance per key, in the order of `other_words` or of `index_to_key`.

        Raises:
            KeyError: If a key is missing.
        """
        is_key = isinstance(word_or_vector, SCALAR_KEY_TYPES)
        vector = self._lookup_vector(word_or_vector) if is_key else word_or_vector
        if len(other_words):
            return 1 - self.cosine_similarities(vector, self[other_words])
        return 1 - compute_cosines(normalize_vector(vector), self._vectors, self._inverse_norms)

    def most_similar_to_given(self, key1: Key, keys_list: Iterable[Key]) -> Key:
        """Return the candidate with the highest cosine to a key.

        Args:
            key1: The query key.
            keys_list: The candidates.

        Returns:
            An item of `keys_list`. The first one wins a tie.

        Raises:
            KeyError: If a key is missing.
            ValueError: If `keys_list` is empty.
        """
        return max(keys_list, key=lambda key: float(self.similarity(key1, key)))

    def closer_than(self, key1: Key, key2: Key) -> list[Key]:
        """Return the keys whose cosine distance to `key1` is smaller than that of `key2`.

        Args:
            key1: The query key, which is not part of the result.
            key2: The key that sets the threshold.

        Returns:
            Keys in row order.

        Raises:
            KeyError: If a key has no stored vector.
        """
        distances = self.distances(key1)
        is_closer = distances < distances[self.get_index(key2)]
        is_closer[self.get_index(key1)] = False
        return [self.index_to_key[row] for row in np.flatnonzero(is_closer)]

    words_closer_than = closer_than

    def rank(self, key1: Key, key2: Key) -> int:
        """Return the position of `key2` among the neighbors of `key1`.

        Args:
            key1: The query key.
            key2: The key to locate.

        Returns:
            1 for the nearest neighbor, 2 for the next, and so on.

        Raises:
            KeyError: If a key has no stored vector.
        """
        return 1 + len(self.closer_than(key1, key2))

    def relative_cosine_similarity(self, wa: Key, wb: Key, topn: int = 10) -> float:
        """Return the cosine of two keys, relative to the cosines of the first key's nearest neighbors.

        Args:
            wa: The key whose neighbors are the reference.
            wb: The other key.
            topn: The number of neighbors.

        Returns:
            `similarity(wa, wb)`, divided by the sum of the cosines of the `topn` neighbors.

        Raises:
            KeyError: If a key is missing.
            ZeroDivisionError: If that sum is 0.
        """
        return float(self.similarity(wa, wb)) / sum(score for _, score in self.similar_by_key(wa, topn))

    def rank_by_centrality(self, words: Sequence[Key], use_norm: bool = True) -> list[tuple[float, Key]]:
        """Sort keys by how close they are to their mean. Missing keys are skipped with a warning.

        Args:
            words: The keys to sort.
            use_norm: Scale each vector to length 1 first, which makes the scores cosines.

        Returns:
            (score, key) pairs, the most central first. A score is the projection onto the direction of the mean.

        Raises:
            WordkinError: If every key is missing.
        """
        present_keys = [word for word in words if word in self]
        if not present_keys:
            raise WordkinError(f"None of these words is a key: {format_list(words)}. Pass a list of existing keys.")
        if missing_keys := [word for word in words if word not in self]:
            warn(f"Skipped keys that have no vector: {format_list(missing_keys)}.")
        vectors = self._stack_vectors(present_keys, use_norm)
        scores = vectors @ normalize_vector(vectors.mean(0))
        return sorted(zip(scores, present_keys, strict=True), reverse=True)

    def doesnt_match(self, words: Sequence[Key]) -> Key:
        """Return the outlier among some keys. Missing keys are skipped with a warning.

        Args:
            words: The keys to compare.

        Returns:
            The key with the lowest cosine to the mean of the unit vectors.

        Raises:
            WordkinError: If every key is missing.
        """
        _, outlier = self.rank_by_centrality(words)[-1]
        return outlier

    def wmdistance(self, document1: Iterable[Key], document2: Iterable[Key], norm: bool = True) -> float:
        """Return the word mover's distance between two documents (Kusner et al. 2015). Missing keys are skipped.

        Args:
            document1: The tokens of one document.
            document2: The tokens of the other document.
            norm: Scale each vector to length 1 first.

        Returns:
            The cost of the optimal transport between the two word distributions, by Euclidean distance. It is
            infinite if a document has no token with a vector.
        """
        first_counts = Counter(word for word in document1 if word in self)
        second_counts = Counter(word for word in document2 if word in self)
        if not first_counts or not second_counts:
            return float("inf")
        if first_counts == second_counts:
            return 0.0  # the solver would only approximate it
        distance = wasserstein_distance_nd(
            self._stack_vectors(first_counts, norm),
            self._stack_vectors(second_counts, norm),
            list(first_counts.values()),
            list(second_counts.values()),
        )
        return float(distance)
