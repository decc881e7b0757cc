"""Convert GloVe's text format to word2vec's. `load_word2vec_format` opens either, so the step is optional."""

from wordkin.common.files import PathLike
from wordkin.gensim.keyedvectors import KeyedVectors


def glove2word2vec(glove_input_file: PathLike, word2vec_output_file: PathLike) -> tuple[int, int]:
    """Copy a file of vectors, and add the header of word2vec's text format.

    Args:
        glove_input_file: The file to read.
        word2vec_output_file: The file to write.

    Returns:
        The number of vectors and their dimension.

    Raises:
        WordkinError: If the input is missing or malformed, or the output cannot be written.
    """
    vectors = KeyedVectors.load_word2vec_format(glove_input_file)
    vectors.save_word2vec_format(word2vec_output_file)
    return len(vectors), vectors.vector_size
