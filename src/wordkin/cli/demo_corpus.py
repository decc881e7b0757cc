"""A corpus for the demo that needs no download: the docstrings of the running Python installation."""

import json
import re
import sysconfig
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from wordkin.common import files, outputs

_DOCSTRING = re.compile(r'"""(.*?)"""', re.S)
_PROSE_LINE = re.compile(r"[A-Za-z][ -<?-Z^-z]*")  # ASCII without the characters of code: = > [ ] \ { } | ~
_MIN_SPACE_COUNT = 5  # shorter paragraphs are mostly headings and signatures
_SKIPPED_DIRECTORIES = {"site-packages", "dist-packages", "test", "tests", "testing", "idlelib"}
_PACKAGES = "numpy", "scipy", "matplotlib", "pyarrow", "numba"
_FIRST_BYTES = b'{"package": "stdlib", "text": '
_DEMO_FILE_TYPE = outputs.FileType("the demo's text", lambda head, path: head.startswith(_FIRST_BYTES))


def write_demo_corpus(path: Path, force: bool) -> list[str]:
    """Write each distinct paragraph, with the name of its package, as JSON Lines. Return the paragraphs."""
    outputs.check_output(path, _DEMO_FILE_TYPE, force=force)
    package_by_text = _collect_paragraphs()
    with files.write_atomically(path) as temp_path, temp_path.open("w", encoding="utf-8") as file:
        for text, package in package_by_text.items():
            file.write(json.dumps({"package": package, "text": text}) + "\n")
    return list(package_by_text)


def _collect_paragraphs() -> dict[str, str]:
    """Map each paragraph to the first package that contains it."""
    package_by_text: dict[str, str] = {}
    for package, directory in _find_package_directories().items():
        for module_path in _iter_module_paths(directory):
            for text in _iter_prose_paragraphs(module_path.read_text("utf-8", "replace")):
                package_by_text.setdefault(text, package)
    return package_by_text


def _find_package_directories() -> dict[str, Path]:
    directories = {"stdlib": Path(sysconfig.get_path("stdlib"))}
    for package in _PACKAGES:
        if spec := find_spec(package):
            directories[package] = Path(str(spec.origin)).parent
    return directories


def _iter_module_paths(root: Path) -> Iterator[Path]:
    for directory, subdirectories, file_names in root.walk():
        subdirectories[:] = sorted(set(subdirectories) - _SKIPPED_DIRECTORIES)
        yield from (directory / name for name in sorted(file_names) if name.endswith(".py"))


def _iter_prose_paragraphs(source_code: str) -> Iterator[str]:
    for docstring in _DOCSTRING.findall(source_code):
        for paragraph in re.split(r"\n\s*\n", docstring):
            lines = map(str.strip, paragraph.splitlines())
            text = " ".join(filter(_PROSE_LINE.fullmatch, lines))
            if text.count(" ") >= _MIN_SPACE_COUNT:
                yield text
