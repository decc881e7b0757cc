"""The command-line application, and the parameters that its commands share."""

import dataclasses
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter

import wordkin
from wordkin.common import files, outputs
from wordkin.common.options import CheckpointOptions, CorpusOptions, MethodOptions
from wordkin.common.validation import OptionSpec, expand_options_signature, get_option_specs

app = App(
    name="wordkin",
    help="Word vectors from your own text: train, query, evaluate and visualize them.",
    version=wordkin.__version__,
    suppress_keyboard_interrupt=False,
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
)

CorpusPaths = Annotated[
    list[Path],
    Parameter(
        help="Files, directories or archives of text, or - for standard input.",
        allow_leading_hyphen=False,
        required=True,
    ),
]
ModelPath = Annotated[Path, Parameter(help="A model, or a file of vectors in any format.")]
OutputPath = Annotated[Path, Parameter(name=["--output", "-o"], help="The file to write.")]
ForceFlag = Annotated[bool, Parameter(help="Replace the output even if it is an input, or a file of another type.")]
JsonFlag = Annotated[bool, Parameter(name="--json", help="Print the result as JSON.")]
QuietFlag = Annotated[bool, Parameter(name=["--quiet", "-q"], help="Print no progress.")]
TopN = Annotated[int, Parameter(name=["--topn", "-n"], help="How many words to list.")]
LayoutSeed = Annotated[int, Parameter(help="The same seed gives the same picture.")]

_HELP_GROUPS = {"Training": MethodOptions, "Reading": CorpusOptions, "Long runs": CheckpointOptions}


@Parameter(name="*")
@dataclasses.dataclass(frozen=True, kw_only=True)
class LoadOptions:
    limit: int | None = None
    """Read only the model's first words."""
    encoding: str | None = None
    """The encoding of the words in a file of vectors, if it is not Unicode."""

    def load_model(self, path: Path, output: Path | None = None, force: bool = False) -> wordkin.Model:
        """Load the model at `path`, after checking that the command can write `output`.

        A query is short-lived, so it memory-maps the file. A command with an output reads the file into memory,
        because with `force` the output may replace it.
        """
        if output:
            output_path = files.expand_path(output)
            files.check_writable(output_path)
            if not force:
                outputs.check_not_an_input(output_path, [files.expand_path(path)])
        return wordkin.load(path, limit=self.limit, encoding=self.encoding, mmap=output is None)


DEFAULT_LOAD_OPTIONS = LoadOptions()


def _make_flag_annotation(spec: OptionSpec) -> Any:
    titles = (title for title, options in _HELP_GROUPS.items() if spec.name in get_option_specs(options))
    return Annotated[spec.value_types[0] | None, Parameter(help=spec.info.help, group=next(titles))]


def add_option_flags[F: Callable[..., Any]](command: F) -> F:
    """Give a command one flag for each option of its `**settings`. It receives only those that the user passed."""
    expand_options_signature(command, _make_flag_annotation)
    parameters = inspect.signature(command).parameters
    command.__annotations__ = {name: parameter.annotation for name, parameter in parameters.items()}
    return command
