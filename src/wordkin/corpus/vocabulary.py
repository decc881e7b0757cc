"""Selection of a corpus's vocabulary, and conversion of its ids to that vocabulary's."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordkin.common.errors import WordkinError, format_option
from wordkin.compute.process_group import ProcessGroup
from wordkin.compute.thread_pool import consume_in_background
from wordkin.corpus.encoded import EncodedText
from wordkin.corpus.token_ids import BOUNDARY_ID, TokenIdBuffer, build_id_map

# The default `min_count` for a corpus of up to this many tokens. A small corpus needs its rare words, and in a very
# large one most of them are noise.
_MIN_COUNT_BY_TOKEN_COUNT = {5_000: 1, 50_000: 2, 500_000: 3, 100_000_000: 5, 1_000_000_000: 10}
_LARGEST_DEFAULT_MIN_COUNT = 20


@dataclass(frozen=True)
class Vocabulary:
    """The words selected from an `EncodedText`, in order of descending frequency, and their counts in it.

    `id_map[i]` is the index in `words` of the text's word i, or `OOV_ID`.
    """

    words: list[str]
    counts: np.ndarray
    id_map: np.ndarray


class SequenceDigest(NamedTuple):
    """The number of segments of all ranks, and the hash of the vocabulary and of all ranks' ids."""

    segment_count: int
    sha256: str


def compute_keep_probabilities(counts: np.ndarray, sample: float) -> np.ndarray:
    """Return the probability that subsampling keeps each word, by word2vec's formula with the threshold `sample`."""
    if sample == 0:
        return np.ones(len(counts))
    ratios = sample * counts.sum() / np.maximum(counts, 1)
    return np.asarray(np.minimum(1, np.sqrt(ratios) + ratios))


def get_default_min_count(token_count: int) -> int:
    for max_token_count, min_count in _MIN_COUNT_BY_TOKEN_COUNT.items():
        if token_count <= max_token_count:
            return min_count
    return _LARGEST_DEFAULT_MIN_COUNT


def gather_word_lists(words: list[str], process_group: ProcessGroup) -> list[list[str]]:
    """Return the `words` of every rank, in rank order."""
    serialized_lists = process_group.all_gather(np.frombuffer(json.dumps(words).encode(), np.uint8))
    return [json.loads(serialized_list.tobytes()) for serialized_list in serialized_lists]


def _gather_word_counts(text: EncodedText, process_group: ProcessGroup) -> tuple[list[str], np.ndarray]:
    """Return the words and total counts of all ranks. This rank's words come first, so that their ids stay valid."""
    if process_group.size == 1:
        return text.words, text.counts
    words_by_rank = gather_word_lists(text.words, process_group)
    counts_by_rank = process_group.all_gather(text.counts)
    total_counts = Counter(dict.fromkeys(text.words, 0))
    for words, counts in zip(words_by_rank, counts_by_rank, strict=True):
        total_counts.update(dict(zip(words, counts.tolist(), strict=True)))
    return list(total_counts), np.array(list(total_counts.values()), np.int64)


def select_vocabulary(
    text: EncodedText,
    min_count: int,
    process_group: ProcessGroup,
    *,
    max_vocab: int | None = None,
    inherited_counts: Mapping[str, int] = frozendict(),
) -> Vocabulary:
    """Select the words that occur at least `min_count` times on all ranks together. Ties are sorted by the word.

    Args:
        text: This rank's shard of the corpus.
        min_count: The minimum count of a word that is not inherited.
        process_group: The ranks that share the corpus.
        max_vocab: The maximum number of words, including the inherited ones.
        inherited_counts: The vocabulary of the model that training continues from. All of its words are selected,
            and its counts are added to the corpus's for sorting.

    Raises:
        WordkinError: If no word is selected, or if `max_vocab` is less than the number of inherited words.
    """
    words, counts = _gather_word_counts(text, process_group)
    combined_counts = counts
    is_selected = counts >= min_count
    if inherited_counts:
        corpus_words = set(words)
        words = words + [word for word in inherited_counts if word not in corpus_words]
        counts = np.pad(counts, (0, len(words) - len(counts)))
        previous_counts = np.array([inherited_counts.get(word, -1) for word in words])
        combined_counts = counts + np.maximum(previous_counts, 0)
        is_selected = (counts >= min_count) | (previous_counts >= 0)
    if not is_selected.any():
        raise WordkinError(
            f"No word occurs {min_count:,} times: {counts.sum():,} words were read, and the highest count is "
            f"{counts.max():,}. Lower {format_option('min_count')}, or use more text."
        )

    selected_ids = np.array(sorted(np.flatnonzero(is_selected).tolist(), key=words.__getitem__))
    selected_ids = selected_ids[np.argsort(-combined_counts[selected_ids], kind="stable")]
    if max_vocab is not None:
        max_new_count = max_vocab - len(inherited_counts)
        if max_new_count < 0:
            raise WordkinError(
                f"{format_option('max_vocab', max_vocab)} is below the model's {len(inherited_counts):,} words. "
                "Increase it."
            )
        is_new = np.array([words[word_id] not in inherited_counts for word_id in selected_ids])
        selected_ids = selected_ids[~is_new | (np.cumsum(is_new) <= max_new_count)]
    selected_words = [words[word_id] for word_id in selected_ids.tolist()]
    return Vocabulary(selected_words, counts[selected_ids], build_id_map(selected_ids, len(words)))


def apply_vocabulary(ids: TokenIdBuffer, vocabulary: Vocabulary, process_group: ProcessGroup) -> SequenceDigest:
    """Rewrite `ids` in place as indices into `vocabulary.words`. The same pass counts the segments and hashes."""
    digest = hashlib.sha256(json.dumps(vocabulary.words).encode())
    local_segment_count = 0

    def remap_blocks() -> Iterator[memoryview]:
        nonlocal local_segment_count
        start = 0
        for block in ids.iter_blocks():
            remapped_block = vocabulary.id_map.take(block)
            ids.write(start, remapped_block)
            start += len(block)
            local_segment_count += int(np.count_nonzero(block == BOUNDARY_ID))
            yield remapped_block.data

    consume_in_background(digest.update, remap_blocks())
    if process_group.size > 1:
        digests_by_rank = process_group.all_gather(np.frombuffer(digest.digest(), np.uint8))
        digest = hashlib.sha256(np.concatenate(digests_by_rank).data)
    segment_count = int(process_group.all_reduce_sum(local_segment_count)[0])
    return SequenceDigest(segment_count, digest.hexdigest())
