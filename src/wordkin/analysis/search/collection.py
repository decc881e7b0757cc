"""The searchable form of a list of texts: their postings and vectors, in pages."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import itemgetter

import numpy as np
from scipy.sparse import csr_array

from wordkin.analysis.search.storage import JsonPages, Page, PageStore, encode_json_page
from wordkin.analysis.search.terms import TermTable
from wordkin.corpus.tokenization.queries import Text
from wordkin.embeddings.bag_of_words import BagOfWordsBatch
from wordkin.embeddings.text_embedding import compute_weighted_vectors, iter_embedded_batches
from wordkin.embeddings.word_vectors import WordVectors

type RecordText = tuple[Text, int]  # a document or a sentence, and the row of its record


def _embed_without_guesses(model: WordVectors, bags: BagOfWordsBatch) -> np.ndarray:
    """Embed texts without out-of-vocabulary words, except forms of known words.

    Otherwise the name "Camara", taken for a typo, could outrank a real "camera".
    """
    if model.borrows_oov_vectors:
        has_known_lemma = model.word_forms.has_known_lemma
        bags = bags._replace(oov_words=[word if has_known_lemma(word) else "" for word in bags.oov_words])
    return compute_weighted_vectors(model, bags)


def _invert_bags(bags: BagOfWordsBatch, token_ids: np.ndarray) -> dict[str, np.ndarray]:
    """Return the postings of a batch: token `token_ids[i]` has the `rows` and `counts` from `indptr[i]` on."""
    postings = csr_array((bags.counts, token_ids, bags.indptr), (bags.text_count, token_ids.max(initial=0) + 1)).tocsc()
    used_token_ids = np.flatnonzero(np.diff(postings.indptr))
    return {
        "token_ids": used_token_ids.astype(np.uint32),
        "indptr": np.append(postings.indptr[used_token_ids], postings.nnz).astype(np.uint32),
        "rows": postings.indices.astype(np.uint32),
        "counts": postings.data,
    }


def encode_texts(table: TermTable, items: Iterable[RecordText], store_page: PageStore) -> list[Page]:
    """Return the pages of a `TextCollection` for `items`, and add their tokens to `table`."""
    pages = []
    try:
        for batch, bags, vectors in iter_embedded_batches(table.model, items, itemgetter(0), _embed_without_guesses):
            texts, record_rows = zip(*batch, strict=True)
            page = {
                **encode_json_page(texts),
                "record_rows": np.array(record_rows, np.int64),
                **_invert_bags(bags, table.encode_bags(bags)),
                "vectors": vectors,
            }
            pages.append(store_page(page))
    finally:
        table.add_missing_terms()
    return pages


class TextCollection(JsonPages):
    """Documents or sentences. The JSON values are their texts.

    Attributes:
        record_rows: For each text, the row of its record.
    """

    def __init__(self, pages: Iterable[Page] = ()) -> None:
        super().__init__(pages)
        self.record_rows = np.concatenate([np.zeros(0, np.int64), *(page["record_rows"] for page in self.pages)])

    def iter_pages(self) -> Iterator[tuple[slice, Page]]:
        """Yield the rows of each page, and the page."""
        for start, stop, page in zip(self.starts, self.starts[1:], self.pages, strict=False):
            yield slice(start, stop), page

    def iter_postings(self) -> Iterator[tuple[slice, np.ndarray, csr_array]]:
        """Yield the rows of each page, the ids of its tokens, and a matrix of counts of those tokens by its texts."""
        for rows, page in self.iter_pages():
            token_ids = page["token_ids"]
            entries = page["counts"], page["rows"].view(np.int32), page["indptr"].view(np.int32)
            yield rows, token_ids, csr_array(entries, (len(token_ids), rows.stop - rows.start))

    def read_token_counts(self, rows: list[int], token_count: int) -> csr_array:
        """Return a matrix of counts of the texts `rows` by `token_count` tokens."""
        counts, token_ids = [], []
        for page, position in map(self.find_page, rows):
            entries = np.flatnonzero(page["rows"] == position)
            counts.append(page["counts"][entries])
            token_ids.append(page["token_ids"][page["indptr"].searchsorted(entries, "right") - 1])
        indptr = np.cumsum([0, *map(len, counts)], dtype=np.int32)
        return csr_array((np.concatenate(counts), np.concatenate(token_ids), indptr), (len(rows), token_count))

    def read_vectors(self, rows: list[int]) -> np.ndarray:
        return np.array([page["vectors"][position] for page, position in map(self.find_page, rows)])

    def compute_dot_products(self, vector: np.ndarray) -> np.ndarray:
        """Return the product of `vector` with each text's vector. Unlike `@`, it does not depend on the pages."""
        products = np.zeros(len(self))
        for rows, page in self.iter_pages():
            products[rows] = np.vecdot(page["vectors"], vector)
        return products

    @cached_property
    def vector_mask(self) -> np.ndarray:
        """A mask of the texts whose vector is not zero."""
        mask = np.zeros(len(self), bool)
        for rows, page in self.iter_pages():
            mask[rows] = page["vectors"].any(axis=1)
        return mask
