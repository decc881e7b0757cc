"""Exports, as the model2vec library loads them."""

import json

import numpy as np
import pytest

import wordkin
from tests.fixtures.model2vec_source import build_static_model
from wordkin.corpus.tokenization.tokenizer import Tokenizer

model2vec = pytest.importorskip("model2vec")

WORDS = ["the", "lens", "don't", "wi-fi", "3.5", "c++", "😀", "größe", "new", "york", "new_york"]


def build_embeddings(words, tokenizer):
    vectors = np.random.default_rng(0).standard_normal((len(words), 16)) + 1
    return wordkin.Embeddings(words, vectors, 10_000 // np.arange(1, len(words) + 1) ** 3 + 1, tokenizer=tokenizer)


def assert_export_matches(model, texts, directory):
    model.save(directory, "model2vec")
    exported_vectors = model2vec.StaticModel.from_pretrained(directory).encode(texts)
    np.testing.assert_allclose(exported_vectors, model.embed(texts), atol=1e-4)


def test_export_tokenizes_and_weights_like_embed(tmp_path):
    model = build_embeddings(WORDS, Tokenizer("words", phrases=(("new", "york"),)))
    texts = ["The LENS, unlisted!", "Don’t (Wi-Fi) 3.5 c++", "lens😀 Größe", "New York lens", "york, the <new> lens"]
    assert_export_matches(model, [*texts, "lens http://new.example/york"], tmp_path / "export")


def test_export_hashes_unknown_words(tmp_path):
    rng = np.random.default_rng(0)
    words = ["the", "camera", *dict.fromkeys("".join(rng.choice(list("abcemnor"), 7)) for _ in range(300))]
    model = wordkin.Embeddings(words, rng.standard_normal((len(words), 256)), estimates_oov=True)
    model.save(tmp_path / "export", "model2vec")
    exported_model = model2vec.StaticModel.from_pretrained(tmp_path / "export")
    unknown, same_unknown, camera = exported_model.encode(["cameranomb", "the cameranomb", "camera"])
    assert unknown @ same_unknown > 0.9
    assert abs(unknown @ camera) < 0.2


def test_export_keeps_case(tmp_path):
    model = build_embeddings(["apple", "Apple", "pie"], Tokenizer("words", keep_case=True))
    assert_export_matches(model, ["Apple pie", "apple pie"], tmp_path / "export")


def test_export_of_ids_splits_at_whitespace(tmp_path):
    model = build_embeddings(["A-1", "A", "b.2"], Tokenizer("ids", keep_case=True))
    assert_export_matches(model, ["A-1 b.2", "A A-2"], tmp_path / "export")


def test_export_matches_words_of_unspaced_scripts(tmp_path):
    model = build_embeddings(["电池", "相机", "的"], Tokenizer("words"))
    model.save(tmp_path / "export", "model2vec")
    exported_vector = model2vec.StaticModel.from_pretrained(tmp_path / "export").encode("相机的电池")
    np.testing.assert_allclose(exported_vector, model.embed([["相机", "的", "电池"]])[0], atol=1e-4)


def test_export_does_not_truncate_long_texts(tmp_path):
    model = build_embeddings(WORDS, Tokenizer("words"))
    assert_export_matches(model, ["unlisted " * 2000 + "lens"], tmp_path / "export")


def test_export_keeps_pretrained_tokens(texts, tmp_path):
    build_static_model().save_pretrained(tmp_path / "source")
    model = wordkin.train(texts[:600], start_from=tmp_path / "source")
    assert_export_matches(model, ["The tripod, royalty!", "flash king", "queenty xyzzy"], tmp_path / "export")


def test_convert_declares_the_sentence_transformers_modules(cli, model_file, tmp_path):
    for _ in range(2):  # an earlier export is replaced
        assert cli("convert", model_file, tmp_path / "export", "--format", "model2vec").exit_status == 0
    modules = json.loads((tmp_path / "export" / "modules.json").read_text())
    assert [module["type"].rpartition(".")[2] for module in modules] == ["StaticEmbedding", "Normalize"]


def test_other_directory_needs_force_and_keeps_its_files(cli, model_file, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    arguments = "convert", model_file, tmp_path, "--format", "model2vec"
    cli(*arguments).assert_error("--force")
    assert cli(*arguments, "--force").exit_status == 0
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_file_is_never_replaced(model, tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(wordkin.WordkinError, match="is a file"):
        model.save(tmp_path / "file", "model2vec", force=True)


def test_compact_export_is_rejected(model, tmp_path):
    with pytest.raises(wordkin.WordkinError, match="compact"):
        model.save(tmp_path / "export", "model2vec", compact=True)


def test_custom_tokenizer_is_rejected(tmp_path):
    with pytest.raises(wordkin.WordkinError, match="custom tokenizer"):
        build_embeddings(WORDS, Tokenizer("own", function=str.split)).save(tmp_path / "export", "model2vec")
