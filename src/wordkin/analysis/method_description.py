"""Parts of the citable `method` sentence of a result."""

from wordkin.analysis.duplicates import Duplicates
from wordkin.common.options import AnalysisOptions, CorpusOptions
from wordkin.common.validation import get_option_specs
from wordkin.corpus.tokenization.redaction import redact_pii
from wordkin.training.trained_vectors import TrainedVectors


def _format_setting(value: object) -> str:
    if isinstance(value, tuple):
        return " and ".join(f'"{redact_pii(item)}"' for item in value)
    return "own" if callable(value) else str(value)


def describe_duplicates(duplicates: Duplicates) -> str:
    """Return a clause, with its comma, that says what was not counted as evidence. It is empty if everything was."""
    counts = {"duplicates": duplicates.duplicate_count, "words of boilerplate": int(duplicates.is_boilerplate.sum())}
    omissions = [f"{count:,} {noun}" for noun, count in counts.items() if count]
    return f"setting aside {' and '.join(omissions)}, " if omissions else ""


def describe_vectors(model: TrainedVectors, user_options: AnalysisOptions) -> str:
    """Return the training method with its settings, and with the corpus options that the user passed."""
    run = model.run
    assert run, "a newly trained model has a run record"
    assert run.vocabulary_config, "a newly trained model has a vocabulary configuration"
    corpus_option_specs = get_option_specs(CorpusOptions)
    corpus_options = {name: value for name, value in user_options.items() if name in corpus_option_specs}
    settings = {**vars(run.settings), **corpus_options, "min_count": run.vocabulary_config.min_count}
    assignments = [f"{name}={_format_setting(value)}" for name, value in settings.items() if value is not False]
    return f"{run.method} vectors ({', '.join(assignments)})"
