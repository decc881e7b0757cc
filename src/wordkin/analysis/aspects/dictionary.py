"""Aspect dictionaries: their validation, and their TOML files, which people edit by hand."""

import json
import tomllib
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from wordkin.common import files
from wordkin.common.errors import WordkinError, format_value
from wordkin.common.outputs import FileType

type Terms = Mapping[str, str | Iterable[str]]  # the words of each aspect, as a list or a comma-separated string

_MAX_ASPECT_COUNT = 100
_MAX_FILE_BYTES = 1 << 24
_HEADER = "# Aspects for wordkin. Edit the lists: each word or phrase is matched as written. Checksum: {:08x}\n"


def validate_terms(terms_by_aspect: Terms, source: str) -> dict[str, list[str]]:
    """Return a list of terms for each aspect. `source` names the option or the file in error messages."""
    if not isinstance(terms_by_aspect, Mapping) or not 0 < len(terms_by_aspect) <= _MAX_ASPECT_COUNT:
        raise WordkinError(f"{source} must map the names of 1 to {_MAX_ASPECT_COUNT} aspects to their words.")
    dictionary = {}
    for name, value in terms_by_aspect.items():
        items = value.split(",") if isinstance(value, str) else value
        terms = list(items) if isinstance(items, Iterable) and not isinstance(items, Mapping) else []
        has_strings = all(isinstance(text, str) for text in [name, *terms])
        if not has_strings or not name.strip() or not any(map(str.strip, terms)):
            raise WordkinError(
                f"{source}: the aspect {format_value(name)} needs a name and a list of words, "
                'as in battery = ["battery", "battery life"].'
            )
        dictionary[name] = [term.strip() for term in terms if term.strip()]
    return dictionary


def read_dictionary(path: Path) -> dict[str, list[str]]:
    with files.open_input(path) as stream:
        content = stream.read(_MAX_FILE_BYTES + 1)
    if len(content) > _MAX_FILE_BYTES:
        raise WordkinError(f"{path} is larger than {_MAX_FILE_BYTES:,} bytes, which is the limit for a dictionary.")
    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
    except ValueError as error:
        raise WordkinError(f"{path} is not a TOML file in UTF-8: {error}.") from None
    return validate_terms(table, str(path))


def _quote(text: str) -> str:
    """Return a TOML string. It is a JSON string in which DEL is escaped too."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _format_header(body: bytes) -> bytes:
    return _HEADER.format(zlib.crc32(body)).encode()


def write_dictionary(path: Path, dictionary: Mapping[str, Iterable[str]]) -> None:
    lines = (f"\n{_quote(name)} = [{', '.join(map(_quote, terms))}]\n" for name, terms in dictionary.items())
    body = "".join(lines).encode(errors="replace")
    with files.write_atomically(path) as temp_path:
        temp_path.write_bytes(_format_header(body) + body)


def _is_unedited(head: bytes, path: Path) -> bool:
    if not head.startswith(b"# Aspects"):
        return False
    header, newline, body = path.read_bytes().partition(b"\n")
    return header + newline == _format_header(body)


DICTIONARY_FILE_TYPE = FileType("an unedited dictionary that wordkin wrote", _is_unedited)
