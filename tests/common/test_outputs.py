"""Without `force`, an output never overwrites an input or a file of another type."""

import io
import os
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy

import wordkin
from tests.helpers import SAMPLES_DIRECTORY, run_process
from tests.sample_corpus import CLEAN_PATH, RECORDS, write_file
from wordkin.common import files
from wordkin.common.outputs import IMAGE_FILE_TYPE, PAGE_FILE_TYPE


def build_npz(**arrays):
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


UNRELATED_FILES = {
    "thesis": b"PK\3\4 chapters",
    "notes.txt": b"Chapter 1\nChapter 2\n",
    "prices.txt": b"kettle 3.5\ntoaster 20.0\n",
    "visits.txt": b"12 2\n55 12 71 9\n4 5 6 7\n",
    "firmware.bin": bytes(range(256)),
    "figures.tsv": b"1\t2\n3\t4\n",
    "reviews.parquet": pd.DataFrame(RECORDS).to_parquet(),
    "arrays.npz": build_npz(x=np.ones(3)),
    "other.safetensors": safetensors.numpy.save({"x": np.ones(3)}),
}


@pytest.mark.parametrize("name", UNRELATED_FILES)
def test_file_of_another_type_requires_force(name, model, model_file, corpus_file, cli, tmp_path):
    path = write_file(tmp_path / name, UNRELATED_FILES[name])
    cli("convert", model_file, path).assert_error(name, "would be lost", "--force")
    result = cli("train", corpus_file, "-o", path)
    result.assert_error(name, "--force")
    assert "Read " not in result.stderr
    with pytest.raises(wordkin.WordkinError, match="force=True"):
        model.save(path)
    assert path.read_bytes() == UNRELATED_FILES[name]
    assert list(tmp_path.iterdir()) == [path]

    assert cli("convert", model_file, path, "--force").exit_status == 0
    assert wordkin.load(path).words == model.words


@pytest.mark.parametrize(
    "name", ["v", "v.txt", "v.vec.GZ", "v.bin", "v.glove", "v.npz", "v.parquet", "v.tsv", "v.tsv.xz"]
)
def test_empty_file_and_file_of_same_type_are_overwritten(name, model, tmp_path):
    path = tmp_path / name
    path.touch()
    wordkin.Embeddings(["a", "b"], np.eye(2)).save(path)
    model.save(path)
    model.save(path)
    assert wordkin.load(path).words == model.words


def test_unrelated_file_at_projector_labels_path_requires_force(model_file, cli, tmp_path):
    labels_path = write_file(tmp_path / "v.metadata.tsv", "my\nown\nlist\n")
    cli("convert", model_file, tmp_path / "v.tsv").assert_error("v.metadata.tsv", "--force")
    assert list(tmp_path.iterdir()) == [labels_path]
    assert labels_path.read_text() == "my\nown\nlist\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [("m.csv", b'"",a\n0,some text\n'), ("m.npz", build_npz(words=["a"], vectors=[[1]]))],
    ids=["csv", "npz"],
)
def test_matrix_overwrites_only_matrix(name, content, cli, tmp_path):
    path = write_file(tmp_path / name, content)
    cli("cooccur", CLEAN_PATH, "-o", path).assert_error("--force")
    with pytest.raises(wordkin.WordkinError, match="force=True"):
        wordkin.cooccurrence(CLEAN_PATH).save(path)
    assert path.read_bytes() == content
    assert cli("cooccur", CLEAN_PATH, "-o", path, "--force").exit_status == 0
    assert cli("cooccur", CLEAN_PATH, "-o", path).exit_status == 0


def test_input_of_same_type_requires_force(cli, tmp_path):
    content = (SAMPLES_DIRECTORY / "vectors/same/clean.vec").read_bytes()
    path = write_file(tmp_path / "a.vec", content)
    os.link(path, tmp_path / "link.vec")
    cli("convert", path, tmp_path / "link.vec").assert_error("also an input", "--force")
    with path.open("rb") as file:
        run_process("train", "-", "-o", path, stdin=file).assert_error("also an input")
    assert path.read_bytes() == content

    assert cli("convert", path, path, "--limit", 2, "--force").exit_status == 0
    assert len(wordkin.load(path)) == 2


def test_previous_output_in_corpus_directory_is_not_read(tmp_path):
    corpus_path = write_file(tmp_path / "a.txt", CLEAN_PATH.read_bytes())
    options = {"dim": 2, "tokenizer": "whitespace", "output": tmp_path / "v.vec"}
    first_model = wordkin.train(tmp_path, "svd", **options)
    second_model = wordkin.train(tmp_path, "svd", **options)
    assert first_model.words == second_model.words
    with pytest.raises(wordkin.WordkinError, match="also an input"):
        wordkin.train(tmp_path, output=corpus_path)


@pytest.mark.parametrize("command", ["train", "cooccur"])
def test_command_makes_one_trial_write(command, corpus_file, cli, tmp_path, monkeypatch):
    check_writable = Mock(wraps=files.check_writable)
    monkeypatch.setattr(files, "check_writable", check_writable)
    assert cli(command, corpus_file, "-o", tmp_path / "output.npz").exit_status == 0
    check_writable.assert_called_once_with(tmp_path / "output.npz")


def test_save_rejects_directory(model, tmp_path):
    with pytest.raises(wordkin.WordkinError, match="it is a directory"):
        model.save(tmp_path)


@pytest.mark.parametrize("name", ["a.png", "a.svg", "a.pdf"])
def test_plot_is_detected_as_image(name, model, tmp_path):
    model.plot(["camera"], tmp_path / name, topn=2)
    assert IMAGE_FILE_TYPE.matches_file(tmp_path / name)
    assert not PAGE_FILE_TYPE.matches_file(tmp_path / name)


def test_map_is_detected_as_page(model, tmp_path):
    model.explore(tmp_path / "a.html")
    assert PAGE_FILE_TYPE.matches_file(tmp_path / "a.html")


@pytest.mark.parametrize(
    ("name", "content"),
    [("thesis.pdf", b"%PDF-1.5\n%\xd0\xd4\xc5\xd8"), ("index.html", b"<!doctype html><title>My site</title><svg>")],
)
def test_user_document_is_neither_image_nor_page(name, content, tmp_path):
    path = write_file(tmp_path / name, content)
    assert not IMAGE_FILE_TYPE.matches_file(path)
    assert not PAGE_FILE_TYPE.matches_file(path)
