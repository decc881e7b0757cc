"""Lookup of the user's words in a corpus before training, so that a typo is reported without delay."""

from wordkin.corpus.encoded import EncodedCorpus
from wordkin.corpus.tokenization.queries import QueryTokenizer
from wordkin.embeddings.query_words import RowFinder

# The number of documents that must contain a word for a statistic about it. The variance among fewer documents is a
# poor estimate of its noise.
MIN_DOCUMENT_FREQUENCY = 5


def build_row_finder(corpus: EncodedCorpus) -> RowFinder:
    """Return the equivalent of `WordVectors.find_row` for the vocabulary of `corpus`."""
    row_by_word = {word: row for row, word in enumerate(corpus.words)}
    tokenizer = QueryTokenizer(corpus.tokenizer, row_by_word)

    def find_row(word: str) -> int | None:
        if word in row_by_word:
            return row_by_word[word]
        return row_by_word.get(tokenizer.normalize_word(word))

    return find_row
