"""Compressed files whose first bytes are not the usual signature."""

import struct
from compression import zstd

import pytest

from wordkin.common import files


@pytest.mark.parametrize("magic_number", [0x184D2A50, 0x184D2A5F])
def test_zstd_skippable_frames_are_skipped(magic_number, tmp_path):
    skippable_frame = struct.pack("<II", magic_number, 4) + b"size"
    path = tmp_path / "corpus"
    path.write_bytes(b"".join(skippable_frame + zstd.compress(text) for text in (b"one ", b"two")))
    with files.open_input(path) as stream:
        assert stream.read() == b"one two"
