"""The comparison of groups of documents: which words differ in usage, and which in frequency."""

import itertools
from collections.abc import Sequence

import numpy as np

from wordkin.analysis.contrast.context_embeddings import CONTEXT_DIM, ContextEmbeddings
from wordkin.analysis.contrast.distance import SampleMoments, estimate_distance
from wordkin.analysis.contrast.groups import Groups
from wordkin.analysis.contrast.inference import Interval
from wordkin.analysis.contrast.neighbors import NeighborFinder
from wordkin.analysis.contrast.permutation import (
    PERMUTATION_COUNT,
    PermutationWorkspace,
    compute_f_statistics,
    compute_pooled_q_values,
    standardize_statistics,
)
from wordkin.analysis.contrast.positional_index import count_context_words, gather_positions
from wordkin.analysis.contrast.rates import WordRates
from wordkin.analysis.contrast.results import (
    FALSE_DISCOVERY_RATE,
    ContrastResult,
    GroupSummary,
    GroupUsage,
    OverusedWord,
    WordDifference,
)
from wordkin.analysis.contrast.sampling import Population, SampleBuffers, WordSampler, fill_sample
from wordkin.analysis.quotes import SUFFICIENT_NEIGHBOR_COUNT
from wordkin.analysis.word_lookup import MIN_DOCUMENT_FREQUENCY
from wordkin.common.progress import show_progress
from wordkin.compute.bits import generate_random_bits
from wordkin.compute.jit import jit_kernel
from wordkin.compute.simd import AlignedMatrix
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.tokenization.stop_words import build_content_word_filter

_WORDS_PER_BATCH = 64  # the unit of work for one thread


@jit_kernel
def _test_words(
    population: Population,
    backgrounds: AlignedMatrix,
    word_ids: np.ndarray,
    buffers: SampleBuffers,
    workspace: PermutationWorkspace,
    statistics: np.ndarray,
    is_tested: np.ndarray,
) -> None:
    """Fill a row of `statistics` for each word that is frequent enough in two groups after deduplication."""
    for row, word_id in enumerate(word_ids):
        _, vector_count = fill_sample(population, word_id, buffers)
        if not vector_count:
            is_tested[row] = False
            continue
        seed = generate_random_bits(population.seed, -1 - word_id)  # the postings use the non-negative counters
        labels = buffers.labels[:vector_count]
        is_tested[row] = compute_f_statistics(buffers.vectors, labels, backgrounds, seed, workspace, statistics[row])


class ContrastTest:
    """The tests for one division of a corpus into groups. The results do not depend on the number of threads.

    Args:
        embeddings: Those of a corpus whose documents are independent.
        groups: The group of each document.
        seed: The seed of the samples and the permutations.
        threads: The number of threads, or None for one per core.
        reported_rates: The source of the counts and rates in the result. By default it is the tested corpus.
    """

    def __init__(
        self,
        embeddings: ContextEmbeddings,
        groups: Groups,
        seed: int,
        threads: int | None = None,
        reported_rates: WordRates | None = None,
    ) -> None:
        self._embeddings = embeddings
        self._groups = groups
        self._seed = seed
        self._threads = threads
        self._words = embeddings.segmented_corpus.corpus.words
        self._rates = WordRates(embeddings.term_document_counts, embeddings.segmented_corpus.document_lengths, groups)
        self._reported_rates = reported_rates or self._rates
        is_content_word = build_content_word_filter(self._words)
        self._is_content = np.array([is_content_word(word) for word in self._words])

        # A group's background is the mean context of all its words. Usage is measured relative to it, so that a
        # general difference in style or subject is not attributed to every word.
        relative_frequencies = self._rates.counts / np.maximum(self._rates.counts.sum(0), 1)
        backgrounds = relative_frequencies.T.astype(np.float32) @ embeddings.context_vectors.values
        self._backgrounds = AlignedMatrix.from_array(backgrounds)

        self._population = Population(
            positional_index=embeddings.index,
            context_vectors=embeddings.context_vectors,
            document_labels=groups.document_labels.astype(np.int8),
            document_frequencies=self._rates.document_frequencies.astype(np.int64),
            seed=int(np.random.default_rng(seed).integers(2**63)),
        )
        self._sampler = WordSampler(self._population)
        self._neighbor_finder = NeighborFinder(embeddings.index, embeddings.context_vectors, self._is_content)

    def compare_groups(self, query_ids: Sequence[int] = ()) -> ContrastResult:
        """Test all words, and describe the significant ones and `query_ids`. The result has no quotes or method."""
        q_values = self._compute_usage_q_values()
        changed_ids = [word_id for word_id, q_value in q_values.items() if q_value <= FALSE_DISCOVERY_RATE]
        described_ids = {*changed_ids, *query_ids}
        differences = {}
        with show_progress("Describing", len(described_ids)) as update_progress:
            for word_id in described_ids:
                differences[word_id] = self._describe_word(word_id, q_values.get(word_id))
                update_progress(len(differences))

        def get_sort_key(word_id: int) -> tuple[bool, float, float]:
            change = differences[word_id].change or 0
            return not self._is_content[word_id], -change, q_values[word_id]

        return ContrastResult(
            groups=self._summarize_groups(),
            tested=len(q_values),
            changed=[differences[word_id] for word_id in sorted(changed_ids, key=get_sort_key)],
            asked=[differences[word_id] for word_id in query_ids],
            overused=self._find_overused_words(),
        )

    def find_example_segments(self, word_id: int, group: int, neighbor_ids: list[int], count: int) -> list[int]:
        """Return up to `count` segment numbers in `group`, preferring segments with the word near its neighbors."""
        index = self._embeddings.index
        segmented_corpus = self._embeddings.segmented_corpus
        postings = self._sampler.sample_word(word_id).get_group_postings(group)
        positions = gather_positions(index, postings)
        neighbor_counts = np.minimum(count_context_words(index, positions, neighbor_ids), SUFFICIENT_NEIGHBOR_COUNT)
        tie_breakers = np.random.default_rng([self._seed, word_id]).random(len(positions))
        order = np.lexsort((tie_breakers, -neighbor_counts))
        segments = np.searchsorted(segmented_corpus.segment_ends, positions[order])
        distinct_numbers = dict.fromkeys(segmented_corpus.segment_numbers[segments].tolist())
        return list(distinct_numbers)[:count]

    def _summarize_groups(self) -> list[GroupSummary]:
        rates = self._reported_rates
        return [
            GroupSummary(name, int(rates.document_counts[group]), int(rates.group_token_counts[group]))
            for group, name in enumerate(self._groups.names)
        ]

    def _compute_usage_q_values(self) -> dict[int, float]:
        """Return the q-value of each testable word, by permuting the groups among the documents that contain it."""
        is_frequent = self._rates.document_frequencies >= MIN_DOCUMENT_FREQUENCY
        candidate_ids = np.flatnonzero(is_frequent.sum(1) >= 2)
        batches = np.split(candidate_ids, range(_WORDS_PER_BATCH, len(candidate_ids), _WORDS_PER_BATCH))
        tested_ids = []
        z_score_batches = []
        with show_progress("Shuffling", len(batches)) as update_progress, ThreadPool(self._threads) as pool:
            for word_ids, z_scores in pool.map_bounded(self._test_batch, batches):
                tested_ids += word_ids.tolist()
                z_score_batches.append(z_scores)
                update_progress(len(z_score_batches))
        q_values = compute_pooled_q_values(np.concatenate(z_score_batches))
        return dict(zip(tested_ids, q_values.tolist(), strict=True))

    def _test_batch(self, word_ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the testable words among `word_ids`, and their standardized F statistics."""
        group_count = len(self._groups.names)
        buffers = SampleBuffers.allocate(group_count, CONTEXT_DIM)
        workspace = PermutationWorkspace.allocate(len(buffers.labels), group_count, CONTEXT_DIM)
        statistics = np.empty((len(word_ids), 1 + PERMUTATION_COUNT))
        is_tested = np.empty(len(word_ids), bool)
        _test_words(self._population, self._backgrounds, word_ids, buffers, workspace, statistics, is_tested)
        return word_ids[is_tested], standardize_statistics(statistics[is_tested])

    def _find_overused_words(self) -> dict[str, list[OverusedWord]]:
        """Return each group's significantly overused words, by descending effect size, with stop words last."""
        q_values = self._rates.compute_q_values(MIN_DOCUMENT_FREQUENCY)
        rates = self._reported_rates.compute_rates()
        rates_elsewhere = self._reported_rates.compute_rates_elsewhere()
        # A compromise between the ratio, which favors rare words, and the difference, which favors frequent ones.
        effect_sizes = np.sqrt(rates) - np.sqrt(rates_elsewhere)
        overused = {}
        for group, name in enumerate(self._groups.names):
            word_ids = np.flatnonzero((q_values[:, group] <= FALSE_DISCOVERY_RATE) & (effect_sizes[:, group] > 0))
            order = np.lexsort((-effect_sizes[word_ids, group], ~self._is_content[word_ids]))
            overused[name] = [
                OverusedWord(
                    word=self._words[word_id],
                    count=int(self._reported_rates.counts[word_id, group]),
                    rate=float(rates[word_id, group]),
                    rate_elsewhere=float(rates_elsewhere[word_id, group]),
                    q=float(q_values[word_id, group]),
                )
                for word_id in word_ids[order]
            ]
        return overused

    def _describe_word(self, word_id: int, q_value: float | None) -> WordDifference:
        sample = self._sampler.sample_word(word_id)
        sampled_groups = np.flatnonzero(np.bincount(sample.vector_labels)).tolist()
        moments = {}
        for group in sampled_groups:
            vectors = sample.vectors[sample.vector_labels == group] - self._backgrounds[group]
            moments[group] = SampleMoments.from_vectors(vectors)
        distances = {
            (first, second): estimate_distance(moments[first], moments[second])
            for first, second in itertools.combinations(sampled_groups, 2)
        }

        usages = []
        for group in range(len(self._groups.names)):
            distance = None
            neighbor_ids = []
            if group in moments:
                reference_group = sampled_groups[0]
                distance = Interval(0.0, 0.0, 0.0) if group == reference_group else distances[reference_group, group]
                postings = sample.get_group_postings(group)
                neighbor_ids = self._neighbor_finder.find_neighbors(postings, moments[group].mean)
            usages.append(self._build_usage(word_id, group, distance, neighbor_ids))
        change = max((interval.low for interval in distances.values()), default=None)
        return WordDifference(self._words[word_id], change, q_value, usages)

    def _build_usage(self, word_id: int, group: int, distance: Interval | None, neighbor_ids: list[int]) -> GroupUsage:
        rate = self._reported_rates.estimate_rate(word_id, group)
        return GroupUsage(
            group=self._groups.names[group],
            count=int(self._reported_rates.counts[word_id, group]),
            documents=int(self._reported_rates.document_frequencies[word_id, group]),
            rate=rate.value,
            rate_low=rate.low,
            rate_high=rate.high,
            distance=distance.value if distance else None,
            distance_low=distance.low if distance else None,
            distance_high=distance.high if distance else None,
            neighbours=[self._words[neighbor_id] for neighbor_id in neighbor_ids],
        )
