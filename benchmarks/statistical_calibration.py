"""Check that the significance tests of `contrast` and the confidence intervals of `axis` are calibrated.

    python benchmarks/statistical_calibration.py splits CORPUS [--fraction 0.5] [--documents N]
    python benchmarks/statistical_calibration.py swaps REVIEWS.jsonl
    python benchmarks/statistical_calibration.py coverage REVIEWS.jsonl [--samples 10]
    python benchmarks/statistical_calibration.py noise REVIEWS.jsonl [--documents N]
    python benchmarks/statistical_calibration.py products REVIEWS.jsonl [--column product_id] [--documents N]

`splits` counts the random groupings in which any word is significant. `swaps` exchanges three pairs of words in half of
the texts, after which those six should rank first. `coverage` measures how often the interval from one sample contains
the mean score of all samples. `noise` counts the seeds with which `themes` finds any in shuffled words. For these four,
`--repetition` adds tripled rows, edited reposts or a signature. `products` assigns random groups to whole products, in
a file that has each product's reviews together.
"""

import re
import warnings
from dataclasses import replace

import numpy as np

import wordkin
from harness import create_parser
from wordkin.analysis.contrast.context_embeddings import train_context_vectors
from wordkin.analysis.contrast.evidence import collect_evidence
from wordkin.analysis.contrast.groups import Groups
from wordkin.analysis.contrast.pipeline import build_contrast_test
from wordkin.analysis.segmented_corpus import read_segmented_corpus
from wordkin.common.options import CorpusConfig
from wordkin.corpus.readers.paths import resolve_source
from wordkin.corpus.readers.reader import SourceReader
from wordkin.training.defaults import get_runtime_settings

SWAPPED_WORDS = {"battery": "screen", "cable": "tripod", "price": "software"}
AXIS_POLES = "good:bad,great:terrible,excellent:poor"
AXIS_WORDS = """camera battery lens price screen cable sound quality service software zoom flash case manual warranty
cheap easy sharp heavy small fast slow broke returned love recommend plastic noise support picture"""


SIGNATURE = "Sent from my phone"
RUNTIME = get_runtime_settings({})


def repost_with_edits(texts, rng):
    """Add one to five copies of 5% of the texts, each with a twentieth of its words replaced."""
    sources = rng.choice(len(texts), len(texts) // 20, replace=False)
    sources = sources.repeat(rng.integers(1, 6, len(sources)))
    reposts = []
    for source in sources:
        words = texts[source].split()
        for position in rng.integers(len(words), size=1 + len(words) // 20):
            words[position] = rng.choice(texts[rng.integers(len(texts))].split())
        reposts.append(" ".join(words))
    return texts + reposts, np.r_[np.arange(len(texts)), sources]


def add_signature(texts, rng):
    return [f"{text} {SIGNATURE}" if rng.random() < 0.1 else text for text in texts], np.arange(len(texts))


# Each returns the new texts, and for each of them the index of the text that it comes from.
REPETITIONS = {
    "none": lambda texts, _: (texts, np.arange(len(texts))),
    "tripled": lambda texts, _: (texts * 3, np.tile(np.arange(len(texts)), 3)),
    "reposts": repost_with_edits,
    "signature": add_signature,
}


def read_documents(path):
    return list(SourceReader(CorpusConfig()).iter_documents(resolve_source(path)))


def read_shuffled_texts(arguments):
    texts = [document.text for document in read_documents(arguments.corpus)]
    order = np.random.default_rng(0).permutation(len(texts))
    return [texts[index] for index in order[: arguments.documents]]


def report_random_splits(name, texts, sources, arguments, cluster_by=None):
    """Print how many random groupings list any word. Texts with the same item in `sources` are in the same group."""
    segmented_corpus = read_segmented_corpus(resolve_source(texts), CorpusConfig(), None)
    record_numbers = segmented_corpus.segments.record_numbers
    if cluster_by:
        segmented_corpus = replace(segmented_corpus, segment_clusters=sources[record_numbers])
    model = train_context_vectors(segmented_corpus.corpus, RUNTIME)  # it does not depend on the groups
    source_count = sources.max() + 1
    rng = np.random.default_rng(1)  # seed 0 would correlate with the shuffle of the texts
    word_counts = []
    unclaimed_count = 0
    for seed in range(arguments.splits):
        is_second_group = rng.permutation(source_count) >= arguments.fraction * source_count
        groups = Groups(["a", "b"], is_second_group[sources[record_numbers]].astype(int))
        evidence = collect_evidence(segmented_corpus, groups, cluster_by, seed)
        result = build_contrast_test(segmented_corpus, evidence, model, replace(RUNTIME, seed=seed)).compare_groups()
        word_counts.append(len(result.changed) + sum(map(len, result.overused.values())))
        unclaimed_count += not evidence.is_independent
    print(
        f"{name}: {np.count_nonzero(word_counts)} of {arguments.splits} random splits of {len(texts):,} texts list a "
        f"word, at most {max(word_counts)}; {unclaimed_count} claim no rate.",
        flush=True,
    )


def check_random_splits(arguments):
    texts, sources = REPETITIONS[arguments.repetition](read_shuffled_texts(arguments), np.random.default_rng(2))
    report_random_splits("contrast", texts, sources, arguments)


def check_products(arguments):
    documents = read_documents(arguments.corpus)[: arguments.documents]
    texts = [document.text for document in documents]
    products = np.unique_inverse([document.cells[arguments.column] for document in documents]).inverse_indices
    report_random_splits("without cluster_by", texts, products, arguments)
    report_random_splits("with cluster_by", texts, products, arguments, arguments.column)


def shuffle_words(texts, rng):
    word_lists = [text.split() for text in texts]
    words = rng.permutation(np.array([word for word_list in word_lists for word in word_list], object))
    return [" ".join(part) for part in np.split(words, np.cumsum(list(map(len, word_lists)))[:-1])]


def has_themes(model, texts, seed):
    try:
        with warnings.catch_warnings(action="ignore", category=wordkin.WordkinWarning):
            return bool(model.themes(texts, seed=seed))
    except wordkin.WordkinError as error:
        if "no themes" not in str(error):
            raise
        return False


def check_noise(arguments):
    rng = np.random.default_rng(2)
    texts, _ = REPETITIONS[arguments.repetition](shuffle_words(read_shuffled_texts(arguments), rng), rng)
    model = wordkin.train(texts)
    count = sum(has_themes(model, texts, seed) for seed in range(arguments.splits))
    print(f"{count} of {arguments.splits} seeds find a theme in {len(texts):,} texts of shuffled words.")


def check_word_swaps(arguments):
    texts, sources = REPETITIONS[arguments.repetition](read_shuffled_texts(arguments), np.random.default_rng(2))
    replacements = SWAPPED_WORDS | {second: first for first, second in SWAPPED_WORDS.items()}
    pattern = re.compile(rf"\b({'|'.join(replacements)})\b", re.IGNORECASE)
    records = []
    for source, text in zip(sources.tolist(), texts, strict=True):
        half = source % 2
        if half:
            text = pattern.sub(lambda match: replacements[match[0].lower()], text)
        records.append({"text": text, "half": half})

    differences = wordkin.contrast(records, "half", quotes=False).changed
    top_words = ", ".join(f"{difference.word} {difference.change:.2f}" for difference in differences[:12])
    print(f"{len(differences)} changed: {top_words}")


def check_interval_coverage(arguments):
    texts = read_shuffled_texts(arguments)
    rng = np.random.default_rng(2)
    sample_count = arguments.samples
    query_words = AXIS_WORDS.split()
    positions_by_sample = []
    for start in range(sample_count):
        sample, _ = REPETITIONS[arguments.repetition](texts[start::sample_count], rng)
        result = wordkin.axis(sample, AXIS_POLES, query_words, resamples=arguments.resamples)
        positions_by_sample.append({position.word: position for position in result.positions})
    shared_words = [word for word in query_words if all(word in positions for positions in positions_by_sample)]

    def collect_field(name):
        return np.array(
            [[getattr(positions[word], name) for word in shared_words] for positions in positions_by_sample]
        )

    scores = collect_field("score")
    lower_bounds = collect_field("low")
    upper_bounds = collect_field("high")
    mean_scores = scores.mean(axis=0)
    is_covered = (lower_bounds <= mean_scores) & (mean_scores <= upper_bounds)
    mean_width = (upper_bounds - lower_bounds).mean()
    mean_deviation = scores.std(axis=0, ddof=1).mean()
    print(
        f"{is_covered.mean():.1%} of {is_covered.size} intervals contain the mean of {sample_count} disjoint samples."
    )
    print(f"Their mean width is {mean_width:.3f}. The standard deviation of the scores is {mean_deviation:.3f}.")


CHECKS = {
    "splits": check_random_splits,
    "swaps": check_word_swaps,
    "coverage": check_interval_coverage,
    "noise": check_noise,
    "products": check_products,
}


def main():
    parser = create_parser(__doc__)
    parser.add_argument("check", choices=CHECKS)
    parser.add_argument("corpus")
    parser.add_argument("--documents", type=int, help="use a random sample of this many documents")
    parser.add_argument("--fraction", type=float, default=0.5, help="the fraction of the documents in the first group")
    parser.add_argument("--splits", type=int, default=20, help="the number of random splits or seeds")
    parser.add_argument("--samples", type=int, default=10, help="the number of disjoint samples")
    parser.add_argument("--resamples", type=int, default=20, help="the number of halves for each interval")
    parser.add_argument("--repetition", choices=REPETITIONS, default="none", help="the repeated text to add")
    parser.add_argument("--column", default="product_id", help="the column of the products")
    arguments = parser.parse_args()
    CHECKS[arguments.check](arguments)


if __name__ == "__main__":
    main()
