"""Jobs that do only the unavoidable part of an operation, for lower_bounds.py. See job_support.py.

PyArrow and Matplotlib are imported lazily, so their import is timed, as it is in wordkin's own calls.
"""

import json
import math
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
lazy import pyarrow as pa
lazy import pyarrow.parquet as pq
lazy from matplotlib.figure import Figure

import wordkin
from job_support import record_time, run_requested_job
from wordkin.compute.thread_pool import get_cpu_count

_WRITE_CHUNK_SIZE = 1 << 22  # bytes


def write_bytes_atomically(path):
    """Save a copy of a file in the fastest durable way that is known. On Linux, writeback starts after each chunk."""
    data = memoryview(Path(path).read_bytes())
    temp_path = "copy.tmp"
    with record_time():
        with open(temp_path, "wb", buffering=0) as file:
            for start in range(0, len(data), _WRITE_CHUNK_SIZE):
                file.write(data[start : start + _WRITE_CHUNK_SIZE])
                if sys.platform == "linux":
                    os.posix_fadvise(file.fileno(), start, _WRITE_CHUNK_SIZE, os.POSIX_FADV_DONTNEED)
            os.fsync(file.fileno())
        os.replace(temp_path, f"copy-{path}")


def read_bytes_and_index_words(path, vocab_size):
    """Read one chunk of the file on each core, with no checksum, and build a dictionary of the words."""
    words_json = json.dumps([f"word{index}" for index in range(vocab_size)])
    file_size = os.path.getsize(path)
    thread_count = get_cpu_count()
    chunk_size = math.ceil(file_size / thread_count)

    def read_chunk(offset):
        return np.fromfile(path, np.uint8, chunk_size, offset=offset)

    with record_time(), ThreadPoolExecutor(thread_count) as pool:
        # The results stay referenced, so that freeing them is not timed.
        _chunks = list(pool.map(read_chunk, range(0, file_size, chunk_size)))
        _index = dict(zip(json.loads(words_json), range(vocab_size), strict=True))


def encode_parquet(path):
    """Encode only the vectors, with no compression, no checksum and no output file."""
    vectors = wordkin.load(path).vectors
    with record_time():
        vector_type = pa.list_(pa.field("element", pa.float32(), nullable=False), vectors.shape[1])
        values = pa.Array.from_buffers(pa.float32(), vectors.size, [None, pa.py_buffer(vectors)])
        column = pa.FixedSizeListArray.from_arrays(values, type=vector_type)
        table = pa.Table.from_arrays([column], schema=pa.schema([pa.field("vector", vector_type, nullable=False)]))
        pq.write_table(
            table,
            pa.MockOutputStream(),
            row_group_size=4000,
            use_dictionary=False,
            compression="none",
            write_statistics=False,
        )


def decode_parquet(path):
    """Decode only the vectors, one row group at a time on each core, with no checksum, and discard them."""

    def decode_row_group(index):
        reader = pq.ParquetFile(path, metadata=metadata, memory_map=True, pre_buffer=False)
        return sum(map(len, reader.iter_batches(256, [index], ["vector"], use_threads=False)))

    with record_time(), ThreadPoolExecutor(get_cpu_count()) as pool:
        metadata = pq.read_metadata(path)
        list(pool.map(decode_row_group, range(metadata.num_row_groups)))


def multiply_matrix_by_vector(path, repeat_count):
    vectors = wordkin.load(path).vectors
    vectors @ vectors[1]  # pages the matrix in
    with record_time(repeat_count):
        for _ in range(repeat_count):
            vectors @ vectors[1]


def draw_labels(label_count):
    """Import Matplotlib, and save an image of the size of a plot that contains only labels."""
    points = np.random.default_rng(0).random((label_count, 2))
    with record_time():
        figure = Figure(figsize=(9, 7))
        for x, y in points:
            figure.text(x, y, "example")
        figure.savefig("labels.png", dpi=160)


if __name__ == "__main__":
    run_requested_job(globals())
