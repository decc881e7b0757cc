import csv

import numpy as np
import pytest

import wordkin
from tests.analysis.helpers import read_csv_rows
from tests.helpers import TOPICS, generate_topic_texts

POLES = "camera:coffee,lens:mug"
NEUTRAL_WORDS = [f"stray{letter}" for letter in "abcdefghijklmnopqrst"]


def generate_texts_with_neutral_words(count, seed):
    """Append a random one of `NEUTRAL_WORDS` to each text, so that none is associated with either pole."""
    rng = np.random.default_rng(seed)
    return [f"{text} {rng.choice(NEUTRAL_WORDS)}" for text in generate_topic_texts(count, seed)]


@pytest.fixture(scope="module")
def result():
    """The corpus is an iterator, so it can be read only once."""
    return wordkin.axis(iter(generate_topic_texts(600)), POLES, "kettle,Zoom", resamples=8)


def test_words_are_nearer_to_the_pole_of_their_topic(result):
    zoom, kettle = result.positions
    assert zoom.word == "zoom"
    assert 0.2 < zoom.low < zoom.score < zoom.high
    assert kettle.word == "kettle"
    assert kettle.high < -0.2


def test_method_states_the_sample_sizes(result):
    assert "600 documents" in result.method
    assert "8 random halves" in result.method


def test_lists_are_equivalent_to_strings(result):
    poles = [("camera", "coffee"), "lens:mug"]
    assert wordkin.axis(generate_topic_texts(600), poles, ["zoom", "kettle"], resamples=8) == result


def test_concurrent_resampling_matches_sequential(monkeypatch):
    monkeypatch.setattr("wordkin.compute.thread_pool.get_cpu_count", lambda: 3)
    texts = generate_topic_texts(300)
    sequential = wordkin.axis(texts, POLES, "zoom", resamples=5, threads=1)
    concurrent = wordkin.axis(texts, POLES, "zoom", resamples=5, threads=3)
    assert concurrent.positions == sequential.positions


@pytest.mark.filterwarnings("ignore:.*rank of the co-occurrence matrix:wordkin.WordkinWarning")
def test_concurrent_resampling_does_not_log(texts, capsys):
    wordkin.axis(texts, poles="camera:battery", words=["camera"], resamples=5, threads=2, verbose=True)
    assert capsys.readouterr().err.count("Settings:") == 1


def test_intervals_are_calibrated():
    positions = []
    for seed in range(5):
        texts = generate_texts_with_neutral_words(900, seed)
        positions += wordkin.axis(texts, POLES, NEUTRAL_WORDS, resamples=12).positions
    scores = [position.score for position in positions]
    mean_score = np.mean(scores)
    coverage = np.mean([position.low <= mean_score <= position.high for position in positions])
    mean_width = np.mean([position.high - position.low for position in positions])
    assert abs(mean_score) < np.std(scores)
    assert coverage >= 0.88
    assert mean_width < 7 * np.std(scores)


@pytest.mark.parametrize(
    ("arguments", "expected_fragments"),
    [
        (["--poles", "lens", "--words", "zoom"], ["'lens'", "she:he"]),
        (["--poles", "lens:tea", "--words", "zoom"], ["'tea'", "--poles"]),
        (["--poles", POLES, "--words", "zoon"], ["'zoon'", "'zoom'"]),
        (["--poles", POLES, "--words", "zoom", "--resamples", "1"], ["--resamples", "from 5"]),
        (["--poles", POLES, "--words", "zoom", "-o", "axis.html"], ["'.png'"]),
    ],
)
def test_invalid_arguments(arguments, expected_fragments, cli, corpus_file):
    cli("axis", corpus_file, *arguments).assert_error(*expected_fragments)


def test_too_few_documents_is_an_error():
    with pytest.raises(wordkin.WordkinError, match="at least 20 documents, and there are 12"):
        wordkin.axis(generate_topic_texts(12), POLES, "zoom")


def test_word_in_one_document_is_an_error():
    with pytest.raises(wordkin.WordkinError, match="'spam': in fewer than 5 documents"):
        wordkin.axis([*generate_topic_texts(100), "spam lens " * 50], POLES, "spam")


def test_command_prints_and_writes_the_positions(cli, tmp_path):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("\n".join(generate_topic_texts(300)))
    arguments = "axis", corpus, "--poles", POLES, "--words", ",".join(TOPICS["camera"][2:]), "--resamples", 5

    result = cli(*arguments, "--json", "-o", tmp_path / "axis.csv", "-o", tmp_path / "axis.pdf")
    assert list(result.json[0]) == ["word", "score", "low", "high"]
    assert result.stderr.count("Settings:") == 1
    assert "Method: " in result.stderr
    assert read_csv_rows(tmp_path / "axis.csv", quoting=csv.QUOTE_NONNUMERIC) == result.json
    assert (tmp_path / "axis.pdf").read_bytes().startswith(b"%PDF")
    assert cli(*arguments).stdout.count("towards camera") == 4


def compute_mean_width(corpus, **options):
    positions = wordkin.axis(corpus, POLES, NEUTRAL_WORDS, resamples=10, **options).positions
    return np.mean([position.high - position.low for position in positions])


def test_tripled_rows_do_not_narrow_the_intervals():
    texts = generate_texts_with_neutral_words(300, seed=0)
    assert compute_mean_width(texts * 3) == pytest.approx(compute_mean_width(texts), rel=0.1)


def test_cluster_by_widens_the_intervals_of_related_records():
    texts_by_topic = np.array(generate_topic_texts(1200)).reshape(-1, len(TOPICS)).T
    records = []
    for product, product_texts in enumerate(texts_by_topic.reshape(-1, 10)):
        word = NEUTRAL_WORDS[product % len(NEUTRAL_WORDS)]
        records += [{"text": f"{text} {word}", "product": product} for text in product_texts]
    assert compute_mean_width(records, cluster_by="product") > 1.5 * compute_mean_width(records)


def test_too_few_clusters_is_an_error():
    records = [{"text": text, "shop": index % 7} for index, text in enumerate(generate_topic_texts(100))]
    with pytest.raises(wordkin.WordkinError, match="at least 20 values of 'shop', and there are 7"):
        wordkin.axis(records, POLES, "zoom", cluster_by="shop")
