"""Training on sequences of ids, and querying the resulting models."""

import numpy as np
import pytest

import wordkin
from tests.corpus.helpers import PADDED_WALKS, WALKS, generate_ring_walks
from tests.helpers import MODELS_DIRECTORY
from tests.sample_corpus import format_csv, write_file

# Never regenerate this file: it represents the files that users have saved.
RELEASED_MODEL_PATH = MODELS_DIRECTORY / "v2-ids.wordkin"


@pytest.fixture(scope="module")
def ring_model():
    return wordkin.train(generate_ring_walks(), dim=16, threads=2)


def format_released_id(node):
    """Return the id of a node in the model at `RELEASED_MODEL_PATH`."""
    return f"Ring {node // 10}/SKU__{node % 10}"


def recovers_rings(model, format_id=str):
    """Return whether the three nearest neighbors of each node are on its ring."""
    rings = {format_id(node): node // 10 for node in range(30)}
    return all(rings[neighbor] == rings[word] for word in rings for neighbor, _ in model.most_similar(word, topn=3))


def test_default_settings_recover_rings(ring_model):
    assert recovers_rings(ring_model)
    assert ring_model.settings["method"] == "skipgram"
    assert ring_model.settings["tokenizer"] == "ids"
    assert ring_model.settings["sample"] == 0


def test_array_and_text_file_give_identical_vectors(ring_model, cli, tmp_path):
    np.savetxt(tmp_path / "walks.txt", generate_ring_walks(), "%d")
    cli("train", tmp_path / "walks.txt", "--ids", "--dim", 16, "--threads", 2, "-o", tmp_path / "m.wordkin")
    assert wordkin.load(tmp_path / "m.wordkin").vectors.tobytes() == ring_model.vectors.tobytes()


def test_cbow_uses_defaults_for_ids():
    model = wordkin.train(generate_ring_walks(), "cbow", dim=16, threads=2)
    assert dict(model.predict([13, 14, "___", 16, 17], 1)).keys() == {"15"}
    assert model.settings["sample"] == 0


def test_lookup_accepts_integers(ring_model):
    assert 14 in ring_model
    assert np.uint8(14) in ring_model
    assert 99 not in ring_model
    assert True not in ring_model
    assert (ring_model[np.arange(30)] == ring_model[list(map(str, range(30)))]).all()
    with pytest.raises(KeyError, match="no word '99'"):
        ring_model[99]


def test_model_of_text_rejects_integer_key(model):
    with pytest.raises(wordkin.WordkinError, match="not a word"):
        model[3]


@pytest.mark.parametrize("method_name", ["most_similar", "neighbors", "similar", "predict"])
def test_query_accepts_integers(ring_model, method_name):
    query = getattr(ring_model, method_name)
    assert query(14) == query("14")
    assert query([1, 14]) == query(["1", "14"])
    assert query(np.array([1, 14])) == query(["1", "14"])


def test_other_queries_accept_integers(ring_model):
    assert ring_model.most_similar([1], [14]) == ring_model.most_similar(["1"], ["14"])
    assert ring_model.similar(14, distinct=True) == ring_model.similar("14", distinct=True)
    assert ring_model.similarity(1, 2) > ring_model.similarity(1, 14)
    assert ring_model.doesnt_match([1, 2, 14]) == 14
    assert (ring_model.embed(PADDED_WALKS[:2]) == ring_model.embed(["3 0 7", "7 3"])).all()


def test_positional_topn_is_not_mistaken_for_an_id(ring_model):
    with pytest.raises(wordkin.WordkinError, match="topn=3"):
        ring_model.most_similar(14, 3)


def test_search_finds_sequence_with_id(ring_model, cli, tmp_path):
    model_path = tmp_path / "m.wordkin"
    ring_model.save(model_path)
    walks_path = write_file(tmp_path / "walks.csv", "1,2,3\n21,22\n13,14,15,16\n")
    assert cli("search", model_path, 14, walks_path, "--ids", "--json").json[0]["document"] == 2


def test_predict_without_mask_returns_next_id(ring_model):
    assert "15" in dict(ring_model.predict([12, 13, 14], 3))
    assert ring_model.predict(np.array([13, 14])) == ring_model.predict("13 14")
    assert ring_model.predict(PADDED_WALKS[:2]) == ring_model.predict(WALKS[:2])


@pytest.mark.filterwarnings("ignore:.*'99':wordkin.WordkinWarning")
def test_predict_skips_unknown_ids(ring_model):
    assert ring_model.predict([13, 99, 14, "___"]) == ring_model.predict("13 14")
    with pytest.raises(wordkin.WordkinError, match="knows no word"):
        ring_model.predict([99])


def test_predict_probabilities_match_formula(ring_model):
    context_rows = [ring_model.index[word] for word in ("13", "14", "16")]
    pair_scores = ring_model.weights.inputs @ ring_model.weights.outputs.T
    symmetric_scores = (pair_scores + pair_scores.T) / 2
    scores = np.average(symmetric_scores[context_rows], axis=0, weights=[1 / 4, 1, 1])
    odds = np.exp(scores) * ring_model.counts ** ring_model.settings["noise_power"]
    expected = dict(zip(ring_model.words, odds / odds.sum(), strict=True))
    assert dict(ring_model.predict("13 14 ___ 16", 30)) == pytest.approx(expected, rel=1e-3)


def test_underscores_in_id_are_not_a_mask():
    model = wordkin.load(RELEASED_MODEL_PATH)
    ids = [format_released_id(3), format_released_id(4)]
    assert model.predict(ids) == model.predict([ids])[0]


def test_released_model_loads():
    model = wordkin.load(RELEASED_MODEL_PATH)
    assert recovers_rings(model, format_released_id)
    assert format_released_id(3).lower() not in model


def test_predict_command_reads_released_model(cli):
    ids = [format_released_id(3), format_released_id(4)]
    entries = cli("predict", RELEASED_MODEL_PATH, *ids, "--json").json
    expected = wordkin.load(RELEASED_MODEL_PATH).predict([ids])[0]
    assert [(entry["word"], entry["score"]) for entry in entries] == expected


def test_predict_command_warns_about_unknown_id(cli):
    result = cli("predict", RELEASED_MODEL_PATH, format_released_id(3), "new", "___", allow_warnings=True)
    assert "Skipped 'new'" in result.stderr


def test_released_model_continues_training_with_new_id(cli, tmp_path):
    corpus_path = write_file(tmp_path / "more.csv", format_csv([[format_released_id(1), "NEW-1:a"]] * 5))
    cli("train", corpus_path, "--from", RELEASED_MODEL_PATH, "-o", tmp_path / "m.wordkin")
    continued_model = wordkin.load(tmp_path / "m.wordkin")
    assert set(continued_model.words) == {*wordkin.load(RELEASED_MODEL_PATH).words, "NEW-1:a"}
    assert continued_model.settings["tokenizer"] == "ids"
