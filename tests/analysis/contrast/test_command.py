"""The arguments and the output of `wordkin contrast`."""

from collections import Counter

import pytest

import wordkin
from tests.analysis.contrast.helpers import generate_dated_records, generate_null_records
from tests.analysis.helpers import read_csv_rows, write_jsonl

FORMULA_LABEL = "=1+1 $\\frac$"
MARKUP_LABEL = "<script>x</script>\x1b[31m"


@pytest.fixture
def untrusted_corpus(tmp_path):
    """Records with personal data in their texts, and with a formula and markup as their groups."""
    records = [
        {
            "text": f"{record['text']} ann@example.org 555-123-4567",
            "side": MARKUP_LABEL if record["year"] >= 2010 else FORMULA_LABEL,
        }
        for record in generate_dated_records(400)
    ]
    return write_jsonl(tmp_path / "corpus.jsonl", records)


@pytest.mark.parametrize(
    ("arguments", "expected_fragments"),
    [
        ([], ["--by"]),
        (["--cuts", "2010"], ["--cuts", "--by"]),
        (["--by", "yaer"], ["'yaer'", "'year'"]),
        (["--by", "year"], ["at least 10", "--cuts"]),
        (["--by", "year", "--cuts", "1990"], ["at least 10", "has 0"]),
        (["--by", "year", "--cuts", "2010,2005"], ["'2005'", "ascending"]),
        (["--by", "year", "--cuts", "soon"], ["'soon'"]),
        (["--by", "text", "--cuts", "3"], ["cannot be compared"]),
        (["--by", "year", "--cuts", "2010", "--boundary", "file"], ["several groups"]),
        (["--by", "year", "--cuts", "2010", "--words", "lenz"], ["'lenz'", "'lens'"]),
        (["--by", "year", "--cuts", "2010", "-o", "out.docx"], ["'.csv'"]),
    ],
)
def test_invalid_arguments(arguments, expected_fragments, cli, tmp_path):
    corpus = write_jsonl(tmp_path / "corpus.jsonl", generate_dated_records(60))
    cli("contrast", corpus, *arguments).assert_error(*expected_fragments)


def test_null_result_is_stated_and_lists_no_words(cli, tmp_path):
    corpus = write_jsonl(tmp_path / "corpus.jsonl", generate_null_records())
    page = tmp_path / "out.html"
    table = tmp_path / "out.csv"
    stdout = cli("contrast", corpus, "--by", "side", "-o", page, "-o", tmp_path / "out.svg", "-o", table).stdout
    assert "No word's use differs" in stdout
    assert "No group uses" in stdout
    assert "lens" not in stdout
    assert f"wordkin {wordkin.__version__}" in stdout
    assert "200 times" in stdout
    assert "No word’s use differs" in page.read_text("utf-8")
    assert len(table.read_text("utf-8").splitlines()) == 1


def test_outputs_escape_labels_and_redact_quotes(cli, untrusted_corpus, tmp_path):
    page = tmp_path / "out.html"
    table = tmp_path / "out.csv"
    stdout = cli("contrast", untrusted_corpus, "--by", "side", "--words", "lens", "-o", table, "-o", page).stdout
    html = page.read_text("utf-8")
    assert "<script>" not in html
    assert "&lt;script&gt;" in html
    assert "<mark>lens</mark>" in html
    assert "\x1b" not in stdout + html
    for output in stdout, html, table.read_text("utf-8"):
        assert "[e-mail hidden]" in output
        assert "ann@" not in output
        assert "123-4567" not in output
    rows = read_csv_rows(table)
    assert {row["group"] for row in rows} == {"'" + FORMULA_LABEL, MARKUP_LABEL}
    assert Counter(row["list"] for row in rows if row["word"] == "lens") == {"changed": 2, "asked": 2}


def test_no_quotes_replaces_earlier_outputs(cli, untrusted_corpus, tmp_path):
    page = tmp_path / "out.html"
    table = tmp_path / "out.csv"
    figure = tmp_path / "out.png"
    arguments = "contrast", untrusted_corpus, "--by", "side", "-o", table, "-o", page
    assert cli(*arguments).exit_status == 0
    assert cli(*arguments, "--no-quotes", "-o", figure).exit_status == 0
    assert "<blockquote" not in page.read_text("utf-8")
    assert "hidden]" not in table.read_text("utf-8")
    assert figure.read_bytes().startswith(b"\x89PNG")


def test_output_does_not_replace_another_table(cli, untrusted_corpus, tmp_path):
    table = tmp_path / "user.csv"
    table.write_text("a,b\n1,2\n")
    cli("contrast", untrusted_corpus, "--by", "side", "-o", table).assert_error("would be lost", "--force")
    assert table.read_text() == "a,b\n1,2\n"
