"""Write settings.md from the declarations in wordkin/settings.py: `python docs/make_settings.py`."""

import math
import re
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from wordkin.common import options as settings
from wordkin.common.validation import OptionSpec, get_option_specs
from wordkin.training.registry import METHODS

PAGE = Path(__file__).with_name("settings.md")
NAMED_METHODS = re.compile(rf" \(((?:(?:{'|'.join(METHODS)})(?:, )?)+)\)")  # as --help names them: "(blend, svd)"
_OPENING = """\
# Settings

<!-- Written by make_settings.py from src/wordkin/settings.py. Edit those, and run the script. -->

A setting is a flag of the command and a keyword in Python: `--min-count 2` is `min_count=2`. Where no default is
given, it is [chosen from the size of the corpus](methods.md#defaults-follow-the-corpus). A method warns of a
setting that it has no use for, and refuses `--subwords` or `--resume` if it cannot do that.
`wordkin COMMAND --help` also lists the options that belong to one command, such as `--method` and `--from`.
"""
# Each section has the settings that no earlier one had, and names the commands that take them.
_SECTIONS = (
    ("Which texts are read", settings.SourceOptions),
    ("How text becomes words", settings.CorpusOptions),
    ("Repeating a run", settings.RuntimeOptions),
    ("A word's context", settings.CountingOptions),
    ("Training", settings.MethodOptions),
    ("Long runs", settings.CheckpointOptions),
)
_COMMANDS = {
    "train": settings.TrainOptions,
    "vocab": settings.CorpusOptions,
    "cooccur": settings.CooccurrenceOptions,
    "report": settings.ReportOptions,
    "contrast": settings.AnalysisOptions,
    "axis": settings.AnalysisOptions,
    "search": settings.SourceOptions,
    "themes": settings.SourceOptions,
}


def methods_that_take(name: str) -> list[str]:
    if name in get_option_specs(settings.CheckpointOptions):
        return [method.name for method in METHODS.values() if method.supports_checkpoints]
    if name in get_option_specs(settings.MethodOptions):
        return [method.name for method in METHODS.values() if method.accepts_option(name)]
    return list(METHODS)


def _values(one: OptionSpec) -> str:
    kind, setting = one.value_types[0], one.info
    if get_origin(kind) is Literal:
        return ", ".join(f"`{choice}`" for choice in get_args(kind))
    if kind not in (int, float):
        return {bool: "A switch", str: "A string", tuple[str, ...]: "One or more strings"}[kind]
    number = "A whole number" if kind is int else "A number"
    if setting.above:
        return f"{number} above {setting.low:,}, up to {setting.high:,}"
    end = "up" if setting.high == math.inf else f"to {setting.high:,}"
    return f"{number} from {setting.low:,} {end}"


def _row(one: OptionSpec) -> str:
    flag = "--" + one.name.replace("_", "-")
    methods = methods_that_take(one.name)
    takers = "all" if len(methods) == len(METHODS) else ", ".join(methods)
    meaning = NAMED_METHODS.sub("", one.info.help)
    return f"| `{flag}` | `{one.name}` | {_values(one)} | {takers} | {meaning} |"


def _section(title: str, own: list[OptionSpec]) -> str:
    def takes_all(options: Any) -> bool:
        return all(one.name in get_option_specs(options) for one in own)

    commands = ", ".join(f"`{command}`" for command, options in _COMMANDS.items() if takes_all(options))
    head = "| Flag | Keyword | Takes | Methods | Meaning |\n| --- | --- | --- | --- | --- |"
    rows = "\n".join(map(_row, own))
    return f"## {title}\n\nThese are for {commands}.\n\n{head}\n{rows}\n"


def page() -> str:
    left = get_option_specs(settings.TrainOptions)
    parts = [_OPENING]
    for title, options in _SECTIONS:
        own = [left.pop(name) for name in get_option_specs(options) if name in left]
        parts.append(_section(title, own))
    assert not left, f"No section has {list(left)}."
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
