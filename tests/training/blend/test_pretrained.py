import numpy as np
import pytest

import wordkin
from tests.helpers import TOPICS, generate_topic_texts, recovers_topics
from tests.training.blend.helpers import get_neighbors

DOMAIN_SHIFT_MESSAGE = "another kind"


@pytest.fixture(scope="module")
def pretrained():
    """Vectors with capitalized words and a common component, in which "flash" belongs to computers."""
    rng = np.random.default_rng(0)
    topics = [[word for word in words if word != "flash"] for words in TOPICS.values()]
    topics += [["flash", "disk", "usb", "drive", "memory"], ["King", "Queen", "Prince"]]
    words = [word.title() if word == "guitar" else word for topic in topics for word in topic]
    centroids = rng.standard_normal((len(topics), 24)).repeat([len(topic) for topic in topics], axis=0)
    return wordkin.Embeddings(words, 2 + centroids + 0.3 * rng.standard_normal(centroids.shape))


def generate_domain_texts(seed):
    """Return texts that lack "mug" and "coffee", and that contain "dslr", which the pretrained vectors lack."""
    return [
        text.replace("tripod", "dslr")
        for text in generate_topic_texts(6000, seed)
        if {"mug", "coffee"}.isdisjoint(text.split())
    ]


@pytest.mark.parametrize("suffix", ["vec", "bin", "glove", "wordkin"])
def test_training_starts_from_vectors_in_any_format(suffix, pretrained, cli, tmp_path):
    pretrained_path = tmp_path / f"pretrained.{suffix}"
    corpus_path = tmp_path / "corpus.txt"
    model_path = tmp_path / "model.wordkin"
    pretrained.save(pretrained_path)
    corpus_path.write_text("\n".join(generate_domain_texts(0)))
    arguments = "train", corpus_path, "--from", pretrained_path, "-o", model_path
    assert cli(*arguments).exit_status == 0

    model = wordkin.load(model_path)
    assert model.dim == 24
    assert set(pretrained.words) < set(model.words)
    assert (np.diff(model.counts) <= 0).all()

    assert get_neighbors(model, "King", 2) == {"Queen", "Prince"}
    assert "coffee" in get_neighbors(model, "mug", 5)
    assert get_neighbors(model, "dslr", 3) < set(TOPICS["camera"])
    assert "Guitar" in get_neighbors(model, "fret", 6)
    pretrained_margin = pretrained.similarity("flash", "lens") - pretrained.similarity("King", "lens")
    assert model.similarity("flash", "lens") > pretrained_margin + 0.3
    [(predicted_word, _)] = model.predict("lens zoom ___ King", 1)
    assert predicted_word in [*TOPICS["camera"], "dslr"]

    cli(*arguments, "--dim", 16).assert_error("--dim", "24")


def test_continued_training_keeps_the_pretrained_vectors(pretrained):
    first_model = wordkin.train(generate_domain_texts(0), start_from=pretrained)
    new_texts = generate_domain_texts(1)[:500] + ["King lens"] * 3
    second_model = wordkin.train(new_texts, start_from=first_model)
    assert set(second_model.words) == {*first_model.words, "king"}
    assert second_model.counts.sum() == first_model.counts.sum() + 6006
    assert get_neighbors(second_model, "Queen", 3) == {"King", "king", "Prince"}
    assert "coffee" in get_neighbors(second_model, "mug", 5)


def test_vectors_without_shared_words_are_rejected(texts):
    with pytest.raises(wordkin.WordkinError, match="0 of the corpus's 41 words"):
        wordkin.train(texts, start_from=wordkin.Embeddings(["ein", "zwei"], np.eye(2)))


def test_domain_shift_gives_a_word_its_new_sense(model, caplog):
    replacements = dict(zip(TOPICS["guitar"], ["flash", "disk", "usb", "drive", "memory", "laptop"], strict=True))
    # The other camera words remain. Without them, the two spaces would be aligned by "flash" alone.
    replacements |= {word: word[::-1] for word in ["flash", *TOPICS["jacket"], *TOPICS["garden"]]}
    documents = [[replacements.get(word, word) for word in text.split()] for text in generate_topic_texts(1500, seed=1)]
    caplog.set_level("INFO", "wordkin")
    merged_model = wordkin.train(documents, start_from=model)
    assert DOMAIN_SHIFT_MESSAGE in caplog.text
    assert merged_model.counts.sum() == 18_000
    assert merged_model.similarity("flash", "usb") > merged_model.similarity("flash", "lens")
    assert merged_model.similarity("usb", "lens") < 0.3
    assert get_neighbors(merged_model, "lens", 4) < set(TOPICS["camera"])


def test_same_domain_continues_training(model, caplog):
    caplog.set_level("INFO", "wordkin")
    assert recovers_topics(wordkin.train(generate_topic_texts(1500, seed=1), start_from=model))
    assert DOMAIN_SHIFT_MESSAGE not in caplog.text


@pytest.mark.parametrize("suffix", ["wordkin", "vec"])
def test_one_new_sentence_keeps_the_text_vectors(model, texts, tmp_path, suffix):
    start_path = tmp_path / f"start.{suffix}"
    model.save(start_path, compact=suffix == "wordkin")
    wordkin.train(["the lens is a very sharp zoom"], start_from=start_path, output=tmp_path / "first.wordkin")
    expected = wordkin.load(start_path)
    continued_model = wordkin.train(["the sharp lens"], start_from=tmp_path / "first.wordkin")
    for actual in wordkin.load(tmp_path / "first.wordkin"), continued_model:
        weights = actual.text_weighting.weights
        assert weights[actual.index["and"]] < weights[actual.index[expected.words[-1]]]
        assert weights[actual.index["lens"]] > 0.5 * weights[actual.index["mug"]]
        assert (actual.embed(texts[:50]) * expected.embed(texts[:50])).sum(axis=1).min() > 0.9
