"""The commands `evaluate`, `compare` and `info`."""

import dataclasses
import statistics
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import wordkin
from wordkin.cli.app import DEFAULT_LOAD_OPTIONS, JsonFlag, LoadOptions, ModelPath, TopN, app
from wordkin.cli.printing import print_json, print_table, ranking_to_json
from wordkin.common import files
from wordkin.common.errors import escape_control_characters
lazy from wordkin.analysis.evaluation.comparison import WordChange
lazy from wordkin.analysis.evaluation.sets import BUILT_IN_SETS
lazy from wordkin.embeddings.formats import is_vector_file

_FREQUENT_WORD_COUNT = 1000  # the most and the least stable words are selected from this many
_LISTED_WORD_COUNT = 8  # at each extreme


def _format_score(result: Mapping[str, Any]) -> str:
    if result.get("spearman") is not None:
        low, high = result["interval"]
        return f"Spearman {result['spearman']:.3f} (95%: {low:.2f} to {high:.2f})"
    if result.get("3cosadd") is not None:
        return f"3CosAdd {result['3cosadd']:.3f}, 3CosMul {result['3cosmul']:.3f}"
    return "no score"


def _iter_score_rows(name: str, result: Mapping[str, Any]) -> Iterator[tuple[str, str, str]]:
    """Yield the table row of a set, followed by an indented row for each of its sections."""
    yield name, _format_score(result), f"coverage {result['coverage']:4.0%} of {result['total']:6,}"
    sections = result.get("sections", {})
    if len(sections) > 1 and result["covered"]:
        for section_name, section_result in sections.items():
            yield from _iter_score_rows(f"  {section_name}", section_result)


def _print_scores(results: Mapping[str, Mapping[str, Any]], indent: str = "") -> None:
    rows = [row for name, result in results.items() for row in _iter_score_rows(name, result)]
    print_table(rows, indent)


def _print_stability(overlaps: Mapping[str, float]) -> None:
    print(f"Stability: two models share {statistics.fmean(overlaps.values()):.0%} of a word's ten nearest words.")
    frequent_words = list(overlaps)[:_FREQUENT_WORD_COUNT]
    ascending_words = sorted(frequent_words, key=overlaps.__getitem__)
    for label, words in ("Most", ascending_words[::-1]), ("Least", ascending_words):
        entries = [f"{escape_control_characters(word)} {overlaps[word]:.0%}" for word in words[:_LISTED_WORD_COUNT]]
        print(f"  {label} stable frequent words: {', '.join(entries)}")
    print("  Across seeds, this measures only the randomness of training. Another sample of text would differ more.")


def _is_model_path(argument: str) -> bool:
    path = files.expand_path(argument)
    return argument not in BUILT_IN_SETS and path.is_file() and is_vector_file(path)


@app.command
def evaluate(
    model: ModelPath,
    sets: Annotated[
        tuple[str, ...],
        Parameter(
            help="Files of word pairs or analogies, the built-in sets wordsim353 and google-analogies (the default is "
            "both), or more models."
        ),
    ] = (),
    /,
    *,
    as_json: JsonFlag = False,
    load_options: LoadOptions = DEFAULT_LOAD_OPTIONS,
) -> None:
    """Score a model on similarity and analogy sets. With several models, also report how stable the neighbors are."""
    model_paths = [str(model), *filter(_is_model_path, sets)]
    evaluation_sets = [argument for argument in sets if argument not in model_paths[1:]]
    models = [load_options.load_model(Path(path)) for path in model_paths]
    scores = {path: loaded.evaluate(*evaluation_sets) for path, loaded in zip(model_paths, models, strict=True)}
    if len(models) == 1:
        if as_json:
            print_json(scores[str(model)])
        else:
            _print_scores(scores[str(model)])
        return

    overlaps = wordkin.stability(models)
    if as_json:
        print_json({"models": scores, "stability": {"mean": statistics.fmean(overlaps.values()), "words": overlaps}})
        return
    for path, results in scores.items():
        print(escape_control_characters(path))
        _print_scores(results, indent="  ")
    _print_stability(overlaps)


def _change_to_json(change: WordChange) -> dict[str, Any]:
    rankings = {"first": ranking_to_json(change.first), "second": ranking_to_json(change.second)}
    return dataclasses.asdict(change) | rankings


def _print_changes(changes: Sequence[WordChange], first_path: Path, second_path: Path) -> None:
    path_width = max(len(str(first_path)), len(str(second_path)))
    for change in changes:
        details = f"rank {change.rank:,} of {change.among:,}, aligned cosine {change.cosine:.2f}"
        print(f"{escape_control_characters(change.word)}  ({details})")
        for path, ranking in (first_path, change.first), (second_path, change.second):
            neighbors = ", ".join(word for word, _ in ranking)
            print(escape_control_characters(f"  {path!s:{path_width}}  {neighbors}"))
    print("\nEven two samples of one corpus give such a ranking. To test for significance, use `wordkin contrast`.")


@app.command
def compare(
    first: ModelPath,
    second: ModelPath,
    /,
    *,
    topn: TopN = 20,
    words: Annotated[tuple[str, ...], Parameter(help="Show these words, as a,b,c, whatever their rank.")] = (),
    as_json: JsonFlag = False,
    load_options: LoadOptions = DEFAULT_LOAD_OPTIONS,
) -> None:
    """Rank the words whose neighbors differ most between two models. To test for a difference, use contrast."""
    first_model = load_options.load_model(first)
    second_model = load_options.load_model(second)
    changes = first_model.compare(second_model, topn, words=",".join(words))
    if as_json:
        print_json([_change_to_json(change) for change in changes])
    else:
        _print_changes(changes, first, second)


def _format_info_value(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case list():
            return ", ".join(map(_format_info_value, value))
        case int():
            return f"{value:,}"
        case float():
            return f"{value:.4g}"
        case _:
            return escape_control_characters(str(value))


def _print_info(model_info: Mapping[str, Any]) -> None:
    """Print the scalar entries, and then each nested dictionary as a section. Empty entries are omitted."""
    entries = dict(model_info)
    if history := entries.pop("history", None):
        metric_names = [name for name in history[0] if name != "epoch"]
        entries["by epoch"] = {name: [epoch[name] for epoch in history] for name in metric_names}
    entries["earlier"] = [f"{run['corpus']['words']:,} words" for run in entries.get("earlier", ())]

    sections = {name: value for name, value in entries.items() if value and isinstance(value, dict)}
    for name, value in entries.items():
        if value and name not in sections:
            print(f"{name}: {_format_info_value(value)}")
    for name, section in sections.items():
        print(f"{name}:")
        for key, value in section.items():
            if value not in (None, []):
                print(f"  {key.replace('_', ' ')}: {_format_info_value(value)}")


@app.command
def info(model: ModelPath, /, *, as_json: JsonFlag = False, load_options: LoadOptions = DEFAULT_LOAD_OPTIONS) -> None:
    """Show a model's size, its training settings and losses, and the health of its vectors."""
    model_info = load_options.load_model(model).info()
    if as_json:
        print_json(model_info)
    else:
        _print_info(model_info)
