"""The command's output, its errors and its startup."""

import subprocess
import sys

import numpy as np
import pytest

import wordkin
from tests.helpers import SAMPLES_DIRECTORY, TOPICS, run_process


def test_similar_json_matches_library(model, model_file, cli):
    entries = cli("similar", model_file, "Camera", "-n", 5, "--json").json
    ranking = [(entry["word"], pytest.approx(entry["score"], abs=1e-6)) for entry in entries]
    assert ranking == model.most_similar("camera", topn=5)


def test_similar_json_is_keyed_by_word_for_several_words(model_file, cli):
    assert list(cli("similar", model_file, "camera", "mug", "--json").json) == ["camera", "mug"]


def test_similar_prints_one_neighbor_per_line(model_file, cli):
    lines = cli("similar", model_file, "camera", "-n", 5).stdout.splitlines()
    assert {line.split()[0] for line in lines} == set(TOPICS["camera"][1:])


def test_similar_estimates_a_typo_with_a_warning(model_file, cli):
    result = cli("similar", model_file, "camra", allow_warnings=True)
    assert "Did you mean 'camera'" in result.stderr
    assert result.stdout.split()[0] in TOPICS["camera"]


def test_similar_rejects_an_unknown_word(model_file, cli):
    cli("similar", model_file, "xqxq").assert_error("no word 'xqxq'")


def test_analogy(model_file, cli):
    entries = cli("analogy", model_file, "camera", "lens", "coffee", "--json").json
    assert entries[0]["word"] in TOPICS["coffee"]


def test_info(model, model_file, cli):
    assert cli("info", model_file, "--json").json == model.info()
    output = cli("info", model_file).stdout
    for expected in "words: 41", "method: blend", "collapsed: no", "loss: ":
        assert expected in output


def test_pipe_gets_utf8_in_ascii_locale():
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = run_process("similar", SAMPLES_DIRECTORY / "vectors/same/clean.vec", "lens", environment=ascii_locale)
    assert "café" in result.stdout


def test_control_characters_are_escaped(cli, tmp_path):
    wordkin.Embeddings(["a", "\x1b[2J[red]b"], np.ones((2, 2))).save(tmp_path / "m.wordkin")
    assert cli("similar", tmp_path / "m.wordkin", "a").stdout == "\\x1b[2J[red]b  1.000\n"


@pytest.mark.parametrize(
    "options",
    [
        "--window 0",
        "--dim 0",
        "--dim 4096",
        "--window 1000 --negative 1000 --method skipgram",
        "--threads -3",
        "--lr 0",
        "--lr nan",
        "--sample 2",
        "--epochs two",
        "--method lsa",
        "--bogus",
        "--subwords --method svd",
    ],
)
def test_invalid_option_is_named_in_the_error(options, corpus_file, cli, tmp_path):
    arguments = options.split()
    cli("train", corpus_file, "-o", tmp_path / "m.wordkin", *arguments).assert_error(arguments[0])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["train", "report"])
def test_invalid_output_is_rejected_before_reading(command, corpus_file, cli, tmp_path):
    original_bytes = corpus_file.read_bytes()
    message_by_output = {
        corpus_file: "also an input",
        tmp_path: "a directory",
        tmp_path / "no/m.wordkin": str(tmp_path / "no"),
    }
    for output, expected_message in message_by_output.items():
        result = cli(command, corpus_file, "-o", output)
        result.assert_error(expected_message)
        assert "Read " not in result.stderr
    assert corpus_file.read_bytes() == original_bytes


def test_help_and_queries_import_no_heavy_library(model_file):
    code = (
        "import sys; from wordkin.cli import run; assert run(sys.argv[1:]) == 0; "
        "assert not {'numba', 'torch', 'scipy', 'matplotlib', 'pyarrow'} & set(sys.modules)"
    )
    for arguments in ["--help"], ["train", "--help"], ["similar", model_file, "lens"]:
        result = run_process(*arguments, code=code)
        assert result.exit_status == 0, result.stderr


def test_help_describes_the_options(cli):
    output = " ".join(cli("train", "--help").stdout.replace("│", " ").split())
    assert "--min-count" in output
    assert "fewer times" in output


def test_commands_work_with_all_imports_lazy(corpus_file, tmp_path):
    commands = [
        ["train", corpus_file, "--dim", "16", "-o", "m.wordkin"],
        ["similar", "m.wordkin", "camera"],
        ["search", "m.wordkin", "camera", corpus_file],
        ["plot", "m.wordkin", "camera", "-o", "plot.png"],
    ]
    for arguments in commands:
        # An empty kernel cache would also exercise compilation, but takes several times as long.
        command = [sys.executable, "-X", "lazy_imports=all", "-m", "wordkin", *arguments]
        completed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert completed.returncode == 0, completed.stderr
