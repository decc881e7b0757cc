"""The file format of a search index. Files of every released version must remain readable.

The arrays are "metadata", the model under "model.", the `TermTable` under "terms.", and the numbered pages under
"records.", "documents." and "sentences.".
"""

from pathlib import Path

from wordkin.analysis.search.collection import TextCollection
from wordkin.analysis.search.engine import SearchEngine
from wordkin.analysis.search.storage import JsonPages, decode_json_values, encode_json_page, flatten_pages, select_pages
from wordkin.analysis.search.terms import TermTable
from wordkin.common import files
from wordkin.common.errors import WordkinError
from wordkin.common.options import TokenizerFunction
from wordkin.common.outputs import FileType
from wordkin.common.tensor_file import (
    SIGNATURE_PATTERN,
    add_key_prefix,
    map_file,
    read_tensors,
    select_key_prefix,
    write_tensors,
)
from wordkin.embeddings.formats.base import ReadRequest
from wordkin.embeddings.formats.native import decode_model, encode_model
from wordkin.training.trained_vectors import TrainedVectors

FORMAT_VERSION = 1

_COLLECTION_NAMES = {False: "documents", True: "sentences"}


def _detect_index(head: bytes, path: Path) -> bool:
    return bool(SIGNATURE_PATTERN.match(head)) and rb"\"kind\": \"index\"" in head


INDEX_FILE_TYPE = FileType("a search index", _detect_index)


def write_index(engine: SearchEngine, path: Path) -> None:
    """Write an index with its model, atomically."""
    model_arrays, model_header = encode_model(engine.table.model)
    # The model's header is in an array, because a file whose own header contains it is detected as a model.
    metadata = {"model": model_header, "record_count": engine.record_count, "file_names": engine.file_names}
    arrays = {
        "metadata": encode_json_page([metadata])["data"],
        **add_key_prefix(model_arrays, "model."),
        **add_key_prefix(engine.table.to_arrays(), "terms."),
        **flatten_pages(engine.records.pages, "records"),
    }
    for key, collection in engine.collections.items():
        arrays |= flatten_pages(collection.pages, _COLLECTION_NAMES[key])
    write_tensors(path, arrays, {"kind": "index", "version": FORMAT_VERSION})


def read_index(path: Path, tokenizer: TokenizerFunction | None, mmap: bool) -> SearchEngine:
    """Read an index, and verify its checksums. The parameters are those of `wordkin.load_index`."""
    request = ReadRequest(path)
    with files.open_input(path) as stream:
        head = stream.peek()
        if not _detect_index(head, path):
            raise WordkinError(f"{request.name} is not a search index. `wordkin index` creates one.")
        data = map_file(path) if mmap and files.is_uncompressed_file(path, head) else stream.read()
    arrays, header = read_tensors(data, request.name)
    if header["version"] > FORMAT_VERSION:
        cause = f"it has format version {header['version']}, but this wordkin reads only up to version {FORMAT_VERSION}"
        raise request.make_error(cause, "Upgrade wordkin.")

    (metadata,) = decode_json_values(arrays["metadata"])
    model = TrainedVectors.from_file(decode_model(select_key_prefix(arrays, "model."), metadata["model"], request))
    if tokenizer is not None:
        model.tokenizer = model.tokenizer.with_function(tokenizer)
    collections = {key: TextCollection(select_pages(arrays, name)) for key, name in _COLLECTION_NAMES.items()}
    return SearchEngine(
        table=TermTable(model, select_key_prefix(arrays, "terms.")),
        collections={key: collection for key, collection in collections.items() if collection.pages},
        records=JsonPages(select_pages(arrays, "records")),
        record_count=metadata["record_count"],
        file_names=metadata["file_names"],
    )
