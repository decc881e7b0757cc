"""Dividing the files of a source among the ranks of a distributed run."""

import io
import os
from collections.abc import Buffer, Sequence
from pathlib import Path

from wordkin.common import files
from wordkin.common.errors import WordkinError
from wordkin.compute.process_group import ProcessGroup
from wordkin.corpus.readers.paths import SourceFile

_MAX_LOAD_RATIO = 1.2  # if assigning entire files is more unbalanced than this, the ranks split every file instead
_BOUNDARY_SEARCH_SIZE = 1 << 20  # bytes that are searched for a newline or a space at which to split a file


def assign_files(source_files: Sequence[SourceFile], process_group: ProcessGroup) -> tuple[Sequence[SourceFile], bool]:
    """Return the files that this rank opens, and whether the other ranks open the same files."""
    if process_group.size == 1:
        return source_files, False
    if not all(os.path.isfile(file.path) for file in source_files):
        raise WordkinError("Several ranks cannot share standard input or a pipe. Pass regular files.")

    # Assign the largest remaining file to the rank with the fewest bytes.
    bytes_per_rank = [0] * process_group.size
    local_files = set()
    sized_files = [(os.path.getsize(file.path), file) for file in source_files]
    for file_size, file in sorted(sized_files, reverse=True):
        rank = bytes_per_rank.index(min(bytes_per_rank))
        bytes_per_rank[rank] += file_size
        if rank == process_group.rank:
            local_files.add(file)
    if max(bytes_per_rank) > _MAX_LOAD_RATIO * min(bytes_per_rank):
        return source_files, True
    return [file for file in source_files if file in local_files], False


class _ByteRangeReader(io.RawIOBase):
    """A raw stream over the bytes of a file from offset `start` up to `end`."""

    def __init__(self, path: Path, start: int, end: int) -> None:
        self._file = io.FileIO(path)
        self._file.seek(start)
        self._remaining_size = end - start

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Buffer) -> int:
        byte_count = self._file.readinto(memoryview(buffer)[: self._remaining_size]) or 0
        self._remaining_size -= byte_count
        return byte_count

    def close(self) -> None:
        self._file.close()
        super().close()


def open_shard(path: Path, process_group: ProcessGroup) -> io.BufferedReader | None:
    """Open this rank's byte range of a UTF-8 file, or return None if the file has no whitespace to split at."""
    file_size = path.stat().st_size
    offsets = [0]
    with path.open("rb") as file:
        for rank in range(1, process_group.size):
            search_start = max(offsets[-1], file_size * rank // process_group.size)
            file.seek(search_start)
            data = file.read(_BOUNDARY_SEARCH_SIZE)
            separator_position = data.find(b"\n", 0, -1)  # ignore the newline that ends a single-line file
            if separator_position < 0:
                separator_position = data.find(b" ")
            if data and separator_position < 0:
                return None
            offsets.append(search_start + separator_position + 1)
    offsets.append(file_size)
    byte_range = _ByteRangeReader(path, offsets[process_group.rank], offsets[process_group.rank + 1])
    return io.BufferedReader(byte_range, files.SNIFF_SIZE)
