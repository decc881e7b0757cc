"""The public class `SearchIndex`, and the functions that create one."""

from __future__ import annotations  # `expose_options` reads the annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Unpack

from wordkin.analysis.document_source import DocumentSource, check_table_output
from wordkin.analysis.search.engine import SEARCH_TABLE, SearchEngine, SearchRequest, collect_hits
from wordkin.analysis.search.index_file import INDEX_FILE_TYPE, read_index, write_index
from wordkin.analysis.search.results import SearchHit
from wordkin.common import files, outputs
from wordkin.common.files import PathLike
from wordkin.common.options import CorpusConfig, SourceOptions, TokenizerFunction
from wordkin.common.progress import show_progress
from wordkin.common.validation import apply_overrides, expose_options, validate_options
from wordkin.embeddings.word_vectors import WordVectors


class SearchIndex:
    """Texts that are prepared for many searches, as `Embeddings.build_index` and `wordkin.load_index` return them.

    `len(index)` is the number of documents.
    """

    def __init__(self, engine: SearchEngine) -> None:
        self._engine = engine

    def search(
        self,
        query: str | Iterable[str],
        topn: int = 10,
        *,
        sentences: bool = False,
        without: str | Iterable[str] = (),
        semantic: bool = False,
        where: str | list[str] | Mapping[str, object] | None = None,
        output: PathLike | None = None,
        force: bool = False,
    ) -> list[SearchHit]:
        """Find the documents that best match a query. The results are those of `Embeddings.search` in the same texts.

        Args:
            query: A word, a text, or a list of seed words.
            topn: The most results to return. 0 scores every text, in corpus order.
            sentences: Rank sentences instead of whole documents. The first such search indexes them, if necessary.
            without: Exclude texts that contain any form of these words.
            semantic: Rank by the cosine of the vectors alone.
            where: Search only the records that satisfy these conditions, such as "overall<=2".
            output: A CSV file to write, with the results and the other columns of their records.
            force: Let `output` replace a file of another type.

        Returns:
            The hits, best first, each with `document`, `score`, `text`, `passage` and `cells`. None may match.

        Raises:
            WordkinError: The query has no words, no record satisfies `where`, or `output` cannot be written.
        """
        request = SearchRequest(self._engine.table.model, query, topn, sentences, without, semantic)
        return collect_hits(search_index(self._engine, request, SourceOptions(where=where), output, force))

    @expose_options
    def add_documents(self, corpus: PathLike | Iterable[Any], **settings: Unpack[SourceOptions]) -> None:
        """Add the documents of a corpus. Their numbers continue after those of the earlier records.

        Args:
            corpus: Any source that `train` accepts.
            **settings: The options that select texts from the source, such as `field` and `where`.

        Raises:
            WordkinError: The corpus cannot be read. The index is then unchanged.
        """
        source = DocumentSource(corpus, settings, SEARCH_TABLE)
        with show_progress("Indexing"):
            self._engine.add_source(source)

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the index to one file, atomically. It includes the model, the texts and their columns.

        Args:
            path: The file to write.
            force: Replace an existing file even if it is not a search index.

        Raises:
            WordkinError: The path cannot be written.
        """
        index_path = files.expand_path(path)
        outputs.check_overwrite(index_path, INDEX_FILE_TYPE, force=force)
        write_index(self._engine, index_path)

    def __len__(self) -> int:
        return len(self._engine.records)

    def __repr__(self) -> str:
        return f"<wordkin.SearchIndex: {len(self):,} documents>"


def search_index(
    engine: SearchEngine, request: SearchRequest, settings: SourceOptions, output: PathLike | None, force: bool
) -> Iterator[SearchHit]:
    """Validate `output` and the `where` of `settings`, and return an iterator over the hits."""
    config = apply_overrides(CorpusConfig(), validate_options(settings, SourceOptions))
    output_path = None if output is None else files.expand_path(output)
    if output_path:
        check_table_output(output_path, SEARCH_TABLE, engine.file_names, force)
    return engine.iter_hits(request, config.where, output_path)


def build_index(
    model: WordVectors, corpus: PathLike | Iterable[Any], sentences: bool, settings: SourceOptions
) -> SearchIndex:
    """Return an index of the documents of `corpus`, and with `sentences` of their sentences too."""
    engine = SearchEngine.from_model(model)
    if sentences:
        engine.add_sentence_collection()
    index = SearchIndex(engine)
    index.add_documents(corpus, **settings)
    return index


def load_index(path: PathLike, *, tokenizer: TokenizerFunction | None = None, mmap: bool = True) -> SearchIndex:
    """Open a search index. It needs neither the model nor the corpus that it was built from.

    Args:
        path: A file from `SearchIndex.save` or `wordkin index`.
        tokenizer: The custom function that the model was trained with, if any. A file never stores code.
        mmap: Memory-map the file instead of reading it. On Windows, a mapped file cannot be replaced.

    Returns:
        The index.

    Raises:
        WordkinError: The file is missing, corrupt, or not a search index.
    """
    return SearchIndex(read_index(files.expand_path(path), tokenizer, mmap))
