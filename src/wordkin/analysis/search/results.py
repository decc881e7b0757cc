"""The records that `search` returns."""

from dataclasses import dataclass
from typing import Any

from wordkin.analysis.text_utils import truncate_text
from wordkin.common import notebooks

MAX_PASSAGE_LENGTH = 300  # characters


@dataclass(frozen=True)
class SearchHit:
    """One document or sentence in the results of a search.

    Attributes:
        document: The zero-based number of its record in the corpus.
        score: From 0 for no match to 1 for the best match of this search. With `semantic`, the cosine with the query.
        text: The text, without redaction.
        cells: The record's other columns.
        passage: The sentence of a long text that matches best, or all of a short text. Empty with `topn=0`.
    """

    document: int
    score: float
    text: str
    cells: dict[str, Any]
    passage: str = ""


def format_preview(hit: SearchHit) -> str:
    """Return the passage of `hit`, or else the start of its text, on one line."""
    return truncate_text(hit.passage or hit.text, MAX_PASSAGE_LENGTH)


class SearchHitList(list[SearchHit]):
    """A list of hits that a notebook displays as a table."""

    def _repr_html_(self) -> str:
        displayed_hits = self[: notebooks.MAX_TABLE_ROWS]
        omitted_count = len(self) - len(displayed_hits)
        rows = ([f"{hit.score:.3f}", str(hit.document), format_preview(hit)] for hit in displayed_hits)
        return notebooks.render_table(["Score", "Document", "Text"], rows, omitted_count)
