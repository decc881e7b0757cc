"""`Embeddings.similar` and the `similar` command."""

import numpy as np
import pytest

import wordkin
from wordkin.embeddings import neighbor_lists, word_forms

# In order of similarity to "camera".
COUNTS = {"camera": 900, "camra": 3, "cameras": 200, "lense": 9, "lens": 400, "lenses": 90, "unit": 80, "d750": 7}


def build_model(counts, **options):
    """Return a model whose words are sorted by count, and resemble the first of `counts` in the order given."""
    words = sorted(counts, key=lambda word: -counts[word])
    angles = np.array([list(counts).index(word) for word in words]) / 10
    vectors = np.c_[np.cos(angles), np.sin(angles)]
    return wordkin.Embeddings(words, vectors, np.array([counts[word] for word in words]), **options)


def get_words(model, word, topn):
    return [entry.word for entry in model.similar(word, topn)[0].entries]


@pytest.fixture(scope="module")
def embeddings():
    return build_model(COUNTS)


@pytest.fixture
def embeddings_path(embeddings, tmp_path):
    path = tmp_path / "m.wordkin"
    embeddings.save(path)
    return path


def test_plain_list_is_most_similar_with_counts(embeddings):
    (neighbors,) = embeddings.similar("camera", 4, plain=True)
    expected_words = [word for word, _ in embeddings.most_similar("camera", topn=4)]
    assert [entry.word for entry in neighbors.entries] == expected_words
    assert [entry.count for entry in neighbors.entries] == [3, 200, 9, 400]
    assert not neighbors.spellings


def test_min_count_excludes_rare_words(embeddings):
    (neighbors,) = embeddings.similar("camera", 9, min_count=90, plain=True)
    assert [entry.word for entry in neighbors.entries] == ["cameras", "lens", "lenses"]


def test_min_count_above_all_counts(embeddings_path, cli):
    cli("similar", embeddings_path, "camera", "--min-count", 1000).assert_error("1,000 times", "--min-count")


@pytest.mark.parametrize("flags", [[], ["--distinct"]])
def test_entry_has_most_frequent_form_and_best_score(flags, embeddings_path, cli):
    lens, unit = cli("similar", embeddings_path, "camera", "-n", 2, *flags, "--json").json
    assert lens == {"word": "lens", "score": pytest.approx(np.cos(0.3)), "count": 400, "spellings": ["lenses", "lense"]}
    assert (unit["word"], unit["spellings"]) == ("unit", [])
    assert cli("similar", embeddings_path, "camera", "-n", 1, *flags).stdout.splitlines() == [
        "lens  0.955  400x  lenses, lense",
        "Its own forms and spellings: cameras, camra",
    ]


def test_distinct_false_is_plain(embeddings):
    assert embeddings.similar("camera", distinct=False) == embeddings.similar("camera", plain=True)


def test_rare_word_yields_to_frequent_and_pretrained_words():
    model = build_model({"camera": 900, "widget": 2, "device": 0, "unit": 500})
    assert get_words(model, "camera", 2) == ["device", "unit"]


def test_pretrained_query_has_no_preference_for_corpus_words():
    assert get_words(build_model({"king": 0, "queen": 0, "jack": 500}), "king", 1) == ["queen"]


@pytest.mark.parametrize(("b", "c", "expected"), [("king", "woman", "queen"), ("men", "king", "kings")])
def test_analogy_skips_forms_unless_it_asks_for_one(b, c, expected):
    model = build_model(dict.fromkeys(["kings", "king", "men", "man", "woman", "queen"], 90))
    assert model.analogy("man", b, c, 1)[0][0] == expected


def test_phrases_that_contain_the_query_are_excluded():
    model = build_model({"battery": 900, "battery_life": 400, "spare batteries": 50, "batteries": 90, "charger": 80})
    assert get_words(model, "battery", 3) == ["charger"]


def test_list_is_filled_beyond_many_forms(monkeypatch):
    monkeypatch.setattr(neighbor_lists, "_CANDIDATES_PER_ENTRY", 2)
    model = build_model(dict.fromkeys(["take", "takes", "took", "taken", "taking", "grab"], 100))
    assert get_words(model, "take", 1) == ["grab"]


def test_stored_lemma_ids_need_no_dictionary(monkeypatch):
    monkeypatch.setattr(word_forms, "Lemmatizer", None)
    model = build_model({"x": 90, "y": 90, "z": 90}, lemma_ids=np.array([0, 0, 1]))
    assert get_words(model, "x", 2) == ["z"]


@pytest.mark.parametrize("command", [["similar", "camerra"], ["analogy", "camerra", "lens", "unit"]])
def test_json_marks_a_guessed_query(command, cli, tmp_path):
    path = tmp_path / "m.wordkin"
    build_model(COUNTS, estimates_oov=True).save(path)
    assert cli(command[0], path, *command[1:], "--json", allow_warnings=True).json[0]["guessed"]


def test_guessed_query_lists_its_source_as_a_form():
    with pytest.warns(wordkin.WordkinWarning, match="guessed"):
        (neighbors,) = build_model(COUNTS, estimates_oov=True).similar("cameraa")
    assert "camera" in neighbors.spellings
    assert neighbors.entries[0].word == "lens"


def test_file_without_counts(embeddings, cli, tmp_path):
    path = tmp_path / "v.vec"
    embeddings.save(path)
    assert cli("similar", path, "camera", "-n", 1, "--plain").stdout == "camra  0.995\n"
    cli("similar", path, "camera", "--min-count", 5).assert_error("without counts")


def test_query_of_two_words_suggests_phrases(model_file, cli):
    cli("similar", model_file, "battery zebra").assert_error("two words", "--phrases")
