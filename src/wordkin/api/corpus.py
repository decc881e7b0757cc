"""`vocabulary` and `cooccurrence`: statistics of a corpus that need no training."""

from __future__ import annotations  # `expose_options` reads the annotations, which would load their lazy imports

from typing import Any, NamedTuple, Unpack

from wordkin.common import files
from wordkin.common.files import PathLike
from wordkin.common.options import CooccurrenceOptions, CorpusConfig, CorpusOptions
from wordkin.common.progress import configure_verbosity, log_info
from wordkin.common.validation import apply_overrides, expose_options, validate_options
lazy from wordkin.corpus.loader import read_corpus
lazy from wordkin.corpus.readers.paths import Source, resolve_source
lazy from wordkin.embeddings.formats.matrix import write_matrix
lazy from wordkin.training.defaults import get_runtime_settings
lazy from wordkin.training.svd.cooccurrence import build_cooccurrence_matrix
lazy from wordkin.training.svd.settings import get_counting_defaults


class Cooccurrence(NamedTuple):
    """A co-occurrence matrix and its vocabulary.

    Attributes:
        matrix: A `scipy.sparse.csr_array`, with a row for each word and a column for each word as a context.
        words: The words of the rows and columns, most frequent first.
    """

    matrix: Any
    words: list[str]

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the matrix to a file.

        Args:
            path: An .npz file, which `scipy.sparse.load_npz` reads, or for a small vocabulary a .csv file.
            force: Replace an existing file even if it is not such a matrix.

        Raises:
            WordkinError: The path cannot be written, or the vocabulary is too large for CSV.
        """
        write_matrix(self.matrix, self.words, files.expand_path(path), force)


@expose_options
def vocabulary(corpus: Source, *, verbose: bool | None = None, **settings: Unpack[CorpusOptions]) -> dict[str, int]:
    """Count the words of a corpus.

    Args:
        corpus: Any source that `train` accepts.
        verbose: Print progress to standard error. By default only a notebook shows progress.
        **settings: The options for reading a corpus, such as `field` and `min_count`.

    Returns:
        Each word of the vocabulary with its count, most frequent first.

    Raises:
        WordkinError: An option is invalid, or the corpus cannot be read or has no words.
    """
    options = validate_options(settings, CorpusOptions)
    config = apply_overrides(CorpusConfig(), options)
    with configure_verbosity(verbose):
        encoded = read_corpus(resolve_source(corpus), config)
    return dict(zip(encoded.words, encoded.counts.tolist(), strict=True))


@expose_options
def cooccurrence(
    corpus: Source, *, verbose: bool | None = None, **settings: Unpack[CooccurrenceOptions]
) -> Cooccurrence:
    """Build the sparse co-occurrence matrix that `method="svd"` factorizes.

    Args:
        corpus: Any source that `train` accepts.
        verbose: Print progress to standard error. By default only a notebook shows progress.
        **settings: The options for reading a corpus and for counting, such as `window` and `weighting`.

    Returns:
        The pair `(matrix, words)`, which has a `save` method.

    Raises:
        WordkinError: An option is invalid, the corpus cannot be read, or the matrix does not fit in memory.
    """
    options = validate_options(settings, CooccurrenceOptions)
    config = apply_overrides(CorpusConfig(), options)
    with configure_verbosity(verbose):
        encoded = read_corpus(resolve_source(corpus), config, threads=options.get("threads"))
        defaults = get_counting_defaults(options, encoded.summary.words, get_runtime_settings(options))
        counting_settings = apply_overrides(defaults, options)
        log_info(f"Settings: {counting_settings}")
        return Cooccurrence(build_cooccurrence_matrix(encoded, counting_settings), encoded.words)
