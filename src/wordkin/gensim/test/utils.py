"""A toy corpus and path helpers, as in `gensim.test.utils`."""

import os
import tempfile
from importlib import resources

from wordkin.common.errors import WordkinError, format_list
from wordkin.common.files import PathLike

# It has the twelve words of gensim's toy corpus, which tutorials query, in other sentences.
common_texts = [
    sentence.split()
    for sentence in (
        "user computer interface",
        "human user response",
        "system response time eps",
        "computer system time",
        "human interface survey user",
        "eps system",
        "trees graph minors",
        "survey graph trees",
        "minors trees graph",
    )
]

# gensim's names for the evaluation sets that wordkin includes.
_DATA_FILES = {"wordsim353.tsv": "wordsim353.tsv", "questions-words.txt": "google-analogies.txt.gz"}


def datapath(fname: PathLike) -> str:
    """Return the path of an included evaluation set. As in gensim, an absolute path is returned unchanged.

    Args:
        fname: "wordsim353.tsv", "questions-words.txt" or an absolute path.

    Returns:
        An absolute path.

    Raises:
        WordkinError: If `fname` is another of gensim's test files.
    """
    name = os.fspath(fname)
    if os.path.isabs(name):
        return name
    if name not in _DATA_FILES:
        raise WordkinError(
            f"wordkin does not include gensim's test file {name!r}, only {format_list(_DATA_FILES)}. "
            "Pass the absolute path of your own file."
        )
    return str(resources.files("wordkin.analysis.evaluation") / "data" / _DATA_FILES[name])


def get_tmpfile(suffix: PathLike) -> str:
    """Return a path in a new temporary directory. As in gensim, an absolute path is returned unchanged.

    Args:
        suffix: The name of the file, which is not created.

    Returns:
        An absolute path.
    """
    return os.path.join(tempfile.mkdtemp(), suffix)
