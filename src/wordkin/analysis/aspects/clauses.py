"""Splitting of reviews into clauses, and their encoding as token ids."""

import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wordkin.analysis.aspects.lexicon import CONTRAST_WORDS, HEDGE_WORDS, UNSPACED_CONTRAST_WORDS
from wordkin.analysis.duplicates import encode_token_lists
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.block_encoding import encode_blocks
from wordkin.corpus.readers.blocks import TextBlock
from wordkin.corpus.token_ids import BOUNDARY_ID
from wordkin.corpus.tokenization.redaction import label_masked_pii, mask_pii
from wordkin.corpus.tokenization.sentences import clean_markup, iter_sentence_spans
from wordkin.corpus.tokenization.splitter import SENTENCE_END, to_single_line
from wordkin.embeddings.word_vectors import WordVectors

_SPACED_CONTRAST = rf"(?:{'|'.join(sorted(CONTRAST_WORDS))})\b"
_UNSPACED_CONTRAST = "|".join(sorted(UNSPACED_CONTRAST_WORDS))
# A clause starts at a contrast word, at "and the", or at a comma, a semicolon or a dash. Each alternative starts with
# a literal, which lets `re` skip all other characters quickly.
_CLAUSE_START = re.compile(
    rf" (?:{_SPACED_CONTRAST}|and (?=(?:the|its|their) )|- )|,(?!\d)|;|，|；|{_UNSPACED_CONTRAST}"
)
_CONTRAST_WORDS = CONTRAST_WORDS | UNSPACED_CONTRAST_WORDS
# The encoder drops lines without a word, so each clause gets one. The bar keeps it from being part of an address.
_CLAUSE_PREFIX = "c |"
_CLAUSES_PER_BLOCK = 10_000
_EDGE_CHARACTERS = " \t,;:-，；"


@dataclass(frozen=True)
class Clauses:
    """The clauses of a corpus, in order. A passage is a run of clauses that no sentence end or contrast word divides.

    Attributes:
        texts: The text of each clause. Those of one document add up to its text, without markup.
        documents: The index of each clause's document.
        passages: The index of each clause's passage.
        is_contrast: Whether each clause's passage starts with a word such as "but".
        token_ids: The tokens of all clauses, as indices into `words`.
        indptr: Clause i is `token_ids[indptr[i] : indptr[i + 1]]`.
        words: The distinct tokens, most frequent first.
        document_count: The number of documents, including those without a clause.
    """

    texts: list[str]
    documents: np.ndarray
    passages: np.ndarray
    is_contrast: np.ndarray
    token_ids: np.ndarray
    indptr: np.ndarray
    words: list[str]
    document_count: int

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: word_id for word_id, word in enumerate(self.words)}

    @cached_property
    def _lowercase_words(self) -> list[str]:
        return list(map(str.lower, self.words))

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.token_ids, minlength=len(self.words))

    @cached_property
    def token_clauses(self) -> np.ndarray:
        """The clause of each token."""
        return np.arange(len(self), dtype=np.int32).repeat(np.diff(self.indptr))

    @cached_property
    def token_offsets(self) -> np.ndarray:
        """The index of each token within its clause."""
        return (np.arange(len(self.token_ids)) - self.indptr[self.token_clauses]).astype(np.int32)

    def sum_by_clause(self, token_values: np.ndarray) -> np.ndarray:
        return np.bincount(self.token_clauses, token_values, len(self))

    def mark_words(self, words: Collection[str]) -> np.ndarray:
        """Return whether each distinct word is one of the lowercase `words`."""
        return np.fromiter(map(words.__contains__, self._lowercase_words), bool, len(self.words))

    def mark_tokens(self, words: Collection[str]) -> np.ndarray:
        """Return whether each token is one of the lowercase `words`."""
        return self.mark_words(words)[self.token_ids]

    def mark_following(self, is_marked: np.ndarray, distance: int) -> np.ndarray:
        """Return whether a marked token precedes each token in its clause, by at most `distance` tokens."""
        return self._spread_marks(is_marked, range(1, distance + 1))

    def mark_preceding(self, is_marked: np.ndarray, distance: int) -> np.ndarray:
        """Return whether a marked token follows each token in its clause, by at most `distance` tokens."""
        return self._spread_marks(is_marked, range(-distance, 0))

    def _spread_marks(self, is_marked: np.ndarray, shifts: range) -> np.ndarray:
        sources = np.flatnonzero(is_marked)
        is_reached = np.zeros(len(is_marked), bool)
        for shift in shifts:
            targets = sources + shift
            is_valid = (targets >= 0) & (targets < len(is_marked))
            is_valid &= self.token_clauses.take(targets, mode="clip") == self.token_clauses[sources]
            is_reached[targets[is_valid]] = True
        return is_reached

    def find_terms(self, terms: Iterable[Sequence[str]]) -> np.ndarray:
        """Return the ascending positions of the tokens of all occurrences of `terms`, which are token sequences."""
        id_lists = [[self.index[word] for word in term] for term in terms if all(map(self.index.__contains__, term))]
        is_first_word = np.zeros(len(self.words), bool)
        is_first_word[[ids[0] for ids in id_lists]] = True
        candidates = np.flatnonzero(is_first_word[self.token_ids])
        first_ids = self.token_ids[candidates]
        remaining_lengths = self.indptr[self.token_clauses[candidates] + 1] - candidates
        position_blocks = [np.zeros(0, np.int64)]
        for ids in id_lists:
            positions = candidates[(first_ids == ids[0]) & (remaining_lengths >= len(ids)), None] + np.arange(len(ids))
            position_blocks.append(positions[(self.token_ids[positions] == ids).all(axis=1)].ravel())
        return np.unique(np.concatenate(position_blocks))

    @cached_property
    def _passage_indptr(self) -> list[int]:
        return [0, *np.cumsum(np.bincount(self.passages)).tolist()]

    @cached_property
    def passage_lengths(self) -> np.ndarray:
        return np.bincount(self.passages, np.diff(self.indptr))

    @cached_property
    def is_hedged(self) -> np.ndarray:
        """Whether each passage has a word such as "maybe"."""
        return np.bincount(self.passages, self.sum_by_clause(self.mark_tokens(HEDGE_WORDS))) > 0

    def get_clause_text(self, clause: int) -> str:
        return self.texts[clause].strip(_EDGE_CHARACTERS)

    def get_passage_text(self, passage: int) -> str:
        start, stop = self._passage_indptr[passage : passage + 2]
        return "".join(self.texts[start:stop]).strip(_EDGE_CHARACTERS)

    def redact_passage(self, passage: int) -> str:
        """Return a passage without contact details. Its whole document is searched, as an address may span two."""
        start, stop = self._passage_indptr[passage : passage + 2]
        first, last = np.searchsorted(self.documents, self.documents[start] + np.arange(2))
        masked_text = mask_pii("".join(self.texts[first:last]))
        offset = sum(map(len, self.texts[first:start]))
        length = sum(map(len, self.texts[start:stop]))
        return label_masked_pii(masked_text[offset : offset + length]).strip(_EDGE_CHARACTERS)


def _iter_clauses(text: str) -> Iterator[tuple[str, bool, bool]]:
    """Yield each clause, whether it starts a passage, and whether that passage starts with a contrast word."""
    for line_number, raw_line in enumerate(clean_markup(text).splitlines()):
        line = to_single_line(f" {raw_line}" if line_number else raw_line)
        for start, stop in iter_sentence_spans(line):
            starts_passage = True
            is_contrast = False
            for match in _CLAUSE_START.finditer(line, start, stop):
                has_contrast_word = match[0].lstrip() in _CONTRAST_WORDS
                if match.start() > start + 1:
                    yield line[start : match.start()], starts_passage, is_contrast
                    start = match.start()
                    starts_passage = False
                starts_passage |= has_contrast_word
                is_contrast |= has_contrast_word
            yield line[start:stop], starts_passage, is_contrast


def tokenize_term(model: WordVectors, text: str) -> list[str]:
    """Return the tokens of `text` as `split_clauses` produces them."""
    if model.tokenizer.kind != "words":
        return [token for token in model.query_tokenizer.tokenize(text) if token != SENTENCE_END]
    return [token for token in model.tokenizer.splitter(text) if token != SENTENCE_END]


def _encode_clauses(model: WordVectors, texts: list[str]) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Return the token ids, the `indptr` of the clauses, and the token that each id stands for."""
    if model.tokenizer.kind != "words" or not texts:
        return encode_token_lists(tokenize_term(model, text) for text in texts)
    blocks = (
        TextBlock("The corpus", "".join(f"{_CLAUSE_PREFIX} {line}\n" for line in batch))
        for batch in itertools.batched(texts, _CLAUSES_PER_BLOCK, strict=False)
    )
    with ThreadPool(None) as thread_pool:
        encoded = encode_blocks(blocks, replace(model.tokenizer.splitter, mark_sentences=False), thread_pool)
    ids = encoded.ids.as_array()
    ends = np.flatnonzero(ids == BOUNDARY_ID)
    starts = np.r_[0, ends[:-1] + 1]
    return np.delete(ids, np.r_[starts, ends]), np.r_[0, np.cumsum(ends - starts - 1)], list(encoded.words)


def split_clauses(model: WordVectors, texts: Sequence[str]) -> Clauses:
    """Split each text into clauses, and tokenize them as the model's corpus was tokenized."""
    clause_texts = []
    origins: list[int] = []
    for document, text in enumerate(texts):
        for clause_text, starts_passage, is_contrast in _iter_clauses(text):
            clause_texts.append(clause_text)
            origins += document, starts_passage, is_contrast
    documents, passage_starts, contrast_flags = np.array(origins, np.int64).reshape(-1, 3).T
    token_ids, indptr, words = _encode_clauses(model, clause_texts)
    order = np.argsort(-np.bincount(token_ids, minlength=len(words)), kind="stable")
    return Clauses(
        texts=clause_texts,
        documents=documents,
        passages=np.cumsum(passage_starts) - 1,
        is_contrast=contrast_flags.astype(bool),
        token_ids=np.argsort(order).astype(np.int32)[token_ids],
        indptr=indptr,
        words=[words[word_id] for word_id in order],
        document_count=len(texts),
    )
