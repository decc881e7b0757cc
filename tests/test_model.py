"""What a model keeps: its tokenizer, its training record and its checksums."""

import json
import multiprocessing
import operator
import pickle
import shutil
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import wordkin


def split_uppercase(text):
    return text.upper().split()


@pytest.fixture(scope="module")
def uppercase_model(texts):
    return wordkin.train(texts, dim=16, tokenizer=split_uppercase)


@pytest.fixture(scope="module")
def uppercase_model_path(uppercase_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("uppercase") / "m.wordkin"
    uppercase_model.save(path)
    return path


def test_continued_training_keeps_custom_tokenizer(uppercase_model, texts):
    continued = wordkin.train(texts[:300], start_from=uppercase_model)
    assert set(continued.words) == set(uppercase_model.words)
    assert "CAMERA" in continued.words
    assert_array_equal(continued.embed("camera"), continued.embed([["CAMERA"]])[0])


def test_loaded_model_rejects_raw_text_without_its_tokenizer(uppercase_model_path, texts, corpus_file, cli, tmp_path):
    loaded = wordkin.load(uppercase_model_path)
    continued = wordkin.train([["CAMERA", "LENS"]] * 9, start_from=loaded, sample=0)
    for call in (
        lambda: loaded.embed("camera lens"),
        lambda: loaded.predict("camera ___"),
        lambda: wordkin.train(texts, start_from=loaded),
        lambda: continued.embed("camera lens"),
    ):
        with pytest.raises(wordkin.WordkinError, match=r"load\(path, tokenizer="):
            call()
    result = cli("train", corpus_file, "--from", uppercase_model_path, "-o", tmp_path / "new.wordkin")
    result.assert_error("load(path, tokenizer=")


def test_loaded_model_accepts_words_and_tokens_without_its_tokenizer(uppercase_model, uppercase_model_path):
    loaded = wordkin.load(uppercase_model_path)
    assert loaded.most_similar("CAMERA") == uppercase_model.most_similar("CAMERA")
    assert_array_equal(loaded.embed([["CAMERA", "LENS"]])[0], uppercase_model.embed("camera lens"))


def test_custom_tokenizer_can_be_passed_again(uppercase_model, uppercase_model_path, texts):
    loaded = wordkin.load(uppercase_model_path, tokenizer=split_uppercase)
    assert_array_equal(loaded.embed("camera lens"), uppercase_model.embed("camera lens"))
    continued = wordkin.train(texts[:300], start_from=uppercase_model_path, tokenizer=split_uppercase)
    assert set(continued.words) == set(uppercase_model.words)


def test_continued_training_on_token_lists_keeps_tokenizer(model, texts):
    continued = wordkin.train([text.split() for text in texts[:300]], start_from=model)
    assert continued.settings["tokenizer"] == "words"
    assert "Camera" in continued


def test_model_can_be_sent_to_another_process(uppercase_model, model_file):
    mapped_model = wordkin.load(model_file, mmap=True)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for model in uppercase_model, mapped_model:
            vector = pool.submit(operator.methodcaller("embed", "a lens"), model).result()
            assert_array_equal(vector, model.embed("a lens"))


def test_embeddings_pickle_after_a_query():
    embeddings = wordkin.Embeddings("ab", np.eye(2))
    assert "c" not in embeddings
    assert pickle.loads(pickle.dumps(embeddings)).most_similar("a") == [("b", 0)]


def test_loaded_model_is_independent_of_its_file(model, model_file, tmp_path):
    path = tmp_path / "m.wordkin"
    loaded = wordkin.load(shutil.copy(model_file, path))
    path.write_bytes(b"\x7f" * model_file.stat().st_size)  # overwrites the same inode, as `cp` does
    assert loaded.most_similar("lens") == model.most_similar("lens")
    assert loaded.predict("lens ___") == model.predict("lens ___")


def test_bit_flip_in_any_array_is_detected(model_file, corpus_file, cli, tmp_path):
    contents = model_file.read_bytes()
    data_start = 8 + int.from_bytes(contents[:8], "little")
    header = json.loads(contents[8:data_start])
    del header["__metadata__"]
    assert {"vectors", "counts", "trained.inputs"} < set(header)
    path = tmp_path / "m.wordkin"
    output = tmp_path / "out.wordkin"
    for entry in header.values():
        corrupted = bytearray(contents)
        corrupted[data_start + entry["data_offsets"][0]] ^= 1
        path.write_bytes(corrupted)
        for mmap in False, True:
            with pytest.raises(wordkin.WordkinError, match="checksum"):
                wordkin.load(path, mmap=mmap)
        for command in ["info", path], ["convert", path, output], ["train", corpus_file, "--from", path, "-o", output]:
            cli(*command).assert_error("checksum")
    assert not output.exists()


def test_record_has_version_and_file_names_but_no_directory(texts, tmp_path):
    directory = tmp_path / "a-clients-name"
    directory.mkdir()
    (directory / "may.txt").write_text("\n".join(texts[:1000]))
    (directory / "june.txt").write_text("\n".join(texts[1000:]))
    output = tmp_path / "m.wordkin"
    wordkin.train([directory / "may.txt", directory / "june.txt"], dim=16, epochs=1, output=output)
    info = wordkin.load(output).info()
    assert info["version"] == wordkin.__version__
    assert info["corpus"]["sources"] == ["may.txt", "june.txt"]
    assert b"a-clients-name" not in output.read_bytes()


def test_corpus_hash_depends_on_text_order_but_not_on_source(model, texts, corpus_file):
    swapped_texts = [texts[1], texts[0], *texts[2:]]
    assert wordkin.train(corpus_file, dim=16, epochs=1).run.corpus.sha256 == model.run.corpus.sha256
    assert wordkin.train(swapped_texts, dim=16, epochs=1).run.corpus.sha256 != model.run.corpus.sha256


def test_earlier_runs_are_recorded(model, texts, tmp_path):
    second = wordkin.train(texts[:200], start_from=model)
    third = wordkin.train(texts[:100], start_from=second, output=tmp_path / "m.wordkin")
    assert [run.corpus.words for run in third.run.earlier] == [36_000, 2400]
    assert wordkin.load(tmp_path / "m.wordkin").run == third.run
