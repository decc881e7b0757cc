"""Warnings, and the names of options in error messages."""

import pytest

import wordkin


def test_warning_is_attributed_to_caller(tmp_path):
    (tmp_path / "v.vec").write_text("2 2\na 1 0\na 0 1\n")
    with pytest.warns(wordkin.WordkinWarning, match="repeats 'a'") as caught_warnings:
        wordkin.load(tmp_path / "v.vec")
    assert [warning.filename for warning in caught_warnings] == [__file__]


@pytest.mark.parametrize(
    ("keywords", "flags", "python_fragment", "cli_fragment"),
    [
        ({"min_count": 0.5}, "--min-count -1", "min_count cannot be", "--min-count cannot be"),
        ({"min_count": 10**6}, "--min-count 1000000", "Lower min_count,", "Lower --min-count,"),
        ({"method": "svd", "subwords": True}, "--method svd --subwords", "method='cbow'", "--method cbow"),
        ({"resume": True}, "--resume", "without resume=True", "without --resume."),
    ],
)
def test_error_names_option_in_callers_syntax(
    keywords, flags, python_fragment, cli_fragment, corpus_file, cli, tmp_path
):
    with pytest.raises(wordkin.WordkinError) as error_info:
        wordkin.train(corpus_file, output=tmp_path / "m.wordkin", **keywords)
    message = str(error_info.value).replace(str(tmp_path), "")
    assert python_fragment in message
    assert "--" not in message
    cli("train", corpus_file, "-o", tmp_path / "m.wordkin", *flags.split()).assert_error(cli_fragment)
