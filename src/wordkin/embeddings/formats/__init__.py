"""File formats for word vectors, with one module per format.

A file is read according to its contents, and written according to its name.
"""

from wordkin.embeddings.formats.loading import is_vector_file, load_vector_file
from wordkin.embeddings.formats.registry import FORMATS, FormatName, get_output_format
from wordkin.embeddings.formats.saving import check_vector_output, write_vectors

__all__ = [
    "FORMATS",
    "FormatName",
    "check_vector_output",
    "get_output_format",
    "is_vector_file",
    "load_vector_file",
    "write_vectors",
]
