"""Small operations on the text of a document."""

from collections.abc import Iterable, Iterator

from wordkin.corpus.readers.records import Document
from wordkin.corpus.tokenization.queries import Text
from wordkin.corpus.tokenization.sentences import clean_markup, split_sentences

_FIRST_EAST_ASIAN_CHARACTER = "\u3040"  # the start of the kana, which precede Chinese and Korean in Unicode


def get_document_text(document: Document) -> Text:
    return document.text


def join_tokens(text: Text) -> str:
    """Return a list of tokens joined by spaces. A string is returned unchanged."""
    return text if isinstance(text, str) else " ".join(text)


def is_east_asian(character: str) -> bool:
    return character >= _FIRST_EAST_ASIAN_CHARACTER


def truncate_text(text: str, max_length: int) -> str:
    """Return `text` on one line, cut to `max_length` characters and an ellipsis if it is longer.

    `textwrap.shorten` is unsuitable, because it drops the whole text of a script that has no spaces.
    """
    line = " ".join(text.split())
    if len(line) <= max_length:
        return line
    return f"{line[:max_length].rstrip()}…"


def split_text_into_sentences(text: str) -> list[str]:
    """Remove markup, and split at line breaks and at sentence boundaries."""
    lines = clean_markup(text).splitlines()
    return [sentence for line in lines for sentence in split_sentences(line)]


def iter_sentence_documents(documents: Iterable[Document]) -> Iterator[Document]:
    """Yield each sentence as a document of the same record. A list of tokens counts as one sentence."""
    for document in documents:
        text, file, number, cells = document
        if isinstance(text, str):
            for sentence in split_text_into_sentences(text):
                yield Document(sentence, file, number, cells)
        else:
            yield document
