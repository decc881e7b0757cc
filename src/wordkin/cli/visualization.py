"""The commands that write plots and HTML pages: `plot`, `explore` and `report`."""

from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter

import wordkin
from wordkin.cli.app import (
    DEFAULT_LOAD_OPTIONS,
    CorpusPaths,
    ForceFlag,
    LayoutSeed,
    LoadOptions,
    ModelPath,
    OutputPath,
    QuietFlag,
    TopN,
    add_option_flags,
    app,
)
from wordkin.cli.aspects import AspectSeeds, DateColumn, DictionaryPath, GroupColumn, RatingColumn, parse_aspect_seeds
from wordkin.common.errors import WordkinError
from wordkin.common.options import DEFAULT_MAP_WORDS, Projection, ReportOptions, SourceOptions
from wordkin.common.progress import configure_verbosity
lazy from wordkin.visualization.formatting import describe_model

PlainFlag = Annotated[bool, Parameter(help="Select neighbors by cosine alone, and merge no forms.")]


@app.command
def plot(
    model: ModelPath,
    words: Annotated[tuple[str, ...], Parameter(help="Each word and its neighbors get one color.")] = (),
    /,
    *,
    output: OutputPath,
    topn: TopN = 10,
    plain: PlainFlag = False,
    projection: Annotated[Projection, Parameter(help="How to project the vectors to two dimensions.")] = "tsne",
    loss: Annotated[bool, Parameter(help="Plot the training loss instead of words.")] = False,
    title: Annotated[str | None, Parameter(help="The title. The default describes the model.")] = None,
    seed: LayoutSeed = 1,
    force: ForceFlag = False,
    load_options: LoadOptions = DEFAULT_LOAD_OPTIONS,
) -> None:
    """Plot words and their nearest neighbors, as .png, .svg or .pdf."""
    if loss == bool(words):
        raise WordkinError("Pass either the words to plot or --loss, but not both.")
    loaded_model = load_options.load_model(model, output, force)
    if title is None:
        title = f"{model.name}: {describe_model(loaded_model)}"
    if loss:
        loaded_model.plot_loss(output, title=title, force=force)
    else:
        loaded_model.plot(
            words, output, topn=topn, plain=plain, projection=projection, title=title, seed=seed, force=force
        )


@app.command
@add_option_flags
def explore(
    model: ModelPath,
    corpus: Annotated[
        tuple[Path, ...], Parameter(help="Texts to quote for each word and phrase.", allow_leading_hyphen=False)
    ] = (),
    /,
    *,
    output: OutputPath,
    max_words: Annotated[int, Parameter(help="The number of frequent words to map.")] = DEFAULT_MAP_WORDS,
    function_words: Annotated[bool, Parameter(help='Also map numbers and words such as "the".')] = False,
    plain: PlainFlag = False,
    seed: LayoutSeed = 1,
    force: ForceFlag = False,
    quiet: QuietFlag = False,
    limit: Annotated[int | None, Parameter(help="Read only the model's first words.")] = None,
    **settings: Unpack[SourceOptions],
) -> None:
    """Write a map of the words, with search and neighbors, as one HTML file that works offline.

    --encoding applies to the corpus if there is one, and otherwise to the file of vectors.
    """
    model_encoding = None if corpus else settings.pop("encoding", None)
    loaded_model = LoadOptions(limit=limit, encoding=model_encoding).load_model(model, output, force)
    with configure_verbosity(not quiet):
        loaded_model.explore(
            output,
            corpus=list(corpus) or None,
            max_words=max_words,
            function_words=function_words,
            plain=plain,
            title=model.stem,
            seed=seed,
            force=force,
            **settings,
        )


@app.command
@add_option_flags
def report(
    corpus: CorpusPaths,
    /,
    *,
    output: OutputPath,
    words: Annotated[
        tuple[str, ...], Parameter(help="The words to report on, as a,b,c. The default is keywords of the corpus.")
    ] = (),
    aspect: AspectSeeds = (),
    dictionary: DictionaryPath = None,
    rating: RatingColumn = None,
    date: DateColumn = None,
    by: GroupColumn = None,
    title: Annotated[
        str | None, Parameter(help="The name of the corpus on the page. The default is the file name.")
    ] = None,
    no_quotes: Annotated[bool, Parameter(help="Omit the example sentences.")] = False,
    plain: PlainFlag = False,
    force: ForceFlag = False,
    quiet: QuietFlag = False,
    **settings: Unpack[ReportOptions],
) -> None:
    """Train on a corpus and write one HTML page: aspects of reviews, neighbors, plots, example sentences and a map."""
    wordkin.report(
        corpus,
        output,
        ",".join(words),
        aspects=parse_aspect_seeds(aspect),
        dictionary=dictionary,
        rating=rating,
        date=date,
        by=by,
        title=title,
        quotes=not no_quotes,
        plain=plain,
        force=force,
        verbose=not quiet,
        **settings,
    )
