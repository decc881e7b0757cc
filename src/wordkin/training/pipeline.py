"""A training run from start to end: validate the request, read the corpus, train, and save the model."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from wordkin.common import limits
from wordkin.common.errors import WordkinError, format_option, warn
from wordkin.common.options import CorpusConfig, TrainOptions
from wordkin.common.outputs import write_or_rescue
from wordkin.common.progress import configure_verbosity, log_info
from wordkin.common.validation import apply_overrides
from wordkin.common.version import VERSION
from wordkin.compute.blas import limit_blas_threads
from wordkin.compute.process_group import SINGLE_PROCESS, ProcessGroup, get_world_size, init_process_group
from wordkin.compute.thread_pool import get_cpu_count
from wordkin.corpus.encoded import EncodedCorpus
from wordkin.corpus.readers.paths import ResolvedSource, exclude_output, get_source_paths
from wordkin.corpus.readers.sequences import detect_integer_source
from wordkin.embeddings import formats
from wordkin.embeddings.formats.model2vec_import import EXAMPLE_SOURCE
from wordkin.training.base import MethodSettings, TrainingResult
from wordkin.training.callbacks import CallbackRunner, EpochCallback
from wordkin.training.checkpoints import CheckpointStore, RunFingerprint, check_checkpoint_path
from wordkin.training.context import TrainingContext, make_no_context_error
from wordkin.training.defaults import get_runtime_settings
from wordkin.training.registry import MethodName
from wordkin.training.request import (
    TrainingRequest,
    build_request,
    check_callback,
    check_method_support,
    warn_about_unused_options,
)
from wordkin.training.run_record import RunRecord
from wordkin.training.trained_vectors import TrainedVectors
lazy from wordkin.corpus.loader import drop_inherited_words, read_corpus
lazy from wordkin.training.phrases.regression import learn_phrase_vectors

_SMALL_CORPUS_TOKEN_COUNT = 1_000_000  # below this, most words are too rare to have good vectors


def train_on_source[T: TrainedVectors](
    source: ResolvedSource,
    method_name: MethodName | None,
    options: TrainOptions,
    *,
    output: Path | None,
    start_model: TrainedVectors | None,
    on_epoch: EpochCallback | None,
    force: bool,
    distributed: bool,
    verbose: bool | None,
    result_type: type[T],
) -> T:
    """Read a source, train on it, and return the model as a `result_type`.

    This implements `wordkin.train`, which documents the arguments. `options` must already be validated.
    """
    make_request = partial(build_request, output=output, start_model=start_model, on_epoch=on_epoch)
    request = make_request(method_name, options)
    check_method_support(request.method, options, is_distributed=distributed and get_world_size() > 1)
    check_callback(on_epoch, request.method)

    with (
        init_process_group(distributed) as process_group,
        configure_verbosity(verbose and process_group.rank == 0),
        ExitStack() as stack,
    ):
        if output is not None:
            source = exclude_output(source, output, formats.get_output_format(output).file_type)
        if process_group.rank == 0:
            _check_output_paths(request, source, force)

        # Detection consumes the first items of an iterator, so it follows every check that can fail without them.
        source, has_integer_ids = detect_integer_source(source)
        if has_integer_ids:
            options = options | {"ids": True}
            request = make_request(method_name, options)  # ids have a different default method
        warn_about_unused_options(request.method, options)

        if process_group.size == 1 and min(get_runtime_settings(options).threads, get_cpu_count()) > 1:
            stack.enter_context(request.method.start_compilation(options))
        corpus = _read_training_corpus(source, request, process_group)
        if request.method.supports_pretrained and request.warm_start and request.warm_start.has_domain_shift(corpus):
            log_info(
                "The corpus is another kind of text than the model's, so it is trained separately and then joined "
                "with the model."
            )
            corpus = drop_inherited_words(corpus, process_group)
            request = make_request(request.method.name, options, as_pretrained=True)
        _suggest_pretrained(corpus, request)
        return _train_and_save(corpus, request, process_group, result_type, with_phrases=request.method.learns_phrases)


def train_on_corpus(corpus: EncodedCorpus, request: TrainingRequest) -> TrainedVectors:
    """Train in this process on a corpus that is already encoded. The result has no phrase vectors."""
    return _train_and_save(corpus, request, SINGLE_PROCESS, TrainedVectors, with_phrases=False)


def _suggest_pretrained(corpus: EncodedCorpus, request: TrainingRequest) -> None:
    is_small_text = corpus.summary.words < _SMALL_CORPUS_TOKEN_COUNT and corpus.tokenizer.kind != "ids"
    if is_small_text and request.method.supports_pretrained and request.warm_start is None:
        option = format_option("start_from", EXAMPLE_SOURCE)
        log_info(f"The corpus is small. {option} adds general knowledge of English (a download of 30 MB).")


def _check_output_paths(request: TrainingRequest, source: ResolvedSource, force: bool) -> None:
    if request.output is not None:
        formats.check_vector_output(request.output, inputs=get_source_paths(source), force=force)
    check_checkpoint_path(request.output, request.checkpoint_config)


def _read_training_corpus(
    source: ResolvedSource, request: TrainingRequest, process_group: ProcessGroup
) -> EncodedCorpus:
    config = apply_overrides(CorpusConfig(), request.options)
    inherited = request.warm_start.to_inherited_vocabulary() if request.warm_start else None
    threads = get_runtime_settings(request.options, process_group.local_size).threads
    return read_corpus(source, config, inherited=inherited, process_group=process_group, threads=threads)


@limit_blas_threads()  # so that results do not depend on OMP_NUM_THREADS
def _train_and_save[T: TrainedVectors](
    corpus: EncodedCorpus,
    request: TrainingRequest,
    process_group: ProcessGroup,
    result_type: type[T],
    *,
    with_phrases: bool,
) -> T:
    """Train on every rank. If the request has an output, rank 0 saves the model."""
    method = request.method
    _check_vocabulary_size(corpus.words)
    runtime = get_runtime_settings(request.options, process_group.local_size)
    settings = request.resolve_settings(corpus.summary.words, runtime)
    log_info(f"Settings: {format_option('method', method.name)} {settings}")

    output = request.output if process_group.rank == 0 else None
    if output is not None:
        vocab_size = len(corpus.words)
        matrix_bytes = 4 * vocab_size * min(settings.dim, vocab_size)
        limits.check_disk_space(output, method.saved_matrix_count * matrix_bytes)

    compute_fingerprint = partial(_compute_fingerprint, corpus, request, settings, process_group.size)
    checkpoints = CheckpointStore(request.output, request.checkpoint_config, compute_fingerprint, process_group)
    context = TrainingContext(
        corpus=corpus,
        checkpoints=checkpoints,
        warm_start=request.warm_start,
        process_group=process_group,
        callback_runner=CallbackRunner(request.on_epoch, process_group),
    )
    result = method.train(context, settings)
    _check_had_examples(result, request)
    if with_phrases:
        phrase_vectors = learn_phrase_vectors(context, result.words or corpus.words, result.vectors, settings)
        result = replace(result, phrase_vectors=phrase_vectors)

    run = RunRecord(
        method=method.name,
        settings=replace(settings, dim=result.vectors.shape[1]),  # an SVD's rank may be lower than `dim`
        corpus=corpus.summary,
        vocabulary_config=corpus.vocabulary_config,
        history=result.history,
        rank_count=process_group.size,
        version=VERSION,
        earlier=request.earlier,
    )
    model = _build_model(result, corpus, run, result_type)
    if output is not None:
        _save_model(model, output, checkpoints)
    return model


def _check_vocabulary_size(words: list[str]) -> None:
    if len(words) < 2:
        raise WordkinError(
            f"The vocabulary has only one word, {words[0]!r}, and training needs at least two. "
            f"Lower {format_option('min_count')}, raise {format_option('max_vocab')}, or provide more text."
        )


def _check_had_examples(result: TrainingResult[Any], request: TrainingRequest) -> None:
    """Raise an error if no epoch had an example. Continued training only warns, because its model is still usable."""
    if result.history or not request.method.accepts_option("epochs"):
        return
    if request.warm_start is None or not request.warm_start.continues_training:
        raise make_no_context_error()
    warn("No word of the new text has another word within its window, so training learned nothing from it.")


def _compute_fingerprint(
    corpus: EncodedCorpus, request: TrainingRequest, settings: MethodSettings, rank_count: int
) -> RunFingerprint:
    compared_settings = {"method": request.method.name, **vars(settings)}
    compared_settings.pop("device", None)  # a run may resume without its GPU
    return RunFingerprint(
        settings=compared_settings,
        rank_count=rank_count,
        warm_start_sha256=request.warm_start.compute_sha256() if request.warm_start else None,
        corpus_sha256=corpus.summary.sha256,
    )


def _build_model[T: TrainedVectors](
    result: TrainingResult[Any], corpus: EncodedCorpus, run: RunRecord, result_type: type[T]
) -> T:
    result.vectors.flags.writeable = False  # the constructor would copy a writable array
    return result_type(
        result.words or corpus.words,
        result.vectors,
        result.counts,
        result.subwords,
        corpus.tokenizer,
        run,
        result.weights,
        estimates_oov=result.estimates_oov,
        token_vectors=result.token_vectors,
        pretrained_counts=result.pretrained_counts,
        lemma_ids=result.lemma_ids,
        phrase_vectors=result.phrase_vectors,
    )


def _save_model(model: TrainedVectors, output: Path, checkpoints: CheckpointStore) -> None:
    def write_model(path: Path) -> None:
        formats.write_vectors(model, path, force=True)  # the output path was checked before training

    write_or_rescue(model, write_model, output, ".wordkin")
    checkpoints.delete_checkpoint()
    log_info(f"Saved {len(model):,} vectors of {model.dim} values in {output}.")
