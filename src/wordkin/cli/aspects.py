"""The command `aspects`."""

from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter

from wordkin.cli.app import (
    DEFAULT_LOAD_OPTIONS,
    CorpusPaths,
    ForceFlag,
    JsonFlag,
    LoadOptions,
    ModelPath,
    QuietFlag,
    add_option_flags,
    app,
)
from wordkin.cli.printing import print_json, print_table
from wordkin.common import outputs
from wordkin.common.errors import WordkinError, escape_control_characters, format_value
from wordkin.common.options import SourceOptions
from wordkin.common.progress import configure_verbosity
lazy from wordkin.analysis.aspects import Aspect
lazy from wordkin.analysis.text_utils import truncate_text
lazy from wordkin.visualization.aspect_text import format_interval, format_share, sort_by_complaints

_MAX_WORD_LIST_LENGTH = 100  # characters

AspectSeeds = Annotated[
    tuple[str, ...],
    Parameter(help="An aspect and its seed words, as battery=battery,charge. Repeat it for several.", group="Aspects"),
]
DictionaryPath = Annotated[
    Path | None, Parameter(help="A TOML file of aspects, whose words are matched exactly as written.", group="Aspects")
]
RatingColumn = Annotated[str | None, Parameter(help="The column of ratings, such as stars.", group="Aspects")]
DateColumn = Annotated[str | None, Parameter(help="The column of dates, for trends.", group="Aspects")]
GroupColumn = Annotated[str | None, Parameter(help="A column whose groups are compared.", group="Aspects")]


def parse_aspect_seeds(arguments: tuple[str, ...]) -> dict[str, list[str]] | None:
    """Parse the values of --aspect. A value without "=" is named after its first word."""
    seeds: dict[str, list[str]] = {}
    for argument in arguments:
        name, separator, words = argument.partition("=")
        if not separator:
            name, words = argument.partition(",")[0], argument
        if not name.strip() or not words.strip(", "):
            raise WordkinError(f"--aspect cannot be {format_value(argument)}: expected NAME=WORD,WORD.")
        seeds.setdefault(name.strip(), []).extend(words.split(","))
    return seeds or None


@app.command
@add_option_flags
def aspects(
    model: ModelPath,
    corpus: CorpusPaths,
    /,
    *,
    aspect: AspectSeeds = (),
    dictionary: DictionaryPath = None,
    rating: RatingColumn = None,
    date: DateColumn = None,
    by: GroupColumn = None,
    output: Annotated[
        tuple[Path, ...],
        Parameter(name=["--output", "-o"], help="An .html, .csv, .toml, .png, .svg or .pdf. Repeat it for several."),
    ] = (),
    force: ForceFlag = False,
    quiet: QuietFlag = False,
    as_json: JsonFlag = False,
    load_options: LoadOptions = DEFAULT_LOAD_OPTIONS,
    **settings: Unpack[SourceOptions],
) -> None:
    """Find what reviews discuss, such as battery or shipping, and how many praise it or complain of it."""
    seeds = parse_aspect_seeds(aspect)
    for path in () if force else output:
        outputs.check_not_an_input(path, [model])
    with configure_verbosity(not quiet):
        results = load_options.load_model(model).analyze_aspects(
            corpus,
            seeds,
            dictionary=dictionary,
            rating=rating,
            date=date,
            by=by,
            output=output,
            force=force,
            **settings,
        )
    if as_json:
        print_json(list(map(_convert_to_json, results)))
        return
    results = sort_by_complaints(results)
    _print_overview(results)
    for result in results:
        _print_details(result)


def _convert_to_json(aspect: Aspect) -> dict[str, object]:
    """Return what `dataclasses.asdict` does, which takes seconds for the mentions of a large corpus."""
    nested_names = "periods", "groups", "mentions"
    return vars(aspect) | {name: list(map(vars, getattr(aspect, name))) for name in nested_names}


def _format_cells(aspect: Aspect) -> dict[str, str]:
    """Return the aspect's row by column heading. A figure that may be due to chance is a dash."""
    cells = {
        "Aspect": aspect.name,
        "reviews": format_share(aspect.share),
        "95% interval": format_interval(aspect),
    }
    if aspect.negative is not None and aspect.positive is not None:
        cells |= {"complain": format_share(aspect.negative), "praise": format_share(aspect.positive)}
    if aspect.rating_differs is not None:
        cells["rating"] = f"{aspect.rating:+.2f}" if aspect.rating_differs else "-"
    if aspect.trend is not None:
        cells["trend"] = "-" if aspect.trend == "none" else aspect.trend
    if aspect.groups_differ is not None:
        most_affected = max(aspect.groups, key=lambda group: group.low)
        cells["most in"] = (
            f"{most_affected.name} ({format_share(most_affected.share)})" if aspect.groups_differ else "-"
        )
    return cells


def _print_overview(results: list[Aspect]) -> None:
    rows = list(map(_format_cells, results))
    print_table([list(rows[0]), *(list(row.values()) for row in rows)])
    print("\nShares are of all reviews.")
    if "rating" in rows[0]:
        print("rating: the mean of the reviews that complain, minus that of the rest.")
    if rows[0].keys() & {"rating", "trend", "most in"}:
        counted = "complaints" if "complain" in rows[0] else "mentions"
        print(f"Trends and groups are those of {counted}. A dash means nothing beyond chance.")


def _print_details(aspect: Aspect) -> None:
    lines = [f"{aspect.name}: {truncate_text(', '.join(aspect.words), _MAX_WORD_LIST_LENGTH)}"]
    lines += [f"  - “{quote}”" for quote in aspect.complaints[:2]]
    lines += [f"  + “{quote}”" for quote in aspect.praise[:1]]
    print("", *map(escape_control_characters, lines), sep="\n")
