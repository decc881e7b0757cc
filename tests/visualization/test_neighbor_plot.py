import itertools

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from scipy.spatial.distance import pdist

import wordkin
from tests.helpers import SAMPLES_DIRECTORY, TOPICS


def get_validated_label_boxes(figure):
    """Return the rendered box of each label by its text. Assert that none overlaps another or leaves the figure."""
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = {text.get_text(): text.get_window_extent(renderer) for text in figure.axes[0].texts}
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes.values(), 2))
    assert all(figure.bbox.contains(*box.p0) for box in boxes.values())
    assert all(figure.bbox.contains(*box.p1) for box in boxes.values())
    return boxes


def get_series(figure):
    """Return the scatter collection of each query word. The first collection of the axes is the leader lines."""
    return figure.axes[0].collections[1:]


def get_pixel_positions(figure, series):
    return figure.axes[0].transData.transform(series.get_offsets())


def get_center(box):
    return box.corners().mean(axis=0)


def get_title(figure):
    return figure.texts[0].get_text()


def make_unit_vectors(degrees):
    angles = np.radians(degrees)
    return np.column_stack([np.cos(angles), np.sin(angles)])


@pytest.mark.parametrize("projection", ["tsne", "pca"])
def test_labels_are_nearest_to_their_own_series(projection, model):
    with pytest.warns(wordkin.WordkinWarning, match="'zzz'"):
        figure = model.plot(["Camera", "zzz", "coffee", "guitar"], topn=5, projection=projection)
    query_words = ["camera", "coffee", "guitar"]
    boxes = get_validated_label_boxes(figure)
    colors = {tuple(series.get_facecolor()[0]) for series in get_series(figure)}
    assert [text.get_text() for text in figure.legends[0].texts] == query_words
    assert len(colors) == 3

    positions_by_series = [get_pixel_positions(figure, series) for series in get_series(figure)]
    for series_index, query_word in enumerate(query_words):
        for word in TOPICS[query_word]:
            label_center = get_center(boxes[word])
            distances = [np.linalg.norm(positions - label_center, axis=1).min() for positions in positions_by_series]
            assert np.argmin(distances) == series_index


def test_labels_in_dense_clusters_do_not_overlap():
    rng = np.random.default_rng(0)
    vectors = rng.standard_normal((8, 10)).repeat(30, axis=0) + 0.02 * rng.standard_normal((240, 10))
    embeddings = wordkin.Embeddings([f"longish-word-{index}" for index in range(240)], vectors)
    figure = embeddings.plot(embeddings.words[::30], topn=29, projection="pca")
    assert len(get_validated_label_boxes(figure)) == 240


@pytest.mark.parametrize("vocab_size", [1, 2, 3, 6])
def test_tiny_vocabulary_with_identical_vectors(vocab_size):
    embeddings = wordkin.Embeddings("abcdef"[:vocab_size], np.ones((vocab_size, 1)))
    assert len(get_validated_label_boxes(embeddings.plot("a"))) == vocab_size


@pytest.mark.parametrize(("extension", "signature"), [(".png", b"\x89PNG"), (".svg", b"<?xml"), (".pdf", b"%PDF")])
def test_seed_determines_file_contents(extension, signature, model_file, cli, tmp_path):
    output_path = tmp_path / f"plot{extension}"

    def render_plot(seed):
        assert cli("plot", model_file, "camera", "mug", "-o", output_path, "--seed", seed).exit_status == 0
        return output_path.read_bytes()

    contents = render_plot(seed=1)
    assert contents.startswith(signature)
    assert render_plot(seed=1) == contents
    assert render_plot(seed=2) != contents


def test_tex_and_html_in_words_are_plain_text(tmp_path):
    embeddings = wordkin.load(SAMPLES_DIRECTORY / "vectors/odd-words.txt")
    figure = embeddings.plot(["$5_$10", "</script><b>x"], tmp_path / "plot.svg")
    assert set(get_validated_label_boxes(figure)) == set(embeddings.words)
    assert "</script>" not in (tmp_path / "plot.svg").read_text()
    assert not any(text.get_parse_math() for text in [*figure.axes[0].texts, *figure.legends[0].texts])
    assert "&lt;/script&gt;" in embeddings._repr_html_()
    assert figure._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("word", "file_name", "expected_message"), [("mog", "plot.png", "no word 'mog'"), ("camera", "plot.doc", ".png")]
)
def test_invalid_word_or_extension_writes_nothing(word, file_name, expected_message, model_file, cli, tmp_path):
    cli("plot", model_file, word, "-o", tmp_path / file_name).assert_error(expected_message)
    assert not list(tmp_path.iterdir())


def test_default_title_describes_model(model):
    assert get_title(model.plot("camera")) == "Blend on 36,000 words of text"
    assert get_title(wordkin.Embeddings("abc", np.eye(3)).plot("a")) == "3 word vectors of 3 values"


def test_custom_title(model):
    assert get_title(model.plot("camera", title="Custom")) == "Custom"


def test_command_title_includes_file_name(model_file, cli, tmp_path):
    assert cli("plot", model_file, "camera", "-o", tmp_path / "plot.svg").exit_status == 0
    assert f"{model_file.name}: Blend on 36,000 words" in (tmp_path / "plot.svg").read_text()


@pytest.fixture
def compass_embeddings():
    """Two query words at a right angle. The second nearest neighbor of each is "shared"."""
    words = ["east", "north", "eastward", "shared", "northward"]
    return wordkin.Embeddings(words, make_unit_vectors([0, 90, -10, 40, 100]))


def test_shared_neighbor_has_ring_in_second_color(compass_embeddings):
    figure = compass_embeddings.plot(["east", "north"], topn=2, projection="pca")
    (ring,) = figure.axes[0].lines
    ring_center = figure.axes[0].transData.transform(ring.get_xydata()[0])
    boxes = get_validated_label_boxes(figure)
    nearest_label = min(boxes, key=lambda word: np.linalg.norm(get_center(boxes[word]) - ring_center))
    north_series = get_series(figure)[1]
    assert nearest_label == "shared"
    assert to_rgba(ring.get_color()) == tuple(north_series.get_facecolor()[0])
    assert "share" in figure.legends[1].texts[0].get_text()


def test_no_rings_without_shared_neighbors(compass_embeddings):
    figure = compass_embeddings.plot(["east", "north"], topn=1)
    assert not figure.axes[0].lines
    assert len(figure.legends) == 1


def test_both_axes_have_same_scale():
    vectors = make_unit_vectors([0, 20, 45, 60])
    figure = wordkin.Embeddings("abcd", vectors).plot(list("abcd"), topn=0, projection="pca")
    positions = [get_pixel_positions(figure, series)[0] for series in get_series(figure)]
    distance_ratios = pdist(positions) / pdist(vectors)
    assert distance_ratios == pytest.approx(distance_ratios[0], rel=1e-3)
