"""`train`: from a corpus to a model."""

from __future__ import annotations  # `expose_options` reads the annotations, which would load their lazy imports

import os
from pathlib import Path
from typing import Unpack

from wordkin.api.loading import load
from wordkin.common import files, outputs
from wordkin.common.errors import WordkinError
from wordkin.common.files import PathLike
from wordkin.common.options import TrainOptions
from wordkin.common.validation import expose_options, validate_options
from wordkin.model import Embeddings, Model
from wordkin.training.callbacks import EpochCallback
from wordkin.training.registry import MethodName
lazy from wordkin.corpus.readers.paths import Source, resolve_source
lazy from wordkin.embeddings.formats.model2vec_import import HUB_PREFIX, download_model2vec, read_model2vec_directory
lazy from wordkin.training.pipeline import train_on_source


@expose_options
def train(
    corpus: Source,
    method: MethodName | None = None,
    *,
    output: PathLike | None = None,
    start_from: Embeddings | PathLike | None = None,
    on_epoch: EpochCallback | None = None,
    force: bool = False,
    distributed: bool = False,
    verbose: bool | None = None,
    **settings: Unpack[TrainOptions],
) -> Model:
    """Train word vectors.

    Args:
        corpus: A path, a list of paths, a data frame, or any iterable of texts, token lists or records.
        method: "blend", "cbow", "skipgram", "svd", "glove" or "neural". The default is "blend", or "skipgram" for ids.
        output: Save the model to this path. A long run also keeps a checkpoint beside it.
        start_from: A model to continue training, or any pretrained vectors, or the path of either. It is not modified.
            A model2vec model is given as its directory, or as "hf:OWNER/NAME" to download it from the Hugging Face Hub.
        on_epoch: A function to call with an `EpochEnd` after each epoch. `EpochEnd.stop()` ends the run.
        force: Let `output` replace an input, or a file of another type.
        distributed: Share the work among the processes that `torchrun` started.
        verbose: Print progress to standard error. By default only a notebook shows progress.
        **settings: The options of `wordkin train`, with underscores, such as `dim` and `min_count`. Omitted ones are
            chosen from the corpus size. `tokenizer` may also be a function from a text to its tokens.

    Returns:
        The trained model. The same corpus, settings, seed and thread count give bit-identical vectors.

    Raises:
        WordkinError: An option is invalid, the corpus cannot be read, or training diverged.
        SaveError: Training finished, but `output` could not be written. The error's `result` is the model.
    """
    options = validate_options(settings, TrainOptions)
    output_path = None if output is None else files.expand_path(output)
    initial_model = _load_initial_model(start_from, None if force else output_path)
    return train_on_source(
        resolve_source(corpus),
        method,
        options,
        output=output_path,
        start_model=initial_model,
        on_epoch=on_epoch,
        force=force,
        distributed=distributed,
        verbose=verbose,
        result_type=Model,
    )


def _load_initial_model(start_from: Embeddings | PathLike | None, output_path: Path | None) -> Model | None:
    """Return `start_from` as a model. Its file must not be `output_path`, which would overwrite it."""
    if start_from is None or isinstance(start_from, Model):
        return start_from
    if isinstance(start_from, Embeddings):
        return Model(start_from.words, start_from.vectors, start_from.counts, start_from.subwords, start_from.tokenizer)
    if not isinstance(start_from, str | os.PathLike):
        raise WordkinError(f"start_from takes a wordkin model or its path, not a {type(start_from).__name__}.")
    if isinstance(start_from, str) and start_from.startswith(HUB_PREFIX):
        return Model.from_file(download_model2vec(start_from))
    path = files.expand_path(start_from)
    if path.is_dir():
        return Model.from_file(read_model2vec_directory(path))
    if output_path:
        outputs.check_not_an_input(output_path, [path])
    return load(start_from)
