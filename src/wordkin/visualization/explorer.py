"""The page that consists of the word map."""

from collections.abc import Iterator
from pathlib import Path

from wordkin.analysis.text_utils import join_tokens
from wordkin.common import outputs
from wordkin.common.errors import WordkinError, format_option
from wordkin.common.options import CorpusConfig, SourceOptions
from wordkin.common.validation import apply_overrides, validate_options
from wordkin.compute.blas import limit_blas_threads
from wordkin.embeddings.word_vectors import WordVectors
from wordkin.visualization.pages import write_page
from wordkin.visualization.word_map import build_word_map
lazy from wordkin.corpus.readers.paths import Source, exclude_output, get_source_paths, resolve_source
lazy from wordkin.corpus.readers.reader import SourceReader


def _open_corpus(corpus: Source, settings: SourceOptions, output_path: Path, force: bool) -> Iterator[str]:
    """Check the options and `output_path`, and return the text of each record."""
    reader = SourceReader(apply_overrides(CorpusConfig(), validate_options(settings, SourceOptions)))
    source = exclude_output(resolve_source(corpus), output_path, outputs.PAGE_FILE_TYPE)
    outputs.check_output(output_path, outputs.PAGE_FILE_TYPE, get_source_paths(source), force)
    return map(join_tokens, reader.iter_record_texts(source))


def write_explorer(
    embeddings: WordVectors,
    path: Path,
    corpus: Source | None,
    settings: SourceOptions,
    *,
    max_words: int,
    include_stop_words: bool,
    title: str,
    seed: int,
    plain: bool,
    force: bool,
) -> None:
    """Write the page. `Embeddings.explore` documents the arguments."""
    texts = None
    if corpus is None:
        if given_options := validate_options(settings, SourceOptions):
            raise WordkinError(f"{format_option(next(iter(given_options)))} applies to a corpus, and none was given.")
        outputs.check_output(path, outputs.PAGE_FILE_TYPE, force=force)
    elif embeddings.tokenizer.kind == "ids":
        raise WordkinError("A model of ids has no sentences to quote. Remove the corpus.")
    else:
        texts = _open_corpus(corpus, settings, path, force)
    with limit_blas_threads():
        word_map = build_word_map(embeddings, max_words, include_stop_words, seed, plain=plain, texts=texts)
    write_page("explorer.html", path, title=title, map=word_map)
