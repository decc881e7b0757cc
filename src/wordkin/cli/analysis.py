"""The commands `contrast` and `axis`."""

import dataclasses
from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter

import wordkin
from wordkin.api.analysis import DEFAULT_AXIS_METHOD, DEFAULT_RESAMPLES
from wordkin.cli.app import CorpusPaths, ForceFlag, JsonFlag, QuietFlag, add_option_flags, app
from wordkin.cli.printing import print_json, print_table
from wordkin.common.errors import escape_control_characters
from wordkin.common.options import AnalysisOptions
from wordkin.common.progress import print_stderr
from wordkin.common.validation import check_number
from wordkin.training.registry import MethodName
lazy from wordkin.analysis.axis import AxisResult
lazy from wordkin.analysis.contrast import (
    ContrastResult,
    GroupUsage,
    WordDifference,
    format_changed_summary,
    format_frequency_verdict,
    format_notes,
)

_MAX_TABLE_NEIGHBORS = 5  # for each group, in the table of one word

ClusterColumn = Annotated[
    str | None, Parameter(help="A column such as the product or the author, whose records are not independent.")
]


@app.command
@add_option_flags
def contrast(
    corpus: CorpusPaths,
    /,
    *,
    by: Annotated[
        str | None, Parameter(help="The column that holds each text's group. Without it, directories are the groups.")
    ] = None,
    cuts: Annotated[
        str, Parameter(help="Numbers or dates that divide the column into ranges, as 1870,1940.", show_default=False)
    ] = "",
    cluster_by: ClusterColumn = None,
    words: Annotated[tuple[str, ...], Parameter(help="Words to describe in every group, as a,b,c.")] = (),
    output: Annotated[
        tuple[Path, ...],
        Parameter(name=["--output", "-o"], help="A .csv, .html, .png, .svg or .pdf to write. Repeat it for several."),
    ] = (),
    topn: Annotated[int, Parameter(name=["--topn", "-n"], help="The number of words to print from each list.")] = 10,
    no_quotes: Annotated[bool, Parameter(help="Omit the example sentences.")] = False,
    force: ForceFlag = False,
    quiet: QuietFlag = False,
    as_json: JsonFlag = False,
    **settings: Unpack[AnalysisOptions],
) -> None:
    """List the words whose usage or frequency differs significantly between groups of texts."""
    check_number("topn", topn, int, 1)
    result = wordkin.contrast(
        corpus,
        by,
        cuts=cuts,
        cluster_by=cluster_by,
        words=",".join(words),
        output=output,
        quotes=not no_quotes,
        force=force,
        verbose=not quiet,
        **settings,
    )
    if as_json:
        print_json(dataclasses.asdict(result))
        return
    _print_group_table(result)
    for note in format_notes(result):
        _print_escaped(note)
    _print_changed_words(result, topn)
    _print_overused_words(result, topn)
    for difference in result.asked:
        _print_word_heading(difference, f"; {format_frequency_verdict(result, difference.word)}")
        _print_usage_table(difference)
    print(f"\nMethod: {escape_control_characters(result.method)}")


def _print_escaped(line: str) -> None:
    print(escape_control_characters(line))


def _print_group_table(result: ContrastResult) -> None:
    rows = [(group.name, f"{group.documents:,}", f"{group.words:,}") for group in result.groups]
    print_table([("Group", "documents", "words"), *rows])


def _print_word_heading(difference: WordDifference, suffix: str = "") -> None:
    q_text = "" if difference.q is None else f", q = {difference.q:.2g}"
    print()
    _print_escaped(f"{difference.word}  ({difference.verdict}{q_text}{suffix})")


def _print_changed_words(result: ContrastResult, topn: int) -> None:
    if not result.changed:
        print(f"\nNo word's use differs by more than chance, of {result.tested:,} that were frequent enough to test.")
        return
    print(f"\n{format_changed_summary(result)}")
    name_width = max(len(group.name) for group in result.groups)
    for difference in result.changed[:topn]:
        _print_word_heading(difference)
        count_width = max(len(f"{usage.count:,}") for usage in difference.groups)
        for usage in difference.groups:
            neighbor_list = ", ".join(usage.neighbours)
            _print_escaped(f"  {usage.group:{name_width}}  {usage.count:{count_width},}x  {neighbor_list}".rstrip())
            if usage.quote:
                _print_escaped(f"  {'':{name_width}}  “{usage.quote}”")
    if len(result.changed) > topn:
        print(f"\nFor the other {len(result.changed) - topn:,}, raise -n or write a table with -o FILE.csv.")


def _print_overused_words(result: ContrastResult, topn: int) -> None:
    if not any(result.overused.values()):
        print("\nNo group uses any word more than the others do, beyond chance.")
        return
    print("\nUsed more than in the rest of the text:")
    for group_name, entries in result.overused.items():
        word_list = ", ".join(entry.word for entry in entries[:topn]) or "(none)"
        omitted_note = f" and {len(entries) - topn:,} more" if len(entries) > topn else ""
        _print_escaped(f"  {group_name}: {word_list}{omitted_note}")


def _format_distance(usage: GroupUsage) -> str:
    if usage.distance is None:
        return "too rare"
    if usage.distance_high == 0:
        return "0"
    return f"{usage.distance:.2f} ({usage.distance_low:.2f} to {usage.distance_high:.2f})"


def _print_usage_table(difference: WordDifference) -> None:
    rows = [("", "count", "in 10,000 words (95%)", "distance from first (95%)")]
    neighbor_lists = ["neighbours"]
    for usage in difference.groups:
        rate = f"{usage.rate:.2f} ({usage.rate_low:.2f} to {usage.rate_high:.2f})"
        rows.append((usage.group, f"{usage.count:,}", rate, _format_distance(usage)))
        neighbor_lists.append(", ".join(usage.neighbours[:_MAX_TABLE_NEIGHBORS]))
    print_table(rows, "  ", neighbor_lists)


@app.command
@add_option_flags
def axis(
    corpus: CorpusPaths,
    /,
    *,
    poles: Annotated[
        tuple[str, ...],
        Parameter(help="Pairs of opposites, as she:he,woman:man. Scores are positive toward the first of each."),
    ],
    words: Annotated[tuple[str, ...], Parameter(help="The words to project, as a,b,c.")],
    cluster_by: ClusterColumn = None,
    resamples: Annotated[
        int, Parameter(help="The number of random halves of the documents to train on.")
    ] = DEFAULT_RESAMPLES,
    method: Annotated[MethodName, Parameter(help="The training method.", group="Training")] = DEFAULT_AXIS_METHOD,
    output: Annotated[
        tuple[Path, ...],
        Parameter(name=["--output", "-o"], help="A .csv, .png, .svg or .pdf to write. Repeat it for several."),
    ] = (),
    force: ForceFlag = False,
    quiet: QuietFlag = False,
    as_json: JsonFlag = False,
    **settings: Unpack[AnalysisOptions],
) -> None:
    """Project words onto an axis between two poles, with 95% intervals from retraining on resampled documents."""
    result = wordkin.axis(
        corpus,
        ",".join(poles),
        ",".join(words),
        cluster_by=cluster_by,
        resamples=resamples,
        method=method,
        output=output,
        force=force,
        verbose=not quiet,
        **settings,
    )
    method_line = f"Method: {escape_control_characters(result.method)}"
    if as_json:
        print_json([dataclasses.asdict(position) for position in result.positions])
        print_stderr(method_line)
        return
    _print_position_table(result)
    print(f"\n{method_line}")


def _print_position_table(result: AxisResult) -> None:
    rows = [("", "score", "95% interval")]
    directions = [""]
    for position in result.positions:
        rows.append((position.word, f"{position.score:.3f}", f"{position.low:.3f} to {position.high:6.3f}"))
        directions.append(result.get_nearer_pole(position))
    print_table(rows, remarks=directions)
