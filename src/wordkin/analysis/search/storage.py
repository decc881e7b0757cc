"""Pages, which are the unit in which an index stores arrays: in memory, in a mapped file or in a temporary file."""

import bisect
import datetime
import itertools
import json
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from wordkin.common.errors import translate_errors

type Page = Mapping[str, np.ndarray]
type PageStore = Callable[[Page], Page]  # `dict` keeps a page in memory, and `PageSpool.store_page` on disk

_MAX_MEMORY_BYTES = 1 << 25  # a larger spool moves to a temporary file

# A cell of one of these types is stored as {_TYPE_KEY: [name, text]}. A subclass precedes its base class.
_TYPE_KEY = "\0type"
_CELL_TYPES: dict[str, tuple[type, Callable[[str], Any]]] = {
    "datetime": (datetime.datetime, datetime.datetime.fromisoformat),
    "date": (datetime.date, datetime.date.fromisoformat),
    "time": (datetime.time, datetime.time.fromisoformat),
    "decimal": (Decimal, Decimal),
}


class PageSpool:
    """Stores pages in a temporary file. Unlike a memory map, reading leaves nothing resident in the process."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_MAX_MEMORY_BYTES)  # noqa: SIM115 - closed on collection
        self._size = 0
        weakref.finalize(self, self._file.close)

    def store_page(self, page: Page) -> Page:
        """Write `page`, and return a page that reads each array on access."""
        locations = {}
        problem = "Cannot store the texts in a temporary file"
        with translate_errors((OSError,), problem, "Free some space, or set TMPDIR to a larger disk."):
            self._file.seek(self._size)
            for key, array in page.items():
                locations[key] = self._size, array.shape, array.dtype
                self._size += self._file.write(array.tobytes())
            self._file.flush()
        return _SpooledPage(self, locations)

    def read_array(self, offset: int, shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
        array = np.empty(shape, dtype)
        self._file.seek(offset)
        self._file.readinto(array.data)
        return array


class _SpooledPage(Mapping[str, np.ndarray]):
    def __init__(self, spool: PageSpool, locations: Mapping[str, tuple[int, tuple[int, ...], np.dtype]]) -> None:
        self._spool = spool
        self._locations = locations

    def __getitem__(self, key: str) -> np.ndarray:
        return self._spool.read_array(*self._locations[key])

    def __iter__(self) -> Iterator[str]:
        return iter(self._locations)

    def __len__(self) -> int:
        return len(self._locations)


def flatten_pages(pages: Sequence[Page], prefix: str) -> dict[str, np.ndarray]:
    """Return the arrays of all `pages`, with keys such as "records.0.data"."""
    return {f"{prefix}.{number}.{key}": array for number, page in enumerate(pages) for key, array in page.items()}


def select_pages(arrays: Page, prefix: str) -> list[Page]:
    """Return the pages that `flatten_pages` stored under `prefix`."""
    pages: dict[int, dict[str, np.ndarray]] = {}
    for full_key, array in arrays.items():
        if full_key.startswith(f"{prefix}."):
            _, number, key = full_key.split(".")
            pages.setdefault(int(number), {})[key] = array
    return [pages[number] for number in range(len(pages))]


def _encode_cell(value: object) -> object:
    if isinstance(value, np.ndarray | np.number | np.bool):
        return value.tolist()
    for name, (cell_type, _) in _CELL_TYPES.items():
        if isinstance(value, cell_type):
            return {_TYPE_KEY: [name, str(value)]}
    return str(value)


def _decode_cell(value: dict[str, Any]) -> Any:
    if _TYPE_KEY not in value:
        return value
    name, text = value[_TYPE_KEY]
    return _CELL_TYPES[name][1](text)


_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_encode_cell)
_DECODER = json.JSONDecoder(object_hook=_decode_cell)


def encode_json_page(values: Iterable[object]) -> dict[str, np.ndarray]:
    """Return the arrays "data", in which a comma follows the JSON of each value, and the values' "offsets"."""
    items = [f"{_ENCODER.encode(value)},".encode(errors="surrogatepass") for value in values]
    offsets = np.cumsum([0, *map(len, items)], dtype=np.int64)
    return {"data": np.frombuffer(b"".join(items), np.uint8), "offsets": offsets}


def decode_json_values(data: np.ndarray) -> list[Any]:
    """Return the values in the "data" of `encode_json_page`, or in a slice of it between two offsets."""
    values: list[Any] = _DECODER.decode(f"[{data[:-1].tobytes().decode(errors='surrogatepass')}]")
    return values


class JsonPages:
    """A list of JSON values, of which each page has a consecutive part. The pages may have other arrays too.

    Attributes:
        starts: The index of the first value of each page, followed by the number of values.
    """

    def __init__(self, pages: Iterable[Page] = ()) -> None:
        self.pages = list(pages)
        self.starts = [0, *itertools.accumulate(len(page["offsets"]) - 1 for page in self.pages)]

    def __len__(self) -> int:
        return self.starts[-1]

    def __iter__(self) -> Iterator[Any]:
        for page in self.pages:
            yield from decode_json_values(page["data"])

    def find_page(self, index: int) -> tuple[Page, int]:
        """Return the page that has the value `index`, and the position of the value in it."""
        number = bisect.bisect_right(self.starts, index) - 1
        return self.pages[number], index - self.starts[number]

    def iter_values(self, indices: Iterable[int]) -> Iterator[Any]:
        """Yield the values at `indices`. A run of indices in one page reads that page once."""
        current_page = None
        for page, position in map(self.find_page, indices):
            if page is not current_page:
                current_page, data, offsets = page, page["data"], page["offsets"]
            yield decode_json_values(data[offsets[position] : offsets[position + 1]])[0]
