"""The repeated text in a sample, which must not create a theme."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.analysis.duplicates import MIN_NEAR_DUPLICATE_LENGTH, encode_token_lists, find_duplicates
from wordkin.analysis.themes.significance import CooccurrenceTest
from wordkin.common.progress import log_info
from wordkin.corpus.readers.records import Document
from wordkin.embeddings.word_vectors import WordVectors

_MIN_COMMON_ANSWER_COUNT = 10  # copies of a short text; a join or a double submission makes fewer


class SampleRepetition(NamedTuple):
    """The two masks have an entry for each text of the sample."""

    is_representative: np.ndarray  # true for one text of each set of duplicates
    is_common_answer: np.ndarray  # a short text that many people wrote, such as "Great product"
    boilerplate_words: frozenset[str]  # those that occur mostly in boilerplate
    test: CooccurrenceTest  # of the representatives, without their boilerplate


def analyze_repetition(model: WordVectors, sample: Sequence[Document], rng: np.random.Generator) -> SampleRepetition:
    """Find the duplicates and the boilerplate of `sample`, and log the number of duplicates."""
    token_ids, indptr, words = encode_token_lists(model.query_tokenizer.tokenize(document.text) for document in sample)
    duplicates = find_duplicates(token_ids, indptr)
    if duplicates.duplicate_count:
        log_info(
            f"{duplicates.duplicate_count:,} of the {len(sample):,} sampled texts repeat another. "
            "They count in the shares, but not as evidence for a theme."
        )
    is_representative = duplicates.select_representatives(rng)
    lengths = np.diff(indptr)
    copy_counts = np.bincount(duplicates.cluster_ids)[duplicates.cluster_ids]
    is_common_answer = (lengths < MIN_NEAR_DUPLICATE_LENGTH) & (copy_counts >= _MIN_COMMON_ANSWER_COUNT)

    is_mostly_boilerplate = 2 * np.bincount(token_ids, duplicates.is_boilerplate) > np.bincount(token_ids)
    boilerplate_words = frozenset(words[word_id] for word_id in np.flatnonzero(is_mostly_boilerplate))
    text_indices = np.arange(len(sample)).repeat(lengths)
    is_evidence = is_representative[text_indices] & ~duplicates.is_boilerplate
    test = CooccurrenceTest(token_ids[is_evidence], text_indices[is_evidence], words, rng)
    return SampleRepetition(is_representative, is_common_answer, boilerplate_words, test)
