"""Progress messages on standard error."""

import os
import subprocess

import pytest

import wordkin
from tests.helpers import COMMAND, SAMPLES_DIRECTORY


@pytest.mark.parametrize("close_stderr", [False, True], ids=["broken-pipe", "closed"])
def test_training_succeeds_without_stderr(close_stderr, tmp_path):
    corpus_path = SAMPLES_DIRECTORY / "corpora/same/missing-and-null-text.jsonl"
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    result = subprocess.run(
        [*COMMAND, "train", corpus_path, "-o", "m.wordkin", "--method", "svd", "--dim", "2"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=write_descriptor,
        preexec_fn=(lambda: os.close(2)) if close_stderr else None,
    )
    os.close(write_descriptor)
    assert result.returncode == 0
    assert result.stdout == b""
    assert "camera" in wordkin.load(tmp_path / "m.wordkin")
