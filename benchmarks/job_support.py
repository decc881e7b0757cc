"""The timer, inputs and entry point that all job modules share.

A job is a function that runs in a process of its own: `python MODULE.py FUNCTION ARGUMENTS_AS_JSON`. The process prints
its metrics as JSON on its last line.

The peer interpreter also imports this module, so it must run on Python 3.12 and must not import wordkin.
"""

import json
import sys
import time
from contextlib import contextmanager
from itertools import islice

METRICS = {}

_CONTEXT_RADIUS = 6
_WARMUP_SEQUENCE_COUNT = 100


@contextmanager
def record_time(repeat_count=1):
    """Store the wall-clock and CPU time of the block in `METRICS`, divided by `repeat_count`."""
    wall_start = time.perf_counter()
    cpu_start = time.process_time()
    yield
    METRICS["seconds"] = (time.perf_counter() - wall_start) / repeat_count
    METRICS["cpu_seconds"] = (time.process_time() - cpu_start) / repeat_count


def iter_texts(path):
    """Yield the lines of a text file, or the `reviewText` of each record of a JSON Lines file."""
    is_json_lines = str(path).endswith(".jsonl")
    with open(path, encoding="utf-8") as file:
        for line in file:
            yield json.loads(line)["reviewText"] if is_json_lines else line


def split_texts(texts):
    return [text.split() for text in texts]


def read_contexts(path, count):
    """Return the left and right context of one masked position in each of the first `count` long enough texts."""
    span_length = 2 * _CONTEXT_RADIUS + 1
    documents = (tokens for tokens in map(str.split, iter_texts(path)) if len(tokens) >= span_length)
    return [
        (tokens[:_CONTEXT_RADIUS], tokens[_CONTEXT_RADIUS + 1 : span_length]) for tokens in islice(documents, count)
    ]


def time_word2vec_class(word2vec_class, sequences_path, options):
    """Time a gensim-style `Word2Vec` on lists of strings, after a warm-up call, and return its `KeyedVectors`."""
    sequences = split_texts(iter_texts(sequences_path))
    word2vec_class(sequences[:_WARMUP_SEQUENCE_COUNT], **options)
    with record_time():
        model = word2vec_class(sequences, **options)
    return model.wv


def run_requested_job(namespace):
    """Call the function of `namespace` that the command line names, and print the metrics."""
    _, name, arguments = sys.argv
    namespace[name](*json.loads(arguments))
    print(json.dumps(METRICS))
