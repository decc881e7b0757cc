"""Training from a model2vec model. No test uses the network: the Hub client is mocked."""

import pickle
import shutil

import numpy as np
import pytest

import wordkin
from tests.fixtures.model2vec_source import DIM, build_static_model
from tests.helpers import MODELS_DIRECTORY, TOPICS, generate_topic_texts, make_cli_script_without, run_process
from tests.training.blend.helpers import get_neighbors

huggingface_hub = pytest.importorskip("huggingface_hub")
pytest.importorskip("model2vec")

COMMIT = "0123456789abcdef" * 2 + "01234567"
UNSEEN_TEXTS = ["The royalty", "king and disk", "queenty is very usb usbty"]


@pytest.fixture(scope="module")
def source_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("snapshots") / COMMIT
    build_static_model().save_pretrained(directory)
    return directory


@pytest.fixture(scope="module")
def joined_model(texts, source_directory):
    return wordkin.train(texts, start_from=source_directory)


@pytest.fixture
def mock_hub(monkeypatch):
    """A function that mocks the Hub client, and returns the list to which each download's options are appended."""

    def install_mock(directory, *, is_online=True):
        downloads = []

        def get_model_info(repository, revision, timeout):
            if not is_online:
                raise ConnectionError("Network is unreachable\nA second line")

        def download_snapshot(repository, **options):
            downloads.append({"repository": repository, **options})
            if directory is None:
                raise FileNotFoundError("not cached")
            return str(directory)

        monkeypatch.setattr(huggingface_hub, "model_info", get_model_info)
        monkeypatch.setattr(huggingface_hub, "snapshot_download", download_snapshot)
        return downloads

    return install_mock


def assert_embeds_like_source(model, min_cosine=0.999):
    cosines = (model.embed(UNSEEN_TEXTS) * build_static_model().encode(UNSEEN_TEXTS)).sum(axis=1)
    assert cosines.min() > min_cosine


def test_words_that_the_corpus_lacks_have_general_neighbors(joined_model):
    assert joined_model.dim == DIM
    assert get_neighbors(joined_model, "king", 3) == {"queen", "prince", "royal"}
    assert "##ty" not in joined_model.words


def test_corpus_moves_a_word_toward_its_own_sense(joined_model):
    flash, lens = build_static_model().encode(["flash", "lens"])
    assert joined_model.similarity("flash", "lens") > flash @ lens + 0.3
    assert get_neighbors(joined_model, "tripod", 3) < set(TOPICS["camera"])


def test_unseen_word_gets_the_vector_of_its_tokens(joined_model):
    with pytest.warns(wordkin.WordkinWarning):
        vector = joined_model["royalty"]
    np.testing.assert_allclose(vector, build_static_model().encode("royalty"), atol=1e-5)


def test_typo_gets_the_vector_of_its_word(joined_model):
    np.testing.assert_array_equal(joined_model.estimate_oov_vector("camerra"), joined_model["camera"])


def test_word_without_known_tokens_is_unknown(joined_model):
    with pytest.raises(wordkin.UnknownWordError):
        joined_model["xyzzy"]


def test_unseen_texts_are_embedded_like_the_source(joined_model):
    assert_embeds_like_source(joined_model)


@pytest.mark.parametrize(("compact", "limit"), [(False, None), (False, 10), (True, None), (True, 10)])
def test_saved_model_is_self_contained(joined_model, tmp_path, compact, limit):
    joined_model.save(tmp_path / "model.wordkin", compact=compact)
    loaded_model = wordkin.load(tmp_path / "model.wordkin", limit=limit)
    assert_embeds_like_source(loaded_model, 0.995)
    assert loaded_model.info()["pretrained"] == joined_model.info()["pretrained"]


def test_pickled_model_keeps_the_tokens(joined_model):
    assert_embeds_like_source(pickle.loads(pickle.dumps(joined_model)))


@pytest.mark.parametrize("compact", [False, True])
def test_continued_training_keeps_the_tokens(joined_model, tmp_path, compact):
    joined_model.save(tmp_path / "model.wordkin", compact=compact)
    new_texts = generate_topic_texts(300, seed=1) + ["princety lens"] * 5
    model = wordkin.train(new_texts, start_from=tmp_path / "model.wordkin")
    assert set(model.words) == {*joined_model.words, "princety"}
    assert model.similarity("princety", "king") > 0.5
    assert model.info()["pretrained"] == joined_model.info()["pretrained"]
    assert_embeds_like_source(model, 0.99)


def test_format_version_3_loads():
    model = wordkin.load(MODELS_DIRECTORY / "v3-pretrained.wordkin")
    assert model.info()["pretrained"]["source"] == "tiny"
    assert_embeds_like_source(model)


def test_directory_is_recorded_by_name_and_hash(joined_model):
    record = joined_model.info()["pretrained"]
    assert record["source"] == COMMIT
    assert record["revision"].startswith("sha256:")


@pytest.mark.parametrize("is_online", [True, False])
def test_hub_model_is_recorded_with_its_commit(cli, mock_hub, source_directory, corpus_file, tmp_path, is_online):
    downloads = mock_hub(source_directory, is_online=is_online)
    result = cli("train", corpus_file, "--from", "hf:owner/name@v1", "-o", tmp_path / "model.wordkin", "--json")
    assert result.json["pretrained"] == {"source": "hf:owner/name", "revision": COMMIT}
    assert {(download["repository"], download["revision"]) for download in downloads} == {("owner/name", "v1")}


def test_no_network_is_a_clear_error(cli, mock_hub, corpus_file, tmp_path):
    downloads = mock_hub(None, is_online=False)
    result = cli("train", corpus_file, "--from", "hf:owner/name", "-o", tmp_path / "model.wordkin")
    result.assert_error("hf:owner/name", "Network is unreachable", "network connection")
    assert [download["local_files_only"] for download in downloads] == [True]


def test_weights_of_another_model_type_are_not_downloaded(mock_hub, texts, tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "llama"}')
    downloads = mock_hub(tmp_path)
    with pytest.raises(wordkin.WordkinError, match="not a model2vec model"):
        wordkin.train(texts, start_from="hf:owner/name")
    assert "model.safetensors" not in str(downloads)


@pytest.mark.parametrize(("source", "message"), [("owner/name", "owner.name"), ("hf:name", "hf:OWNER/NAME")])
def test_nothing_is_downloaded_without_a_full_hub_name(mock_hub, texts, source, message):
    downloads = mock_hub(None)
    with pytest.raises(wordkin.WordkinError, match=message):
        wordkin.train(texts, start_from=source)
    assert downloads == []


@pytest.mark.parametrize("file_name", ["model.safetensors", "tokenizer.json"])
def test_damaged_directory_is_a_clear_error(source_directory, texts, tmp_path, file_name):
    directory = shutil.copytree(source_directory, tmp_path / "copy")
    (directory / file_name).write_text("{")
    with pytest.raises(wordkin.WordkinError, match="Cannot read the model2vec model copy"):
        wordkin.train(texts, start_from=directory)


def test_corpus_without_known_tokens_is_rejected(source_directory):
    with pytest.raises(wordkin.WordkinError, match="0 of the corpus's 3 words"):
        wordkin.train(["один два три"] * 20, start_from=source_directory)


def test_missing_extra_is_named(source_directory, corpus_file, tmp_path):
    arguments = "train", corpus_file, "--from", source_directory, "-o", tmp_path / "model.wordkin"
    run_process(*arguments, code=make_cli_script_without("model2vec")).assert_error("[pretrained]")


def test_small_corpus_mentions_the_option(cli, corpus_file, source_directory, tmp_path):
    arguments = "train", corpus_file, "-o", tmp_path / "model.wordkin", "--dim", DIM
    assert cli(*arguments).stderr.count("--from hf:") == 1
    assert "--from hf:" not in cli(*arguments, "--from", source_directory).stderr
