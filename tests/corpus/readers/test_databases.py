"""SQLite databases."""

import gzip
import sqlite3
import warnings
from contextlib import closing

import pytest

import wordkin
from tests.sample_corpus import LINES, ROWS, read_texts, write_file


def connect_to_reviews(path, script=""):
    connection = sqlite3.connect(path, autocommit=True)
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=OFF")
    connection.execute(
        "CREATE TABLE reviews (id INTEGER PRIMARY KEY AUTOINCREMENT, stars, text, photo DEFAULT x'89ff')"
    )
    connection.executemany("INSERT INTO reviews (id, stars, text) VALUES (?, ?, ?)", ROWS)
    connection.executescript(script)
    return connection


def create_database(directory, script=""):
    path = directory / "reviews #1.db"
    connect_to_reviews(path, script).close()
    return path


def test_database_is_not_modified(tmp_path):
    path = create_database(tmp_path)
    content = path.read_bytes()
    assert read_texts(path, where=("stars=5",)) == LINES[::2]
    assert path.read_bytes() == content
    assert list(tmp_path.iterdir()) == [path]


def test_rows_in_write_ahead_log_are_read(tmp_path):
    with closing(connect_to_reviews(tmp_path / "a.db")):
        assert read_texts(tmp_path) == LINES


def test_compressed_database(tmp_path):
    path = write_file(tmp_path / "a.gz", gzip.compress(create_database(tmp_path).read_bytes()))
    assert read_texts(path) == LINES


def test_views_and_indexes_do_not_repeat_rows(tmp_path):
    script = """
        CREATE VIEW best AS SELECT * FROM reviews WHERE stars = 5;
        CREATE VIRTUAL TABLE search USING fts5(text);
        INSERT INTO search SELECT text FROM reviews;
    """
    assert read_texts(create_database(tmp_path, script)) == LINES


@pytest.mark.parametrize(("view_column", "field"), [("text", "best.text"), ("praise", "praise")])
def test_field_selects_view(view_column, field, tmp_path):
    path = create_database(tmp_path, f"CREATE VIEW best AS SELECT text AS {view_column} FROM reviews WHERE stars = 5")
    with warnings.catch_warnings(action="ignore"):  # about the table that lacks the column
        assert read_texts(path, field=(field,)) == LINES[::2]


def test_table_without_text_column_is_skipped(tmp_path):
    path = create_database(tmp_path, "CREATE TABLE products AS SELECT 1 AS id, 'A small black camera' AS title")
    with pytest.warns(wordkin.WordkinWarning, match="table 'products'"):
        assert read_texts(path) == LINES


def test_different_text_columns_require_field(tmp_path):
    path = create_database(tmp_path, "CREATE TABLE replies AS SELECT 'Thank you very much' AS comment")
    with pytest.raises(wordkin.WordkinError, match=r"different text columns.*field"):
        read_texts(path)
    assert read_texts(path, field=("replies.comment",)) == ["Thank you very much"]


def test_recursive_view_is_rejected(tmp_path):
    script = (
        "CREATE VIEW endless AS WITH RECURSIVE r(text) AS (SELECT 'a' UNION ALL SELECT text FROM r) SELECT * FROM r"
    )
    with pytest.raises(wordkin.WordkinError, match="'endless' is not readable"):
        read_texts(create_database(tmp_path, script), field=("endless.text",))


def test_truncated_database_is_rejected(tmp_path):
    path = write_file(tmp_path / "a.sqlite", create_database(tmp_path).read_bytes()[:5000])
    with pytest.raises(wordkin.WordkinError, match="readable"):
        read_texts(path)
