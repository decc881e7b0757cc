"""CSV and TSV files: dialects, headers and malformed rows."""

import csv

import pandas as pd
import pytest

import wordkin
from tests.sample_corpus import (
    HEADER,
    LINES,
    ROWS,
    format_csv,
    matches_clean_counts,
    read_counts,
    read_texts,
    write_file,
)

TIMESTAMPS = [f"3/{day}/2024 10:00 AM" for day in range(1, 7)]
LABELED_LINES = list(zip(["good", "bad"] * 3, LINES, strict=True))
STANDARD_CSV = format_csv([HEADER, *ROWS])
BACKSLASH_CSV = format_csv([HEADER, *ROWS], doublequote=False, escapechar="\\", quoting=csv.QUOTE_NONNUMERIC)
MULTILINE_ROWS = [[index, stars, line.replace(" ", "\n", 1)] for index, stars, line in ROWS]
TABLE_FILES = {
    # Dialects
    "pipes.csv": format_csv([HEADER, *ROWS], delimiter="|"),
    "all-quoted.csv": format_csv([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "backslashes.csv": BACKSLASH_CSV,
    "backslashes-and-newlines.csv": BACKSLASH_CSV.replace(" lens", "\\nlens"),
    "sep-line.csv": "sep=;\r\n" + format_csv([HEADER, *ROWS], delimiter=";"),
    "sep-line-one-column.csv": "sep=;\r\n" + format_csv([[line] for line in ["text", *LINES]], delimiter=";"),
    "unquoted.tsv": "id\treview_body\n" + "".join(f'{index}\t"{line}\n' for index, line in enumerate(LINES)),
    "quotes-balanced-across-rows.tsv": (
        f'id\tbody\nx1\t"{LINES[0]}\nx2\t{LINES[1]}"\n' + format_csv(enumerate(LINES[2:]), delimiter="\t")
    ),
    "quoted-newlines.tsv": format_csv([HEADER, *MULTILINE_ROWS], delimiter="\t"),
    "nul-and-ansi-colors.csv": STANDARD_CSV.replace("zoom", "\x1b[31mzoom\x1b[0m") + "\n" * 999 + "7,5,\0",
    "double-colons.csv": "".join(f"{index}::{stars}::{line}\n" for index, stars, line in ROWS),
    "UPPER.CSV": STANDARD_CSV,
    # Titles and headers
    "unpadded-title.csv": "Reviews\n\nExported:,2024-01-31\n" + STANDARD_CSV,
    "many-titles.csv": "# made by a tool of ours\n" * 12 + STANDARD_CSV,
    "no-header.csv": format_csv(ROWS),
    "no-header-first-row-has-empty-cell.csv": format_csv([[0, "", LINES[0]], *ROWS[1:]]),
    "no-header-first-value-missing.csv": format_csv([[0, "N/A", LINES[0]], *ROWS[1:]]),
    "no-header-dates.csv": format_csv(zip(TIMESTAMPS, LINES, strict=True)),
    "no-header-labels.tsv": format_csv(LABELED_LINES, delimiter="\t"),
    "no-header-label-is-text.csv": format_csv(
        [index, "Text" if index == 2 else "Photo", line] for index, line in enumerate(LINES)
    ),
    "question-header.csv": format_csv([["Id", "Stars", "What did you think of it?"], *ROWS]),
    "request-header-labels.csv": format_csv([["Mood", "Please describe your purchase"], *LABELED_LINES]),
    "year-in-header.csv": format_csv([["id", "2019", "Tell us more about it"], *ROWS]),
    "first-answer-is-not-header.csv": format_csv([HEADER, [0, "will not say", LINES[0]], *ROWS[1:]]),
    "first-rating-in-words.csv": format_csv([["stars", "text"], ["five", LINES[0]], *(row[1:] for row in ROWS[1:])]),
    "two-header-rows.csv": format_csv([["Id", "Q1", "Q2"], ["", "Response", "Open-Ended Response here"], *ROWS]),
    "pandas-index.csv": pd.DataFrame({"What was said": LINES}).to_csv(),
    "pandas-range-header.csv": pd.DataFrame(ROWS).to_csv(index=False),
    "one-column.csv": "text\n" + "\n".join(LINES),
    "one-column-quoted.csv": format_csv([[line] for line in ["Comment", *LINES]]),
    "one-column-question.csv": format_csv([[line] for line in ["How was the camera?", *LINES]]),
    "one-column-no-header.csv": format_csv([[line] for line in LINES]),
    "concatenated.csv": format_csv([HEADER, *ROWS[:3], [], HEADER, *ROWS[3:]]),
    "subheadings.csv": format_csv(
        [["Id", "Parts?", "", "", "", "Ideas?"], ["", "Lid", "Jar", "Cord", "Plug", "Any ideas at all"]]
        + [[index, "Lid", "Jar", "Cord", "Plug", line] for index, line in enumerate(LINES)]
    ),
    "subheadings-id-last.csv": format_csv(
        [["Ideas?", "Id"], ["Open-Ended Response", ""], *(row[::-2] for row in ROWS)]
    ),
    "first-record-lacks-id.csv": format_csv([HEADER, ["", "", LINES[0]], *ROWS[1:]]),
    # Wrong suffixes
    "commas.txt": STANDARD_CSV,
    "blank-line.txt": format_csv([HEADER, ROWS[0], ["  "], *ROWS[1:]]),
    "commas.json": STANDARD_CSV,
    "commas.parquet": STANDARD_CSV,
    "semicolons.xlsx": format_csv([HEADER, *ROWS], delimiter=";"),
    "tabs-without-header.txt": "".join(f"{line}\t{index % 2}\n" for index, line in enumerate(LINES)),
    "quoted-newlines.dat": format_csv([HEADER, *MULTILINE_ROWS], delimiter="\t"),
    "html-table.xls": pd.DataFrame(ROWS, columns=HEADER).to_html(),
    # Competing columns
    "labels-named-content.csv": format_csv([["content", "comment"], *(["photo", line] for line in LINES)]),
    "shorter-prose-column.csv": format_csv([["summary", "review"], *(["a fine camera", line] for line in LINES)]),
    "json-in-another-column.csv": format_csv([["meta", "said"], *(['{"a": "b c d e"}', line] for line in LINES)]),
}
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("name", TABLE_FILES)
def test_table_layouts(name, encoding, tmp_path):
    path = write_file(tmp_path / name, TABLE_FILES[name].encode(encoding))
    assert matches_clean_counts(read_counts(path))


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_json_object_in_text_column_is_empty_text(encoding, tmp_path):
    content = format_csv([HEADER, *ROWS, [6, 5, '{"kind": "a sticker of a cat"}']])
    path = write_file(tmp_path / "a.csv", content.encode(encoding))
    with pytest.warns(wordkin.WordkinWarning, match="1 record with no text"):
        assert matches_clean_counts(read_counts(path))


@pytest.mark.parametrize(
    ("content", "line_number"),
    [
        ("id,text\n1,one two\n2,bare, comma\n3,three\n", 3),
        ("sep=,\nid,text\n1,one two\n2,bare, comma\n3,three\n", 4),
        ('id,text\n1,one two\n3,three\n4,"never closed\n', 4),
    ],
    ids=["extra-cell", "extra-cell-after-sep-line", "unclosed-quote"],
)
def test_malformed_row_is_reported_or_skipped(content, line_number, cli, tmp_path):
    path = write_file(tmp_path / "a.csv", content)
    cli("vocab", path).assert_error(f"line {line_number}", "--skip-broken")
    result = cli("vocab", path, "--skip-broken", "--json", allow_warnings=True)
    assert result.json == {"one": 1, "three": 1, "two": 1}
    assert "1 broken record" in result.stderr


def test_title_and_footer_do_not_imply_single_column(tmp_path):
    rows = [["Export"], ["Day", "Said"], *zip(TIMESTAMPS, LINES, strict=True), ["End"]]
    path = write_file(tmp_path / "a.csv", format_csv(rows))
    with pytest.warns(wordkin.WordkinWarning, match="line 9"):
        assert matches_clean_counts(read_counts(path, skip_broken=True))


@pytest.mark.parametrize(
    "lines",
    [
        ["Well, it boils fast", "Sadly, it leaks a lot", "Still, it is cheap"],
        ["text, I said", "more, I said", "less, I said"],
        ["It cost 1,200 in May", "It cost 1,300 in June", "It cost 1,400 in July"],
        ["\tThe lid is loose", "\tThe jar is strong", "\tThe cord is short"],
        ["The lid is loose\tDer Deckel ist lose"] * 3,
    ],
    ids=["commas", "text-name", "thousands", "indented", "translations"],
)
def test_prose_with_delimiters_is_not_table(lines, tmp_path):
    assert read_texts(write_file(tmp_path / "a.txt", "\n".join(lines))) == lines
