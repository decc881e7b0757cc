"""`load`: open a model, or a file of vectors in any format."""

from wordkin.common.files import PathLike
from wordkin.common.options import TokenizerFunction
from wordkin.model import Model
lazy from wordkin.embeddings.formats import load_vector_file
lazy from wordkin.embeddings.formats.streams import OpenFile


def load(
    path: PathLike | OpenFile,
    *,
    limit: int | None = None,
    encoding: str | None = None,
    tokenizer: TokenizerFunction | None = None,
    mmap: bool = False,
) -> Model:
    """Load a model, or a file of vectors. The format is detected from the content.

    Args:
        path: A path, or an open binary or text file, which is read from its current position and left open.
        limit: Keep only this many words, from the start of the file.
        encoding: The encoding of the words, if it is not Unicode.
        tokenizer: The custom function that the model was trained with, if any. A file never stores code.
        mmap: Memory-map a .wordkin file, so that processes share its memory. The file must then not change.

    Returns:
        The model. If the file holds only vectors, it answers queries but cannot `predict`.

    Raises:
        WordkinError: The file is missing, corrupt, or not in a supported format.
    """
    file = load_vector_file(path, limit=limit, encoding=encoding, mmap=mmap)
    model = Model.from_file(file)
    if tokenizer is not None:
        model.tokenizer = model.tokenizer.with_function(tokenizer)
    return model
