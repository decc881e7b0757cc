import numpy as np
import pytest

import wordkin
from tests.helpers import TOPICS

pytestmark = pytest.mark.filterwarnings("ignore:Skipped 1 record:wordkin.WordkinWarning")


def test_semantic_scores_match_embed_across_batches(model, texts, monkeypatch):
    monkeypatch.setattr("wordkin.embeddings.bag_of_words._MAX_BATCH_TEXTS", 100)
    cosines = model.embed(texts) @ model.embed("a kettle")

    hits = model.search("a kettle", iter(texts), 20, semantic=True)
    assert [hit.score for hit in hits] == pytest.approx(np.sort(cosines)[::-1][:20], abs=2e-6)
    assert [hit.text for hit in hits] == [texts[hit.document] for hit in hits]
    assert {hit.document % len(TOPICS) for hit in hits} == {list(TOPICS).index("coffee")}

    all_hits = model.search("a kettle", texts, 0, semantic=True)
    assert [hit.score for hit in all_hits] == pytest.approx(cosines, abs=2e-6)


def test_query_of_several_seed_words(model, records_file):
    assert {hit.document for hit in model.search(["mug", "voltage"], records_file, 3)} == {2, 3, 5}


def test_sentence_hit_has_the_cells_of_its_record(model, records_file):
    (hit,) = model.search("zoom", records_file, 1, sentences=True)
    assert hit.document == 0
    assert hit.text == "The lens is sharp."
    assert hit.cells == {"score": -2, "shop.name": "=cmd()"}


def test_token_list_is_one_sentence(model):
    (hit,) = model.search("mug", [["lens"], ["a", "kettle"]], 1, sentences=True)
    assert hit.text == "a kettle"


def test_unknown_semantic_query_is_an_error(cli, model_file, records_file):
    cli("search", model_file, "qqqq", records_file, "--semantic").assert_error("no word 'qqqq'")


def test_query_without_words_is_an_error(cli, model_file, records_file):
    cli("search", model_file, "?!", records_file).assert_error("has no words")


def test_semantic_search_without_known_words_is_an_error(cli, model_file, unknown_words_file):
    cli("search", model_file, "lens", unknown_words_file, "--semantic").assert_error("knows no word")


def test_semantic_search_warns_about_texts_without_a_vector(model):
    with pytest.warns(wordkin.WordkinWarning, match="1 of 2 texts have no known word"):
        hits = model.search("lens", ["qqq", "a lens"], 0, semantic=True)
    assert hits[0].score == 0


def test_term_that_the_model_lacks_is_found(model, texts):
    hits = model.search("XJ900", [*texts, "the xj900 is a very very good kettle", "my sony-xj900"])
    assert {hit.document for hit in hits} == {len(texts), len(texts) + 1}


def test_rare_term_outranks_the_topic_of_the_other_words(model, texts):
    assert model.search("xj900 lens", [*texts, "the xj900 is a kettle"])[0].document == len(texts)


@pytest.mark.parametrize(("query", "text"), [("mouse", "two mice"), ("printing", "it printed"), ("xboxes", "an Xbox")])
def test_inflection_is_found(model, query, text):
    assert [hit.text for hit in model.search(query, ["a lens", text, "a mug"])] == [text]


def test_frequent_short_word_is_no_stop_word():
    words = ["the", "of", "a", "and", "in", "to", "is", "flow", "wing", *(f"word{index}" for index in range(1000))]
    model = wordkin.Embeddings(words, np.eye(len(words), dtype=np.float32))
    assert {hit.document for hit in model.search("flow word7", ["word7", "flow", "wing"])} == {0, 1}


def test_german_inflection_is_found():
    words = "der die das und ist nicht ein eine ich sie er es zu mit auf von den dem haus".split()  # noqa: SIM905
    model = wordkin.Embeddings(words, np.eye(len(words)))
    assert [hit.document for hit in model.search("Haus", ["der Baum", "in den Häusern"])] == [1]


def test_rare_spelling_outranks_the_common_forms_of_its_term(model, texts):
    hits = model.search("zooming", [*texts, "zooming", "the zooming is a kettle" + " and a mug" * 20], 2)
    assert {hit.document for hit in hits} == {len(texts), len(texts) + 1}


def test_typo_that_no_text_has_is_corrected(model):
    with pytest.warns(wordkin.WordkinWarning, match="Searched for 'battery' instead"):
        assert model.search("batery", ["a lens", "a battery"])[0].document == 1


def test_query_of_stop_words_matches_them(model):
    assert model.search("very", ["a lens", "very lens"])[0].document == 1


def test_occurrence_outranks_a_related_word_and_unrelated_text_is_omitted(model):
    assert [hit.text for hit in model.search("lens", ["a zoom", "a mug", "a lens"])] == ["a lens", "a zoom"]


def test_query_that_nothing_matches_has_no_hits(cli, model_file, corpus_file):
    result = cli("search", model_file, "qqqq", corpus_file, "--json", allow_warnings=True)
    assert result.exit_status == 0
    assert result.json == []
    assert "No text matches" in result.stderr


def test_scores_range_from_0_to_1(model):
    assert [hit.score for hit in model.search("lens", ["a mug", "a lens", "?"], 0)] == [0, 1, 0]


@pytest.mark.parametrize("text_count", [1, 3])
def test_identical_texts_all_score_1(model, text_count):
    assert [hit.score for hit in model.search("lens", ["a lens"] * text_count)] == [1] * text_count


def test_texts_without_words_have_no_hits(model):
    assert model.search("lens", ["?", "!"]) == []


def test_sentences_of_markup_alone_have_no_hits(model):
    assert model.search("lens", ["<p></p>"], sentences=True) == []


def test_passage_is_the_sentence_with_the_most_query_terms(cli, model_file, tmp_path):
    path = tmp_path / "long.txt"
    path.write_text("The lens is a lens. " * 20 + "The tripods and the lens broke. The mug is fine.\n")
    (hit,) = cli("search", model_file, "lens tripod", path, "--json").json
    assert hit["passage"] == "The tripods and the lens broke."
    assert cli("search", model_file, "lens tripod", path).stdout.endswith("#0  The tripods and the lens broke.\n")


def test_passage_of_a_long_sentence_has_the_term(model):
    (hit,) = model.search("xj900", ["mug " * 500 + "xj900 " + "mug " * 500])
    assert "xj900" in hit.passage
    assert len(hit.passage) <= 300


def test_results_do_not_depend_on_pages_or_on_spooling(model, texts, monkeypatch):
    expected_hits = model.search("zoom kettle", texts, 0)
    monkeypatch.setattr("wordkin.embeddings.bag_of_words._MAX_BATCH_TEXTS", 100)
    monkeypatch.setattr("wordkin.analysis.search.storage._MAX_MEMORY_BYTES", 1)
    assert model.search("zoom kettle", texts, 0) == expected_hits
