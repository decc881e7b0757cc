import json

import pytest

import wordkin


@pytest.fixture(autouse=True)
def use_small_corpus(monkeypatch):
    monkeypatch.setattr("wordkin.cli.demo_corpus._PACKAGES", ["numpy"])  # a third of the full text


def test_demo_trains_plots_and_predicts(cli, tmp_path):
    result = cli("demo", "--out", tmp_path)
    assert result.exit_status == 0
    for name in "blend.png", "cbow.png", "svd.png":
        assert (tmp_path / name).stat().st_size > 10_000
    assert "number" in result.stdout.partition("Filling in")[2]
    neighbors = dict(wordkin.load(tmp_path / "blend.wordkin").most_similar("file"))
    assert neighbors.keys() & {"files", "filename"}


def test_demo_replaces_only_its_own_corpus(cli, tmp_path):
    arguments = ["demo", "--text-only", "--out", tmp_path]
    path = tmp_path / "docstrings.jsonl"
    path.write_text('{"text": "my own notes"}')
    cli(*arguments).assert_error("--force")
    assert path.read_text() == '{"text": "my own notes"}'
    assert cli(*arguments, "--force").exit_status == 0
    assert cli(*arguments).exit_status == 0
    assert {json.loads(line)["package"] for line in path.read_text().splitlines()} == {"stdlib", "numpy"}
    assert list(tmp_path.iterdir()) == [path]
