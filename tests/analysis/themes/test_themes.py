import numpy as np
import pytest

import wordkin
from tests.analysis.helpers import REPETITIONS, generate_random_texts, read_csv_rows
from tests.helpers import TOPICS, generate_topic_texts


def shuffle_words(texts):
    words = np.random.default_rng(0).permutation(" ".join(texts).split())
    return [" ".join(text_words) for text_words in np.split(words, len(texts))]


def test_topics_are_recovered_from_a_sample(model, texts, monkeypatch):
    monkeypatch.setattr("wordkin.analysis.themes.pipeline.THEME_SAMPLE_SIZE", 600)
    themes = model.themes(iter(texts), 6)
    assert {frozenset(theme.words) for theme in themes} == set(map(frozenset, TOPICS.values()))
    assert sorted(theme.documents for theme in themes) == [list(range(topic, 3000, 6)) for topic in range(6)]
    for theme in themes:
        assert theme.share == pytest.approx(1 / 6)
        assert len(set(theme.quotes)) == 3
        assert set(theme.quotes) <= {texts[number] for number in theme.documents}


@pytest.mark.filterwarnings("ignore:The texts are too similar:wordkin.WordkinWarning")  # 9 themes of 6 topics
def test_seed_determines_themes(model, texts):
    themes = model.themes(texts[:300], 9, seed=1)
    assert model.themes(texts[:300], 9, seed=1) == themes
    assert model.themes(texts[:300], 9, seed=2) != themes


@pytest.mark.filterwarnings("ignore:The texts are too similar:wordkin.WordkinWarning")  # 9 themes of 6 topics
def test_themes_are_sorted_by_share(model, texts):
    shares = [theme.share for theme in model.themes(texts[:300], 9)]
    assert shares == sorted(shares, reverse=True)


def test_about_clusters_the_sentences_with_a_keyword(cli, model_file, texts, tmp_path):
    lines = [f"{texts[4]}. Tripod {text}, call 555 123 4567." for text in texts[:240]]
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("\n".join(line for line in lines if "mug" in line or "hose" in line))
    output = tmp_path / "themes.csv"

    themes = cli("themes", model_file, corpus, "--about", "tripod", "-k", 2, "-o", output, "--json").json
    assert {frozenset(theme["words"]) for theme in themes} == {frozenset(TOPICS["coffee"]), frozenset(TOPICS["garden"])}
    assert all(quote.endswith("[number hidden].") for theme in themes for quote in theme["quotes"])
    rows = read_csv_rows(output)
    assert all(row["text"].startswith("Tripod") for row in rows)
    assert [int(row["document"]) for row in rows if row["theme"] == "2"] == themes[1]["documents"]


def test_shuffled_words_have_no_themes():
    texts = shuffle_words(generate_topic_texts(600))
    model = wordkin.train(texts, "svd", dim=16)
    with pytest.raises(wordkin.WordkinError, match="no themes"):
        model.themes(texts, 6)


def test_copies_of_two_texts_form_two_themes(model):
    texts = ["a mug"] * 30 + ["the hose"] * 10 + ["qqq"]
    with (
        pytest.warns(wordkin.WordkinWarning, match="form only 2"),
        pytest.warns(wordkin.WordkinWarning, match="1 of the 41 texts have no known word"),
    ):
        themes = model.themes(texts, 5)
    assert [(theme.words, theme.share) for theme in themes] == [(["mug"], 0.75), (["hose"], 0.25)]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [([], "too few for 12 themes"), (["--about", "guitar"], "0 sentences that contain 'guitar'")],
)
def test_too_few_texts_is_an_error(arguments, expected, cli, model_file, records_file):
    cli("themes", model_file, records_file, *arguments, allow_warnings=True).assert_error(expected)


def test_corpus_without_known_words_is_an_error(cli, model_file, unknown_words_file):
    cli("themes", model_file, unknown_words_file, "-k", 2).assert_error("knows none")


@pytest.mark.parametrize("repetition", REPETITIONS)
def test_repetition_in_random_words_is_no_theme(repetition):
    texts = REPETITIONS[repetition](generate_random_texts(300))
    model = wordkin.train(texts, "svd", dim=16)
    with pytest.raises(wordkin.WordkinError, match="no themes"):
        model.themes(texts, 6)


@pytest.mark.parametrize(("count", "length"), [(60, 10), (400, 3)])
def test_small_corpus_of_random_words_has_no_themes(count, length):
    texts = generate_random_texts(count, length)
    with pytest.raises(wordkin.WordkinError, match="no themes"):
        wordkin.train(texts, "svd", dim=8).themes(texts)


def test_only_significant_clusters_are_themes(texts):
    corpus = texts[:600:6] + generate_random_texts(400)
    model = wordkin.train(corpus, "svd", dim=16)
    with pytest.warns(wordkin.WordkinWarning, match="Only 1 of the 5 clusters"):
        (theme,) = model.themes(corpus, 5)
    assert set(theme.words) == set(TOPICS["camera"])
    assert theme.share == pytest.approx(0.2, abs=0.01)


def test_common_answer_counts_in_the_shares(model, texts):
    themes = model.themes(texts[:600:6] + texts[1:600:6] + ["A mug"] * 200, 3)
    assert [theme.share for theme in themes] == [0.5, 0.25, 0.25]


def test_signature_does_not_label_a_theme(texts):
    corpus = [f"{text} kind regards ann" if index % 5 == 0 else text for index, text in enumerate(texts[:600])]
    themes = wordkin.train(corpus, "svd", dim=16).themes(corpus, 6)
    assert {frozenset(theme.words) for theme in themes} == set(map(frozenset, TOPICS.values()))
