"""The public function that writes an HTML report on a corpus."""

from __future__ import annotations  # `expose_options` reads the annotations, which would load their lazy imports

from collections.abc import Iterable
from typing import Unpack

from wordkin.common import files, outputs
from wordkin.common.files import PathLike
from wordkin.common.options import CorpusConfig, ReportOptions
from wordkin.common.progress import configure_verbosity
from wordkin.common.validation import apply_overrides, expose_options, validate_options
lazy from wordkin.analysis.aspects import AspectColumns, AspectRequest, Terms
lazy from wordkin.corpus.readers.paths import Source, exclude_output, get_source_paths, resolve_source
lazy from wordkin.embeddings.query_words import parse_word_list
lazy from wordkin.training.defaults import get_runtime_settings
lazy from wordkin.visualization.report import write_report


@expose_options
def report(
    corpus: Source,
    path: PathLike,
    words: str | Iterable[str] = (),
    *,
    aspects: Terms | None = None,
    dictionary: Terms | PathLike | None = None,
    rating: str | None = None,
    date: str | None = None,
    by: str | None = None,
    title: str | None = None,
    quotes: bool = True,
    plain: bool = False,
    force: bool = False,
    verbose: bool | None = None,
    **settings: Unpack[ReportOptions],
) -> None:
    """Train two models on a corpus, and write a report on it as one HTML file that works offline.

    For English reviews, or if an option of aspects is passed, the report opens with what the reviews praise and
    complain of.

    It shows the themes of the corpus, the nearest neighbors of `words` according to both the default method
    and SVD, example sentences, plots, and an interactive word map. E-mail addresses and phone numbers are redacted,
    but personal names are not.

    Args:
        corpus: The text, in any form that `train` accepts. It is read once.
        path: The HTML file to write.
        words: The words to report on, as an iterable or a comma-separated string. By default, up to five words that
            are characteristic of the corpus. A word that has neither a vector nor an example sentence is skipped with
            a warning.
        aspects: Seed words by the name of each aspect. This and the next four are as in `Model.analyze_aspects`.
        dictionary: Instead of `aspects`, a mapping or a TOML file whose words are matched exactly as written.
        rating: The column of ratings.
        date: The column of dates, for trends.
        by: A column whose groups are compared.
        title: The name of the corpus on the page. By default, it is derived from the file name.
        quotes: Whether to include sentences of the corpus. If false, the page contains only individual words.
        plain: Whether to select neighbors by cosine alone, and merge no forms.
        force: Whether to overwrite `path` even if it is an input, or a file that is not a wordkin page.
        verbose: Whether to print progress to standard error. By default, only a notebook shows progress.
        **settings: `seed`, `threads`, and the options of `train` that control how the corpus is read and tokenized,
            such as `field`, `where` and `min_count`.

    Raises:
        UnknownWordError: None of `words` has a vector or an example sentence.
        SaveError: The finished report could not be written to `path`. The message names the location of a copy, if
            one could be saved.
        WordkinError: An argument is invalid, the corpus cannot be read or is too small to train on, or `path` may
            not be overwritten.
    """
    options = validate_options(settings, ReportOptions)
    runtime = get_runtime_settings(options)
    output_path = files.expand_path(path)
    source = exclude_output(resolve_source(corpus), output_path, outputs.PAGE_FILE_TYPE)
    aspect_request = AspectRequest.from_arguments(aspects, dictionary, AspectColumns(rating, date, by))
    outputs.check_output(output_path, outputs.PAGE_FILE_TYPE, get_source_paths(source), force)
    query_words = parse_word_list(words)
    with configure_verbosity(verbose):
        write_report(
            source,
            output_path,
            query_words=query_words,
            title=title,
            include_quotes=quotes,
            plain=plain,
            aspect_request=aspect_request,
            corpus_config=apply_overrides(CorpusConfig(), options),
            runtime=runtime,
        )
