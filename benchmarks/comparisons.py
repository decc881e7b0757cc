"""The rows of peer_comparison.py: for each feature, wordkin's command and library call, and the peer's equivalent."""

import re
from dataclasses import dataclass
from pathlib import Path

from harness import CBOW_OPTIONS, COMMON_OPTIONS, Job, format_flags, make_peer_job, make_wordkin_job

RANDOM_VOCAB_SIZES = (10_000, 200_000)  # of the files of random vectors
SINGLE_QUERY_REPEAT_COUNT = 100

_RANDOM_DIM = 300
_BATCH_QUERY_COUNT = 300
_BATCH_PREDICTION_COUNT = 2000
_COMPARED_WORD_COUNT = 20_000  # the default of `wordkin compare`
_MAP_WORD_COUNT = 5000  # the default of `wordkin explore`

_DEFAULT_OPTIONS = {"tokenizer": "whitespace"}
_QUICK_OPTIONS = CBOW_OPTIONS | {"dim": 64, "window": 8, "sample": 5e-5, "epochs": 3, "lr": 0.07}
_TUNED_GENSIM_OPTIONS = {"alpha": 0.05, "sample": 1e-4}
_SEARCH_QUERY = "a ship sails on the sea"
_GENERAL_WORDS = ["water", "king", "good", "strong", "look"]
_REVIEW_WORDS = ["camera", "product", "good", "strong", "look"]

# For each format of wordkin, the most similar one that gensim supports.
_PEER_SUFFIXES = {
    "wordkin": "kv",
    "vec": "vec",
    "glove": "glove",
    "bin": "bin",
    "npz": "bin",
    "parquet": "bin",
    "tsv": "glove",
}


@dataclass(frozen=True, kw_only=True)
class Comparison:
    title: str
    peer_name: str = "gensim"
    command: list | None = None  # the arguments of the `wordkin` command
    library_job: Job | None = None
    peer_job: Job
    setup_jobs: tuple[Job, ...] = ()  # the jobs that create its input files
    scored_paths: tuple[str, ...] = ()  # the vectors that wordkin and the peer train
    empty_kernel_cache: bool = False


def _make_gensim_training_job(corpus, output, **options):
    return make_peer_job("train_gensim_word2vec", corpus, options, output)


def _make_report_comparison(title, corpus, words):
    return Comparison(
        title=title,
        peer_name="gensim + scikit-learn",
        command=["report", corpus, "--words", ",".join(words), "-o", "report.html"],
        library_job=make_wordkin_job("call_function", "report", corpus, {"path": "report.html", "words": words}),
        peer_job=make_peer_job("build_report", corpus, words, _MAP_WORD_COUNT),
    )


def _make_plot_comparison(title, model_path, peer_path, words, setup_jobs):
    return Comparison(
        title=title,
        peer_name="scikit-learn",
        command=["plot", model_path, *words, "-o", "plot.png"],
        library_job=make_wordkin_job("call_method", model_path, "plot", [words, "plot.png"]),
        peer_job=make_peer_job("plot_neighbors", peer_path, words),
        setup_jobs=setup_jobs,
    )


def _iter_training_comparisons(corpus):
    name = Path(corpus).stem

    def make_comparison(feature, options, peer_name, peer_job, peer_path, *, empty_kernel_cache=False):
        output = f"{name}-{re.sub('[^a-z]', '', feature.lower())}.wordkin"
        library_job = make_wordkin_job("call_function", "train", corpus, options | {"output": output})
        return Comparison(
            title=f"{feature}, {name}",
            peer_name=peer_name,
            command=["train", corpus, "-o", output, *format_flags(options)],
            library_job=None if empty_kernel_cache else library_job,
            peer_job=peer_job,
            scored_paths=(output, peer_path),
            empty_kernel_cache=empty_kernel_cache,
        )

    path = f"{name}.kv"
    job = _make_gensim_training_job(corpus, path)
    yield make_comparison("CBOW", CBOW_OPTIONS, "gensim", job, path)
    yield make_comparison("first run after install", CBOW_OPTIONS, "gensim", job, path, empty_kernel_cache=True)
    yield make_comparison("defaults", _DEFAULT_OPTIONS, "gensim", job, path)

    path = f"{name}-tuned.kv"
    job = _make_gensim_training_job(corpus, path, **_TUNED_GENSIM_OPTIONS)
    yield make_comparison("defaults against tuned", _DEFAULT_OPTIONS, "gensim, tuned", job, path)
    yield make_comparison("quick setting", _QUICK_OPTIONS, "gensim, tuned", job, path)

    path = f"{name}-skipgram.kv"
    job = _make_gensim_training_job(corpus, path, sg=1)
    yield make_comparison("skip-gram", CBOW_OPTIONS | {"method": "skipgram"}, "gensim", job, path)

    path = f"{name}-svd.kv"
    job = make_peer_job("train_hyperhyper", corpus, path)
    yield make_comparison("counts + SVD", COMMON_OPTIONS | {"method": "svd", "order": 0}, "hyperhyper", job, path)

    subword_options = CBOW_OPTIONS | {"subwords": True}
    path = f"{name}-subwords.kv"
    job = make_peer_job("train_gensim_fasttext", corpus, path)
    yield make_comparison("subwords", subword_options, "gensim", job, path)

    path = f"{name}-fasttext.bin"
    job = make_peer_job("train_fasttext", corpus, path)
    yield make_comparison("subwords against fastText", subword_options, "fastText", job, path)
    yield Comparison(
        title=f"load fastText .bin, {name}",
        command=["similar", path, "the"],
        library_job=make_wordkin_job("load_vectors", path),
        peer_job=make_peer_job("load_vectors", path),
        setup_jobs=(job,),
    )


def _iter_counting_comparisons(corpus):
    name = Path(corpus).stem
    phrase_options = _DEFAULT_OPTIONS | {"phrases": True}
    yield Comparison(
        title=f"phrases, {name}",
        command=["vocab", corpus, *format_flags(phrase_options)],
        library_job=make_wordkin_job("call_function", "vocabulary", corpus, phrase_options),
        peer_job=make_peer_job("count_phrases", corpus),
    )
    counting_options = {option: value for option, value in COMMON_OPTIONS.items() if option != "dim"}
    yield Comparison(
        title=f"cooccur, {name}",
        peer_name="hyperhyper",
        command=["cooccur", corpus, "-o", "matrix.npz", *format_flags(counting_options)],
        library_job=make_wordkin_job("save_cooccurrence_matrix", corpus, counting_options, "matrix.npz"),
        peer_job=make_peer_job("build_pmi_matrix", corpus),
    )


def _make_shared_model_jobs(corpus, stem, seed):
    """Return the jobs that train `{stem}.wordkin`, and write the same vectors to `{stem}.kv` for gensim."""
    return (
        make_wordkin_job("call_function", "train", corpus, CBOW_OPTIONS | {"output": f"{stem}.wordkin", "seed": seed}),
        make_wordkin_job("convert_vectors", f"{stem}.wordkin", f"{stem}.bin"),
        make_peer_job("convert_binary_to_keyed_vectors", f"{stem}.bin", f"{stem}.kv"),
    )


def _iter_model_comparisons(corpus):
    """Yield the uses of a trained model. Except in prediction, both sides use the same vectors."""
    name = Path(corpus).stem
    model_path = f"{name}-seed1.wordkin"
    peer_path = f"{name}-seed1.kv"
    setup_jobs = _make_shared_model_jobs(corpus, f"{name}-seed1", seed=1)
    yield Comparison(
        title=f"evaluate, {name}",
        command=["evaluate", model_path],
        library_job=make_wordkin_job("call_method", model_path, "evaluate", []),
        peer_job=make_peer_job("evaluate_vectors", peer_path),
        setup_jobs=setup_jobs,
    )

    gensim_model_path = f"{name}.kv"
    prediction_setup_jobs = (*setup_jobs, _make_gensim_training_job(corpus, gensim_model_path))
    yield Comparison(
        title=f"predict {_BATCH_PREDICTION_COUNT:,} masked words, {name}",
        library_job=make_wordkin_job("predict_masked_words", model_path, corpus, _BATCH_PREDICTION_COUNT),
        peer_job=make_peer_job("predict_masked_words", gensim_model_path, corpus, _BATCH_PREDICTION_COUNT),
        setup_jobs=prediction_setup_jobs,
    )
    yield Comparison(
        title=f"predict one masked word, {name}",
        command=["predict", model_path, "a ship ___ on the sea"],
        library_job=make_wordkin_job("predict_masked_words", model_path, corpus, 1, SINGLE_QUERY_REPEAT_COUNT),
        peer_job=make_peer_job("predict_masked_words", gensim_model_path, corpus, 1, SINGLE_QUERY_REPEAT_COUNT),
        setup_jobs=prediction_setup_jobs,
    )

    yield Comparison(
        title=f"compare, {name}",
        command=["compare", model_path, f"{name}-seed2.wordkin"],
        library_job=make_wordkin_job("compare_models", model_path, f"{name}-seed2.wordkin"),
        peer_job=make_peer_job("compare_models", peer_path, f"{name}-seed2.kv", _COMPARED_WORD_COUNT),
        setup_jobs=setup_jobs + _make_shared_model_jobs(corpus, f"{name}-seed2", seed=2),
    )
    yield Comparison(
        title=f"embed every text, {name}",
        library_job=make_wordkin_job("embed_texts", model_path, corpus),
        peer_job=make_peer_job("embed_texts", peer_path, corpus),
        setup_jobs=setup_jobs,
    )
    yield Comparison(
        title=f"search, {name}",
        command=["search", model_path, _SEARCH_QUERY, corpus],
        library_job=make_wordkin_job("call_method", model_path, "search", [_SEARCH_QUERY, corpus]),
        peer_job=make_peer_job("search_texts", peer_path, _SEARCH_QUERY, corpus),
        setup_jobs=setup_jobs,
    )
    yield Comparison(
        title=f"themes, {name}",
        peer_name="scikit-learn",
        command=["themes", model_path, corpus],
        library_job=make_wordkin_job("call_method", model_path, "themes", [corpus]),
        peer_job=make_peer_job("cluster_texts", peer_path, corpus),
        setup_jobs=setup_jobs,
    )
    yield _make_plot_comparison(f"plot, {name}", model_path, peer_path, _GENERAL_WORDS, setup_jobs)
    yield Comparison(
        title=f"explore, {name}",
        peer_name="scikit-learn",
        command=["explore", model_path, "-o", "map.html"],
        library_job=make_wordkin_job("call_method", model_path, "explore", ["map.html"]),
        peer_job=make_peer_job("build_word_map", peer_path, _MAP_WORD_COUNT),
        setup_jobs=setup_jobs,
    )


def _iter_analysis_comparisons(corpus):
    name = Path(corpus).stem
    yield _make_report_comparison(f"report, {name}", corpus, _GENERAL_WORDS)

    directories = [f"{name}-first", f"{name}-second"]
    yield Comparison(
        title=f"contrast, {name}",
        command=["contrast", *directories],
        library_job=make_wordkin_job("call_function", "contrast", directories, {}),
        peer_job=make_peer_job("contrast_groups", directories),
        setup_jobs=(make_wordkin_job("split_into_groups", corpus, directories),),
    )

    poles = ["she", "he"]
    options = {"poles": ":".join(poles), "words": ",".join(_GENERAL_WORDS), "resamples": 10}
    yield Comparison(
        title=f"axis, {name}",
        command=["axis", corpus, *format_flags(options)],
        library_job=make_wordkin_job("call_function", "axis", corpus, options),
        peer_job=make_peer_job("project_onto_axis", corpus, poles, _GENERAL_WORDS, options["resamples"]),
    )


def iter_tokenized_corpus_comparisons(corpus):
    yield from _iter_training_comparisons(corpus)
    yield from _iter_counting_comparisons(corpus)
    yield from _iter_model_comparisons(corpus)
    yield from _iter_analysis_comparisons(corpus)


def iter_raw_corpus_comparisons(corpus):
    name = Path(corpus).stem
    yield Comparison(
        title=f"read and tokenize, raw {name}",
        command=["vocab", corpus],
        library_job=make_wordkin_job("call_function", "vocabulary", corpus, {}),
        peer_job=make_peer_job("build_vocabulary", corpus),
    )
    model_path = f"{name}-neural.wordkin"
    yield Comparison(
        title=f"neural examples, raw {name}",
        peer_name="one at a time",
        library_job=make_wordkin_job("train_neural", corpus, model_path),
        peer_job=make_wordkin_job("train_neural_baseline", model_path),
    )
    yield _make_report_comparison(f"report, raw {name}", corpus, _REVIEW_WORDS)


def make_random_vector_jobs(vocab_size):
    """Return the jobs that write random vectors to `{vocab_size}.{suffix}` in each format of both sides."""
    return (
        make_wordkin_job("write_random_vectors", vocab_size, _RANDOM_DIM, list(_PEER_SUFFIXES)),
        make_peer_job("convert_binary_to_keyed_vectors", f"{vocab_size}.bin", f"{vocab_size}.kv"),
    )


def iter_random_vector_comparisons(vocab_size):
    setup_jobs = make_random_vector_jobs(vocab_size)
    shape = f"{vocab_size:,} x {_RANDOM_DIM}"
    model_path = f"{vocab_size}.wordkin"
    peer_path = f"{vocab_size}.kv"
    for suffix, peer_suffix in _PEER_SUFFIXES.items():
        peer_name = "gensim" if peer_suffix == suffix else f"gensim, .{peer_suffix}"
        yield Comparison(
            title=f"load .{suffix}, {shape}",
            peer_name=peer_name,
            command=["similar", f"{vocab_size}.{suffix}", "word1"],
            library_job=make_wordkin_job("load_vectors", f"{vocab_size}.{suffix}"),
            peer_job=make_peer_job("load_vectors", f"{vocab_size}.{peer_suffix}"),
            setup_jobs=setup_jobs,
        )
        yield Comparison(
            title=f"save .{suffix}, {shape}",
            peer_name=peer_name,
            command=["convert", model_path, f"output.{suffix}"],
            library_job=make_wordkin_job("call_method_after_warmup", model_path, "save", [f"output.{suffix}"]),
            peer_job=make_peer_job("save_vectors", peer_path, f"peer-output.{peer_suffix}"),
            setup_jobs=setup_jobs,
        )

    words = [f"word{index * 613 % vocab_size}" for index in range(_BATCH_QUERY_COUNT)]
    yield _make_plot_comparison(f"plot, {shape}", model_path, peer_path, words[:5], setup_jobs)
    yield Comparison(
        title=f"one query, {shape}",
        library_job=make_wordkin_job(
            "call_method_after_warmup", model_path, "most_similar", ["word1"], SINGLE_QUERY_REPEAT_COUNT
        ),
        peer_job=make_peer_job("find_neighbors", peer_path, ["word1"], SINGLE_QUERY_REPEAT_COUNT),
        setup_jobs=setup_jobs,
    )
    yield Comparison(
        title=f"{_BATCH_QUERY_COUNT} queries, {shape}",
        command=["similar", model_path, *words],
        library_job=make_wordkin_job("call_method_after_warmup", model_path, "neighbors", [words]),
        peer_job=make_peer_job("find_neighbors", peer_path, words),
        setup_jobs=setup_jobs,
    )
