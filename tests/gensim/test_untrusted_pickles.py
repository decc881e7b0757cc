"""A pickle runs nothing, reads nothing outside its directory, and fails only with a `WordkinError`."""

import collections
import gzip
import io
import itertools
import pickle
import pickletools
import random
import shutil
import sys
import warnings
from contextlib import suppress

import numpy as np
import pytest

import wordkin
from tests.gensim.helpers import GENSIM_FILES_DIRECTORY
from wordkin.gensim import Doc2Vec, KeyedVectors, Phrases, Word2Vec

DIRECTORY = GENSIM_FILES_DIRECTORY / "4.4"
MARKER_CALLS = []
FUZZ_CASE_COUNT = 60  # for each file


def record_marker_call():
    MARKER_CALLS.append(True)


class MarkerCall:
    def __reduce__(self):
        return record_marker_call, ()


def encode_value(value):
    """Return the opcodes that push a value, without a header, a memo or STOP."""
    buffer = io.BytesIO()
    pickler = pickle.Pickler(buffer, 2)
    pickler.fast = True
    pickler.dump(value)
    return buffer.getvalue()[2:-1]


def set_attribute(file_name, name, value):
    """Return a fixture with a changed top-level attribute. A pickled object ends with its state, BUILD and STOP."""
    data = (DIRECTORY / file_name).read_bytes()
    return io.BytesIO(data[:-2] + encode_value(name) + encode_value(value) + pickle.SETITEM + data[-2:])


def test_marker_runs_when_it_is_really_unpickled():
    pickle.loads(pickle.dumps(MarkerCall()))
    assert MARKER_CALLS.pop()


@pytest.mark.parametrize("load", [wordkin.load, KeyedVectors.load, Word2Vec.load, Doc2Vec.load, Phrases.load])
def test_other_callable_is_rejected_by_name_and_not_run(load):
    model_data = (DIRECTORY / "word2vec.model").read_bytes()
    for file in (
        *(io.BytesIO(pickle.dumps(MarkerCall(), protocol)) for protocol in (2, 3, 4, 5)),
        set_attribute("word2vec.model", "comment", MarkerCall()),
        set_attribute("word2vec.model", "hashfxn", MarkerCall()),
        io.BytesIO(model_data[:-1] + encode_value(MarkerCall()) + pickle.POP + pickle.STOP),
    ):
        with pytest.raises(wordkin.WordkinError, match=r"names '[^']*untrusted_pickles\.record_"):
            load(file)
    assert not MARKER_CALLS


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("callbacks", [MarkerCall()]),
        ("callbacks", [collections.defaultdict(list, losses=[0.5])]),
        ("hashfxn", record_marker_call),
    ],
)
def test_callback_and_hash_function_are_ignored_and_not_run(name, value):
    assert len(Word2Vec.load(set_attribute("word2vec.model", name, value)).wv) == 10
    assert not MARKER_CALLS


def test_named_module_is_not_imported(tmp_path, monkeypatch):
    (tmp_path / "marker_module.py").write_text("def run(): pass")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(wordkin.WordkinError, match=r"marker_module\.run"):
        wordkin.load(io.BytesIO(b"\x80\2cmarker_module\nrun\n)R."))
    assert "marker_module" not in sys.modules


def test_side_file_names_are_not_taken_from_the_pickle(tmp_path):
    path = tmp_path / "inner" / "vectors.kv"
    (tmp_path / "inner" / "vectors.kv.x").mkdir(parents=True)
    (tmp_path / "outside.npy").write_text("reading this file would fail")
    path.write_bytes(set_attribute("vectors.kv", "__numpys", ["x/../../outside"]).getvalue())
    assert len(wordkin.load(path)) == 10


@pytest.mark.parametrize(
    "header",
    [
        {"descr": "<f4", "fortran_order": False, "shape": (10, 2**40)},
        {"descr": "|O", "fortran_order": False, "shape": (10, 2)},
    ],
)
def test_side_file_with_false_size_or_objects_is_rejected(header, tmp_path):
    shutil.copy(DIRECTORY / "word2vec-side.model", tmp_path / "model")
    with (tmp_path / "model.wv.vectors.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        file.write(pickle.dumps(MarkerCall()).ljust(160))
    with pytest.raises(wordkin.WordkinError, match="has 160 bytes of data"):
        wordkin.load(tmp_path / "model")
    assert not MARKER_CALLS


def test_decompression_beyond_the_limit_is_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr("wordkin.common.limits.MAX_DECOMPRESSED_SIZE", 1000)
    (tmp_path / "model.gz").write_bytes(gzip.compress(b"\x80\2" + b"N" * 1_000_000))
    with pytest.raises(wordkin.WordkinError, match="limit for a compressed"):
        wordkin.load(tmp_path / "model.gz")


def test_untrained_word_vectors_of_doc2vec_give_a_warning():
    with pytest.warns(wordkin.WordkinWarning, match="untrained"):
        wordkin.load(set_attribute("doc2vec.model", "sg", 1))


def mutate_pickle(data, operand_spans, generator):
    """Change a byte, truncate the data, or replace one operand with a value of any type and keep the syntax valid."""
    position = generator.randrange(3, len(data))
    match generator.randrange(8):
        case 0:
            return data[:position]
        case 1 | 2:
            return data[:position] + generator.randbytes(1) + data[position + 1 :]
    start, end = generator.choice(operand_spans)
    value = generator.choice([None, -1, 0, 2**40, 10**30, float("nan"), "", "lens", b"\xff", (), [], {}, [[1]], ("a",)])
    return data[:start] + encode_value(value) + data[end:]


def find_operand_spans(data):
    """Return the start and end of each opcode that only pushes one value."""
    opcodes = list(pickletools.genops(data))
    return [
        (start, end)
        for (opcode, _, start), (_, _, end) in itertools.pairwise(opcodes)
        if not opcode.stack_before and len(opcode.stack_after) == 1 and opcode.name != "MARK"
    ]


@pytest.mark.parametrize("version", ["3.8", "4.4"])
@pytest.mark.parametrize(
    ("file_name", "load"),
    [
        ("vectors.kv", wordkin.load),
        ("fasttext.kv", wordkin.load),
        ("word2vec.model", Word2Vec.load),
        ("fasttext.model", Word2Vec.load),
        ("doc2vec.model", Doc2Vec.load),
        ("phrases.model", Phrases.load),
        ("frozen-phrases.model", Phrases.load),
    ],
)
def test_mutated_file_loads_or_raises_wordkin_error(version, file_name, load):
    data = (GENSIM_FILES_DIRECTORY / version / file_name).read_bytes()
    operand_spans = find_operand_spans(data)
    generator = random.Random(1)
    loaded_count = 0
    for _ in range(FUZZ_CASE_COUNT):
        with warnings.catch_warnings(action="ignore", category=wordkin.WordkinWarning), suppress(wordkin.WordkinError):
            load(io.BytesIO(mutate_pickle(data, operand_spans, generator)))
            loaded_count += 1
    assert 0 < loaded_count < FUZZ_CASE_COUNT
