"""Temporary storage for text that is needed again after reading, because a stream cannot be read twice."""

import json
import tempfile
from array import array
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np

from wordkin.analysis.text_utils import get_document_text
from wordkin.corpus.readers.records import Document
from wordkin.embeddings.bag_of_words import batch_by_text_size

_MAX_MEMORY_BYTES = 1 << 24  # a larger store moves to a temporary file


class SpooledTextStore:
    """Strings with random access by index. All of them must be added before any is read.

    Use it as a context manager, which releases the temporary file.
    """

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_MAX_MEMORY_BYTES)  # noqa: SIM115 - closed by __exit__
        self._offsets = array("q", [0])  # text i spans the bytes from offsets[i] to offsets[i + 1]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def add_text(self, text: str) -> None:
        byte_count = self._file.write(text.encode(errors="surrogatepass"))
        self._offsets.append(self._offsets[-1] + byte_count)

    def add_lines(self, text: str) -> None:
        """Add each line, with its newline, as one text. The next call continues an unterminated last line."""
        data = text.encode(errors="surrogatepass")
        newline_positions = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        end_offsets = self._file.tell() + 1 + newline_positions
        self._file.write(data)
        self._offsets.frombytes(end_offsets.astype(np.int64).tobytes())

    def get_text_indices(self) -> range:
        return range(len(self._offsets) - 1)

    def get_text(self, index: int) -> str:
        start = self._offsets[index]
        stop = self._offsets[index + 1]
        self._file.seek(start)
        return self._file.read(stop - start).decode(errors="surrogatepass")


class SpooledDocumentStore(SpooledTextStore):
    """Documents with their cells, for repeated iteration. All of them must be added before the first iteration."""

    def __init__(self) -> None:
        super().__init__()
        self._columns: dict[str, Any] = {}  # used as an ordered set
        self._document_count = 0

    @property
    def column_names(self) -> list[str]:
        """The union of the documents' columns, in order of first appearance."""
        return list(self._columns)

    def extend(self, documents: Iterable[Document]) -> None:
        # Serializing short documents one at a time would take several times as long.
        for batch in batch_by_text_size(documents, get_document_text):
            for document in batch:
                self._columns.update(document.cells)
            self.add_text(json.dumps(batch, default=str))
            self._document_count += len(batch)

    def __len__(self) -> int:
        return self._document_count

    def __iter__(self) -> Iterator[Document]:
        for batch_index in self.get_text_indices():
            batch = json.loads(self.get_text(batch_index))
            yield from map(Document._make, batch)
