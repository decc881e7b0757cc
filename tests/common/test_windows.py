"""Writing under a simulation of Windows' file locking and permissions."""

import errno
import os
import stat
import threading
from unittest.mock import Mock

import psutil
import pytest

import wordkin
from wordkin.common import files

pytestmark = pytest.mark.skipif(not psutil.LINUX, reason="the simulation requires Linux")


@pytest.mark.usefixtures("windows_file_locking")
@pytest.mark.parametrize("name", ["m.wordkin", "m.vec.gz", "m.bin", "m.npz", "m.parquet", "m.tsv"])
def test_files_are_closed_before_they_are_replaced(name, model, cli, tmp_path):
    path = tmp_path / name
    model.save(path)
    assert cli("convert", path, path, "--limit", 5, "--force").exit_status == 0
    loaded = wordkin.load(path)
    loaded.save(path)
    assert wordkin.load(path).words == model.words[:5]


@pytest.mark.usefixtures("windows_file_locking")
def test_mapped_output_is_rejected_before_training(model, corpus_file, cli, tmp_path):
    path = tmp_path / "m.wordkin"
    model.save(path)
    mapped_model = wordkin.load(path, mmap=True)
    result = cli("train", corpus_file, "-o", path)
    result.assert_error("m.wordkin", "intact", "maps it")
    assert "Read " not in result.stderr
    assert list(tmp_path.iterdir()) == [path]
    del mapped_model
    model.save(path)


@pytest.mark.usefixtures("windows_file_locking")
@pytest.mark.parametrize("open_name", ["m.tsv", "m.metadata.tsv"])
def test_projector_files_are_unchanged_if_either_is_open(open_name, model, tmp_path):
    path = tmp_path / "m.tsv"
    model.save(path)
    with (tmp_path / open_name).open(), pytest.raises(wordkin.WordkinError, match=open_name):
        wordkin.Embeddings(["a"], [[1, 2]]).save(path)
    assert wordkin.load(path).words == model.words


@pytest.mark.usefixtures("windows_file_locking")
def test_replace_is_retried_until_file_is_closed(monkeypatch, tmp_path):
    monkeypatch.setattr(files, "_REPLACE_RETRY_DELAYS", (0.05,) * 1000)
    path = tmp_path / "a.txt"
    path.write_text("old")
    with files.write_atomically(path) as temp_path:
        temp_path.write_text("new")
        threading.Timer(0.3, path.open().close).start()
    assert path.read_text() == "new"


def test_unwritable_directory_is_rejected_before_training_despite_os_access(corpus_file, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", Mock(return_value=True))
    monkeypatch.setattr(os, "mkdir", Mock(side_effect=PermissionError(errno.EACCES, "Access is denied")))
    result = cli("train", corpus_file, "-o", tmp_path / "m.wordkin")
    result.assert_error("m.wordkin", "Access is denied")
    assert "Read " not in result.stderr


def test_temp_directory_is_private_without_mode_0o700(tmp_path, monkeypatch):
    """On Windows, the mode 0o700 gives a directory private permissions, which its files keep after they are moved."""
    mkdir = Mock(wraps=os.mkdir)
    monkeypatch.setattr(os, "mkdir", mkdir)
    with files.write_atomically(tmp_path / "a.txt") as temp_path:
        assert temp_path.parent.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO) == 0
    mkdir.assert_called_once()
    _, mode = mkdir.call_args.args
    assert mode != 0o700


@pytest.mark.usefixtures("windows_file_locking")
def test_training_continues_if_checkpoint_is_open(texts, model, tmp_path, monkeypatch):
    open_files = []
    replace = os.replace

    def replace_and_open_checkpoint(source, target):
        replace(source, target)
        if target.suffix == ".checkpoint":
            open_files.append(target.open())

    monkeypatch.setattr(os, "replace", replace_and_open_checkpoint)
    monkeypatch.setattr(files, "_REPLACE_RETRY_DELAYS", ())
    with pytest.warns(wordkin.WordkinWarning) as caught_warnings:
        wordkin.train(texts[:300], dim=16, epochs=2, output=tmp_path / "m.wordkin", checkpoint_every=1e-9)
    open_files.pop().close()
    messages = " ".join(str(warning.message) for warning in caught_warnings)
    assert "Training goes on" in messages
    assert "you may delete it" in messages
    assert set(wordkin.load(tmp_path / "m.wordkin").words) == set(model.words)
