import numpy as np
import pytest

import wordkin
from tests.analysis.contrast.helpers import SWAPPED_WORDS, generate_dated_records, generate_null_records
from tests.helpers import TOPICS, generate_topic_texts
from wordkin.analysis.contrast.comparison import ContrastTest
from wordkin.analysis.contrast.context_embeddings import ContextEmbeddings, train_context_vectors
from wordkin.analysis.contrast.groups import Groups
from wordkin.analysis.segmented_corpus import read_segmented_corpus
from wordkin.common.options import CorpusConfig
from wordkin.training.defaults import get_runtime_settings


def generate_long_documents(count):
    """Each document has its own word distribution, so the occurrences of a word in it are far from independent."""
    rng = np.random.default_rng(0)
    words = np.ravel(list(TOPICS.values()))
    distributions = rng.dirichlet(np.full(len(words), 0.3), count)
    return [" ".join(rng.choice(words, rng.integers(50, 600), p=distribution)) for distribution in distributions]


@pytest.fixture(scope="module")
def result():
    return wordkin.contrast(generate_dated_records(), "year", cuts=2010, words="Lens,zoom")


@pytest.mark.parametrize(
    ("texts", "first_fraction"),
    [(generate_topic_texts(600), 0.5), (generate_topic_texts(1200), 0.1), (generate_long_documents(60), 0.5)],
    ids=["balanced", "unbalanced", "long"],
)
def test_random_groups_rarely_have_false_positives(texts, first_fraction):
    segmented_corpus = read_segmented_corpus(texts, CorpusConfig(), None)
    model = train_context_vectors(segmented_corpus.corpus, get_runtime_settings({}))
    embeddings = ContextEmbeddings(segmented_corpus, model.vectors)
    false_positive_runs = 0
    for seed in range(20):
        is_second = np.random.default_rng(seed).permutation(len(texts)) >= first_fraction * len(texts)
        result = ContrastTest(embeddings, Groups(["a", "b"], is_second.astype(int)), seed).compare_groups()
        assert result.tested > 30
        false_positive_runs += bool(result.changed or any(result.overused.values()))
    assert false_positive_runs <= 3


def test_swapped_words_rank_first(result):
    assert {difference.word for difference in result.changed[:6]} == set(SWAPPED_WORDS)
    changes = [difference.change for difference in result.changed[:6]]
    assert changes == sorted(changes, reverse=True)


def test_neighbors_follow_the_swap(result):
    before, after = result.asked[0].groups
    assert set(before.neighbours[:4]) <= set(TOPICS["camera"])
    assert set(after.neighbours[:4]) <= set(TOPICS["coffee"])


def test_change_is_the_lower_bound_of_the_distance(result):
    lens, zoom = result.asked
    after = lens.groups[1]
    assert after.distance_low < after.distance <= after.distance_high
    assert lens.change == after.distance_low
    assert lens.change > 0.5
    assert zoom.change < 0.2


@pytest.mark.parametrize("group", [0, 1])
def test_count_and_quote_come_from_the_group(result, group):
    texts = [record["text"] for record in generate_dated_records() if int(record["year"] >= 2010) == group]
    usage = result.asked[0].groups[group]
    assert usage.count == " ".join(texts).split().count("lens")
    assert usage.quote in texts


def test_notebook_tables_have_a_group_column(result):
    assert result._repr_html_().count(">Group<") == 3


def test_equivalent_arguments_give_the_same_result(result):
    repeated = wordkin.contrast(iter(generate_dated_records()), "Year", cuts="2010", words=["lens", "zoom"])
    assert repeated.changed == result.changed


@pytest.mark.parametrize("threads", [1, 5])
def test_result_is_independent_of_threads_and_batch_size(result, threads, monkeypatch):
    monkeypatch.setattr("wordkin.compute.thread_pool.get_cpu_count", lambda: 5)
    monkeypatch.setattr("wordkin.analysis.contrast.comparison._WORDS_PER_BATCH", 3)
    repeated = wordkin.contrast(generate_dated_records(), "year", cuts=2010, words="Lens,zoom", threads=threads)
    assert repeated.changed == result.changed


def test_more_frequent_word_is_overused_but_not_changed():
    rng = np.random.default_rng(0)
    records = []
    for index, text in enumerate(generate_topic_texts(1500)):
        words = text.split()
        is_minority = index % 7 == 0
        for _ in range(rng.poisson(0.3 if is_minority else 3)):
            words.insert(rng.integers(len(words)), "wow")
        records.append({"text": " ".join(words), "author": "few" if is_minority else "many"})
    result = wordkin.contrast(records, "author", words="wow", quotes=False)
    assert not result.asked[0].is_significant
    assert [entry.word for entry in result.overused["many"]] == ["wow"]


def test_duplicates_of_one_text_are_not_a_change():
    records = generate_null_records() + [{"text": "the lens mug kettle roast", "side": 1}] * 200
    result = wordkin.contrast(records, "side", words="lens", quotes=False)
    assert not result.asked[0].is_significant
