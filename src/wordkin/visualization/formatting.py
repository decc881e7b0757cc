"""Display text for words and models. Personal data is redacted, because plots and pages are meant to be shared."""

from collections.abc import Callable
from dataclasses import replace

from wordkin.common.errors import escape_control_characters
from wordkin.corpus.tokenization.redaction import EMAIL_LABEL, PHONE_LABEL, redact_pii
from wordkin.embeddings.word_vectors import WordVectors
from wordkin.training.run_record import RunRecord
from wordkin.training.trained_vectors import TrainedVectors

type WordFormatter = Callable[[str], str]

_MAX_ACRONYM_LENGTH = 4
_ID_DETECTION_WORD_COUNT = 100  # the most frequent words, which show whether a vocabulary consists of ids


def truncate_text(text: str, max_length: int) -> str:
    """Shorten `text` to at most `max_length` characters, including the ellipsis that marks the truncation."""
    if len(text) <= max_length:
        return text
    return text[: max_length - 1] + "…"


def build_word_formatter(embeddings: WordVectors) -> WordFormatter:
    """Return a function that converts a vocabulary word to its display text.

    Control characters are escaped, and an e-mail address, a phone number or a piece of one is redacted. If most of
    the frequent words look like contact details, they are ids: plain numbers are then shown, and the others get their
    rank in the vocabulary, so that they stay distinguishable.
    """
    tokenizer = embeddings.tokenizer
    frequent_words = embeddings.words[:_ID_DETECTION_WORD_COUNT]
    if sum(map(tokenizer.is_contact_word, frequent_words)) > len(frequent_words) / 2 and tokenizer.kind != "words":
        tokenizer = replace(tokenizer, kind="ids")

    def format_word(word: str) -> str:
        if not tokenizer.is_contact_word(word):
            return escape_control_characters(word)
        label = PHONE_LABEL if "@" not in word and any(map(str.isdecimal, word)) else EMAIL_LABEL
        if tokenizer.kind == "ids" and word in embeddings.index:
            return f"{label} ({embeddings.index[word] + 1})"
        return label

    return format_word


def format_method_name(run: RunRecord) -> str:
    """Return the name of the training method as it is written in prose, such as "CBOW" or "Skipgram"."""
    if len(run.method) <= _MAX_ACRONYM_LENGTH:
        return run.method.upper()
    return run.method.capitalize()


def describe_model(embeddings: WordVectors) -> str:
    """Return the default title of a model's plots, such as "CBOW on 4,435,055 words of reviews.jsonl"."""
    run = embeddings.run if isinstance(embeddings, TrainedVectors) else None
    if run is None:
        return f"{len(embeddings):,} word vectors of {embeddings.dim:,} values"
    is_single_file = run.corpus.files == 1 and run.corpus.sources
    source_name = redact_pii(run.corpus.sources[0]) if is_single_file else "text"
    return f"{format_method_name(run)} on {run.corpus.words:,} words of {source_name}"
