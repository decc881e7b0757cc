"""Detection of two-word phrases by normalized PMI (Bouma 2009), and joining of them in an encoded text."""

from collections.abc import Collection

import numpy as np

from wordkin.compute.process_group import ProcessGroup
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.encoded import EncodedText
from wordkin.corpus.pair_counts import PairCounts, iter_overlapping_blocks, pack_pair_keys, reduce_pair_counts
from wordkin.corpus.token_ids import TokenIdBuffer
from wordkin.corpus.tokenization.phrases import PHRASE_DELIMITER, WordPair, select_non_overlapping
from wordkin.corpus.tokenization.stop_words import build_content_word_filter
from wordkin.corpus.vocabulary import Vocabulary

_MIN_PAIR_COUNT = 5  # the NPMI of a rarer pair is mostly noise
_MAX_PAIRS = 50_000_000  # 800 MB
_BLOCK_SIZE = 1 << 20  # ids


def _find_candidate_pairs(
    ids: np.ndarray, can_be_first: np.ndarray, can_be_second: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions and the keys of the adjacent pairs in `ids` whose words the two masks allow.

    The masks are indexed by word id, and end with two False items for the negative `OOV_ID` and `BOUNDARY_ID`.
    """
    positions = np.flatnonzero(can_be_first.take(ids[:-1]) & can_be_second.take(ids[1:]))
    return positions, pack_pair_keys(ids[positions], ids[positions + 1])


def compute_npmi(
    pair_counts: np.ndarray, first_ids: np.ndarray, second_ids: np.ndarray, word_counts: np.ndarray
) -> np.ndarray:
    """Return the normalized PMI of each pair: 0 for independent words, and 1 for words that occur only together."""
    token_count = float(word_counts.sum())
    pmi = np.log(pair_counts * token_count / word_counts[first_ids] / word_counts[second_ids])
    return np.asarray(pmi / np.log(token_count / pair_counts))


def find_phrases(
    text: EncodedText,
    vocabulary: Vocabulary,
    min_count: int,
    threshold: float,
    process_group: ProcessGroup,
    thread_pool: ThreadPool,
) -> list[WordPair]:
    """Return the adjacent pairs of different content words whose NPMI is at least `threshold`.

    Args:
        text: This rank's shard of the corpus.
        vocabulary: The words of `text` that may be part of a phrase, with their counts on all ranks.
        min_count: The minimum count of a pair. Values below `_MIN_PAIR_COUNT` have no effect.
        threshold: The minimum NPMI, from -1 to 1.
        process_group: The ranks that share the corpus.
        thread_pool: Counts blocks in parallel.
    """
    words = vocabulary.words
    word_counts = vocabulary.counts
    min_count = max(min_count, _MIN_PAIR_COUNT)
    is_content = build_content_word_filter(words)
    is_eligible = np.array([is_content(word) for word in words]) & (word_counts >= min_count)
    is_eligible = np.r_[is_eligible, False, False]

    def count_pairs(block: np.ndarray) -> PairCounts:
        _, keys = _find_candidate_pairs(vocabulary.id_map.take(block), is_eligible, is_eligible)
        return PairCounts.from_keys(keys)

    block_counts = thread_pool.map_bounded(count_pairs, iter_overlapping_blocks(text.ids, _BLOCK_SIZE, overlap=1))
    pairs = reduce_pair_counts(block_counts, _MAX_PAIRS, process_group, thread_pool).filter_min_count(min_count)
    first_ids, second_ids = pairs.unpack_word_ids()
    npmi = compute_npmi(pairs.counts, first_ids, second_ids, word_counts)
    is_phrase = (npmi >= threshold) & (first_ids != second_ids)
    phrase_ids = zip(first_ids[is_phrase], second_ids[is_phrase], strict=True)
    return [(words[first_id], words[second_id]) for first_id, second_id in phrase_ids]


class _PhraseMatcher:
    """Finds phrases in blocks of word ids.

    Args:
        part_ids: A row for each phrase, with the ids of its two words.
        joined_ids: The id of each phrase's joined token.
        vocab_size: The number of word ids.
    """

    def __init__(self, part_ids: np.ndarray, joined_ids: np.ndarray, vocab_size: int) -> None:
        first_ids, second_ids = part_ids.T
        self._keys, order = np.unique(pack_pair_keys(first_ids, second_ids), return_index=True)
        self._joined_ids = joined_ids[order]
        self._can_be_first = np.zeros(vocab_size + 2, bool)
        self._can_be_first[first_ids] = True
        self._can_be_second = np.zeros(vocab_size + 2, bool)
        self._can_be_second[second_ids] = True

    def find_matches(self, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the position of the first word, and the joined id, of each non-overlapping phrase in `ids`."""
        positions, keys = _find_candidate_pairs(ids, self._can_be_first, self._can_be_second)
        phrase_indices = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        is_phrase = self._keys[phrase_indices] == keys
        positions = positions[is_phrase]
        phrase_indices = phrase_indices[is_phrase]
        is_selected = select_non_overlapping(positions)
        return positions[is_selected], self._joined_ids[phrase_indices[is_selected]]


def join_phrases(text: EncodedText, phrases: Collection[WordPair]) -> EncodedText:
    """Return `text` with each occurrence of a phrase replaced by one token.

    Word ids do not change: joined tokens that are new are appended to the words. `text` must end with `BOUNDARY_ID`.
    """
    if not phrases:
        return text
    word_ids = {word: word_id for word_id, word in enumerate(text.words)}
    present_phrases = [(first, second) for first, second in phrases if first in word_ids and second in word_ids]
    if not present_phrases:
        return text
    part_ids = np.array([(word_ids[first], word_ids[second]) for first, second in present_phrases])
    joined_words = [PHRASE_DELIMITER.join(phrase) for phrase in present_phrases]
    joined_ids = np.array([word_ids.setdefault(word, len(word_ids)) for word in joined_words])
    matcher = _PhraseMatcher(part_ids, joined_ids, len(word_ids))

    output_ids = TokenIdBuffer()
    counts = np.zeros(len(word_ids) + 1, np.int64)  # the extra item counts `BOUNDARY_ID`
    last_id_was_joined = False
    # Each block's last id is also the first of the next block, and is written with that one.
    for block in iter_overlapping_blocks(text.ids, _BLOCK_SIZE, overlap=1):
        if last_id_was_joined:
            block = block[1:]
        positions, match_ids = matcher.find_matches(block)
        block[positions] = match_ids
        last_id_was_joined = len(block) - 2 in positions[-1:]
        output_block = np.delete(block, np.r_[positions + 1, len(block) - 1])
        np.add.at(counts, output_block, 1)
        output_ids.append(output_block)
    output_ids.append(block[-1:])  # the final `BOUNDARY_ID`
    return EncodedText(list(word_ids), counts[:-1], output_ids)
