"""The HTML report on a corpus: aspects, themes, the neighbors and quotes of selected words, plots, and a word map."""

import itertools
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from pathlib import Path

from wordkin.analysis.aspects import AspectAnalysis, AspectRequest, analyze_documents
from wordkin.analysis.aspects.collection import ReviewCollector
from wordkin.analysis.aspects.columns import read_column_values
from wordkin.analysis.aspects.valence import has_english_seeds
from wordkin.analysis.quotes import Quote, QuoteStore
from wordkin.analysis.text_utils import join_tokens
from wordkin.analysis.themes import SampleThemes, TextSample
from wordkin.common.errors import UnknownWordError, WordkinError, format_option, warn
from wordkin.common.options import DEFAULT_MAP_WORDS, CorpusConfig
from wordkin.common.outputs import write_or_rescue
from wordkin.common.progress import log_info
from wordkin.compute.blas import limit_blas_threads
from wordkin.corpus.encoded import EncodedCorpus
from wordkin.corpus.loader import read_corpus
from wordkin.corpus.readers.blocks import TextBlock
from wordkin.corpus.readers.paths import ResolvedSource, describe_source
from wordkin.corpus.readers.records import Document
from wordkin.corpus.tokenization.redaction import redact_pii
from wordkin.embeddings.query_words import UnknownWordMessage
from wordkin.training.base import RuntimeSettings
from wordkin.training.pipeline import train_on_corpus
from wordkin.training.registry import DEFAULT_METHOD, METHODS
from wordkin.training.request import TrainingRequest
from wordkin.training.run_record import RunRecord
from wordkin.training.trained_vectors import TrainedVectors
from wordkin.visualization.aspect_text import build_page_variables
from wordkin.visualization.figures import render_data_url
from wordkin.visualization.formatting import WordFormatter, build_word_formatter, format_method_name
from wordkin.visualization.loss_curves import plot_loss_curves
from wordkin.visualization.neighbor_plot import plot_neighbors
from wordkin.visualization.pages import render_page, save_html
from wordkin.visualization.word_map import build_word_map
from wordkin.visualization.word_selection import select_keywords, warn_missing_vectors

# One method is predictive and the other count-based, so they rarely agree on a neighbor by chance. The first one's
# model is the primary model: it selects the keywords, and provides the themes, the word map and the loss curve.
_COMPARED_METHODS = (DEFAULT_METHOD, "svd")
_KEYWORD_COUNT = 5
_NEIGHBOR_COUNT = 10
_MAX_SPELLING_VARIANTS = 10
_MAX_PLOTTED_WORDS = 50  # not counting their neighbors
# At half this many tokens, most neighbors differ from those of a much larger corpus of the same kind.
_SMALL_CORPUS_TOKEN_COUNT = 200_000


@dataclass(frozen=True)
class Neighbor:
    word: str
    cosine: float
    is_shared: bool  # whether every method lists it


@dataclass(frozen=True)
class MethodRanking:
    method_name: str
    neighbors: list[Neighbor]


@dataclass(frozen=True, kw_only=True)
class WordSection:
    """The section of the report on one word. All words are display text.

    Attributes:
        word: The word.
        count: Its frequency in the corpus, or None if it is not in the vocabulary.
        spelling_variants: Its inflections and misspellings, which are listed separately from its neighbors.
        rankings: Its neighbors according to each method that has a vector for it.
        quotes: Example sentences.
    """

    word: str
    count: int | None
    spelling_variants: list[str]
    rankings: list[MethodRanking]
    quotes: list[Quote]

    @property
    def methods_disagree(self) -> bool:
        has_shared_neighbor = any(neighbor.is_shared for ranking in self.rankings for neighbor in ranking.neighbors)
        return len(self.rankings) > 1 and not has_shared_neighbor


@dataclass(frozen=True)
class MethodPlot:
    method_name: str
    url: str


def _get_run(model: TrainedVectors) -> RunRecord:
    assert model.run, "a model that was just trained has a run record"
    return model.run


def _get_method_name(model: TrainedVectors) -> str:
    return format_method_name(_get_run(model))


def _has_trained_vector(model: TrainedVectors, word: str) -> bool:
    """Ignore vectors that are estimated from spelling, because the report describes how the corpus uses a word."""
    return word in model.index and bool(model[word].any())


def _select_report_words(model: TrainedVectors, corpus: EncodedCorpus, query_words: Sequence[str]) -> list[str]:
    """Return the distinct `query_words` in the model's spelling, or keywords of the corpus if there are none."""
    if not query_words:
        return select_keywords(model, corpus.ids.iter_blocks(), _KEYWORD_COUNT)
    normalized_words = [word if word in model.index else model.normalize_word(word) for word in query_words]
    return list(dict.fromkeys(normalized_words))


def _build_section(
    word: str, models: Sequence[TrainedVectors], quotes: list[Quote], format_word: WordFormatter, plain: bool
) -> WordSection:
    results_by_method = {
        _get_method_name(model): model.similar(word, _NEIGHBOR_COUNT, plain=plain)[0]
        for model in models
        if _has_trained_vector(model, word)
    }
    neighbor_sets = [{entry.word for entry in result.entries} for result in results_by_method.values()]
    shared_words = set.intersection(*neighbor_sets) if len(neighbor_sets) > 1 else set()
    rankings = []
    for method_name, result in results_by_method.items():
        neighbors = [
            Neighbor(format_word(entry.word), entry.score, is_shared=entry.word in shared_words)
            for entry in result.entries
        ]
        rankings.append(MethodRanking(method_name, neighbors))

    primary_model = models[0]
    variants = {variant for result in results_by_method.values() for variant in result.spellings}
    variants_by_frequency = sorted(variants, key=lambda variant: primary_model.index[variant])
    count = None
    if word in primary_model.index and primary_model.counts is not None:
        count = int(primary_model.counts[primary_model.index[word]])
    return WordSection(
        word=format_word(word),
        count=count,
        spelling_variants=[format_word(variant) for variant in variants_by_frequency[:_MAX_SPELLING_VARIANTS]],
        rankings=rankings,
        quotes=quotes,
    )


def _render_neighbor_plots(
    words: Sequence[str], models: Sequence[TrainedVectors], corpus_name: str, format_word: WordFormatter, plain: bool
) -> list[MethodPlot]:
    """Return a plot for each model that has a vector for any of `words`."""
    plots = []
    for model in models:
        plotted_words = [word for word in words if _has_trained_vector(model, word)][:_MAX_PLOTTED_WORDS]
        if not plotted_words:
            continue
        method_name = _get_method_name(model)
        figure = plot_neighbors(
            model,
            plotted_words,
            topn=_NEIGHBOR_COUNT,
            projection="tsne",
            seed=_get_run(model).settings.seed,
            title=f"{method_name} on {corpus_name}",
            format_word=format_word,
            plain=plain,
        )
        plots.append(MethodPlot(method_name, render_data_url(figure)))
    return plots


def _render_loss_plot(model: TrainedVectors, corpus_name: str) -> str | None:
    """Return the data URL of the loss curve, or None if the model's method records no losses."""
    if not model.history:
        return None
    figure = plot_loss_curves(model.history, f"{_get_method_name(model)} on {corpus_name}")
    return render_data_url(figure)


def _find_themes(
    sample: TextSample, model: TrainedVectors, format_word: WordFormatter, include_quotes: bool
) -> SampleThemes | None:
    """Return the themes of the sample with their words as display text, or None if the sample is too small."""
    sample_themes = sample.find_themes(model)
    if sample_themes is None:
        return None
    themes = []
    for theme in sample_themes.themes:
        words = [format_word(word) for word in theme.words]
        quotes = theme.quotes if include_quotes else []
        themes.append(replace(theme, words=words, quotes=quotes))
    return replace(sample_themes, themes=themes)


def _render_report(
    title: str,
    corpus: EncodedCorpus,
    models: Sequence[TrainedVectors],
    query_words: Sequence[str],
    sample: TextSample,
    quote_store: QuoteStore | None,
    aspect_analysis: AspectAnalysis | None,
    plain: bool,
) -> str:
    """Return the HTML of the report. The first of `models` is the primary model."""
    primary_model = models[0]
    run = _get_run(primary_model)
    format_word = build_word_formatter(primary_model)
    include_quotes = quote_store is not None

    words = _select_report_words(primary_model, corpus, query_words)
    quotes_by_word = {}
    if quote_store is not None:
        quotes_by_word = quote_store.find_quotes(words, primary_model.query_tokenizer.tokenize, primary_model.index)
    words_with_vectors = [word for word in words if _has_trained_vector(primary_model, word)]
    section_words = [word for word in words if word in words_with_vectors or quotes_by_word.get(word)]
    missing_words = [word for word in words if word not in section_words]
    if not section_words:
        raise UnknownWordError(UnknownWordMessage(words[0], primary_model.words))
    if missing_words:
        warn_missing_vectors(missing_words)

    sample_themes = _find_themes(sample, primary_model, format_word, include_quotes)
    sections = [
        _build_section(word, models, quotes_by_word.get(word, []), format_word, plain) for word in section_words
    ]
    plots = _render_neighbor_plots(words, models, title, format_word, plain)
    word_map = build_word_map(
        primary_model,
        DEFAULT_MAP_WORDS,
        include_stop_words=False,
        seed=run.settings.seed,
        extra_words=words_with_vectors,
        single_words_only=not include_quotes,
        plain=plain,
    )
    return render_page(
        "report.html",
        title=title,
        corpus=corpus.summary,
        filters=[redact_pii(condition) for condition in corpus.summary.where],
        min_count=corpus.vocabulary_config.min_count,
        is_small_corpus=corpus.summary.words < _SMALL_CORPUS_TOKEN_COUNT,
        method_names=[_get_method_name(model) for model in models],
        has_query_words=bool(query_words),
        include_quotes=include_quotes,
        sample_themes=sample_themes,
        sections=sections,
        missing_words=[format_word(word) for word in missing_words],
        plots=plots,
        map=word_map,
        epoch_count=len(run.history),
        loss_plot_url=_render_loss_plot(primary_model, title),
        version=run.version,
        **(build_page_variables(aspect_analysis) if aspect_analysis else {}),
    )


def _train_models(corpus: EncodedCorpus, runtime: RuntimeSettings) -> list[TrainedVectors]:
    models = []
    for method_name in _COMPARED_METHODS:
        request = TrainingRequest(METHODS[method_name], {"seed": runtime.seed, "threads": runtime.threads})
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The dimension is lowered")  # the user of a report chose no dimension
            models.append(train_on_corpus(corpus, request))
    return models


def _iter_records(documents: Iterable[Document]) -> Iterator[Document]:
    """Yield one document for each record, in which each field ends a sentence."""
    for _, record_documents in itertools.groupby(documents, attrgetter("number")):
        parts = list(record_documents)
        texts = [join_tokens(part.text).rstrip() for part in parts]
        sentences = [f"{text}." if text[-1:].isalnum() else text for text in texts[:-1]]
        yield parts[0]._replace(text=" ".join([*sentences, texts[-1]])) if sentences else parts[0]


def _analyze_reviews(model: TrainedVectors, reviews: list[Document], request: AspectRequest) -> AspectAnalysis | None:
    """Return the analysis of aspects, or None if there are no reviews or they discuss no aspect."""
    if not reviews or (request.is_default and not has_english_seeds(model.words)):
        return None
    analysis = analyze_documents(model, reviews, request)
    if not analysis.aspects and not request.is_default:
        warn("No aspect is discussed by enough of the texts. Name the aspects with seed words.")
    return analysis if analysis.aspects else None


@limit_blas_threads()
def write_report(
    source: ResolvedSource,
    path: Path,
    *,
    query_words: Sequence[str],
    title: str | None,
    include_quotes: bool,
    plain: bool,
    aspect_request: AspectRequest,
    corpus_config: CorpusConfig,
    runtime: RuntimeSettings,
) -> None:
    """Read the corpus once, train a model by each of `_COMPARED_METHODS`, and write the report.

    Args:
        source: The corpus to read.
        path: The output file, which the caller has checked.
        query_words: The words to report on. If empty, keywords of the corpus are selected.
        title: The name of the corpus on the page. If None or empty, it is derived from `source`.
        include_quotes: Whether the page may include sentences of the corpus.
        plain: Whether to select neighbors by cosine alone.
        aspect_request: The options of the section on aspects. With none, only a corpus of English reviews has it.
        corpus_config: How the corpus is read and tokenized.
        runtime: The seed and the thread count.

    Raises:
        UnknownWordError: None of `query_words` has a vector or a quote.
        SaveError: `path` could not be written.
    """
    if not title:
        title = redact_pii(describe_source(source, short=True))  # an exported chat is named after a phone number
    if corpus_config.ids and not aspect_request.is_default:
        raise WordkinError(f"Aspects need text. Remove {format_option('ids', True)}, or the options of aspects.")
    sample = TextSample(runtime.seed)
    review_collector = ReviewCollector()
    reviews: list[Document] = []

    def label_records(documents: Iterable[Document]) -> Iterator[tuple[Document, str]]:
        for record in _iter_records(documents):
            if not aspect_request.is_default:  # the options may name other columns, which blocks lack
                reviews.append(record)
            yield record, record.file

    with QuoteStore() if include_quotes else nullcontext() as quote_store:

        def store_block(block: TextBlock) -> None:
            sample.add_block(block)
            if aspect_request.is_default and not corpus_config.ids:
                review_collector.add_block(block)
            if quote_store is not None:
                quote_store.add_block(block)

        joins_fields = len(corpus_config.field) > 1 and corpus_config.boundary == "document" and not corpus_config.ids
        corpus = read_corpus(
            source,
            corpus_config,
            threads=runtime.threads,
            on_block=store_block,
            keep_segments=joins_fields or not aspect_request.is_default,
            labeler=label_records,
        )
        with warnings.catch_warnings(action="ignore"):
            read_column_values(reviews, aspect_request.columns)  # rejects a wrong column before training
        models = _train_models(corpus, runtime)
        aspect_analysis = _analyze_reviews(models[0], reviews or review_collector.build_documents(), aspect_request)
        html = _render_report(title, corpus, models, query_words, sample, quote_store, aspect_analysis, plain)
        write_or_rescue(html, partial(save_html, html), path)
    log_info(f"Wrote {path}.")
