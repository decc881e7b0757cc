"""The texts of a source, with exactly one for each item, record or line, so that results align with the input."""

import itertools
import os
from collections.abc import Iterable, Mapping
from typing import Any

from wordkin.common.errors import WordkinError, format_option
from wordkin.common.options import CorpusConfig
from wordkin.corpus.readers.iterables import is_blank, iter_items
from wordkin.corpus.readers.paths import resolve_source
lazy from wordkin.corpus.readers.reader import SourceReader


def read_record_texts(source: os.PathLike[str] | Iterable[Any], config: CorpusConfig) -> Iterable[Any]:
    """Return the text of each record of files or a table, or else the items of `source` unchanged.

    A string is always a text, so paths must be `os.PathLike`.
    """
    if isinstance(source, os.PathLike):
        source = [source]
    remaining = iter_items(source)
    consumed = []
    for item in remaining:
        consumed.append(item)
        if not is_blank(item):
            break
    items = itertools.chain(consumed, remaining)
    first_item = consumed[-1] if consumed else None
    if isinstance(first_item, os.PathLike):
        return SourceReader(config).iter_record_texts(resolve_source(list(items)))
    if isinstance(first_item, Mapping):
        return SourceReader(config).iter_record_texts(items)
    if config.field and consumed:
        raise WordkinError(
            f"{format_option('field')} selects a column, but these texts have none. "
            "Pass records, a data frame or a pathlib.Path."
        )
    return items
