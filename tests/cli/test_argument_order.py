"""Paths and words before and after options."""

from tests.sample_corpus import write_file


def test_paths_may_follow_an_option(cli, tmp_path):
    first, second, third = (write_file(tmp_path / f"{word}.txt", f"{word} text") for word in ("one", "two", "three"))
    expected = cli("vocab", first, second, third, "--min-count", 1, "--json").json
    assert cli("vocab", first, "--json", second, "--min-count", 1, third).json == expected


def test_words_may_follow_an_option(cli, model_file):
    expected = cli("similar", model_file, "camera", "coffee", "--json").json
    assert cli("similar", model_file, "camera", "--json", "coffee").json == expected


def test_surplus_argument_is_rejected(cli, model_file):
    cli("info", model_file, "--json", "surplus").assert_error("surplus")


def test_unknown_option_after_an_option_is_rejected(cli, corpus_file):
    cli("vocab", corpus_file, "--json", corpus_file, "--nonsense").assert_error("--nonsense")
