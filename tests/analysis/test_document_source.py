"""The input records and the result table of search and themes."""

import pytest

from tests.analysis.helpers import read_csv_rows

USER_TABLE = "text\nthe lens is sharp\n"


@pytest.fixture
def user_table(tmp_path):
    path = tmp_path / "user.csv"
    path.write_text(USER_TABLE)
    return path


def test_table_has_every_record_and_escapes_formulas(cli, model_file, records_file, tmp_path):
    path = tmp_path / "scores.csv"
    hits = cli("search", model_file, "coffee", records_file, "-n", 0, "-o", path, "--json", allow_warnings=True).json
    assert [hit["document"] for hit in hits] == [0, 2, 3, 4, 5]
    assert hits[3]["score"] == 0

    rows = read_csv_rows(path)
    assert list(rows[0]) == ["score", "document", "text", "score_2", "shop.name", "late"]
    assert [int(row["document"]) for row in rows] == [hit["document"] for hit in hits]
    assert [float(row["score"]) for row in rows] == [hit["score"] for hit in hits]
    assert rows[0]["shop.name"] == "'=cmd()"
    assert rows[1]["text"] == "'=1+1 espresso kettle"
    assert rows[0]["score_2"] == "-2"
    assert rows[1]["score_2"] == "-3.5"
    assert rows[1]["late"] == '["a", "é"]'

    stdout = cli("search", model_file, "voltage", records_file, "-n", 1, "-o", path, allow_warnings=True).stdout
    assert "#5  Battery, voltage\\x1b[2J" in stdout
    assert len(read_csv_rows(path)) == 1


def test_multiple_text_columns_and_files(model, tmp_path):
    for name in "a.csv", "b.csv":
        (tmp_path / name).write_text("title,body,stars\nmy mug,the roast,5\nmy hose,the weed,1\n")
    output = tmp_path / "results.csv"
    for _ in range(2):  # the second run must not read the table of the first
        hits = model.search("coffee", tmp_path, 0, field=["title", "body"], where="stars=5", output=output)
        assert [(hit.document, hit.text) for hit in hits] == [(0, "my mug\nthe roast"), (2, "my mug\nthe roast")]
    assert hits[1].cells == {"file": str(tmp_path / "b.csv"), "stars": "5"}


def test_filter_that_matches_no_record_is_an_error(cli, model_file, records_file):
    cli("search", model_file, "lens", records_file, "--where", "score=9", allow_warnings=True).assert_error("--where")


def test_output_must_be_csv(cli, model_file, records_file, tmp_path):
    cli("search", model_file, "lens", records_file, "-o", tmp_path / "results.xlsx").assert_error(".csv")


def test_output_does_not_replace_an_input(cli, model_file, user_table):
    cli("search", model_file, "lens", user_table, "-o", user_table).assert_error("also an input")
    assert user_table.read_text() == USER_TABLE


def test_output_replaces_another_table_only_with_force(cli, model_file, records_file, user_table):
    cli("themes", model_file, records_file, "-o", user_table).assert_error("would be lost", "--force")
    assert user_table.read_text() == USER_TABLE
    result = cli("search", model_file, "lens", records_file, "-o", user_table, "--force", allow_warnings=True)
    assert result.exit_status == 0
