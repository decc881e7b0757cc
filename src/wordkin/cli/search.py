"""The commands `search`, `index` and `themes`."""

import dataclasses
import itertools
import json
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter
lazy import numpy as np

from wordkin.cli.app import (
    CorpusPaths,
    ForceFlag,
    JsonFlag,
    LoadOptions,
    ModelPath,
    OutputPath,
    QuietFlag,
    add_option_flags,
    app,
)
from wordkin.cli.printing import print_heading, print_json
from wordkin.common import files, outputs
from wordkin.common.errors import WordkinError, escape_control_characters, format_option
from wordkin.common.options import DEFAULT_THEME_COUNT, SourceOptions
from wordkin.common.progress import configure_verbosity, log_info, show_progress
lazy from wordkin.analysis.document_source import DocumentSource
lazy from wordkin.analysis.search import (
    INDEX_FILE_TYPE,
    SEARCH_TABLE,
    SearchEngine,
    SearchHit,
    SearchRequest,
    format_preview,
    read_index,
    search_documents,
    search_index,
    write_index,
)
lazy from wordkin.analysis.themes import Theme

TableOutput = Annotated[
    Path | None,
    Parameter(name=["--output", "-o"], help="A CSV file to write, with a row for each text and its other columns."),
]
VocabularyLimit = Annotated[int | None, Parameter(help="Load only this many of the model's first words.")]
_QUOTE_LINE_WIDTH = 110
_JSON_KEYS = "document", "score", "text", "passage"


@app.command
@add_option_flags
def search(
    model: Annotated[Path, Parameter(help="A model or a file of vectors, or an index from `wordkin index`.")],
    query: Annotated[str, Parameter(help='A word, a sentence, or several seed words: "rude unhelpful refund".')],
    corpus: Annotated[
        list[Path] | None,
        Parameter(help="Files, directories or archives of text, or - for standard input. An index needs none."),
    ] = None,
    /,
    *,
    topn: Annotated[
        int, Parameter(name=["--topn", "-n"], help="The most texts to list. 0 scores all, in corpus order.")
    ] = 10,
    sentences: Annotated[bool, Parameter(help="Search sentences instead of whole documents.")] = False,
    without: Annotated[
        tuple[str, ...], Parameter(help="Exclude the texts that contain any form of this word. Repeat it for several.")
    ] = (),
    semantic: Annotated[bool, Parameter(help="Rank by the cosine of the vectors alone.")] = False,
    output: TableOutput = None,
    force: ForceFlag = False,
    as_json: JsonFlag = False,
    quiet: QuietFlag = False,
    limit: VocabularyLimit = None,
    **settings: Unpack[SourceOptions],
) -> None:
    """List the documents or sentences that best match a query, by its words and by its meaning."""
    model_path = files.expand_path(model)
    is_index = model_path.is_file() and INDEX_FILE_TYPE.matches_file(model_path)
    with configure_verbosity(not quiet):
        if is_index:
            _check_index_arguments(corpus, {"limit": limit, **settings})
            engine = read_index(model_path, tokenizer=None, mmap=output is None)
            request = SearchRequest(engine.table.model, query, topn, sentences, without, semantic)
            if sentences not in engine.collections:
                log_info("Indexing the sentences. `wordkin index --sentences` stores them, which makes this faster.")
            hits = search_index(engine, request, settings, output, force)
        else:
            embeddings = LoadOptions(limit=limit).load_model(model, output, force)
            if not corpus:
                raise WordkinError(f"{model} is not a search index. Pass the corpus to search after the query.")
            source = DocumentSource(corpus, settings, SEARCH_TABLE, output, force)
            hits = search_documents(embeddings, query, source, topn, sentences, without, semantic)
        first_hit = next(hits, None)  # also writes the table, which is needed even if nothing is printed
        if first_hit is None:
            log_info("No text matches.")
        else:
            hits = itertools.chain([first_hit], hits)
        if as_json:
            _print_hits_as_json(hits)
        elif topn or not output:
            _print_hits(hits)


def _check_index_arguments(corpus: list[Path] | None, options: dict[str, object]) -> None:
    """Reject the arguments that apply only to reading a corpus or a model."""
    if corpus:
        raise WordkinError("An index contains its texts. Pass no corpus, or add it with `wordkin index --append`.")
    for name, value in options.items():
        if name != "where" and value is not None:
            raise WordkinError(f"{format_option(name)} does not apply to an index. Pass it to `wordkin index`.")


@app.command
@add_option_flags
def index(
    model: ModelPath,
    corpus: CorpusPaths,
    /,
    *,
    output: OutputPath,
    append: Annotated[bool, Parameter(help="Add the documents to the existing index, which has this model.")] = False,
    sentences: Annotated[bool, Parameter(help="Index the sentences too, for a fast `search --sentences`.")] = False,
    force: ForceFlag = False,
    quiet: QuietFlag = False,
    limit: VocabularyLimit = None,
    **settings: Unpack[SourceOptions],
) -> None:
    """Save the model and the texts as one index, which `wordkin search FILE.index QUERY` searches without rereading."""
    index_path = files.expand_path(output)
    source = DocumentSource(corpus, settings, SEARCH_TABLE)
    outputs.check_output(index_path, INDEX_FILE_TYPE, source.paths, force)
    embeddings = LoadOptions(limit=limit).load_model(model, output, force)
    if append:
        engine = read_index(index_path, tokenizer=None, mmap=False)
        indexed_model = engine.table.model
        if indexed_model.words != embeddings.words or not np.array_equal(indexed_model.vectors, embeddings.vectors):
            raise WordkinError(f"{output} was built with another model than {model}. Pass that model, or rebuild it.")
    else:
        engine = SearchEngine.from_model(embeddings)
    with configure_verbosity(not quiet):
        with show_progress("Indexing"):
            if sentences:
                engine.add_sentence_collection()
            engine.add_source(source)
        write_index(engine, index_path)
        log_info(f"Wrote {output}, with {len(engine.records):,} documents.")


def _print_hits_as_json(hits: Iterator[SearchHit]) -> None:
    """Stream one JSON array. Nothing is printed before the first hit, so that an early error leaves no output."""
    entries = (json.dumps({key: getattr(hit, key) for key in _JSON_KEYS}) for hit in hits)
    print("[" + next(entries, ""), end="")
    for entry in entries:
        print(",", entry, end="")
    print("]")


def _print_hits(hits: Iterator[SearchHit]) -> None:
    for hit in hits:
        record_label = f"#{hit.document}"
        preview = escape_control_characters(format_preview(hit))
        print(f"{hit.score:6.3f}  {record_label:>7}  {preview}")


@app.command
@add_option_flags
def themes(
    model: ModelPath,
    corpus: CorpusPaths,
    /,
    *,
    k: Annotated[int, Parameter(name=["--k", "-k"], help="The number of themes.")] = DEFAULT_THEME_COUNT,
    about: Annotated[str | None, Parameter(help="Cluster the sentences that contain any form of this word.")] = None,
    seed: Annotated[int, Parameter(help="The random seed. The same seed gives the same themes.")] = 1,
    output: TableOutput = None,
    force: ForceFlag = False,
    as_json: JsonFlag = False,
    quiet: QuietFlag = False,
    limit: VocabularyLimit = None,
    **settings: Unpack[SourceOptions],
) -> None:
    """Cluster the documents by topic, and list each theme's share, distinctive words and typical quotes."""
    embeddings = LoadOptions(limit=limit).load_model(model, output, force)
    with configure_verbosity(not quiet):
        result = embeddings.themes(corpus, k, about=about, seed=seed, output=output, force=force, **settings)
    if as_json:
        print_json([dataclasses.asdict(theme) for theme in result])
        return
    for number, theme in enumerate(result, 1):
        _print_theme(number, theme)


def _print_theme(number: int, theme: Theme) -> None:
    print_heading(f"{number:2}. {theme.share:5.1%}  {', '.join(theme.words)}", is_first=number == 1)
    for quote in theme.quotes:
        escaped_quote = escape_control_characters(quote)
        print(textwrap.fill(escaped_quote, _QUOTE_LINE_WIDTH, initial_indent="    - ", subsequent_indent="      "))
