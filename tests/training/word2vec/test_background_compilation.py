import sys

import numpy as np
import pytest

import wordkin
from tests.helpers import run_process
from wordkin.compute.thread_pool import get_cpu_count
from wordkin.training.word2vec import background_compilation, parameters

LIST_COMPILED_KERNELS = """
import sys
from numba.core import event
import wordkin

with event.install_recorder("numba:compile") as recorder:
    wordkin.train(sys.argv[1], threads=2)
    wordkin.train(sys.argv[1], dim=100, epochs=1)
print(*{compilation.data["dispatcher"].__name__ for _, compilation in recorder.buffer})
"""


@pytest.mark.skipif(get_cpu_count() == 1, reason="a single CPU compiles in one process")
def test_training_kernel_is_compiled_in_the_background_and_serves_another_dim(corpus_file, tmp_path):
    result = run_process(corpus_file, code=LIST_COMPILED_KERNELS, environment={"NUMBA_CACHE_DIR": str(tmp_path)})
    assert "_look_up_chunks" in result.stdout.split(), result.stderr
    assert "replicate_and_train" not in result.stdout.split()


@pytest.mark.parametrize("executable", ["/missing/python", "/missing/frozen-application", None])
def test_training_succeeds_without_an_interpreter(executable, texts, monkeypatch):
    monkeypatch.setattr(background_compilation, "has_empty_cache", lambda _: True)
    monkeypatch.setattr(sys, "executable", executable)
    assert np.isfinite(wordkin.train(texts[:100], epochs=1, threads=2).vectors).all()


def test_padding_to_the_shared_width_does_not_change_the_result(texts, monkeypatch):
    padded = wordkin.train(texts[:200], "cbow", dim=10, epochs=2)
    monkeypatch.setattr(parameters, "_MAX_SHORT_RUN_EXAMPLES", 0)
    unpadded = wordkin.train(texts[:200], "cbow", dim=10, epochs=2)
    np.testing.assert_allclose(padded.weights.inputs, unpadded.weights.inputs, atol=1e-4)
