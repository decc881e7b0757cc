"""Writing checkpoints, and resuming from them."""

import math
import random
import time

import pytest

import wordkin
from tests.helpers import requires_package
from tests.training.processes import start_command, wait_until_modified
from wordkin.training.checkpoints import CheckpointStore
from wordkin.training.epochs import LossSum
from wordkin.training.word2vec.workers import Workers


@pytest.fixture
def output(tmp_path):
    return tmp_path / "m.wordkin"


@pytest.fixture
def checkpoint_path(tmp_path):
    return tmp_path / "m.wordkin.checkpoint"


@pytest.fixture
def train_arguments(output):
    """The arguments of a run, except for the corpus."""
    return ["train", "-o", output, "--dim", 16]


@pytest.fixture
def interrupted_run(train_arguments, corpus_file, cli):
    """Interrupt a run after its first checkpoint."""
    save = CheckpointStore.save

    def save_and_interrupt(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(CheckpointStore, "save", save_and_interrupt)
        assert cli(*train_arguments, corpus_file, "--checkpoint-every", 1e-9).exit_status == 130


@pytest.fixture
def short_steps(monkeypatch):
    monkeypatch.setattr("wordkin.training.word2vec.schedule._SINGLE_PROCESS_STEP_LENGTH", 10_000)


@pytest.mark.parametrize(
    "options",
    [
        "--method blend --epochs 150",
        pytest.param(
            "--method neural --epochs 3 --batch-size 256 --device cpu --threads 1", marks=requires_package("torch")
        ),
    ],
)
def test_killed_run_resumes_bit_identically(options, corpus_file, cli, output, checkpoint_path, tmp_path):
    common_arguments = ["train", corpus_file, "--dim", 16, *options.split()]
    expected_path = tmp_path / "uninterrupted.wordkin"
    assert cli(*common_arguments, "-o", expected_path).exit_status == 0

    arguments = [*common_arguments, "-o", output, "--checkpoint-every", 0.001]
    for attempt in range(3):
        resume_flags = ["--resume"] if attempt else []
        process = start_command(*arguments, *resume_flags)
        wait_until_modified(checkpoint_path, process)
        time.sleep(random.Random(attempt).uniform(0.02, 0.1))
        process.kill()
        process.communicate()
    assert not output.exists()

    result = cli(*arguments, "--resume")
    assert "Resuming at" in result.stderr
    assert "Resuming at 0%" not in result.stderr
    assert output.read_bytes() == expected_path.read_bytes()
    assert set(tmp_path.iterdir()) == {output, expected_path}


def test_run_resumes_within_an_epoch(short_steps, interrupted_run, train_arguments, corpus_file, cli, output, tmp_path):
    assert cli(*train_arguments, corpus_file, "--resume").stderr.count("Epoch 1/") == 1
    expected_path = tmp_path / "uninterrupted.wordkin"
    wordkin.train(corpus_file, dim=16, output=expected_path)
    assert output.read_bytes() == expected_path.read_bytes()


def test_resume_requires_a_checkpoint(train_arguments, corpus_file, cli):
    cli(*train_arguments, corpus_file, "--resume").assert_error("no checkpoint")


@pytest.mark.usefixtures("interrupted_run")
def test_corrupt_checkpoint_is_reported_and_preserved(train_arguments, corpus_file, cli, checkpoint_path):
    content = bytearray(checkpoint_path.read_bytes())
    content[-1] ^= 0x40  # a bit of a float's exponent
    checkpoint_path.write_bytes(content)
    cli(*train_arguments, corpus_file, "--resume").assert_error("m.wordkin.checkpoint is damaged")
    assert checkpoint_path.read_bytes() == content


@pytest.mark.usefixtures("interrupted_run")
def test_divergence_preserves_the_checkpoint(train_arguments, corpus_file, cli, checkpoint_path, monkeypatch):
    content = checkpoint_path.read_bytes()
    monkeypatch.setattr(Workers, "train_rounds", lambda *_: LossSum(math.nan, 1))
    result = cli(*train_arguments, corpus_file, "--checkpoint-every", 1e-9, "--resume")
    result.assert_error("diverged", "delete")
    assert checkpoint_path.read_bytes() == content


def test_checkpoint_of_another_run_is_not_deleted(texts, output, checkpoint_path):
    def read_while_another_run_saves():
        checkpoint_path.write_text("another run")
        yield from texts[:99]

    wordkin.train(read_while_another_run_saves(), dim=16, output=output)
    assert checkpoint_path.read_text() == "another run"


@pytest.mark.usefixtures("interrupted_run")
def test_misuse_of_a_checkpoint_is_rejected(train_arguments, corpus_file, cli, checkpoint_path, tmp_path):
    content = checkpoint_path.read_bytes()
    reversed_corpus = tmp_path / "reversed.txt"
    reversed_corpus.write_text("\n".join(reversed(corpus_file.read_text().splitlines())))
    arguments = [*train_arguments, "--checkpoint-every", 1e-9]
    cli(*arguments, corpus_file).assert_error("--resume", "delete")
    cli(*arguments, corpus_file, "--resume", "--seed", 2).assert_error("--seed (it was 1)")
    cli(*arguments, reversed_corpus, "--resume").assert_error("the corpus")
    cli("info", checkpoint_path).assert_error("unfinished")
    assert checkpoint_path.read_bytes() == content
