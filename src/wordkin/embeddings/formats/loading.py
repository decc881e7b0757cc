"""Reading vectors in any format, from a path, a member of an archive, or an open file."""

import os
from dataclasses import replace
from io import BufferedReader
from pathlib import Path

from wordkin.common import files
from wordkin.common.errors import WordkinError, format_list, format_option, format_value
from wordkin.common.validation import check_number, validate_encoding
from wordkin.corpus.readers import archives
from wordkin.embeddings.formats import npz, parquet, streams, text
from wordkin.embeddings.formats.base import ReadRequest, VectorFile
from wordkin.embeddings.formats.registry import TEXT_FORMATS, detect_format

_PREVIEW_SIZE = 30  # bytes of an unrecognized file that the error message quotes


def _is_archive(head: bytes, path: Path) -> bool:
    return archives.is_archive(head, files.get_suffix(path)) and not npz.FORMAT.detect(head, path)


def is_vector_file(path: Path) -> bool:
    """Return whether a file is in one of the vector formats, or is an archive, which may contain such a file."""
    with files.open_input(path) as stream:
        head = stream.peek()
        return _is_archive(head, path) or detect_format(head, path) is not None


def _make_unrecognized_file_error(head: bytes, request: ReadRequest) -> WordkinError:
    preview = head[:_PREVIEW_SIZE].decode(errors="replace")
    cause = f"it starts with {format_value(preview)}" if head.strip() else "it is empty"
    return WordkinError(
        f"{request.name} contains no word vectors: {cause}. Pass a wordkin, gensim, word2vec, GloVe or fastText file; "
        "`wordkin train` creates one from text."
    )


def _read_stream(stream: BufferedReader, request: ReadRequest) -> VectorFile:
    head = stream.peek()
    vector_format = detect_format(head, request.path)
    if vector_format is None:
        raise _make_unrecognized_file_error(head, request)
    return vector_format.read(stream, request)


def _read_archive(stream: BufferedReader, archive_path: Path, request: ReadRequest) -> VectorFile:
    """Read the member that `request.path` names, or the only vector file if that is the path of the archive itself."""
    first_file = None
    candidate_names = []
    for name, member_stream in archives.iter_archive_members(stream, str(archive_path)):
        member_path = Path(name)
        if member_path == request.path:
            return _read_stream(member_stream, request)
        head = member_stream.peek()
        vector_format = detect_format(head, member_path)
        if vector_format is None:
            continue
        if vector_format is text.WORD2VEC_FORMAT and not text.GLOVE_FORMAT.file_type.detect(head, member_path):
            continue  # a text file that merely contains numbers, such as a README
        candidate_names.append(name.removeprefix(f"{archive_path}/"))
        if first_file is None and request.path == archive_path:  # the stream cannot return to this member later
            first_file = vector_format.read(member_stream, replace(request, path=member_path))

    if first_file is not None and len(candidate_names) == 1:
        return first_file
    if not candidate_names:
        raise WordkinError(f"{archive_path} contains no word vectors. Check the archive.")
    raise WordkinError(
        f"{archive_path} contains {format_list(candidate_names)}. "
        f"Specify one of them, as in {archive_path}/{candidate_names[0]}."
    )


def _read_path(request: ReadRequest) -> VectorFile:
    """Read a file. Its path may continue inside a zip or tar archive, as if that were a directory."""
    if request.path.is_dir() and (part_paths := parquet.find_part_files(request.path)):
        return parquet.read_part_files(part_paths, request)
    file_path = next(filter(Path.is_file, request.path.parents), request.path)
    with files.open_input(file_path) as stream:
        if _is_archive(stream.peek(), file_path):
            return _read_archive(stream, file_path, request)
        if file_path != request.path:
            raise WordkinError(
                f"Cannot read {request.path}: {file_path} is neither a directory nor an archive. Check the path."
            )
        return _read_stream(stream, request)


def _read_open_file(file: streams.OpenFile, request: ReadRequest) -> VectorFile:
    """Read a file that the caller opened. `request.path` is only a label."""
    if request.mmap:
        raise WordkinError(f"{format_option('mmap', True)} needs a path, not an open file. Pass the path instead.")
    is_text_mode = streams.is_text_mode(file)
    if is_text_mode and request.encoding:
        raise WordkinError(
            f"A file in text mode is already decoded. Pass {format_option('encoding')} to `open` instead."
        )
    with streams.open_byte_stream(file) as stream:
        head = stream.peek()
        if is_text_mode and detect_format(head, request.path) not in TEXT_FORMATS:
            raise request.make_error("it is open in text mode, but is not in a text format", streams.BINARY_MODE_HINT)
        if _is_archive(head, request.path):
            return _read_archive(stream, request.path, request)
        return _read_stream(stream, request)


def load_vector_file(
    path: files.PathLike | streams.OpenFile,
    *,
    limit: int | None = None,
    encoding: str | None = None,
    mmap: bool = False,
) -> VectorFile:
    """Read a path or an open file in any format. The parameters are those of `wordkin.load`."""
    if limit is not None:
        limit = check_number("limit", limit, int, 1)
    if encoding:
        encoding = validate_encoding(encoding)
    if isinstance(path, str | os.PathLike):  # tested first, because some path classes also have a `read` method
        return _read_path(ReadRequest(files.expand_path(path), limit, encoding, mmap))
    if isinstance(path, streams.OpenFile):
        return _read_open_file(path, ReadRequest(streams.get_stream_label(path), limit, encoding, mmap))
    raise WordkinError(f"Cannot load a {type(path).__name__}. Pass a path or an open file, such as an io.BytesIO.")
