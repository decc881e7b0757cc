"""The `demo` command."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, cast

from cyclopts import Parameter

import wordkin
from wordkin.cli.app import ForceFlag, app
from wordkin.cli.printing import print_ranking
from wordkin.common import outputs
from wordkin.embeddings.word_vectors import Ranking
from wordkin.training.registry import DEFAULT_METHOD, MethodName
lazy from wordkin.cli.demo_corpus import write_demo_corpus

_METHODS: tuple[MethodName, ...] = DEFAULT_METHOD, "cbow", "svd"
_QUERY_WORDS = ["file", "integer", "error", "color", "matrix"]  # frequent in any version of the docstrings
_NEIGHBOR_COUNT = 7  # fits on one terminal line
_MASKED_TEXT = "returns the ___ of elements in the array"
_MAX_NEURAL_TEXTS = 20_000  # a few seconds of training


@app.command
def demo(
    *,
    out: Annotated[Path, Parameter(help="The directory for the text, models and pictures.")] = Path("wordkin-demo"),
    text_only: Annotated[bool, Parameter(help="Only write the text, as docstrings.jsonl, and train nothing.")] = False,
    force: ForceFlag = False,
) -> None:
    """Train on Python's own docstrings, list some neighbors and plot them. Nothing is downloaded."""
    out.mkdir(parents=True, exist_ok=True)
    corpus_path = out / "docstrings.jsonl"
    texts = write_demo_corpus(corpus_path, force)
    print(f"Wrote {len(texts):,} paragraphs to {corpus_path}.", flush=True)
    if text_only:
        return
    for method in _METHODS:
        _show_neighbors(corpus_path, method, out, force)
    _show_prediction(texts, out, force)


def _show_neighbors(corpus_path: Path, method: MethodName, output_directory: Path, force: bool) -> None:
    plot_path = output_directory / f"{method}.png"
    model_path = output_directory / f"{method}.wordkin"
    outputs.check_output(plot_path, outputs.IMAGE_FILE_TYPE, force=force)
    model = wordkin.train(corpus_path, method, output=model_path, force=force, verbose=True)
    print(f"\nThe nearest words by {method}:")
    for word, neighbor_list in zip(_QUERY_WORDS, model.similar(_QUERY_WORDS, _NEIGHBOR_COUNT), strict=True):
        print(f"  {word:8} {', '.join(entry.word for entry in neighbor_list.entries)}")
    model.plot(_QUERY_WORDS, plot_path)
    print(f"Drawn in {plot_path}\n", flush=True)


def _show_prediction(texts: list[str], output_directory: Path, force: bool) -> None:
    """Predict a masked word, with the neural model if PyTorch is installed and otherwise with the default one."""
    if find_spec("torch"):
        stride = 1 + len(texts) // _MAX_NEURAL_TEXTS
        model_path = output_directory / "neural.wordkin"
        model = wordkin.train(texts[::stride], "neural", epochs=2, output=model_path, force=force, verbose=True)
    else:
        model = wordkin.load(output_directory / f"{DEFAULT_METHOD}.wordkin")
    print(f'\nFilling in "{_MASKED_TEXT}" by {model.settings["method"]}:')
    print_ranking(cast(Ranking, model.predict(_MASKED_TEXT, 5)), indent="  ")
