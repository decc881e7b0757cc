"""The command line with neural models, including without PyTorch or without the GPU that trained them."""

import pytest
lazy import torch

from tests.helpers import make_cli_script_without, requires_package, run_process

pytestmark = requires_package("torch")


@pytest.fixture
def model_path(neural_model, tmp_path):
    path = tmp_path / "neural.wordkin"
    neural_model.save(path)
    return path


def test_predict_command_matches_the_library(neural_model, model_path, cli):
    word, score = neural_model.predict("lens ___")[0]
    assert cli("predict", model_path, "lens ___", "--json", "-n", 1).json == [{"word": word, "score": score}]


def test_loss_plot_shows_holdout_accuracy(model_path, cli, tmp_path):
    assert cli("plot", model_path, "--loss", "-o", tmp_path / "loss.svg").exit_status == 0
    assert "top 5" in (tmp_path / "loss.svg").read_text()


def test_invalid_device_is_an_error(cli, corpus_file, tmp_path):
    result = cli("train", corpus_file, "-o", tmp_path / "model.wordkin", "--method", "neural", "--device", "abacus")
    result.assert_error("--device 'abacus'")


def test_divergence_is_an_error(cli, corpus_file, tmp_path):
    result = cli("train", corpus_file, "-o", tmp_path / "model.wordkin", "--method", "neural", "--lr", 50)
    result.assert_error("diverged", "--lr")


def test_without_pytorch_only_the_vectors_can_be_used(model_path, corpus_file):
    script = make_cli_script_without("torch")
    assert len(run_process("similar", model_path, "lens", "--json", code=script).json) == 10
    for arguments in (
        ["predict", model_path, "lens ___"],
        ["train", corpus_file, "-o", model_path, "--method", "neural"],
    ):
        run_process(*arguments, code=script).assert_error("pip install", "[torch]")


@pytest.mark.gpu
def test_model_trained_on_a_gpu_loads_on_a_cpu(neural_model, model_path):
    if not (torch.cuda.is_available() or torch.backends.mps.is_available()):
        pytest.skip("requires a GPU")
    assert neural_model.settings["device"] != "cpu"
    result = run_process("predict", model_path, "lens ___", environment={"CUDA_VISIBLE_DEVICES": ""})
    assert result.exit_status == 0
