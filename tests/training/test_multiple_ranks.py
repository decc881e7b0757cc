"""Training on several ranks, all of which run on the loopback interface."""

import os
import signal
import socket
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

import wordkin
from tests.helpers import recovers_topics, requires_package, run_process
from tests.training.processes import start_command, wait_until_modified
from wordkin.common.options import CorpusConfig
from wordkin.corpus.readers.paths import resolve_source
from wordkin.corpus.readers.reader import SourceReader

LOOPBACK_ADDRESS = "127.0.0.1"


def find_free_port():
    with socket.create_server((LOOPBACK_ADDRESS, 0)) as server:
        return server.getsockname()[1]


def make_rank_environment(rank, port):
    """Return the variables that torchrun sets for one of two ranks."""
    return {"MASTER_ADDR": LOOPBACK_ADDRESS, "MASTER_PORT": str(port), "WORLD_SIZE": "2", "RANK": str(rank)}


@pytest.mark.parametrize("layout", ["one file", "one line", "files", "records", "iterable"])
def test_shards_partition_the_corpus(layout, texts, tmp_path, monkeypatch):
    monkeypatch.setattr("wordkin.corpus.readers.blocks.BLOCK_SIZE", 5000)
    files_by_layout = {
        "one file": {"a.txt": "\n".join(texts)},
        "one line": {"a.txt": " ".join(texts)},
        "files": {f"{index}.txt": "\n".join(texts[index::6]) for index in range(6)},
        "records": {"a.csv": "text\n" + "\n".join(texts)},
        "iterable": {},
    }
    for name, content in files_by_layout[layout].items():
        (tmp_path / name).write_text(content)
    source = texts if layout == "iterable" else resolve_source(tmp_path)

    shards = []
    for rank in range(3):
        blocks = SourceReader(CorpusConfig(), SimpleNamespace(rank=rank, size=3)).iter_blocks(source)
        shard_text = "".join(block.content if isinstance(block.content, str) else " " for block in blocks)
        shards.append(shard_text.split())
    assert sorted(word for shard in shards for word in shard) == sorted(" ".join(texts).split())
    assert min(map(len, shards)) > 9000


@requires_package("torch")
def test_torchrun_trains_one_model_with_global_counts(texts, tmp_path):
    # Each rank's half of the corpus has the phrase three times, and a phrase needs five occurrences.
    lines = ["hong kong"] * 3 + texts + ["hong kong"] * 3
    (tmp_path / "text.txt").write_text("\n".join(lines))
    address_options = f"--master-addr={LOOPBACK_ADDRESS} --master-port={find_free_port()}"
    launcher = f"-m torch.distributed.run --nproc-per-node=2 {address_options}"
    command = "-m wordkin train text.txt -o m.wordkin --dim 16 --phrases --epochs 8"
    completed = subprocess.run(
        [sys.executable, *launcher.split(), *command.split()],
        cwd=tmp_path,
        env=os.environ | {"MASTER_ADDR": LOOPBACK_ADDRESS},
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert completed.returncode == 0, completed.stderr
    assert completed.stderr.count("Saved") == 1, completed.stderr

    model = wordkin.load(tmp_path / "m.wordkin")
    counts = dict(zip(model.words, model.counts.tolist(), strict=True))
    assert counts["hong_kong"] == 6
    assert counts == wordkin.vocabulary(lines, phrases=True)
    assert recovers_topics(model)
    assert model.settings["ranks"] == 2
    single_process_model = wordkin.train(lines, dim=16, phrases=True, epochs=1)
    np.testing.assert_array_equal(model.weights.near, single_process_model.weights.near)


@requires_package("torch")
def test_library_ignores_rank_variables_unless_distributed(texts, model, corpus_file, cli, tmp_path, monkeypatch):
    monkeypatch.delenv("MASTER_ADDR", raising=False)
    default_threads = wordkin.train(texts[:50], "svd", dim=4).settings["threads"]
    monkeypatch.setenv("RANK", "1")
    monkeypatch.setenv("WORLD_SIZE", "4")
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "4")

    output = tmp_path / "single.wordkin"
    np.testing.assert_array_equal(wordkin.train(texts, dim=16, threads=2, output=output).vectors, model.vectors)
    assert output.exists()
    assert wordkin.train(texts[:50], "svd", dim=4).settings["threads"] == default_threads
    with pytest.raises(wordkin.WordkinError, match="cannot connect"):
        wordkin.train(texts, distributed=True)
    cli("train", corpus_file, "-o", tmp_path / "m.wordkin").assert_error("RANK and WORLD_SIZE", "torchrun")


@requires_package("torch")
def test_killed_rank_fails_the_run_and_resume_completes_it(corpus_file, tmp_path):
    def start_ranks(output, *options):
        arguments = ["train", corpus_file, "-o", output, "--dim", 16, "--epochs", 60, "--threads", 1, *options]
        port = find_free_port()
        return [start_command(*arguments, environment=make_rank_environment(rank, port)) for rank in range(2)]

    expected_path = tmp_path / "uninterrupted.wordkin"
    assert [process.wait(200) for process in start_ranks(expected_path)] == [0, 0]

    output = tmp_path / "m.wordkin"
    first_rank, second_rank = start_ranks(output, "--checkpoint-every", 0.001)
    wait_until_modified(tmp_path / "m.wordkin.checkpoint", first_rank)
    second_rank.kill()
    assert first_rank.wait(60) == 2
    assert "lost another rank" in first_rank.stderr.read()
    assert not output.exists()

    assert [process.wait(200) for process in start_ranks(output, "--resume")] == [0, 0]
    assert output.read_bytes() == expected_path.read_bytes()


@requires_package("torch")
def test_rank_can_be_terminated_during_rendezvous(corpus_file, tmp_path):
    environment = make_rank_environment(0, find_free_port())
    process = start_command("train", corpus_file, "-o", tmp_path / "m", environment=environment)
    while not psutil.Process(process.pid).net_connections():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.1)
    process.terminate()
    assert process.wait(30) == 128 + signal.SIGTERM
    assert "Traceback" not in process.stderr.read()


@requires_package("torch")
def test_rendezvous_times_out(corpus_file, tmp_path):
    code = """
from wordkin.cli import main
from wordkin.compute import process_group
process_group._RENDEZVOUS_TIMEOUT /= 300
main()
"""
    environment = make_rank_environment(0, find_free_port())
    result = run_process("train", corpus_file, "-o", tmp_path / "m", code=code, environment=environment)
    result.assert_error("within 2 seconds")


def test_method_without_distributed_support_is_rejected(corpus_file, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setenv("RANK", "0")
    cli("train", corpus_file, "-o", tmp_path / "m.wordkin", "--method", "svd").assert_error("several ranks", "cbow")
