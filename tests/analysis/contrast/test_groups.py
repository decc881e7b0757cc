import pytest

import wordkin
from tests.analysis.contrast.helpers import SWAPPED_WORDS, swap_words
from tests.helpers import generate_topic_texts


@pytest.fixture
def records():
    return [
        {"text": text, "stars": [10, 9.0, "9", None, 2][index % 5], "day": f"2020-0{1 + index % 5}-15"}
        for index, text in enumerate(generate_topic_texts(200))
    ]


@pytest.fixture
def corpus_directory(tmp_path):
    """Twelve files of 30 lines under each of old/ and new/. The words of `SWAPPED_WORDS` are swapped in new/."""
    texts = generate_topic_texts(720)
    for file_index in range(24):
        is_new = file_index % 2 == 1
        directory = tmp_path / ("new" if is_new else "old") / "nested"
        directory.mkdir(parents=True, exist_ok=True)
        lines = texts[30 * file_index : 30 * (file_index + 1)]
        (directory / f"{file_index}.txt").write_text("\n".join(map(swap_words, lines) if is_new else lines))
    return tmp_path


def get_group_sizes(json_result):
    return [(group["name"], group["documents"]) for group in json_result["groups"]]


def test_column_values_are_groups_in_numeric_order(records):
    records[0]["stars"] = "rare"
    with pytest.warns(wordkin.WordkinWarning) as warnings:
        result = wordkin.contrast(records, "stars", quotes=False)
    assert [(group.name, group.documents) for group in result.groups] == [("2", 40), ("9", 80), ("10", 39)]
    assert "Skipped 40" in str(warnings[0].message)
    assert "'rare' has 1" in str(warnings[1].message)


def test_dates_as_cuts(records):
    result = wordkin.contrast(records, "day", cuts="2020-02-15,2020-05", quotes=False)
    assert [group.documents for group in result.groups] == [40, 120, 40]


def test_directories_are_groups_and_files_are_documents(cli, corpus_directory):
    result = cli("contrast", corpus_directory, "--json").json
    assert get_group_sizes(result) == [("new", 12), ("old", 12)]
    assert {difference["word"] for difference in result["changed"][:6]} == set(SWAPPED_WORDS)
    assert "whole files" in result["method"]


def test_document_boundary_makes_lines_documents(cli, corpus_directory):
    directories = corpus_directory / "old", corpus_directory / "new"
    result = cli("contrast", *directories, "--boundary", "document", "--json").json
    assert get_group_sizes(result) == [("new", 360), ("old", 360)]


def test_too_few_files_suggests_document_boundary(cli, corpus_directory):
    for path in sorted(corpus_directory.glob("new/*/*"))[:4]:
        path.unlink()
    cli("contrast", corpus_directory).assert_error("at least 10", "'new' has 8", "--boundary document")


def test_single_group_is_named_verbatim_in_the_error():
    records = [{"text": text, "side": "it has none"} for text in generate_topic_texts(30)]
    with pytest.raises(wordkin.WordkinError, match="the only group, 'it has none', has 30"):
        wordkin.contrast(records, "side")


def test_column_of_plain_text_is_an_error(cli, corpus_file):
    cli("contrast", corpus_file, "--by", "year").assert_error("plain text", "directory")


def test_spellings_of_a_number_are_one_group_and_missing_markers_are_none():
    values = ["5", "5.0", "1.1", "1.10", "NA", "nan"]
    records = [{"text": text, "stars": values[index // 2 % 6]} for index, text in enumerate(generate_topic_texts(240))]
    with pytest.warns(wordkin.WordkinWarning, match="Skipped 80"):
        result = wordkin.contrast(records, "stars", quotes=False)
    assert [(group.name, group.documents) for group in result.groups] == [("1.1", 40), ("1.10", 40), ("5", 80)]


@pytest.mark.parametrize("cuts", ["2014", "2014-01-01"])
@pytest.mark.parametrize(
    "dates",
    [(1_388_000_000, 1_389_000_000), ("12 1, 2013", "01 13, 2014"), ("25.12.2013", "02.01.2014")],
    ids=["unix", "month first", "day first"],
)
def test_cuts_divide_a_column_of_dates(dates, cuts):
    records = [{"text": text, "time": dates[index % 5 > 0]} for index, text in enumerate(generate_topic_texts(100))]
    result = wordkin.contrast(records, "time", cuts=cuts, quotes=False)
    assert [group.documents for group in result.groups] == [20, 80]


def test_cuts_refuse_ambiguous_dates():
    records = [{"text": text, "time": "01/12/2013"} for text in generate_topic_texts(30)]
    with pytest.raises(wordkin.WordkinError, match="day or the month first"):
        wordkin.contrast(records, "time", cuts="2013-06")
