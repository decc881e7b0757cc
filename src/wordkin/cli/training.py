"""The commands that read a corpus or write a model: `train`, `vocab`, `cooccur` and `convert`."""

from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter

import wordkin
from wordkin.cli.app import (
    DEFAULT_LOAD_OPTIONS,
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
from wordkin.cli.printing import print_json, print_table
from wordkin.common import files, outputs
from wordkin.common.options import CooccurrenceOptions, CorpusOptions, TrainOptions
from wordkin.embeddings.formats import FormatName, check_vector_output, write_vectors
from wordkin.training.registry import DEFAULT_METHOD, MethodName
lazy from wordkin.corpus.readers.paths import exclude_output, get_source_paths, resolve_source
lazy from wordkin.embeddings.formats.matrix import get_matrix_file_type


@app.command
@add_option_flags
def train(
    corpus: CorpusPaths,
    /,
    *,
    output: OutputPath,
    method: Annotated[
        MethodName | None, Parameter(help=f"The training method. The default is {DEFAULT_METHOD}.", group="Training")
    ] = None,
    start_from: Annotated[
        str | None,
        Parameter(
            name="--from",
            help="A model to continue training, any vectors to start from, a model2vec directory, or hf:OWNER/NAME.",
        ),
    ] = None,
    force: ForceFlag = False,
    quiet: QuietFlag = False,
    as_json: JsonFlag = False,
    **settings: Unpack[TrainOptions],
) -> None:
    """Train word vectors. Settings that you omit are chosen from the corpus."""
    model = wordkin.train(
        corpus,
        method,
        output=output,
        start_from=start_from,
        force=force,
        distributed=True,
        verbose=not quiet,
        **settings,
    )
    if as_json:
        print_json(model.info())


@app.command
@add_option_flags
def vocab(
    corpus: CorpusPaths, /, *, as_json: JsonFlag = False, quiet: QuietFlag = False, **settings: Unpack[CorpusOptions]
) -> None:
    """List a corpus's words and their counts, most frequent first."""
    counts = wordkin.vocabulary(corpus, verbose=not quiet, **settings)
    if as_json:
        print_json(counts)
    else:
        print_table((word, str(count)) for word, count in counts.items())


@app.command
@add_option_flags
def cooccur(
    corpus: CorpusPaths,
    /,
    *,
    output: OutputPath,
    force: ForceFlag = False,
    quiet: QuietFlag = False,
    **settings: Unpack[CooccurrenceOptions],
) -> None:
    """Write the co-occurrence matrix, as SciPy's .npz or, for a small vocabulary, as .csv."""
    output_path = files.expand_path(output)
    file_type = get_matrix_file_type(output_path)
    source = exclude_output(resolve_source(corpus), output_path, file_type)
    outputs.check_output(output_path, file_type, get_source_paths(source), force)
    cooccurrence = wordkin.cooccurrence(source, verbose=not quiet, **settings)
    cooccurrence.save(output_path, force=force)


@app.command
def convert(
    model: ModelPath,
    output: Annotated[
        Path,
        Parameter(help="Ends in .wordkin, .vec, .txt, .bin, .glove, .npz, .parquet or .tsv; or a directory."),
    ],
    /,
    *,
    format: Annotated[FormatName | None, Parameter(help="The format to write, if the suffix does not say.")] = None,
    compact: Annotated[
        bool, Parameter(help="Quantize the vectors to about an eighth of their size, and keep only what queries use.")
    ] = False,
    force: ForceFlag = False,
    load_options: LoadOptions = DEFAULT_LOAD_OPTIONS,
) -> None:
    """Write a model's vectors in another format."""
    output_path = files.expand_path(output)
    check_vector_output(output_path, format, [files.expand_path(model)], force, compact)
    loaded_model = wordkin.load(model, limit=load_options.limit, encoding=load_options.encoding)
    write_vectors(loaded_model, output_path, format, force, compact)
