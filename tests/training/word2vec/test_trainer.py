"""Whole runs of CBOW and skip-gram."""

import numpy as np
import pytest

import wordkin
from wordkin.training.word2vec import parameters, schedule
from wordkin.training.word2vec.workers import Workers


def test_vectors_depend_on_the_worker_count_but_not_on_the_cpu_count(texts, monkeypatch):
    def train_vectors(threads):
        return wordkin.train(texts, dim=16, epochs=2, threads=threads).vectors.tobytes()

    expected = train_vectors(5)
    for cpu_count in 1, 3:
        monkeypatch.setattr("wordkin.compute.thread_pool.get_cpu_count", lambda cpu_count=cpu_count: cpu_count)
        assert train_vectors(5) == expected
    assert train_vectors(4) != expected


@pytest.mark.parametrize("max_steps_per_call", [2, 3])
def test_vectors_do_not_depend_on_the_steps_per_call(max_steps_per_call, texts, monkeypatch):
    """So a checkpoint can be resumed at any step."""

    def train_vectors(step_count):
        monkeypatch.setattr(schedule, "_MAX_STEPS_PER_CALL", step_count)
        return wordkin.train(texts, "cbow", dim=16, epochs=2, threads=8).vectors.tobytes()

    monkeypatch.setattr(schedule, "_SINGLE_PROCESS_STEP_LENGTH", 5000)
    assert train_vectors(max_steps_per_call) == train_vectors(1)


def test_single_long_line_is_trained_in_full_by_all_workers(texts, tmp_path, monkeypatch):
    path = tmp_path / "line.txt"
    path.write_text(" ".join(texts))
    example_counts = []
    train_rounds = Workers.train_rounds

    def train_and_check_workers(workers, rounds):
        loss = train_rounds(workers, rounds)
        example_counts.append(loss.example_count)
        assert workers._state.used_masks.any(axis=1).all()
        return loss

    monkeypatch.setattr(Workers, "train_rounds", train_and_check_workers)
    wordkin.train(path, dim=16, epochs=1, sample=0, threads=4)
    assert sum(example_counts) >= 12 * len(texts) - 2


def test_repetitive_text_does_not_diverge(texts):
    spam = [" ".join([f"buy{index} now{index}"] * 300) for index in range(20)]
    model = wordkin.train(texts + spam, "cbow", dim=100, window=15, sample=0, epochs=10)
    assert model.losses[-1] < model.losses[0] < 8


@pytest.mark.parametrize("method", ["cbow", "skipgram"])
def test_subwords_put_a_misspelling_near_its_word(method, texts, tmp_path):
    path = tmp_path / "m.wordkin"
    wordkin.train(texts, method, dim=16, subwords=True, output=path)
    model = wordkin.load(path)
    assert "Camerra" not in model
    assert model.similarity("Camerra", "camera") > 0.9
    assert model.similarity("camerra", "battery") < 0.9
    assert model.embed("batery") @ model.embed("battery") > 0.9
    with pytest.raises(KeyError):
        model["xqxq"]

    ngrams = set()
    for word in model.words:
        marked_word = f"<{word}>"
        for length in range(3, 7):
            ngrams.update(marked_word[start : start + length] for start in range(len(marked_word) - length + 1))
    assert len(model.subwords.matrix) == len(ngrams)


def test_one_dimensional_vectors_are_nonzero():
    random_documents = np.random.default_rng(0).integers(300, size=(300, 20)).astype(str).tolist()
    assert wordkin.train(random_documents, "cbow", dim=1, epochs=2).vectors.all()


def test_inputs_times_outputs_score_cooccurrence(model):
    scores = model.inputs @ model.outputs.T
    lens, zoom, kettle = (model.index[word] for word in ("lens", "zoom", "kettle"))
    assert scores[lens, zoom] > scores[lens, kettle] + 1


def test_matrices_are_saved_and_read_only(model, model_file):
    np.testing.assert_array_equal(wordkin.load(model_file).outputs, model.outputs)
    assert not model.inputs.flags.writeable


def test_model_without_weights_has_no_matrices(model):
    with pytest.raises(wordkin.WordkinError, match="method='skipgram' has input and output"):
        _ = wordkin.Model(model.words, model.vectors).inputs


@pytest.mark.parametrize("power", [-0.5, 0, 1])
def test_noise_power_sets_the_distribution_and_is_inherited(power, corpus_file, cli, tmp_path, monkeypatch):
    recorded_weights = []
    build_alias_table = parameters.build_alias_table

    def record_and_build(weights):
        recorded_weights.append(weights)
        return build_alias_table(weights)

    monkeypatch.setattr(parameters, "build_alias_table", record_and_build)
    path = tmp_path / "m.wordkin"
    options = ["--method", "cbow", "--dim", 16, "--epochs", 1, f"--noise-power={power}"]
    assert cli("train", corpus_file, "-o", path, *options).exit_status == 0
    model = wordkin.load(path)
    np.testing.assert_allclose(recorded_weights[0], model.counts.astype(float) ** power)
    assert wordkin.train(corpus_file, start_from=model, epochs=1).settings["noise_power"] == power


@pytest.mark.parametrize("power", [-1, 1])
def test_predictions_are_not_biased_by_noise_power(power, texts):
    model = wordkin.train(texts, "cbow", dim=16, threads=1, sample=0, noise_power=power)
    probabilities = dict(model.predict("lens zoom ___ flash tripod", topn=len(model)))
    stop_word_probability = sum(probabilities[word] for word in ("the", "is", "a", "and", "very"))
    assert stop_word_probability == pytest.approx(0.3, abs=0.1)  # their fraction of the corpus


@pytest.mark.parametrize("method", ["cbow", "skipgram", "blend"])
@pytest.mark.parametrize(
    "documents", [[list("abcdef")] * 50, [list("abc") * 20] * 10], ids=["six words", "three words"]
)
def test_tiny_vocabulary_does_not_diverge_at_the_default_rate(documents, method):
    model = wordkin.train(documents, method, dim=16, epochs=1)
    assert model.losses[0] < (model.settings["negative"] + 1) * np.log(2)  # the loss of an untrained model
