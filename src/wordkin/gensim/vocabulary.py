"""Select the vocabulary by gensim's rules: `min_count`, a maximum size and `trim_rule`."""

import heapq
from collections.abc import Callable, Hashable, Mapping
from typing import Any

# The return values of a `trim_rule`.
RULE_DEFAULT = 0  # apply min_count
RULE_DISCARD = 1
RULE_KEEP = 2

type TrimRule = Callable[[Any, int, int], int]  # takes a word, its count and min_count
type WordCounts = Mapping[Hashable, int]


def compute_effective_min_count(counts: WordCounts, min_count: int, max_words: int | None) -> int:
    """Return the lowest threshold, from `min_count` up, that at most `max_words` words reach."""
    if max_words is None or len(counts) <= max_words:
        return min_count
    highest_excluded_count = heapq.nlargest(max_words + 1, counts.values())[-1]
    return max(min_count, highest_excluded_count + 1)


def select_words(counts: WordCounts, min_count: int, trim_rule: TrimRule | None) -> list[Hashable]:
    """Return the words that belong in the vocabulary, in the order of `counts`."""

    def should_keep(word: Hashable, count: int) -> bool:
        decision = trim_rule(word, count, min_count) if trim_rule else RULE_DEFAULT
        if decision == RULE_KEEP:
            return True
        return decision != RULE_DISCARD and count >= min_count

    return [word for word, count in counts.items() if should_keep(word, count)]
