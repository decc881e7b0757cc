"""The name, type, range and help text of every option, declared once for the library, the command and type checkers.

An `*Options` dict holds only the options that the user passed. The defaults are in `CorpusConfig`, `CheckpointConfig`
and the settings class of each training method.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Literal, TypedDict

from wordkin.common import limits
from wordkin.common.validation import OptionInfo, check_number, validate_encoding

# These are plain aliases and not `type` statements, because validation and the command inspect them at run time.
TokenizerFunction = Callable[[str], Iterable[str]]
Boundary = Literal["document", "sentence", "paragraph", "file"]
Weighting = Literal["ppmi", "count", "log"]
Distance = Literal["flat", "linear", "harmonic"]
Optimizer = Literal["adamw", "adam", "sgd"]
Projection = Literal["tsne", "pca"]

DEFAULT_MAP_WORDS = 5_000
MAX_MAP_WORDS = 50_000
DEFAULT_EVALUATION_LIMIT = 300_000  # an evaluation uses this many of the most frequent words, as in gensim
DEFAULT_COMPARISON_LIMIT = 20_000  # the same for a comparison of models, whose time is quadratic in the word count
DEFAULT_THEME_COUNT = 12

_MAX_COUNT = 10**12


def _normalize_strings(value: object) -> tuple[str, ...]:
    """Convert a single value or a list of values to a tuple of strings."""
    values = value if isinstance(value, list | tuple) else [value]
    return tuple(map(str, values))


def _normalize_conditions(value: object) -> tuple[str, ...]:
    """Convert a condition, a list of conditions, or a dict of required column values to a tuple of conditions."""
    if isinstance(value, Mapping):
        return tuple(f"{column}={required_value}" for column, required_value in value.items())
    return _normalize_strings(value)


def _validate_min_count(value: object) -> int:
    """Treat 0, which is common in code written for gensim, as 1. Both keep every word."""
    return max(check_number("min_count", value, int, 0, _MAX_COUNT), 1)


class SourceOptions(TypedDict, total=False):
    """Options that select the texts of a source. Calls that use a model's own tokenizer accept only these."""

    field: Annotated[
        tuple[str, ...] | list[str] | str | None,
        OptionInfo(
            "The column or JSON key that contains the text. Repeat it to use several. Detected by default.",
            validator=_normalize_strings,
        ),
    ]
    where: Annotated[
        tuple[str, ...] | list[str] | str | Mapping[str, object] | None,
        OptionInfo(
            'Read only records that match a condition, such as "overall>=4" or "brand=Acme". '
            "Repeat it to require several.",
            validator=_normalize_conditions,
        ),
    ]
    encoding: Annotated[
        str | None, OptionInfo("The text encoding of the files. Detected by default.", validator=validate_encoding)
    ]
    skip_broken: Annotated[bool, OptionInfo("Skip and count malformed records, instead of failing at the first one.")]
    ids: Annotated[
        bool,
        OptionInfo("Treat the corpus as sequences of IDs, such as graph walks or baskets. IDs are not tokenized."),
    ]
    group_by: Annotated[
        tuple[str, ...] | list[str] | str | None,
        OptionInfo(
            "In a log with one ID per record, the column that identifies a sequence, such as a session. "
            "Repeat it to combine several.",
            validator=_normalize_strings,
        ),
    ]
    order_by: Annotated[
        str | None,
        OptionInfo(
            "The column of numbers or dates that orders the events of a sequence. The default is their stored order.",
            validator=str,
        ),
    ]


class CorpusOptions(SourceOptions, total=False):
    """Options for reading and tokenizing a corpus."""

    min_count: Annotated[
        int | None, OptionInfo("Ignore words that occur fewer times than this.", validator=_validate_min_count)
    ]
    max_vocab: Annotated[
        int | None, OptionInfo("Keep only this many of the most frequent words. The default is all.", 1, _MAX_COUNT)
    ]
    keep_case: Annotated[bool, OptionInfo("Do not convert words to lowercase.")]
    tokenizer: Annotated[
        Literal["words", "whitespace"] | TokenizerFunction,
        OptionInfo('"words", the default, removes punctuation and markup; "whitespace" only splits on whitespace.'),
    ]
    boundary: Annotated[
        Boundary,
        OptionInfo("The unit that a context window does not cross. The default is document: a line or a record."),
    ]
    phrases: Annotated[bool, OptionInfo('Merge frequent word pairs such as "battery life" into single tokens.')]
    phrase_threshold: Annotated[
        float, OptionInfo("The minimum normalized PMI for merging two words into a phrase. The default is 0.5.", 0, 1)
    ]


@dataclass(frozen=True, kw_only=True)
class CorpusConfig:
    """`CorpusOptions` with the defaults filled in."""

    field: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    min_count: int | None = None  # None selects a value from the size of the corpus
    max_vocab: int | None = None
    encoding: str | None = None
    keep_case: bool = False
    skip_broken: bool = False
    tokenizer: Literal["words", "whitespace"] | TokenizerFunction = "words"
    boundary: Boundary = "document"
    phrases: bool = False
    phrase_threshold: float = 0.5
    ids: bool = False
    group_by: tuple[str, ...] = ()
    order_by: str | None = None


class RuntimeOptions(TypedDict, total=False):
    """Options that determine the exact result, apart from the corpus and the method."""

    seed: Annotated[
        int | None,
        OptionInfo(
            "The random seed. The same seed and thread count give bit-identical results. The default is 1.",
            0,
            2**63 - 1,
        ),
    ]
    threads: Annotated[int | None, OptionInfo("The number of worker threads. The default is one per CPU.", 1, 1024)]


class CountingOptions(RuntimeOptions, total=False):
    """Options that define a word's context and its weights."""

    window: Annotated[int | None, OptionInfo("The number of context words on each side of a word.", 1, 1000)]
    sample: Annotated[
        float | None,
        OptionInfo("Randomly subsample words whose relative frequency exceeds this. 0 disables subsampling.", 0, 1),
    ]
    weighting: Annotated[
        Weighting | None, OptionInfo("The weighting of the co-occurrence matrix (svd). The default is ppmi.")
    ]
    distance: Annotated[
        Distance | None,
        OptionInfo(
            "How the weight of a word pair decays with distance (svd, glove). "
            "The default is linear, or flat if the weighting is count or log."
        ),
    ]
    smoothing: Annotated[
        float | None,
        OptionInfo(
            "The exponent that smooths the context counts in ppmi (svd). The default is 0.75.", 0, 1, exclude_low=True
        ),
    ]


class MethodOptions(CountingOptions, total=False):
    """Options of the training methods. Each method accepts a subset."""

    dim: Annotated[int | None, OptionInfo("The number of dimensions of each vector.", 1, limits.MAX_TRAINED_DIM)]
    epochs: Annotated[int | None, OptionInfo("The number of passes over the corpus.", 1, 100_000)]
    negative: Annotated[
        int | None, OptionInfo("The number of negative samples per example (blend, cbow, skipgram).", 1, 1000)
    ]
    noise_power: Annotated[
        float | None,
        OptionInfo(
            "Negative samples are drawn in proportion to word counts raised to this power (blend, cbow, skipgram). "
            "The default is 0.75.",
            -2,
            2,
        ),
    ]
    lr: Annotated[float | None, OptionInfo("The initial learning rate.", 0, 1000, exclude_low=True)]
    subwords: Annotated[
        bool,
        OptionInfo("Also train character n-grams, as fastText does (cbow, skipgram). The default method is then cbow."),
    ]
    eigen_power: Annotated[
        float | None,
        OptionInfo("Scale each dimension by its singular value raised to this power (svd). The default is 0.25.", 0, 2),
    ]
    order: Annotated[
        float | None,
        OptionInfo(
            "The weight of word order, relative to a weight of 1 for topic (blend, svd). 0 disables it.", 0, 100
        ),
    ]
    hidden: Annotated[int | None, OptionInfo("The number of units in the hidden layer (neural).", 1, 65_536)]
    optimizer: Annotated[Optimizer | None, OptionInfo("The optimizer (neural). The default is adamw.")]
    batch_size: Annotated[int | None, OptionInfo("The number of examples per optimizer step (neural).", 1, 1_000_000)]
    holdout: Annotated[
        float | None, OptionInfo("The fraction of the corpus that is held out for validation (neural).", 0, 0.5)
    ]
    device: Annotated[
        str | None,
        OptionInfo("The PyTorch device: cpu, cuda, cuda:1 or mps (neural). The default is the fastest available."),
    ]


class CheckpointOptions(TypedDict, total=False):
    """Options for resuming an interrupted run."""

    checkpoint_every: Annotated[
        float, OptionInfo("The seconds between checkpoints. The default is 300, and 0 disables them.", 0, 10**9)
    ]
    resume: Annotated[bool, OptionInfo("Resume training from the last checkpoint.")]


@dataclass(frozen=True, kw_only=True)
class CheckpointConfig:
    """`CheckpointOptions` with the defaults filled in."""

    checkpoint_every: float = 300.0
    resume: bool = False


class TrainOptions(MethodOptions, CorpusOptions, CheckpointOptions):
    """The options of `train`."""


class CooccurrenceOptions(CountingOptions, CorpusOptions):
    """The options of `cooccurrence`."""


class ReportOptions(RuntimeOptions, CorpusOptions):
    """The options of `report`."""


class AnalysisOptions(RuntimeOptions, CorpusOptions):
    """The options of `contrast` and `axis`."""
