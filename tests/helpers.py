"""A synthetic corpus with known topics, and functions that run the command."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

SAMPLES_DIRECTORY = Path(__file__).parent / "samples"
MODELS_DIRECTORY = Path(__file__).parent / "models"
COMMAND = [sys.executable, "-m", "wordkin"]
TOPICS = {
    "camera": ["camera", "lens", "zoom", "shutter", "tripod", "flash"],
    "battery": ["battery", "charger", "cable", "plug", "voltage", "socket"],
    "coffee": ["coffee", "espresso", "grinder", "kettle", "mug", "roast"],
    "jacket": ["jacket", "sleeve", "pocket", "zipper", "collar", "hood"],
    "guitar": ["guitar", "fret", "chord", "pedal", "tuner", "melody"],
    "garden": ["garden", "shovel", "hose", "seed", "compost", "weed"],
}
_STOP_WORDS = ["the", "is", "a", "and", "very"]
_DOCUMENT_LENGTH = 12
_MAX_ERROR_LENGTH = 700


def requires_package(package):
    """Return a mark that skips a test if an optional package is not installed."""
    return pytest.mark.skipif(not find_spec(package), reason=f"requires {package}")


def generate_topic_texts(documents=3000, seed=0):
    """Return texts that each use one topic, so that a word's five nearest neighbors are the rest of its topic."""
    rng = np.random.default_rng(seed)
    topics = list(TOPICS.values())
    texts = []
    for index in range(documents):
        is_topic_word = rng.random(_DOCUMENT_LENGTH) < 0.7
        topic_words = rng.choice(topics[index % len(topics)], _DOCUMENT_LENGTH)
        stop_words = rng.choice(_STOP_WORDS, _DOCUMENT_LENGTH)
        texts.append(" ".join(np.where(is_topic_word, topic_words, stop_words)))
    return texts


def recovers_topics(model):
    """Return whether the five nearest neighbors of each topic's first word are the rest of that topic."""
    for first_word, *other_words in TOPICS.values():
        neighbors = {word for word, _ in model.most_similar(first_word, topn=5)}
        if neighbors != set(other_words):
            return False
    return True


class CommandResult(NamedTuple):
    exit_status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        assert self.exit_status == 0, self.stderr
        return json.loads(self.stdout)

    def assert_error(self, *expected_fragments):
        """Assert exit status 2, empty output, and one short message that contains each fragment."""
        assert (self.exit_status, self.stdout) == (2, ""), self
        assert "Traceback" not in self.stderr
        message = self.stderr.splitlines()[-1]
        assert message.startswith("error: "), self.stderr
        assert len(message) < _MAX_ERROR_LENGTH
        for fragment in expected_fragments:
            assert fragment in message


def run_process(*arguments, code=None, environment=None, **options):
    """Run the command, or the Python source `code`, in a subprocess."""
    program = [sys.executable, "-c", code] if code else COMMAND
    completed = subprocess.run(
        [*program, *map(str, arguments)],
        env=os.environ | (environment or {}),
        capture_output=True,
        timeout=240,
        **options,
    )
    return CommandResult(completed.returncode, completed.stdout.decode(), completed.stderr.decode())


def make_cli_script_without(module):
    """Return Python source that runs the command as if `module` were not installed."""
    return f"import sys; sys.modules[{module!r}] = None; from wordkin.cli import main; main()"
