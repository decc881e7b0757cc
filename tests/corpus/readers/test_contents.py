"""Format detection in directories, archives, compressed files and standard input."""

import gzip
import json
import os

import pandas as pd
import pytest
from xopen import xopen

import wordkin
from tests.helpers import run_process
from tests.sample_corpus import (
    CLEAN_PATH,
    HEADER,
    LINES,
    PNG_PATH,
    RECORDS,
    ROWS,
    build_tar_gz,
    build_workbook,
    build_zip,
    format_csv,
    format_json_lines,
    matches_clean_counts,
    read_counts,
    write_file,
)
from wordkin.common.options import CorpusConfig
from wordkin.corpus.readers.paths import resolve_source
from wordkin.corpus.readers.reader import SourceReader

MIXED_FILES = {
    "a.txt.gz": gzip.compress(LINES[0].encode()),
    "b/c.csv": format_csv([HEADER, ROWS[1]]).encode(),
    "b/d.xlsx": build_workbook(May=[HEADER, ROWS[2]]),
    "b/e.parquet": pd.DataFrame(RECORDS[3:4]).to_parquet(),
    "b/f.zip": build_zip({"g": format_json_lines(RECORDS[4:5])}),
    "h.txt": LINES[5].encode("utf-16"),
    "labels.csv": b"id,label\n1,good\n2,bad\n",
    "letter.docx": build_zip({"[Content_Types].xml": "<a>some more words</a>"}),
    "photo.png": PNG_PATH.read_bytes(),
    ".git/config": b"secret words",
}


@pytest.mark.parametrize(("name", "build_archive"), [("all", None), ("all.zip", build_zip), ("all.tgz", build_tar_gz)])
def test_directory_or_archive_with_mixed_formats(name, build_archive, cli, tmp_path):
    if build_archive:
        write_file(tmp_path / name, build_archive(MIXED_FILES))
    else:
        for member_name, content in MIXED_FILES.items():
            write_file(tmp_path / name / member_name, content)
    result = cli("vocab", tmp_path / name, "--min-count", 1, "--json", allow_warnings=True)
    assert matches_clean_counts(result.json)
    for skipped_name in ["labels.csv", "letter.docx", "photo.png"]:
        assert skipped_name in result.stderr


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_compressed_file(suffix, tmp_path):
    path = tmp_path / f"reviews.csv.{suffix}"
    with xopen(path, "wb", threads=0) as file:
        file.write(format_csv([HEADER, *ROWS]).encode())
    assert matches_clean_counts(read_counts(path))

    write_file(path, path.read_bytes()[:-20])
    with pytest.raises(wordkin.WordkinError, match="damaged or"):
        read_counts(path)

    write_file(path, format_csv([HEADER, *ROWS]))  # browsers decompress a download and keep its name
    assert matches_clean_counts(read_counts(path))


def test_numeric_file_is_skipped_only_in_directory_with_word_tokenizer(cli, tmp_path):
    expected = read_counts(write_file(tmp_path / "visits.txt", "12 55 71\n55 12\n"))
    assert read_counts(tmp_path, tokenizer="whitespace") == expected
    assert read_counts(tmp_path, tokenizer=str.split) == expected
    result = cli("vocab", tmp_path, allow_warnings=True)
    result.assert_error("numbers rather than words", "--tokenizer whitespace")

    write_file(tmp_path / "chat.txt", "2024-01-31 10:00 me: hello\n")
    with pytest.warns(wordkin.WordkinWarning, match="visits.txt"):
        assert set(read_counts(tmp_path)) == {"2024-01-31", "10:00", "me", "hello"}


def test_field_applies_to_every_file(cli, tmp_path):
    records = [{"pros": line, "cons": "far too heavy"} for line in LINES]
    paths = (
        write_file(tmp_path / "part_0", format_json_lines(records[:3])),
        write_file(tmp_path / "part_1", pd.DataFrame(records[3:]).to_csv()),
    )
    readme_path = write_file(tmp_path / "README.txt", "These are the reviews\n")
    assert matches_clean_counts(read_counts(paths, field="pros"))
    with pytest.warns(wordkin.WordkinWarning, match="README"):
        assert matches_clean_counts(read_counts(tmp_path, field="pros"))
    cli("vocab", *paths, readme_path, "--field", "pros").assert_error("README.txt", "no column 'pros'")

    write_file(tmp_path / "other.csv", format_csv([HEADER, *ROWS]))
    cli("vocab", tmp_path, "--field", "pros").assert_error("other.csv", "no column 'pros'")


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (CLEAN_PATH.read_bytes(), []),
        (gzip.compress(format_json_lines(RECORDS).encode()), []),
        (format_csv([HEADER, *ROWS]).encode(), ["--field", "review_text"]),
        (build_zip({"a.parquet": pd.DataFrame(RECORDS).to_parquet()}), []),
    ],
    ids=["text", "json", "csv", "zip"],
)
def test_standard_input(data, options):
    result = run_process("vocab", "-", "--min-count", 1, "--json", *options, input=data)
    assert matches_clean_counts(result.json)


def test_documents_have_number_file_and_cells(tmp_path, monkeypatch):
    monkeypatch.setattr("wordkin.corpus.readers.plain.BLOCK_SIZE", 10)
    write_file(tmp_path / "a.txt", f"{LINES[0]}\n\n{LINES[1]}\n")
    write_file(tmp_path / "b.json", json.dumps([{"id": 9, "stars": 1, "text": ""}, RECORDS[2]]))
    write_file(tmp_path / "c.parquet", pd.DataFrame(RECORDS[3:4]).to_parquet())
    with pytest.warns(wordkin.WordkinWarning, match="1 record with no text"):
        documents = list(SourceReader(CorpusConfig()).iter_documents(resolve_source(tmp_path)))
    assert [(text, os.path.basename(file), number, cells) for text, file, number, cells in documents] == [
        (LINES[0], "a.txt", 0, {}),
        (LINES[1], "a.txt", 2, {}),
        (LINES[2], "b.json", 4, RECORDS[2]),
        (LINES[3], "c.parquet", 5, RECORDS[3]),
    ]
