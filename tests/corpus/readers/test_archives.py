"""Truncated, corrupt and nested archives."""

import gzip

import pytest

from tests.sample_corpus import CLEAN_PATH, build_tar_gz, build_zip, read_counts, write_file

TAR = gzip.decompress(build_tar_gz({"a.txt": b"first", "b.txt": b"second"}))
SECOND_HEADER_OFFSET = TAR.index(b"./b.txt")


@pytest.mark.parametrize(("name", "build_archive"), [("a.zip", build_zip), ("a.tar.gz", build_tar_gz)])
def test_truncated_archive_is_rejected(name, build_archive, cli, tmp_path):
    archive = build_archive({"a.txt": CLEAN_PATH.read_bytes()})
    cli("vocab", write_file(tmp_path / name, archive[:-90])).assert_error(name)


def test_uncompressed_tar(tmp_path):
    assert read_counts(write_file(tmp_path / "a.tar", TAR)) == {"first": 1, "second": 1}


@pytest.mark.parametrize(
    "content",
    [TAR[:SECOND_HEADER_OFFSET], TAR[: SECOND_HEADER_OFFSET + 99], TAR.replace(b"./b.txt", b"./x.txt")],
    ids=["missing", "truncated", "wrong-checksum"],
)
def test_invalid_tar_header_is_rejected(content, cli, tmp_path):
    cli("vocab", write_file(tmp_path / "a.tar", content)).assert_error("a.tar", "damaged or truncated")


def test_archive_nesting_is_limited(cli, tmp_path):
    content = build_zip({"a.txt": "words"})
    for _ in range(4):
        content = build_zip({"a.zip": content})
    cli("vocab", write_file(tmp_path / "a.zip", content)).assert_error("4 archives")


def test_concatenated_tar_files_are_all_read(tmp_path):
    assert read_counts(write_file(tmp_path / "a.tar", TAR + TAR)) == {"first": 2, "second": 2}


def test_truncated_second_tar_file_is_rejected(cli, tmp_path):
    path = write_file(tmp_path / "a.tar", TAR + TAR[:SECOND_HEADER_OFFSET])
    cli("vocab", path).assert_error("damaged or truncated")
