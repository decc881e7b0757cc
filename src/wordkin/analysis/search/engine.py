"""The one implementation of search. Searching files builds the same contents as an index, in a temporary file."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from wordkin.analysis.document_source import DocumentSource, add_file_cell
from wordkin.analysis.keyword_matcher import KeywordMatcher
from wordkin.analysis.result_table import TableLayout, write_result_table
from wordkin.analysis.search.bm25 import Bm25Scorer
from wordkin.analysis.search.collection import RecordText, TextCollection, encode_texts
from wordkin.analysis.search.passages import PassageSelector
from wordkin.analysis.search.query import check_query_vector, parse_query, tokenize_words, weigh_query_terms
from wordkin.analysis.search.ranking import compute_hybrid_scores, compute_semantic_scores, match_all_words
from wordkin.analysis.search.records import iter_record_texts, match_records
from wordkin.analysis.search.results import SearchHit, SearchHitList
from wordkin.analysis.search.storage import JsonPages, Page, PageSpool, PageStore
from wordkin.analysis.search.terms import TermTable
from wordkin.analysis.text_store import SpooledDocumentStore
from wordkin.analysis.text_utils import join_tokens, split_text_into_sentences
from wordkin.common.errors import format_option, format_value, warn
from wordkin.common.progress import log_info, show_progress
from wordkin.common.validation import check_number
from wordkin.corpus.readers.records import Document
from wordkin.embeddings.query_words import ensure_list
from wordkin.embeddings.similarity import select_top_k
from wordkin.embeddings.word_vectors import WordVectors

SEARCH_TABLE = TableLayout("a table from wordkin's search", ("score",))
_MAX_CACHED_SCORERS = 8  # one for each unit and `where`. Each takes 9 bytes per text

type ScoredDocument = tuple[float, Document]


class SearchRequest:
    """The arguments of a search, which are validated before any text is read.

    Args:
        model: The word vectors.
        query: A text, or a list of texts.
        topn: The number of hits, best first, with ties in corpus order. 0 selects every text, in corpus order.
        sentences: Whether to score each sentence instead of each document.
        without: Keywords. A text that contains all words of one is excluded.
        semantic: Whether to rank by cosine alone.
    """

    def __init__(
        self,
        model: WordVectors,
        query: str | Iterable[str],
        topn: int,
        sentences: bool,
        without: str | Iterable[str],
        semantic: bool,
    ) -> None:
        self.topn = check_number("topn", topn, int, 0)
        self.sentences = bool(sentences)
        self.semantic = semantic
        self.query = parse_query(model, query)
        if semantic:
            check_query_vector(model, self.query)
        self.exclusions = [(keyword, _build_word_matchers(model, keyword)) for keyword in ensure_list(without)]


def _build_word_matchers(model: WordVectors, keyword: str) -> list[KeywordMatcher]:
    words = tokenize_words(model, keyword) if isinstance(keyword, str) else []
    return [KeywordMatcher(model, word, "without") for word in words or [keyword]]  # it rejects an invalid keyword


def _iter_sentences(documents: Iterable[RecordText]) -> Iterator[RecordText]:
    """Yield the sentences of `documents`. A list of tokens counts as one sentence."""
    for text, record_row in documents:
        for sentence in split_text_into_sentences(text) if isinstance(text, str) else [text]:
            yield sentence, record_row


@dataclass
class SearchEngine:
    """The contents of an index, and the search in them.

    Attributes:
        table: The tokens and terms of all collections, and the model.
        collections: The documents under the key False, and the sentences under True. Either may be absent.
        records: The file, number and cells of each document.
        record_count: The number of records that were read, including the skipped ones.
        file_names: The files that were read.
    """

    table: TermTable
    collections: dict[bool, TextCollection]
    records: JsonPages = field(default_factory=JsonPages)
    record_count: int = 0
    file_names: list[str] = field(default_factory=list)
    _scorers: dict[tuple[bool, tuple[str, ...]], Bm25Scorer] = field(default_factory=dict)

    @classmethod
    def from_model(cls, model: WordVectors, sentences: bool = False) -> Self:
        """Return an empty engine, which has only the collection of documents or only that of sentences."""
        return cls(TermTable(model), {sentences: TextCollection()})

    def add_source(self, source: DocumentSource, store_page: PageStore = dict) -> None:
        """Add the documents of `source` to each collection. After an error, no document has been added."""
        self._scorers.clear()
        record_pages = list(self.records.pages)
        documents: Iterable[RecordText]
        documents = iter_record_texts(source, len(self.records), self.record_count, record_pages, store_page)
        new_pages: dict[bool, list[Page]] = {}
        if False in self.collections:
            new_pages[False] = encode_texts(self.table, documents, store_page)
            documents = _iter_stored_texts(TextCollection(new_pages[False]))
        if True in self.collections:
            new_pages[True] = encode_texts(self.table, _iter_sentences(documents), store_page)
        self.collections = {key: TextCollection(self.collections[key].pages + new_pages[key]) for key in new_pages}
        self.records = JsonPages(record_pages)
        self.record_count += source.count_records()
        self.file_names += source.file_names

    def add_sentence_collection(self) -> None:
        """Split and encode the stored documents, unless that has been done."""
        if True not in self.collections:
            self._scorers.clear()  # the sentences may have new tokens
            sentences = _iter_sentences(_iter_stored_texts(self.collections[False]))
            self.collections[True] = TextCollection(encode_texts(self.table, sentences, dict))

    def iter_hits(self, request: SearchRequest, where: tuple[str, ...], output: Path | None) -> Iterator[SearchHit]:
        """Yield the hits among the records that satisfy `where`. The table `output` is written before the first."""
        scorer = self._get_scorer(request.sentences, where)
        terms = weigh_query_terms(scorer, request.query, should_warn=not request.semantic)
        if request.semantic:
            scores, is_match = compute_semantic_scores(scorer, request.query, lists_all=not request.topn)
        else:
            scores, is_match = compute_hybrid_scores(scorer, request.query, terms)
        is_listed = is_match if request.topn else scorer.mask
        rows = np.flatnonzero(is_listed & ~_find_excluded_texts(scorer, request.exclusions))
        if request.topn and len(rows):
            rows = rows[select_top_k(scores[rows], request.topn)]

        results: Iterable[ScoredDocument]
        results = zip(map(float, scores[rows]), self._iter_documents(scorer.collection, rows), strict=True)
        if output:
            results = _write_and_replay(output, results)
        selector = PassageSelector(self.table, terms)
        for score, document in results:
            text = join_tokens(document.text)
            passage = selector.select_passage(text) if request.topn else ""
            yield SearchHit(document.number, score, text, dict(document.cells), passage)

    def _get_scorer(self, sentences: bool, where: tuple[str, ...]) -> Bm25Scorer:
        if sentences:
            self.add_sentence_collection()
        scorer = self._scorers.get((sentences, where))
        if scorer is None:
            collection = self.collections[sentences]
            record_mask = match_records(self.records, where) if where else np.ones(len(self.records), bool)
            scorer = Bm25Scorer(self.table, collection, record_mask[collection.record_rows])
            if len(self._scorers) >= _MAX_CACHED_SCORERS:
                self._scorers.clear()
            self._scorers[sentences, where] = scorer
        return scorer

    def _iter_documents(self, collection: TextCollection, rows: np.ndarray) -> Iterator[Document]:
        texts = collection.iter_values(map(int, rows))
        records = self.records.iter_values(map(int, collection.record_rows[rows]))
        for text, (file, number, cells) in zip(texts, records, strict=True):
            yield add_file_cell(Document(text, file, number, cells), self.file_names)


def _iter_stored_texts(collection: TextCollection) -> Iterator[RecordText]:
    return zip(collection, map(int, collection.record_rows), strict=True)


def _find_excluded_texts(scorer: Bm25Scorer, exclusions: Sequence[tuple[str, list[KeywordMatcher]]]) -> np.ndarray:
    is_excluded = np.zeros(len(scorer.mask), bool)
    for keyword, matchers in exclusions:
        has_keyword = match_all_words(scorer, matchers)
        if not has_keyword.any():
            warn(f"No text contains {format_value(keyword)}, so {format_option('without')} excluded nothing for it.")
        is_excluded |= has_keyword
    return is_excluded


def _write_and_replay(path: Path, results: Iterable[ScoredDocument]) -> Iterator[ScoredDocument]:
    """Write the result table, and then yield `results`. They are spooled, as the header depends on all records."""
    scores = array("d")

    def iter_documents() -> Iterator[Document]:
        for score, document in results:
            scores.append(score)
            yield document

    with SpooledDocumentStore() as store:
        store.extend(iter_documents())
        write_result_table(path, SEARCH_TABLE, store, ([score] for score in scores))
        log_info(f"Wrote {path}.")
        yield from zip(scores, store, strict=True)


def search_documents(
    model: WordVectors,
    query: str | Iterable[str],
    source: DocumentSource,
    topn: int,
    sentences: bool,
    without: str | Iterable[str],
    semantic: bool = False,
) -> Iterator[SearchHit]:
    """Yield the hits in a corpus, which may exceed the memory. The source's table is written before the first."""
    request = SearchRequest(model, query, topn, sentences, without, semantic)
    engine = SearchEngine.from_model(model, request.sentences)
    engine.add_source(source, PageSpool().store_page)
    yield from engine.iter_hits(request, (), source.output_path)


def collect_hits(hits: Iterable[SearchHit]) -> SearchHitList:
    """Consume `hits` while a progress indicator is displayed."""
    with show_progress("Searching"):
        return SearchHitList(hits)
