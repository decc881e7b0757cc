"""Search for the documents or sentences that best match a query, in a corpus or in a saved index."""

lazy from wordkin.analysis.search.engine import (
    SEARCH_TABLE,
    SearchEngine,
    SearchRequest,
    collect_hits,
    search_documents,
)
lazy from wordkin.analysis.search.index import SearchIndex, build_index, load_index, search_index
lazy from wordkin.analysis.search.index_file import INDEX_FILE_TYPE, read_index, write_index
lazy from wordkin.analysis.search.results import SearchHit, SearchHitList, format_preview

__all__ = [
    "INDEX_FILE_TYPE",
    "SEARCH_TABLE",
    "SearchEngine",
    "SearchHit",
    "SearchHitList",
    "SearchIndex",
    "SearchRequest",
    "build_index",
    "collect_hits",
    "format_preview",
    "load_index",
    "read_index",
    "search_documents",
    "search_index",
    "write_index",
]
