"""The sample files: each either has the vocabulary of the clean.txt in its directory, or is rejected."""

import pytest

from tests.helpers import SAMPLES_DIRECTORY
from tests.sample_corpus import CLEAN_PATH

CORPUS_NAMES = ("corpora", "kitchen", "exports")
SAMPLES_WITH_WARNINGS = {"missing-and-null-text.jsonl", "directory-with-auxiliary-files"}
EXPECTED_ERRORS = {
    "corpora/refused/empty.txt": ["empty"],
    "corpora/refused/line-4-malformed.jsonl": ["line 4", "--skip-broken"],
    "corpora/refused/only-punctuation.txt": ["punctuation"],
    "corpora/refused/picture.png": ["not text"],
    "corpora/refused/truncated.txt.gz": ["damaged or"],
    "corpora/refused/two-text-columns.csv": ["'pros'", "'cons'", "--field"],
    "exports/refused/notes.rtf": ["RTF", "pandoc"],
    "kitchen/refused/ambiguous-encoding.txt": ["--encoding"],
    "kitchen/refused/common-name-with-little-text.csv": ["'What did you think of it?'", "'Comments'", "--field"],
}


def list_samples(category):
    """Return the relative paths of the text corpora in the subdirectories named `category`."""
    paths = [path for corpus in CORPUS_NAMES for path in (SAMPLES_DIRECTORY / corpus / category).iterdir()]
    return sorted(path.relative_to(SAMPLES_DIRECTORY).as_posix() for path in paths)


@pytest.mark.parametrize("sample", list_samples("same"))
def test_sample_matches_clean_file(sample, cli):
    path = SAMPLES_DIRECTORY / sample
    expected = cli("vocab", path.parent / "clean.txt", "--min-count", 1).stdout
    result = cli("vocab", path, "--min-count", 1, allow_warnings=path.name in SAMPLES_WITH_WARNINGS)
    assert expected != ""
    assert result.stdout == expected


@pytest.mark.parametrize("sample", list_samples("refused"))
def test_invalid_sample_is_rejected(sample, cli, tmp_path):
    path = SAMPLES_DIRECTORY / sample
    cli("train", path, "-o", tmp_path / "m.wordkin").assert_error(path.name, *EXPECTED_ERRORS[sample])
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("sample", "expected_fragments"),
    [
        ("corpora/same/missing-and-null-text.jsonl", ["2 records with no text", "'reviewText'", "Read 60 words"]),
        ("kitchen/same/three-header-rows.csv", ["Skipped 2 rows"]),
        ("kitchen/same/directory-with-auxiliary-files", ["counts.feat", "vectors.vec"]),
    ],
)
def test_skipped_input_is_reported(sample, expected_fragments, cli):
    result = cli("vocab", SAMPLES_DIRECTORY / sample, allow_warnings=True)
    for fragment in expected_fragments:
        assert fragment in result.stderr


def test_max_vocab_keeps_most_frequent_words(cli):
    assert cli("vocab", CLEAN_PATH, "--max-vocab", 2, "--json").json == {"the": 9, "a": 3}


def test_min_count_above_highest_count_is_rejected(cli):
    cli("vocab", CLEAN_PATH, "--min-count", 10).assert_error("60 words", "highest count is 9", "--min-count")


def test_missing_file_is_rejected(cli):
    cli("vocab", SAMPLES_DIRECTORY / "absent.txt").assert_error("no file", "absent.txt")
