"""`Doc2Vec` for the word and document vectors of a model that gensim trained, and the types of its corpus."""

from collections.abc import Hashable, Iterator, Sequence
from typing import IO, Any, NamedTuple, NoReturn, Self

from wordkin.common.files import PathLike
from wordkin.gensim.errors import InvalidLoadError, make_unsupported_error
from wordkin.gensim.keyedvectors import KeyedVectors
from wordkin.gensim.sentences import iter_lines
from wordkin.gensim.serialization import PathOrFile, read_state
from wordkin.gensim.word2vec import FAST_VERSION as FAST_VERSION


class TaggedDocument(NamedTuple):
    """The tokens of a document, and the keys of the document vectors that it trains."""

    words: Sequence[Hashable]
    tags: Sequence[Hashable]


class TaggedLineDocument:
    """Iterate over a UTF-8 file that has one document per line. A document's tag is its line number, from 0.

    Args:
        source: A path, which may be compressed, or a seekable open file.
    """

    def __init__(self, source: PathLike | IO[Any]) -> None:
        self.source = source

    def __iter__(self) -> Iterator[TaggedDocument]:
        for line_number, line in enumerate(iter_lines(self.source)):
            yield TaggedDocument(line.split(), [line_number])


def _reject_training(*_args: object, **_kwargs: object) -> NoReturn:
    """Raise a `WordkinError`, because document vectors cannot be trained."""
    raise make_unsupported_error(
        "Doc2Vec", "training document vectors", "wordkin.train(corpus).embed(texts) gives a vector for each text."
    )


class Doc2Vec:
    """The vectors of a Doc2Vec model that gensim saved. Create it with `load`.

    Attributes:
        wv: The word vectors.
        dv: The document vectors, by tag.
    """

    wv: KeyedVectors
    dv: KeyedVectors

    __init__ = train = infer_vector = _reject_training

    @property
    def docvecs(self) -> KeyedVectors:
        """The name of `dv` in gensim 3."""
        return self.dv

    @classmethod
    def load(cls, fname: PathOrFile, mmap: str | None = None) -> Self:
        """Read a model that gensim 3.8 or 4 saved.

        Args:
            fname: The path, or an open binary file.
            mmap: A mode such as "r" memory-maps the vectors of .npy side files, which are then read-only in any mode.

        Returns:
            The model, with its settings, `wv`, `dv` and any `syn1neg` as attributes.

        Raises:
            WordkinError: If the file is missing or corrupt.
            AttributeError: If the file has no document vectors.
        """
        use_mmap = bool(mmap)
        state = read_state(fname, mmap=use_mmap)
        if state.documents is None:
            raise InvalidLoadError(f"{fname} does not contain a Doc2Vec. Use KeyedVectors.load to open its vectors.")
        model = cls.__new__(cls)
        vars(model).update(state.metadata["model"])
        model.wv = KeyedVectors._from_state(state, use_mmap)
        model.dv = KeyedVectors._from_state(state.documents, use_mmap)
        if "outputs" in state.arrays:
            vars(model)["syn1neg"] = state.arrays["outputs"]
        return model
