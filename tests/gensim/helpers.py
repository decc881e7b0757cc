"""Inputs that the tests of the gensim API share."""

from pathlib import Path

from tests.helpers import generate_topic_texts
from wordkin.gensim import KeyedVectors

GENSIM_FILES_DIRECTORY = Path(__file__).parents[1] / "fixtures" / "gensim_files"
SENTENCES = [text.split() for text in generate_topic_texts(1500)]
SMALL_MODEL = {"vector_size": 16, "workers": 1, "sample": 0}


def continue_training(model, sentences=SENTENCES, *, epochs=1, **options):
    return model.train(sentences, total_examples=len(sentences), epochs=epochs, **options)


def make_small_vectors(keys="abc"):
    vectors = KeyedVectors(2)
    vectors.add_vectors(list(keys), [[1, 0], [1, 1], [0, 3]])
    return vectors
