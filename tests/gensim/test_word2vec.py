import numpy as np
import pytest

import wordkin
from tests.gensim.helpers import SENTENCES, SMALL_MODEL, continue_training, make_small_vectors
from tests.helpers import recovers_topics
from wordkin.gensim import CallbackAny2Vec, FastText, KeyedVectors, Word2Vec


@pytest.mark.parametrize("model_class", [Word2Vec, FastText])
@pytest.mark.parametrize("sg", [0, 1])
def test_constructor_equals_build_vocab_then_train(model_class, sg):
    expected = model_class(iter(SENTENCES), sg=sg, **SMALL_MODEL)
    assert recovers_topics(expected.wv)

    model = model_class(sg=sg, **SMALL_MODEL)
    vectors = model.wv  # a reference that predates the vocabulary must stay valid
    model.build_vocab(SENTENCES)
    assert model.corpus_count == 1500
    assert model.corpus_total_words == 18_000
    assert continue_training(model, epochs=model.epochs) == (90_000, 90_000)
    assert vectors.vectors.tobytes() == expected.wv.vectors.tobytes()


def test_tokens_are_not_normalized():
    tokens = ["New York", "new york", "", "\n", "<b>"]
    model = Word2Vec([tokens], min_count=0, seed=None, **SMALL_MODEL)
    assert set(model.wv.key_to_index) == set(tokens)
    assert "NEW YORK" not in model.wv


def test_missing_integer_key_is_not_used_as_row_index(tmp_path):
    Word2Vec(np.array([[10, 20, 30, 1]] * 5), **SMALL_MODEL).save(tmp_path / "model")
    vectors = Word2Vec.load(tmp_path / "model").wv
    assert {key for key, _ in vectors.most_similar(1)} == {10, 20, 30}
    assert 2 not in vectors
    with pytest.raises(KeyError):
        vectors[2]
    assert make_small_vectors()[2].tolist() == [0, 3]


def test_vocabulary_update_keeps_rows_and_learns_new_word():
    model = Word2Vec(SENTENCES, **SMALL_MODEL)
    old_keys = list(model.wv.index_to_key)
    old_vectors = model.wv.vectors.copy()
    new_sentences = [[word.replace("tripod", "gimbal") for word in sentence] for sentence in SENTENCES]
    model.build_vocab(new_sentences, update=True)
    assert model.wv.index_to_key == [*old_keys, "gimbal"]
    np.testing.assert_array_equal(model.wv.vectors[:-1], old_vectors)

    continue_training(model, new_sentences, epochs=3)
    assert model.wv.most_similar_to_given("gimbal", ["kettle", "zoom", "hose"]) == "zoom"


def test_train_warns_only_if_no_words_cooccur():
    model = Word2Vec(SENTENCES, **SMALL_MODEL)
    continue_training(model, [["zoom", "never-seen", "lens"]])
    with pytest.warns(wordkin.WordkinWarning, match="nothing was learned"):
        continue_training(model, [["lens"], []])


def test_train_starts_from_assigned_vectors_and_keeps_locked_rows(tmp_path):
    pretrained = KeyedVectors(16)
    pretrained.add_vectors(["lens", "elsewhere"], np.eye(2, 16))
    pretrained.save_word2vec_format(tmp_path / "pretrained.bin", binary=True)
    model = Word2Vec(**SMALL_MODEL)
    model.build_vocab(SENTENCES)
    model.wv.intersect_word2vec_format(tmp_path / "pretrained.bin", binary=True)
    model.wv["zoom"] = np.full(16, 0.25)

    continue_training(model, start_alpha=1e-5, end_alpha=1e-5)
    np.testing.assert_array_equal(model.wv["lens"], pretrained["lens"])
    assert "elsewhere" not in model.wv
    assert 0 < np.abs(model.wv["zoom"] - 0.25).max() < 0.01


def test_constant_learning_rate_moves_weights_twice_as_far_as_linear_decay():
    def measure_output_norm(min_alpha):
        model = Word2Vec(alpha=1e-5, min_alpha=min_alpha, **SMALL_MODEL)
        model.build_vocab(SENTENCES)
        continue_training(model)
        return np.linalg.norm(model.syn1neg)

    assert measure_output_norm(1e-5) / measure_output_norm(0) == pytest.approx(2, rel=0.15)


@pytest.mark.parametrize(
    ("options", "expected_pair_count", "tolerance"), [({"shrink_windows": False}, 56, 0.03), ({}, 40, 0.05)]
)
def test_shrink_windows_sets_pair_count(options, expected_pair_count, tolerance):
    sentences = [list("abcdefgh")] * 200
    model = Word2Vec(sentences, sg=1, window=7, epochs=1, alpha=1e-7, min_alpha=0, **SMALL_MODEL, **options)
    loss_per_pair = 6 * np.log(2)  # one positive and five negative samples, with outputs that stay near zero
    pair_count = model.get_latest_training_loss() / loss_per_pair / len(sentences)
    assert pair_count == pytest.approx(expected_pair_count, rel=tolerance)


@pytest.mark.parametrize("window", [1001, 9_999_999])
def test_window_beyond_the_longest_sentence_covers_every_pair(window):
    sentences = [list("abcdefgh")] * 200
    model = Word2Vec(sentences, sg=1, window=window, negative=20, epochs=1, alpha=1e-7, min_alpha=0, **SMALL_MODEL)
    pair_count = model.get_latest_training_loss() / (21 * np.log(2)) / len(sentences)
    assert pair_count == pytest.approx(56, rel=0.03)
    assert model.window == window


def test_negative_one_workers_trains():
    assert recovers_topics(Word2Vec(SENTENCES, **SMALL_MODEL | {"workers": -1}).wv)


def test_vector_size_of_1536_is_accepted():
    model = Word2Vec(vector_size=1536)
    model.build_vocab(SENTENCES)
    assert model.wv["lens"].shape == (1536,)


def test_estimate_memory_equals_size_of_matrices():
    model = Word2Vec(**SMALL_MODEL)
    model.build_vocab(SENTENCES)
    report = model.estimate_memory()
    assert report["vectors"] == model.wv.vectors.nbytes
    assert report["total"] == report["vocab"] + model.wv.vectors.nbytes + model.syn1neg.nbytes


def test_sorting_the_keys_keeps_output_rows_with_their_words():
    model = Word2Vec(SENTENCES, epochs=1, **SMALL_MODEL)
    expected = model.predict_output_word(["lens"])
    model.wv.expandos["count"] = np.arange(len(model.wv))
    model.wv.sort_by_descending_frequency()
    assert dict(model.predict_output_word(["lens"])) == pytest.approx(dict(expected))


def test_callback_can_reset_the_loss_and_read_the_learning_rate():
    learning_rates = []

    class ResettingCallback(CallbackAny2Vec):
        def on_epoch_end(self, model):
            model.running_training_loss = 0.0  # a warning that nothing was learned would fail the test
            learning_rates.append(model.min_alpha_yet_reached)

    Word2Vec(SENTENCES, epochs=2, alpha=0.03, min_alpha=0.01, callbacks=[ResettingCallback()], **SMALL_MODEL)
    assert learning_rates == pytest.approx([0.02, 0.01])


class RecordingCallback(CallbackAny2Vec):
    def __init__(self):
        self.events = []
        self.losses = []
        self.lens_vectors = []

    def on_train_begin(self, model):
        self.events.append("train_begin")

    def on_epoch_begin(self, model):
        self.events.append("epoch_begin")

    def on_epoch_end(self, model):
        self.events.append("epoch_end")
        self.losses.append(model.get_latest_training_loss())
        self.lens_vectors.append(model.wv["lens"])

    def on_train_end(self, model):
        self.events.append("train_end")


def test_callbacks_see_current_state_and_do_not_change_result():
    callback = RecordingCallback()
    model = Word2Vec(SENTENCES, epochs=3, compute_loss=True, callbacks=[callback], **SMALL_MODEL)
    assert callback.events == ["train_begin", *["epoch_begin", "epoch_end"] * 3, "train_end"]
    last_epoch_loss = callback.losses[2] - callback.losses[1]
    assert 0 < last_epoch_loss < callback.losses[0]
    assert (callback.lens_vectors[0] != callback.lens_vectors[2]).all()
    np.testing.assert_array_equal(callback.lens_vectors[2], model.wv["lens"])
    assert model.wv.vectors.tobytes() == Word2Vec(SENTENCES, epochs=3, **SMALL_MODEL).wv.vectors.tobytes()


def test_exception_in_callback_keeps_completed_epochs():
    class StoppingCallback(CallbackAny2Vec):
        def on_epoch_end(self, model):
            raise StopIteration

    model = Word2Vec(sg=1, **SMALL_MODEL)
    model.build_vocab(SENTENCES)
    with pytest.raises(StopIteration):
        continue_training(model, epochs=9, callbacks=[StoppingCallback()])
    assert recovers_topics(model.wv)


def test_callback_that_changes_alpha_is_rejected():
    class DecayCallback(CallbackAny2Vec):
        def on_epoch_end(self, model):
            model.alpha /= 2

    with pytest.raises(wordkin.WordkinError, match="once for each epoch"):
        Word2Vec(SENTENCES, epochs=2, callbacks=[DecayCallback()], **SMALL_MODEL)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Word2Vec(hs=1), "hs=1"),
        (lambda: Word2Vec(negative=0), "negative=0"),
        (lambda: Word2Vec(cbow_mean=0), "cbow_mean=0"),
        (lambda: Word2Vec(null_word=1), "null_word"),
        (lambda: Word2Vec(workers=0), "workers"),
        (lambda: Word2Vec(vector_size=5000), "vector_size cannot be"),
        (lambda: Word2Vec().score([]), "hierarchical softmax"),
        (lambda: Word2Vec([["once"]]), "vocabulary is empty"),
        (lambda: Word2Vec().build_vocab([["a"]], update=True), "no vocabulary to update"),
        (lambda: Word2Vec().load("model"), "on the class"),
    ],
)
def test_invalid_call_is_rejected(call, message):
    with pytest.raises(wordkin.WordkinError, match=message):
        call()


def test_path_is_rejected_as_sentences():
    with pytest.raises(TypeError, match="corpus_file"):
        Word2Vec("corpus.txt")
