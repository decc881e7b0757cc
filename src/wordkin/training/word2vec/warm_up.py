"""The minimal run with which a background process compiles the kernels of word2vec."""

from contextlib import AbstractContextManager

import numpy as np

from wordkin.corpus.encoded import EncodedText
from wordkin.corpus.token_ids import BOUNDARY_ID, TokenIdBuffer
from wordkin.training.callbacks import CallbackRunner
from wordkin.training.word2vec.background_compilation import compile_in_background
from wordkin.training.word2vec.settings import Word2VecSettings
from wordkin.training.word2vec.trainer import fit_parameters
from wordkin.training.word2vec.workers import replicate_and_train


def train_minimal_model() -> None:
    ids = TokenIdBuffer()
    ids.append(np.array([0, 1, BOUNDARY_ID]))
    text = EncodedText(["a", "b"], np.ones(2, np.int64), ids)
    settings = Word2VecSettings(
        seed=1, threads=1, dim=1, window=1, epochs=1, negative=1, sample=0, lr=0.1, subwords=False
    )
    fit_parameters(text, settings, skipgram=False, callback_runner=CallbackRunner())


def compile_for_shared_width() -> AbstractContextManager[None]:
    """Return a context in which a second process compiles for the row width of short runs, if nothing is cached."""
    return compile_in_background(replicate_and_train, train_minimal_model)
