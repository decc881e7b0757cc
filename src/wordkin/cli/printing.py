"""Printing results to standard output, as aligned text or as JSON."""

import itertools
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from wordkin.common.errors import escape_control_characters
from wordkin.embeddings.word_vectors import Ranking

_MAX_COLUMN_WIDTH = 40  # so that one very long word does not widen every row


def print_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False))


def print_table(rows: Iterable[Sequence[str]], indent: str = "", remarks: Sequence[str] = ()) -> None:
    """Print rows with the first column left-aligned and the others right-aligned, each followed by its remark."""
    escaped_rows = [[escape_control_characters(cell) for cell in row] for row in rows]
    columns = zip(*escaped_rows, strict=True)
    widths = [min(max(map(len, column)), _MAX_COLUMN_WIDTH) for column in columns]
    lines = []
    for row, remark in itertools.zip_longest(escaped_rows, remarks, fillvalue=""):
        label = row[0].ljust(widths[0])
        values = map(str.rjust, row[1:], widths[1:], strict=True)
        line = "  ".join([label, *values, escape_control_characters(remark)])
        lines.append(indent + line.rstrip())
    print("\n".join(lines))


def print_heading(title: str, is_first: bool) -> None:
    """Print the title of a list, after an empty line unless it is the first."""
    if not is_first:
        print()
    print(escape_control_characters(title))


def ranking_to_json(ranking: Ranking) -> list[dict[str, Any]]:
    return [{"word": word, "score": score} for word, score in ranking]


def print_ranking(ranking: Ranking, as_json: bool = False, indent: str = "") -> None:
    if as_json:
        print_json(ranking_to_json(ranking))
    else:
        print_table(((word, f"{score:.3f}") for word, score in ranking), indent)


def print_rankings(rankings: Mapping[str, Ranking], as_json: bool) -> None:
    """Print several rankings, each under its title."""
    if as_json:
        print_json({title: ranking_to_json(ranking) for title, ranking in rankings.items()})
        return
    for index, (title, ranking) in enumerate(rankings.items()):
        print_heading(title, is_first=index == 0)
        print_ranking(ranking, indent="  ")
