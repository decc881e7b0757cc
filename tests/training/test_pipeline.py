"""The resolution of settings, and runs that fail or are interrupted."""

import signal

import numpy as np
import pytest

import wordkin
from tests.helpers import requires_package, run_process
from tests.training.processes import start_command
from wordkin.corpus import token_ids
from wordkin.training.defaults import get_runtime_settings
from wordkin.training.registry import METHODS

NEURAL = pytest.param("neural", marks=requires_package("torch"))
SMALL_RUN = {"dim": 16, "threads": 1, "epochs": 4}


def test_defaults_depend_on_corpus_size():
    runtime = get_runtime_settings({})
    small = METHODS["cbow"].get_default_settings({}, 100, runtime)
    large = METHODS["cbow"].get_default_settings({}, 10**9, runtime)
    assert small.epochs > large.epochs
    assert small.dim < large.dim
    assert small.sample == 0
    assert large.sample > 0


def test_options_override_defaults_and_unused_options_warn(cli, corpus_file, tmp_path):
    options = ["--dim", 10, "--sample", 0, "--hidden", 5, "--json"]
    result = cli("train", corpus_file, "-o", tmp_path / "m.wordkin", *options, allow_warnings=True)
    settings = result.json["settings"]
    assert settings["dim"] == 10
    assert settings["sample"] == 0
    assert f"--epochs {settings['epochs']}" in result.stderr
    assert "no use for --hidden" in result.stderr


def test_min_count_zero_keeps_every_word_and_seed_none_is_the_default(texts):
    corpus = [*texts, "the hapax"]
    model = wordkin.train(corpus, "cbow", min_count=0, seed=None, **SMALL_RUN)
    assert "hapax" in model.index
    assert "hapax" not in wordkin.vocabulary(corpus)
    assert model.vectors.tobytes() == wordkin.train(corpus, "cbow", min_count=1, **SMALL_RUN).vectors.tobytes()


@pytest.mark.parametrize("method", ["blend", "svd", NEURAL])
def test_spilling_token_ids_to_disk_does_not_change_vectors(method, texts, monkeypatch):
    options = {"dim": 16, "threads": 1}
    if method == "neural":
        options["device"] = "cpu"
    expected = wordkin.train(texts[:600], method, **options)
    monkeypatch.setattr(token_ids, "MAX_IN_MEMORY_BYTES", 100)
    np.testing.assert_array_equal(wordkin.train(texts[:600], method, **options).vectors, expected.vectors)


@pytest.fixture
def existing_output(model_file, tmp_path):
    """The path of an existing model. After the test, the model must be unchanged and the only file in its directory."""
    path = tmp_path / "m.wordkin"
    path.write_bytes(model_file.read_bytes())
    yield path
    assert path.read_bytes() == model_file.read_bytes()
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_signal_stops_the_run(signal_number, corpus_file, existing_output):
    arguments = ["train", corpus_file, "-o", existing_output, "--dim", 16, "--epochs", 100_000]
    process = start_command(*arguments, environment={"TMPDIR": str(existing_output.parent)})
    assert any("Epoch 1/" in line for line in process.stderr)
    process.send_signal(signal_number)
    assert process.wait(10) == 128 + signal_number
    assert "Traceback" not in process.stderr.read()


def test_exception_in_a_worker_thread_stops_the_run(texts, existing_output, monkeypatch):
    def fail_on_second_thread(queue, thread, *_):
        if thread == 1:
            raise ZeroDivisionError

    monkeypatch.setattr("wordkin.compute.thread_pool.get_cpu_count", lambda: 2)
    monkeypatch.setattr("wordkin.training.word2vec.workers.compile_for_any_width", lambda *_: fail_on_second_thread)
    with pytest.raises(ZeroDivisionError):
        wordkin.train(texts, output=existing_output, threads=2)


@pytest.mark.parametrize("options", [[], ["--checkpoint-every", 1e-9]])
def test_full_disk_is_reported(options, corpus_file, existing_output):
    resource = pytest.importorskip("resource")  # absent on Windows

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    result = run_process("train", corpus_file, "-o", existing_output, "--dim", 16, *options, preexec_fn=limit_file_size)
    result.assert_error("Cannot write", "intact")


@pytest.mark.parametrize("method", ["cbow", "skipgram"])
def test_divergence_writes_nothing(method, corpus_file, existing_output, cli):
    result = cli("train", corpus_file, "-o", existing_output, "--dim", 16, "--lr", 50, "--method", method)
    result.assert_error("diverged", "--lr")


@pytest.mark.parametrize("method", ["cbow", "svd", NEURAL])
def test_run_that_exceeds_memory_is_rejected(method, corpus_file, existing_output, cli, monkeypatch):
    monkeypatch.setattr("wordkin.common.limits.get_available_memory", lambda: 1000)
    cli("train", corpus_file, "-o", existing_output, "--method", method).assert_error("of memory", "--max-vocab")
