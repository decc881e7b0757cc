import collections
import pickle

import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as array_strategies

from wordkin.embeddings.formats.pickle_parser import PickleParser, decode_array

PROTOCOLS = st.integers(2, 5)
KEYS = st.text() | st.binary() | st.integers(-(2**63), 2**63) | st.tuples(st.binary(), st.text())
SCALARS = KEYS | st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False)
VALUES = st.recursive(
    SCALARS, lambda items: st.lists(items) | st.lists(items).map(tuple) | st.dictionaries(KEYS, items), max_leaves=10
)
NUMERIC_ARRAYS = array_strategies.arrays(
    st.sampled_from(["<f2", "<f4", ">f4", "<f8", "<i8", ">u4", "?"]),
    array_strategies.array_shapes(max_dims=2, min_side=0),
)


def parse(data, max_opcode_count=1_000_000):
    return PickleParser(data, max_opcode_count).parse()


@seed(1)
@settings(database=None, deadline=None, max_examples=50)
@given(VALUES, PROTOCOLS)
def test_plain_data_equals_unpickled_data(value, protocol):
    assert parse(pickle.dumps(value, protocol)) == value


@seed(2)
@settings(database=None, deadline=None, max_examples=50)
@given(NUMERIC_ARRAYS, st.sampled_from("CF"), PROTOCOLS)
def test_array_equals_unpickled_array(array, order, protocol):
    decoded = decode_array(parse(pickle.dumps(np.asarray(array, order=order), protocol)))
    np.testing.assert_array_equal(decoded, array, strict=True)


@pytest.mark.parametrize("protocol", [2, 4])
def test_numpy_scalars_sets_and_defaultdicts_become_plain_data(protocol):
    value = [np.str_("café"), np.int64(7), np.float32(0.5), frozenset("a"), {"b"}, collections.defaultdict(int, c=1)]
    assert parse(pickle.dumps(value, protocol)) == ["café", 7, 0.5, ["a"], ["b"], {"c": 1}]


@pytest.mark.parametrize("opcode", [pickle.BINBYTES8, pickle.BINUNICODE8, pickle.BYTEARRAY8])
def test_length_beyond_the_data_is_rejected(opcode):
    with pytest.raises(ValueError, match="only 1 remain"):
        parse(b"\x80\5" + opcode + (2**50).to_bytes(8, "little") + b".")


def test_large_memo_index_allocates_nothing():
    assert parse(b"\x80\2K\7r\xff\xff\xff\xff.") == 7


def test_deeply_nested_key_is_not_hashed():
    assert len(parse(b"\x80\2})" + pickle.TUPLE1 * 200_000 + b"Ns.")) == 1


def test_repeated_decoding_of_one_string_is_rejected():
    call = b"\x80\2c_codecs\nencode\nq\0X\xe8\3\0\0" + b"a" * 1000 + b"X\6\0\0\0latin1\x86q\1"
    with pytest.raises(ValueError, match="repeatedly"):
        parse(call + b"h\0h\1R" * 10 + b".")


def test_too_many_opcodes_are_rejected():
    with pytest.raises(ValueError, match="more than 10 opcodes"):
        parse(pickle.dumps(list(range(20))), max_opcode_count=10)


def test_array_shape_beyond_its_data_is_rejected():
    record = parse(pickle.dumps(np.zeros(3), 4))
    record.state = (1, (2**40, 2**40), *record.state[2:])
    with pytest.raises(ValueError, match="has 3 values"):
        decode_array(record)
