"""A small corpus for the reader tests, and functions that serialize it in various formats."""

import csv
import io
import json
import tarfile
import zipfile

import openpyxl

import wordkin
from tests.helpers import SAMPLES_DIRECTORY
from wordkin.common.options import CorpusConfig
from wordkin.corpus.readers.paths import resolve_source
from wordkin.corpus.readers.reader import SourceReader

CLEAN_PATH = SAMPLES_DIRECTORY / "corpora/same/clean.txt"
PNG_PATH = SAMPLES_DIRECTORY / "corpora/refused/picture.png"
LINES = CLEAN_PATH.read_text("utf-8").splitlines()
HEADER = ["Id", "Rating", "Review Text"]
ROWS = [[index, 5 - index % 2, line] for index, line in enumerate(LINES)]
RECORDS = [{"id": index, "stars": stars, "text": line} for index, stars, line in ROWS]


def read_counts(source, **options):
    return wordkin.vocabulary(source, min_count=1, **options)


def read_documents(source, **options):
    return list(SourceReader(CorpusConfig(**options)).iter_documents(resolve_source(source)))


def read_texts(source, **options):
    return [document.text for document in read_documents(source, **options)]


def matches_clean_counts(counts):
    """Return whether `counts` are the word counts of `LINES`. A few are also checked against fixed values."""
    assert counts["the"] == 9
    assert counts["café"] == 1
    assert counts["camera's"] == 1
    assert sum(counts.values()) == 60
    return counts == read_counts(LINES)


def format_csv(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


def format_json_lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def build_workbook(**rows_by_sheet):
    workbook = openpyxl.Workbook()
    for sheet_name, rows in rows_by_sheet.items():
        sheet = workbook.create_sheet(sheet_name)
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def build_zip(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def build_tar_gz(members):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


def write_file(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
