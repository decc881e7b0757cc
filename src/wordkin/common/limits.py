"""Limits on the size of inputs, and checks of available memory and disk space.

Each limit is far above realistic use. docs/input.md lists them.
"""

import shutil
from contextlib import suppress
from pathlib import Path
lazy import ctypes

lazy import psutil

from wordkin.common.cgroups import get_remaining_memory
from wordkin.common.errors import WordkinError

MAX_WORD_LENGTH = 100_000  # characters
MAX_RECORD_LENGTH = 64_000_000  # characters in a record, or in a run of text without whitespace
MAX_DISTINCT_WORDS = 20_000_000  # before `min_count` is applied
MAX_TRAINED_DIM = 2_048  # kernels are unrolled over a row, and a wider one takes minutes to compile
MAX_LOADED_DIM = 100_000
# The product of `window` and `negative`. A chunk's negative samples are drawn in advance, and take 12 bytes each.
MAX_SKIPGRAM_NEGATIVES = 10_000
MAX_JSON_DEPTH = 1_000
MAX_ARCHIVE_DEPTH = 4

# A workbook, Parquet file or .npz may decompress to the larger of these two limits. Real ratios are 3 to 50.
MAX_DECOMPRESSED_SIZE = 300_000_000  # bytes
MAX_COMPRESSION_RATIO = 200
# Bytes of such a file, or of a zip archive, that are copied to a temporary file because it is compressed or piped.
MAX_SPOOLED_SIZE = 1_000_000_000

_M_ARENA_MAX = -8  # a parameter of `mallopt`, from malloc.h


def format_size(byte_count: float) -> str:
    """Return a size in MB or GB, with one decimal."""
    return f"{byte_count / 1e9:,.1f} GB" if byte_count >= 1e9 else f"{byte_count / 1e6:,.1f} MB"


def make_record_length_error(location: str) -> WordkinError:
    return WordkinError(
        f"{location}: a record is longer than the limit of {MAX_RECORD_LENGTH:,} characters. "
        "Save the file with one record per document, as JSON Lines, a single JSON array or CSV."
    )


def get_decompressed_size_limit(compressed_size: int) -> int:
    return max(MAX_DECOMPRESSED_SIZE, MAX_COMPRESSION_RATIO * compressed_size)


def make_decompressed_size_error(
    compressed_size: int, name: str, hint: str = "Save it as CSV or plain text, which can be streamed."
) -> WordkinError:
    limit = format_size(get_decompressed_size_limit(compressed_size))
    return WordkinError(
        f"{name} decompresses to more than {limit}, which is the limit for a file of {compressed_size:,} bytes. {hint}"
    )


def check_decompressed_size(decompressed_size: int, compressed_size: int, name: str) -> None:
    if decompressed_size > get_decompressed_size_limit(compressed_size):
        raise make_decompressed_size_error(compressed_size, name)


def get_available_memory() -> int:
    """Return the bytes that the process can still allocate, given the machine's memory and the cgroup's limit."""
    return int(min(psutil.virtual_memory().available, get_remaining_memory()))


def release_memory() -> None:
    """Return freed memory to the operating system. glibc would retain it, so the peaks of two stages would add up."""
    with suppress(OSError, AttributeError, TypeError):  # the C library is not glibc
        ctypes.CDLL(None).malloc_trim(0)


def use_single_malloc_arena() -> None:
    """Make all threads share glibc's main arena, because `release_memory` cannot shrink the others.

    This is permanent and applies to the whole process, so only the command calls it.
    """
    with suppress(OSError, AttributeError, TypeError):  # the C library is not glibc
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def check_memory(required_size: float, operation: str, hint: str) -> None:
    """Raise a `WordkinError` if fewer than `required_size` bytes of memory are available.

    Args:
        required_size: The estimated allocation in bytes.
        operation: What needs the memory, as the subject of a sentence.
        hint: A sentence that says how to reduce the allocation.
    """
    available_size = get_available_memory()
    if required_size > available_size:
        raise WordkinError(
            f"{operation} needs about {format_size(required_size)} of memory, "
            f"but only {format_size(available_size)} is available. {hint}"
        )


def check_disk_space(path: Path, required_size: float) -> None:
    """Raise a `WordkinError` if the disk of `path` has fewer than `required_size` bytes free."""
    free_size = shutil.disk_usage(path.resolve().parent).free
    if required_size > free_size:
        raise WordkinError(
            f"{path} will take about {format_size(required_size)}, but only {format_size(free_size)} is free. "
            "Free some disk space, or write to another disk."
        )
