"""Atomic writes."""

import errno
import os

import pytest

import wordkin
from tests.helpers import run_process
from wordkin.common import files


@pytest.fixture
def path(tmp_path):
    existing_path = tmp_path / "a.txt"
    existing_path.write_text("old")
    return existing_path


def test_complete_file_is_synced_once_before_it_replaces_target(path, tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: calls.append((os.fstat(descriptor).st_size, path.read_text())))
    with files.write_atomically(path) as temp_path:
        temp_path.write_text("updated")
    assert calls == [(len("updated"), "old")]
    assert path.read_text() == "updated"
    assert list(tmp_path.iterdir()) == [path]


def test_failed_sync_leaves_target_intact(path, tmp_path, monkeypatch):
    def raise_io_error(descriptor):
        raise OSError(errno.EIO, os.strerror(errno.EIO))

    monkeypatch.setattr(os, "fsync", raise_io_error)
    with pytest.raises(wordkin.WordkinError, match="intact"), files.write_atomically(path) as temp_path:
        temp_path.write_text("updated")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_save_succeeds_during_interpreter_exit(tmp_path):
    code = "import atexit, sys, wordkin; atexit.register(wordkin.Embeddings('ab', [[1], [2]]).save, sys.argv[1])"
    assert run_process(tmp_path / "m.wordkin", code=code).stderr == ""
    assert wordkin.load(tmp_path / "m.wordkin").words == ["a", "b"]
