"""Output files for the results of `contrast` and `axis`: a CSV table, an image or an HTML page, by file extension."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path

from wordkin.analysis.axis import AxisPosition, AxisResult
from wordkin.analysis.contrast import (
    ContrastResult,
    GroupUsage,
    format_frequency_verdict,
    format_notes,
)
from wordkin.analysis.quotes import Quote
from wordkin.common import files, outputs
from wordkin.common.errors import WordkinError, format_list
from wordkin.common.spreadsheet import make_csv_file_type, write_csv
from wordkin.corpus.readers.paths import ResolvedSource, exclude_output, get_source_paths
from wordkin.visualization.formatting import WordFormatter
lazy from wordkin.visualization.figures import render_data_url, save_figure
lazy from wordkin.visualization.pages import write_page
lazy from wordkin.visualization.result_plots import plot_axis_positions, plot_changed_words, plot_tracked_words

OutputPaths = files.PathLike | Iterable[files.PathLike] | None

MAX_PAGE_WORDS = 50  # the number of changed words that a page shows, and that quotes are selected for
_MAX_OVERUSED_WORDS = 15  # per group, on a page
_CONTRAST_COLUMNS = ("list", "word", "change", "q", *(field.name for field in fields(GroupUsage)), "rate_elsewhere")
_AXIS_COLUMNS = tuple(field.name for field in fields(AxisPosition))
_IMAGE_FILE_TYPES = dict.fromkeys([".png", ".svg", ".pdf"], outputs.IMAGE_FILE_TYPE)
CONTRAST_FILE_TYPES = {
    ".csv": make_csv_file_type("a table of a contrast", _CONTRAST_COLUMNS),
    ".html": outputs.PAGE_FILE_TYPE,
    **_IMAGE_FILE_TYPES,
}
AXIS_FILE_TYPES = {".csv": make_csv_file_type("a table of an axis", _AXIS_COLUMNS), **_IMAGE_FILE_TYPES}


@dataclass(frozen=True)
class RenderContext:
    """What the output files of a contrast need in addition to its result.

    Attributes:
        title: The name of the corpus.
        by: The column of the groups, or None if they are directories or files.
        format_word: Converts a word to its display text.
        quotes: An example sentence for each (word, group name), or None if quotes are disabled.
        conditions: The conditions of `where`.
    """

    title: str
    by: str | None
    format_word: WordFormatter
    quotes: Mapping[tuple[str, str], Quote] | None
    conditions: tuple[str, ...]


def validate_outputs(
    output: OutputPaths, file_types: Mapping[str, outputs.FileType], source: ResolvedSource, force: bool
) -> tuple[list[Path], ResolvedSource]:
    """Check that every output file may be written, before any work is done.

    Args:
        output: One path, several paths, or None.
        file_types: The file type of each supported extension.
        source: The corpus to analyze.
        force: Whether to overwrite an input, or a file of another type.

    Returns:
        The expanded output paths, and `source` without the files that an earlier run wrote to those paths.

    Raises:
        WordkinError: An extension is unsupported, or a file cannot or may not be written.
    """
    if isinstance(output, str | os.PathLike):
        output = [output]
    paths = [files.expand_path(path) for path in output or ()]
    for path in paths:
        file_type = file_types.get(path.suffix.lower())
        if file_type is None:
            raise WordkinError(f"Cannot write {path}. Use one of the extensions {format_list(file_types)}.")
        source = exclude_output(source, path, file_type)
        outputs.check_output(path, file_type, get_source_paths(source), force)
    return paths, source


def _iter_contrast_records(contrast: ContrastResult, format_word: WordFormatter) -> Iterator[dict[str, object]]:
    """Yield a record for each word in each group. Its keys include those of `_CONTRAST_COLUMNS` that apply."""
    for list_name, differences in [("changed", contrast.changed), ("asked", contrast.asked)]:
        for difference in differences:
            for usage in difference.groups:
                yield {
                    **vars(usage),
                    "list": list_name,
                    "word": format_word(difference.word),
                    "change": difference.change,
                    "q": difference.q,
                    "neighbours": ", ".join(map(format_word, usage.neighbours)),
                }
    for group_name, overused_words in contrast.overused.items():
        for overused in overused_words:
            yield {**vars(overused), "list": "overused", "word": format_word(overused.word), "group": group_name}


def _write_contrast_page(path: Path, contrast: ContrastResult, context: RenderContext) -> None:
    plot_url = render_data_url(plot_tracked_words(contrast, context.format_word)) if contrast.asked else None
    write_page(
        "contrast.html",
        path,
        title=context.title,
        format_word=context.format_word,
        quotes=context.quotes,
        by=context.by,
        conditions=context.conditions,
        contrast=contrast,
        notes=format_notes(contrast),
        format_frequency_verdict=partial(format_frequency_verdict, contrast),
        max_changed_words=MAX_PAGE_WORDS,
        max_overused_words=_MAX_OVERUSED_WORDS,
        tracked_words_plot_url=plot_url,
    )


def write_contrast(path: Path, contrast: ContrastResult, context: RenderContext) -> None:
    """Write a table, an image or a page to a `path` that `validate_outputs` has accepted."""
    extension = path.suffix.lower()
    if extension == ".csv":
        records = _iter_contrast_records(contrast, context.format_word)
        rows = [[record.get(column) for column in _CONTRAST_COLUMNS] for record in records]
        write_csv(path, _CONTRAST_COLUMNS, rows)
    elif extension in _IMAGE_FILE_TYPES:
        plot_contrast = plot_tracked_words if contrast.asked else plot_changed_words
        save_figure(plot_contrast(contrast, context.format_word), path, force=True)
    else:
        _write_contrast_page(path, contrast, context)


def write_axis(path: Path, axis: AxisResult, format_word: WordFormatter) -> None:
    """Write a table or an image to a `path` that `validate_outputs` has accepted."""
    if path.suffix.lower() == ".csv":
        rows = [(vars(position) | {"word": format_word(position.word)}).values() for position in axis.positions]
        write_csv(path, _AXIS_COLUMNS, rows)
    else:
        save_figure(plot_axis_positions(axis, format_word), path, force=True)
