import pytest

PAIRS = "camera\tlens\t9.5\ncamera\tmug\t1.5\nhose\tseed\t8.5\nfret\thood\t2.5\nplug\tunknown\t5.5\n"
PAIR_FILE_VARIANTS = {
    "spaces": PAIRS.replace("\t", " "),
    "header_and_upper_case": "Word 1,Word 2,Human (mean)\r\n" + PAIRS.replace("\t", ",").upper(),
    "title_and_decimal_comma": "\ufeffMy pairs;;\n;;\na;b;score\n" + PAIRS.replace("\t", ";").replace(".", ","),
    "row_numbers": "# a comment\n" + "".join(f"{index}\t{line}\n" for index, line in enumerate(PAIRS.splitlines())),
}


@pytest.mark.parametrize("variant", PAIR_FILE_VARIANTS)
def test_pair_file_variant_gives_same_score(variant, model, tmp_path):
    (tmp_path / "clean.tsv").write_text(PAIRS)
    (tmp_path / "variant.csv").write_bytes(PAIR_FILE_VARIANTS[variant].encode())
    results = model.evaluate(tmp_path / "clean.tsv", tmp_path / "variant.csv")
    assert results["variant"] == results["clean"]
    assert results["clean"]["spearman"] > 0.5
    assert results["clean"]["coverage"] == 0.8


@pytest.mark.parametrize(
    ("content", "location"),
    [(PAIRS + "lens\tzoom\thigh\n", "line 6"), ("a\tb\tscore\nlens\tzoom\tn/a\n" + PAIRS, "line 2")],
    ids=["last_line", "below_header"],
)
def test_invalid_rating_is_reported_with_line_number(content, location, cli, model_file, tmp_path):
    path = tmp_path / "invalid.tsv"
    path.write_text(content)
    cli("evaluate", model_file, path).assert_error(location)


def test_unknown_set_lists_built_in_sets(cli, model_file):
    cli("evaluate", model_file, "simlex").assert_error("'wordsim353'")
