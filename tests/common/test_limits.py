"""Input that exceeds a limit is rejected before it exhausts memory."""

import gzip
import io
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wordkin
from tests.helpers import run_process
from tests.sample_corpus import HEADER, ROWS, build_workbook, matches_clean_counts, read_counts, write_file
from wordkin.common import limits

LONG_TEXT = "a few words " * 1_000_000
MEMORY_LIMIT = 2**30


def run_with_memory_limit(*arguments):
    resource = pytest.importorskip("resource")
    return run_process(
        *arguments,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT)),
        environment={"OPENBLAS_NUM_THREADS": "1"},
    )


def build_extended_workbook(rows_xml, shared_string="x"):
    """Return the sample workbook with `rows_xml` appended to its sheet, and `shared_string` as shared string 0."""
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(build_workbook(May=[[shared_string], HEADER, *ROWS]))) as source,
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as destination,
    ):
        for name in source.namelist():
            content = source.read(name).decode()
            if name.endswith("sheet2.xml"):
                content = content.replace("</sheetData>", f"{rows_xml}</sheetData>")
            destination.writestr(name, content)
        if "xl/sharedStrings.xml" not in source.namelist():
            destination.writestr("xl/sharedStrings.xml", f"<sst><si><t>{shared_string}</t></si></sst>")
    return buffer.getvalue()


def build_workbook_with_cell_in_last_row(column):
    return build_extended_workbook(f'<row r="1048576"><c r="{column}1048576"><v>1</v></c></row>')


def build_parquet(**columns):
    buffer = io.BytesIO()
    pq.write_table(pa.table(columns), buffer, compression="zstd", store_schema=False, dictionary_pagesize_limit=2**30)
    return buffer.getvalue()


def repeat_long_text(row_count):
    return pa.DictionaryArray.from_arrays(np.zeros(row_count, np.int32), [LONG_TEXT])


OVERSIZED_FILE_BUILDERS = {
    "shared-string.xlsx": lambda: build_extended_workbook('<row><c t="s"><v>0</v></c></row>' * 170_000, "word " * 6400),
    "last-cell.xlsx": lambda: build_workbook_with_cell_in_last_row("XFD"),
    "long-cells.parquet": lambda: build_parquet(text=repeat_long_text(1000)),
    "long-list.parquet": lambda: build_parquet(text=pa.ListArray.from_arrays([0, 1000], repeat_long_text(1000))),
    "empty-rows.parquet": lambda: build_parquet(text=pa.nulls(10**7, pa.string())),
}


@pytest.mark.parametrize("name", OVERSIZED_FILE_BUILDERS)
def test_oversized_corpus_is_rejected(name, tmp_path):
    path = write_file(tmp_path / name, OVERSIZED_FILE_BUILDERS[name]())
    run_with_memory_limit("vocab", path).assert_error(name, "300.0 MB", "limit")


def test_narrow_sheet_with_cell_in_last_row_is_accepted(tmp_path):
    path = write_file(tmp_path / "a.xlsx", build_workbook_with_cell_in_last_row("A"))
    with pytest.warns(wordkin.WordkinWarning, match="1 record with no text"):
        assert matches_clean_counts(read_counts(path))


def test_decompressed_size_is_limited_in_each_format(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DECOMPRESSED_SIZE", 10**6)
    np.savez_compressed(tmp_path / "v.npz", words=["a"] * 1000, vectors=np.zeros((1000, 1000), np.float32))
    write_file(tmp_path / "v.parquet", build_parquet(word=repeat_long_text(1000), vector=[[1.0]] * 1000))
    write_file(tmp_path / "a.xlsx", build_extended_workbook(" " * 10**7))
    for command, name in ("info", "v.npz"), ("info", "v.parquet"), ("vocab", "a.xlsx"):
        cli(command, tmp_path / name).assert_error(name, "decompresses to more than")


def test_spooled_size_is_limited(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SPOOLED_SIZE", 10**6)
    path = write_file(tmp_path / "a.xlsx.gz", gzip.compress(b"PK\3\4" + bytes(10**7)))
    cli("vocab", path).assert_error("1.0 MB", "Decompress it")


@pytest.mark.parametrize(
    ("name", "prefix"), [("a.txt", b""), ("a.jsonl", b'{"text":"'), ("a.json", b'[{"text":"'), ("a.csv", b"")]
)
def test_record_length_is_limited(name, prefix, tmp_path):
    path = write_file(tmp_path / f"{name}.gz", gzip.compress(prefix) + gzip.compress(b"a" * 10**7) * 500)
    run_with_memory_limit("vocab", path).assert_error("limit", "64,000,000")


def test_word_length_is_limited():
    with pytest.raises(wordkin.WordkinError, match=r"limit (is|of) 100,000"):
        read_counts(["a " + "b" * 100_001])


def test_distinct_word_count_is_limited(monkeypatch):
    monkeypatch.setattr(limits, "MAX_DISTINCT_WORDS", 1000)
    with pytest.raises(wordkin.WordkinError, match="1,000 distinct words"):
        read_counts(f"w{index}" for index in range(10**12))
