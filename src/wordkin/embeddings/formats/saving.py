"""Writing vectors in any format."""

from collections.abc import Sequence
from pathlib import Path

from wordkin.common import files, outputs
from wordkin.common.errors import WordkinError, format_option
from wordkin.embeddings.formats import native
from wordkin.embeddings.formats.base import VectorFormat
from wordkin.embeddings.formats.registry import FormatName, get_output_format
from wordkin.embeddings.word_vectors import WordVectors
lazy from wordkin.embeddings.formats.model2vec_export import check_output_directory, write_model2vec


def _check_compact(path: Path, format_name: str, compact: bool) -> None:
    if compact and format_name != native.FORMAT.name:
        raise WordkinError(
            f"Only the wordkin format can be compact, but {path} would be written as {format_name}. "
            f"Use the suffix .wordkin, or omit {format_option('compact', True)}."
        )


def _select_format(path: Path, format_name: FormatName | None, compact: bool) -> VectorFormat:
    vector_format = get_output_format(path, format_name)
    _check_compact(path, vector_format.name, compact)
    return vector_format


def check_vector_output(
    path: Path,
    format_name: FormatName | None = None,
    inputs: Sequence[files.PathLike] = (),
    force: bool = False,
    compact: bool = False,
) -> None:
    """Before a long computation, apply `outputs.check_output` to each file that `write_vectors` would write."""
    if format_name == "model2vec":
        _check_compact(path, format_name, compact)
        check_output_directory(path, force)
        return
    vector_format = _select_format(path, format_name, compact)
    for output_file in vector_format.list_output_files(path):
        outputs.check_output(output_file.path, output_file.file_type, inputs, force)


def write_vectors(
    model: WordVectors, path: Path, format_name: FormatName | None = None, force: bool = False, compact: bool = False
) -> None:
    """Write `model` atomically. The parameters are those of `Embeddings.save`."""
    if format_name == "model2vec":
        _check_compact(path, format_name, compact)
        write_model2vec(model, path, force)
        return
    vector_format = _select_format(path, format_name, compact)
    for output_file in vector_format.list_output_files(path):
        outputs.check_overwrite(output_file.path, output_file.file_type, force=force)
    if compact:
        native.write_vectors(model, path, compact=True)
    else:
        assert vector_format.write  # `get_output_format` returns only writable formats
        vector_format.write(model, path)
