"""A result that cannot be saved to its output is saved to a fallback directory."""

import errno
import os
import stat
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import pytest

import wordkin
from wordkin.common import files
from wordkin.common.outputs import PAGE_FILE_TYPE, write_or_rescue

pytestmark = pytest.mark.skipif(not psutil.LINUX, reason="the simulation requires Linux")
ignore_lowered_dimension = pytest.mark.filterwarnings("ignore:The dimension is lowered:wordkin.WordkinWarning")


class Directories(NamedTuple):
    """The fallback directories, in the order in which they are tried."""

    output: Path
    home: Path
    temp: Path


@pytest.fixture
def directories(tmp_path, monkeypatch):
    directories = Directories(*(tmp_path / name for name in Directories._fields))
    for directory in directories:
        directory.mkdir()
    monkeypatch.setenv("HOME", str(directories.home))
    monkeypatch.setattr(tempfile, "tempdir", str(directories.temp))
    return directories


def save_with_full_disks(output_path, full_directories):
    """Return the `SaveError` of a save that runs out of disk space in each of `full_directories`."""

    def write_result(path):
        with files.write_atomically(path) as temp_path:
            temp_path.write_text("result")
            if set(path.parents) & set(full_directories):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.raises(wordkin.SaveError, match="Free some disk space") as error_info:
        write_or_rescue("result", write_result, output_path, ".wordkin")
    assert error_info.value.result == "result"
    for directory in full_directories:
        assert list(directory.iterdir()) == []
    return error_info.value


@pytest.mark.parametrize("full_count", [1, 2])
def test_result_is_saved_to_first_directory_with_space(full_count, directories):
    error = save_with_full_disks(directories.output / "m.vec", directories[:full_count])
    assert error.rescued.match(f"{directories[full_count]}/*/m.wordkin")
    assert str(error.rescued) in str(error)
    assert error.rescued.read_text() == "result"
    assert stat.S_IMODE(error.rescued.parent.stat().st_mode) == 0o700


def test_error_carries_result_if_all_disks_are_full(directories):
    error = save_with_full_disks(directories.output / "m.vec", directories)
    assert error.rescued is None
    assert "could not be saved to another directory" in str(error)


@pytest.fixture
def make_locking_corpus(windows_file_locking, texts):
    """A function that returns a corpus which opens a path after its last text, as another program might."""
    with ExitStack() as open_files:

        def iter_texts(path):
            yield from texts
            open_files.enter_context(path.open("w"))

        yield iter_texts


@ignore_lowered_dimension
def test_report_is_rescued_if_output_becomes_locked(make_locking_corpus, directories):
    path = directories.output / "report.html"
    with pytest.raises(wordkin.SaveError) as error_info:
        wordkin.report(make_locking_corpus(path), path, "lens", quotes=False)
    assert PAGE_FILE_TYPE.matches_file(error_info.value.rescued)


@ignore_lowered_dimension
def test_axis_result_is_rescued_if_output_becomes_locked(make_locking_corpus, directories):
    path = directories.output / "axis.csv"
    with pytest.raises(wordkin.SaveError, match="has it open") as error_info:
        wordkin.axis(make_locking_corpus(path), "camera:coffee", "lens,mug", resamples=5, output=path)
    error = error_info.value
    assert [position.word for position in error.result.positions] == ["lens", "mug"]
    assert error.rescued.parents[1] == directories.output
    assert "lens" in error.rescued.read_text()


def test_model_is_rescued_if_output_becomes_locked(make_locking_corpus, model, directories):
    path = directories.output / "m.vec"
    with pytest.raises(wordkin.SaveError, match="was saved to") as error_info:
        wordkin.train(make_locking_corpus(path), dim=16, threads=2, output=path)
    error = error_info.value
    rescued_model = wordkin.load(error.rescued)
    np.testing.assert_array_equal(error.result.vectors, model.vectors)
    np.testing.assert_array_equal(rescued_model.vectors, model.vectors)
    assert rescued_model.run == error.result.run


def test_command_rescues_model_if_output_directory_is_removed(corpus_file, model, directories, cli, monkeypatch):
    monkeypatch.setattr("wordkin.common.limits.check_disk_space", lambda *_: directories.output.rmdir())
    result = cli("train", corpus_file, "-o", directories.output / "m.wordkin", "--dim", 16)
    [rescue_path] = directories.home.glob("*/m.wordkin")
    result.assert_error("no directory", f"was saved to {rescue_path}")
    assert wordkin.load(rescue_path).words == model.words
