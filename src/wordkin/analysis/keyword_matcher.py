"""Detection of texts that contain a keyword, including its inflected forms and misspellings."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from wordkin.analysis.text_utils import get_document_text
from wordkin.common.errors import WordkinError, format_list, format_option, format_value
from wordkin.common.progress import log_info
from wordkin.corpus.readers.records import Document
from wordkin.embeddings.bag_of_words import BagOfWordsBatch, iter_bag_of_words_batches
from wordkin.embeddings.word_vectors import WordVectors


class _WordMatcher:
    """Matches the forms of one word, also as a part of a phrase or of a compound such as "battery-powered"."""

    def __init__(self, model: WordVectors, word: str) -> None:
        self._word = word
        self._model = model
        self._forms = model.word_forms.find_forms(word)
        other_forms = [form for form in self._forms if form != word]
        if other_forms:
            log_info(f"Counted as {format_value(word)}: {format_list(other_forms)}.")
        alternatives = "|".join(map(re.escape, [word, *other_forms]))
        has_compounds = model.tokenizer.kind == "words" or model.tokenizer.phrases  # an id such as "a-7" is atomic
        pattern = f"(?:^|[-_'])(?:{alternatives})(?:$|[-_'])" if has_compounds else f"^(?:{alternatives})$"
        self._pattern = re.compile(pattern, re.IGNORECASE)
        self._vocabulary_mask = self._match_words(model.words)

    def _match_words(self, words: list[str]) -> np.ndarray:
        return np.array([self._pattern.search(word) is not None for word in words], bool)

    def _is_oov_form(self, word: str) -> bool:
        word_forms = self._model.word_forms
        row = word_forms.find_known_row(word)
        if row is None:
            return word_forms.find_lemma(word) == word_forms.find_lemma(self._word)
        return self._model.words[row] in self._forms

    def match_entries(self, bags: BagOfWordsBatch) -> np.ndarray:
        """Return a mask over `bags.ids` of the forms of the word."""
        oov_mask = self._match_words(bags.oov_words) | np.array(list(map(self._is_oov_form, bags.oov_words)), bool)
        mask_by_id = np.concatenate([self._vocabulary_mask, oov_mask])
        return mask_by_id[bags.ids]


class KeywordMatcher:
    """Matches the texts that contain every word of a keyword, each in any of its forms.

    Args:
        model: The vectors in which the forms are looked up.
        keyword: One or more words.
        option_name: The option that `keyword` was passed as, for error messages.
    """

    def __init__(self, model: WordVectors, keyword: str, option_name: str) -> None:
        tokens = model.query_tokenizer.tokenize(keyword) if isinstance(keyword, str) else []
        words = [token for token in tokens if token.isprintable()]  # drops the sentence boundary marker
        if not words:
            raise WordkinError(f"{format_option(option_name)} cannot be {format_value(keyword)}: expected a word.")
        self._model = model
        self._word_matchers = [_WordMatcher(model, word) for word in words]

    def match_entries(self, bags: BagOfWordsBatch) -> np.ndarray:
        """Return a mask over `bags.ids` of the entries that match any word of the keyword."""
        return np.any([matcher.match_entries(bags) for matcher in self._word_matchers], axis=0)

    def match_texts(self, bags: BagOfWordsBatch) -> np.ndarray:
        """Return a mask of the texts that contain the keyword."""
        masks_by_word = [bags.any_per_text(matcher.match_entries(bags)) for matcher in self._word_matchers]
        return np.all(masks_by_word, axis=0)

    def filter_documents(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Yield the documents that contain the keyword."""
        for batch, bags in iter_bag_of_words_batches(self._model, documents, get_document_text):
            for index in np.flatnonzero(self.match_texts(bags)):
                yield batch[index]
