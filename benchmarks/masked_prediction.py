"""Measure each method's top-1 accuracy on masked words of held-out reviews, against a table of counts.

python benchmarks/masked_prediction.py REVIEWS.jsonl [METHOD ...]
"""

import time
from collections import Counter, defaultdict
from typing import NamedTuple

import wordkin
from harness import create_parser
from job_support import iter_texts
from wordkin.corpus.tokenization.splitter import WordSplitter

HOLDOUT_INTERVAL = 40  # in documents
MASK_INTERVAL = 5  # in tokens
MAX_CONTEXT_RADIUS = 50
MIN_CONTEXT_RADIUS = 2  # every model needs an in-vocabulary word within this distance


class Example(NamedTuple):
    left: list[str]
    target: str
    right: list[str]


class CountBaseline:
    """Predicts the most frequent word between the two adjacent words, or else after the left one."""

    def __init__(self, documents):
        self._counts_by_both_sides = defaultdict(Counter)
        self._counts_by_left = defaultdict(Counter)
        for tokens in documents:
            padded = [None, *tokens, None]
            for left, word, right in zip(padded[:-2], tokens, padded[2:], strict=True):
                self._counts_by_both_sides[left, right][word] += 1
                self._counts_by_left[left][word] += 1

    def predict_word(self, example):
        left = example.left[-1] if example.left else None
        right = example.right[0] if example.right else None
        counts = self._counts_by_both_sides[left, right] or self._counts_by_left[left]
        return max(counts, key=counts.get, default=None)


def iter_examples(documents, vocabulary):
    for tokens in documents:
        for index in range(0, len(tokens), MASK_INTERVAL):
            left = tokens[max(0, index - MAX_CONTEXT_RADIUS) : index]
            right = tokens[index + 1 : index + MAX_CONTEXT_RADIUS]
            nearest_tokens = left[-MIN_CONTEXT_RADIUS:] + right[:MIN_CONTEXT_RADIUS]
            if tokens[index] in vocabulary and any(token in vocabulary for token in nearest_tokens):
                yield Example(left, tokens[index], right)


def print_accuracy(title, predictions, examples):
    correct_count = sum(word == example.target for word, example in zip(predictions, examples, strict=True))
    print(f"{title}: top-1 {correct_count / len(examples):.3f}", flush=True)


def main():
    parser = create_parser(__doc__)
    parser.add_argument("corpus")
    parser.add_argument("methods", nargs="*", default=["blend", "neural", "cbow"])
    arguments = parser.parse_args()

    documents = list(map(WordSplitter(), iter_texts(arguments.corpus)))
    training_documents = [tokens for index, tokens in enumerate(documents) if index % HOLDOUT_INTERVAL]
    examples = list(iter_examples(documents[::HOLDOUT_INTERVAL], wordkin.vocabulary(training_documents)))
    queries = [[*example.left, "___", *example.right] for example in examples]

    for method in arguments.methods:
        start = time.perf_counter()
        model = wordkin.train(training_documents, method)
        title = f"{method}, trained in {time.perf_counter() - start:.0f} s"
        print_accuracy(title, [word for [(word, _)] in model.predict(queries, topn=1)], examples)
    baseline = CountBaseline(training_documents)
    print_accuracy("count table", map(baseline.predict_word, examples), examples)


if __name__ == "__main__":
    main()
