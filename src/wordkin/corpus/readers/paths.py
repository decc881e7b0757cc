"""Resolving a source, by expanding its paths, directories and glob patterns into a list of files."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from wordkin.common import files, outputs
from wordkin.common.errors import WordkinError, format_value

_IGNORED_NAME = re.compile(
    r"[.]|~[$]|(?:__MACOSX|__pycache__|Thumbs[.]db|desktop[.]ini"
    r"|_SUCCESS|_(?:common_)?metadata|_spark_metadata|_(?:started|committed)_\d+"  # Spark and Arrow
    r"|dataset_(?:infos?|dict)[.]json|cache-[\da-f]{16}\w*[.]arrow"  # Hugging Face; a cache repeats the data
    r"|dovecot[-.].*|maildirfolder|maildirsize|.*[.]msf"  # mail indexes
    r"|.*[.](?:db|sqlite3?)-(?:wal|shm|journal))$"
)
_METADATA_NAME = re.compile(
    r"(?:readme|licen[cs]e|copying|citation|codebook|data[-_ ]?dictionary|(?:md5|sha\d+|check)sums)"
    r"(?:[.](?:txt|md|rst|html|cff|csv))?|(?:(?:dataset-)?metadata|manifest|datapackage|schema|croissant)[.]json",
    re.I,
)
_CORPUS_FILE_NAME = re.compile(
    r"\S+[.](txt|jsonl?|csv|tsv|parquet|arrow|feather|sqlite|mbox|eml|xlsx|html?|zip|tar|tgz|gz|bz2|xz|zst)", re.I
)
_PATH_WITH_SEPARATOR = re.compile(r"\S+[/\\]\S*")
_GLOB_CHARACTER = re.compile(r"[*?[]")
_MAX_PATH_LENGTH = 4096
_MAX_PROBED_PATHS = 100  # path-like strings that are tested for existence
_MAX_SPACES_IN_PATH = 3  # a missing path with more spaces is probably a text


class SourceFile(NamedTuple):
    path: str  # not a `Path`, which takes longer to create than a small file takes to read
    in_directory: bool  # whether it was found in a directory, rather than named by the user


@dataclass(frozen=True)
class FileSource:
    """A resolved source that consists of files, without duplicates and in the order in which they are read."""

    files: Sequence[SourceFile]

    def __iter__(self) -> Iterator[SourceFile]:
        return iter(self.files)


# A corpus as a public call accepts it: one or more paths or patterns, or an in-memory iterable.
Source = str | os.PathLike[str] | Iterable[Any]
# A corpus as everything below the public call receives it. Strings in the iterable are always texts, never paths.
type ResolvedSource = FileSource | Iterable[Any]


def resolve_source(source: Source) -> ResolvedSource:
    """Expand a source that consists of paths into a `FileSource`, and return an in-memory source unchanged.

    Each public call does this exactly once, so that a directory is listed only once. The readers accept only the
    result, and do not interpret paths themselves.

    Raises:
        WordkinError: If a path does not exist, a pattern matches nothing, or a directory is empty or unreadable.
    """
    if isinstance(source, str | os.PathLike):
        return _expand_paths([source])
    return _expand_paths(source) if _is_path_list(source) else source


def is_ignored_name(name: str) -> bool:
    """Return whether a directory entry is hidden, or is a metadata file of an operating system or a tool."""
    return bool(_IGNORED_NAME.match(name))


def is_metadata_file(path: str) -> bool:
    """Return whether a file has the name of one that describes a data set, such as README.md."""
    return bool(_METADATA_NAME.fullmatch(path, max(path.rfind("/"), path.rfind(os.sep)) + 1))


def _is_path_list(source: Iterable[Any]) -> bool:
    """Return whether `source` is a list of paths, as opposed to a list of texts.

    Strings are paths if they all exist. If they all look like paths, a missing one is a typo, which must be reported.
    """
    if not isinstance(source, list | tuple) or not source:
        return False
    if not all(isinstance(item, str | os.PathLike) for item in source):
        return False
    if not all(isinstance(item, str) for item in source):
        return True
    if all(_CORPUS_FILE_NAME.fullmatch(text) or _matches_existing_path(text) for text in source):
        return True
    all_have_separators = all(_PATH_WITH_SEPARATOR.fullmatch(text) for text in source)
    return all_have_separators and any(map(_matches_existing_path, source[:_MAX_PROBED_PATHS]))


def _is_valid_path(text: str) -> bool:
    return len(text) <= _MAX_PATH_LENGTH and "\0" not in text


def _matches_existing_path(text: str) -> bool:
    if not _is_valid_path(text):
        return False
    path = os.path.expanduser(text)
    return os.path.exists(path) or bool(_PATH_WITH_SEPARATOR.fullmatch(text) and glob.glob(path))


def _expand_paths(paths: Iterable[files.PathLike]) -> FileSource:
    files_by_real_path: dict[str, SourceFile] = {}
    for path in paths:
        for match in _expand_pattern(str(files.expand_path(path))):
            if os.path.isdir(match):
                for real_path, file in _walk_directory(match):
                    files_by_real_path.setdefault(real_path, file)
            else:
                files_by_real_path.setdefault(os.path.realpath(match), SourceFile(match, in_directory=False))
    return FileSource(list(files_by_real_path.values()))


def _expand_pattern(path: str) -> list[str]:
    """Return `path` itself if it exists, and otherwise its matches as a glob pattern."""
    if path == str(files.STDIN_PATH) or os.path.exists(path):
        return [path]
    is_pattern = _GLOB_CHARACTER.search(path) and _is_valid_path(path)
    matches = sorted(glob.glob(path, recursive=True)) if is_pattern else []
    if not matches:
        looks_like_text = path.count(" ") > _MAX_SPACES_IN_PATH
        hint = "To train on the text itself, pass a list of strings." if looks_like_text else "Check the path."
        raise WordkinError(f"There is no file {format_value(path, 200)}. {hint}")
    return matches


def _walk_directory(root: str) -> list[tuple[str, SourceFile]]:
    """Return each file below `root` with its real path, sorted by name, with files before subdirectories."""
    results: list[tuple[str, SourceFile]] = []
    visited: set[str] = set()
    stack = [(root, os.path.realpath(root))]
    while stack:
        directory, real_directory = stack.pop()
        if real_directory in visited:  # a symlink may form a cycle
            continue
        visited.add(real_directory)
        subdirectories = []
        for entry in _list_directory(directory):
            if entry.is_symlink():
                real_path = os.path.realpath(entry.path)
                is_directory = os.path.isdir(real_path)
            else:
                real_path = f"{real_directory}{os.sep}{entry.name}"
                is_directory = entry.is_dir()
            if is_directory:
                subdirectories.append((entry.path, real_path))
            elif entry.is_symlink() or entry.is_file():  # excludes pipes and sockets, which would block forever
                results.append((real_path, SourceFile(entry.path, in_directory=True)))
        stack += reversed(subdirectories)
    if not results:
        raise WordkinError(f"The directory {root} contains no files. Check the path.")
    return results


def _list_directory(directory: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(directory) as entries:
            visible_entries = [entry for entry in entries if not is_ignored_name(entry.name)]
    except OSError as error:
        raise WordkinError(f"Cannot read {directory}: {error.strerror}. Check its permissions.") from error
    return sorted(visible_entries, key=lambda entry: entry.name)


def describe_source(source: ResolvedSource, short: bool = False) -> str:
    """Return the name of a source for messages. With `short`, omit the directory, as a shared report should."""
    if not isinstance(source, FileSource):
        return "the corpus"
    if len(source.files) > 1:
        return f"{len(source.files):,} files"
    path = source.files[0].path
    return files.get_display_name(os.path.basename(path) if short else path)


def get_source_paths(source: ResolvedSource) -> list[str]:
    """Return the path of each file, or an empty list for an in-memory source."""
    return [file.path for file in source] if isinstance(source, FileSource) else []


def exclude_output(source: ResolvedSource, output: Path, file_type: outputs.FileType) -> ResolvedSource:
    """Return `source` without the file that a previous run wrote to `output` inside one of its directories."""
    if not isinstance(source, FileSource) or not output.is_file() or not file_type.matches_file(output):
        return source
    output_stat = output.stat()
    input_files = [file for file in source if not (file.in_directory and outputs.is_same_file(file.path, output_stat))]
    return FileSource(input_files) if input_files else source
