from tests.helpers import SAMPLES_DIRECTORY


def test_curve_shows_model_losses(model):
    curve = model.plot_loss().axes[0].lines[0]
    assert curve.get_ydata().tolist() == model.losses


def test_default_title_describes_model(model):
    assert model.plot_loss().texts[0].get_text() == "Blend on 36,000 words of text"


def test_model_without_history_is_rejected(cli, tmp_path):
    vectors_path = SAMPLES_DIRECTORY / "vectors/odd-words.txt"
    cli("plot", vectors_path, "--loss", "-o", tmp_path / "plot.png").assert_error("no losses")
    assert not list(tmp_path.iterdir())
