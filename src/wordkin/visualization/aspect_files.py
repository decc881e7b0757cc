"""Aspect analysis of a corpus with its output files: a table, a dictionary, a chart or a page, by file extension."""

import re
from collections.abc import Iterator
from pathlib import Path

from wordkin.analysis.aspects import Aspect, AspectAnalysis, AspectRequest, analyze_documents
from wordkin.analysis.aspects.dictionary import DICTIONARY_FILE_TYPE, write_dictionary
from wordkin.analysis.document_source import DocumentSource
from wordkin.analysis.result_table import TableLayout, make_unique_name, write_result_table
from wordkin.analysis.text_store import SpooledDocumentStore
from wordkin.common import outputs
from wordkin.common.errors import WordkinError, format_option
from wordkin.common.options import CorpusConfig, SourceOptions
from wordkin.common.progress import log_info
from wordkin.common.validation import apply_overrides
from wordkin.corpus.readers.paths import Source, describe_source, resolve_source
from wordkin.corpus.tokenization.redaction import redact_pii
from wordkin.embeddings.word_vectors import WordVectors
from wordkin.visualization.aspect_text import build_page_variables
from wordkin.visualization.result_files import OutputPaths, validate_outputs
lazy from wordkin.visualization.aspect_plot import plot_aspects
lazy from wordkin.visualization.figures import save_figure
lazy from wordkin.visualization.pages import write_page

_TABLE_DESCRIPTION = "a table of aspects"
_TABLE_HEADER = re.compile(rb'\xef\xbb\xbf"[^\n]*","document","text"')  # the aspects come first, whatever their names
_FILE_TYPES = {
    ".csv": outputs.FileType(_TABLE_DESCRIPTION, lambda head, path: bool(_TABLE_HEADER.match(head))),
    ".html": outputs.PAGE_FILE_TYPE,
    ".toml": DICTIONARY_FILE_TYPE,
    **dict.fromkeys([".png", ".svg", ".pdf"], outputs.IMAGE_FILE_TYPE),
}
_LABELS_BY_SIGNS = {(True, True): "mixed", (True, False): "positive", (False, True): "negative"}


def _label_documents(aspect: Aspect) -> dict[int, str]:
    """Return the table's cell for each review that mentions the aspect."""
    if aspect.positive is None:
        return {mention.document: "mentioned" for mention in aspect.mentions}
    praising = {mention.document for mention in aspect.mentions if (mention.polarity or 0) > 0}
    complaining = {mention.document for mention in aspect.mentions if (mention.polarity or 0) < 0}
    return {
        mention.document: _LABELS_BY_SIGNS.get(
            (mention.document in praising, mention.document in complaining), "neutral"
        )
        for mention in aspect.mentions
    }


def _iter_result_cells(analysis: AspectAnalysis) -> Iterator[list[str | None]]:
    columns = list(map(_label_documents, analysis.aspects))
    for document in analysis.documents:
        yield [labels.get(document.number) for labels in columns]


def _write_table(path: Path, analysis: AspectAnalysis, source: DocumentSource) -> None:
    names: list[str] = []
    for aspect in analysis.aspects:
        names.append(make_unique_name(aspect.name, ["document", "text", *names]))
    with SpooledDocumentStore() as store:
        store.extend(map(source.prepare_result_cells, analysis.documents))
        write_result_table(path, TableLayout(_TABLE_DESCRIPTION, tuple(names)), store, _iter_result_cells(analysis))


def analyze_corpus(
    model: WordVectors,
    corpus: Source,
    request: AspectRequest,
    settings: SourceOptions,
    output: OutputPaths,
    force: bool,
) -> list[Aspect]:
    """Check the outputs, analyze the corpus, and write them. See `Embeddings.analyze_aspects`."""
    paths, resolved_source = validate_outputs(output, _FILE_TYPES, resolve_source(corpus), force)
    if request.dictionary_path and not force:
        for path in paths:
            outputs.check_not_an_input(path, [request.dictionary_path])
    source = DocumentSource(resolved_source, settings, TableLayout(_TABLE_DESCRIPTION, ()))
    analysis = analyze_documents(model, list(source), request)
    if not analysis.aspects:
        raise WordkinError(
            f"No aspect is discussed by enough of the {len(analysis.documents):,} texts in {source.name}. "
            f"Use more reviews, or name the aspects with seed words or {format_option('dictionary')}."
        )
    for path in paths:
        match path.suffix.lower():
            case ".csv":
                _write_table(path, analysis, source)
            case ".toml":
                write_dictionary(path, {aspect.name: aspect.words for aspect in analysis.aspects})
            case ".html":
                title = redact_pii(describe_source(resolved_source, short=True))
                conditions = apply_overrides(CorpusConfig(), settings).where
                variables = build_page_variables(analysis)
                write_page("aspects.html", path, title=title, filters=conditions, include_quotes=True, **variables)
            case _:
                save_figure(plot_aspects(analysis), path, force=True)
        log_info(f"Wrote {path}.")
    return analysis.aspects
