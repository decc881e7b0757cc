"""Resolving directories, symlinks and glob patterns."""

import os

import pytest

import wordkin
from tests.sample_corpus import LINES, matches_clean_counts, read_counts, write_file


@pytest.fixture
def linked_tree(tmp_path, monkeypatch):
    """Change to a directory in which "data" reaches all of `LINES`, partly through a symlink, and has a cycle."""
    monkeypatch.chdir(tmp_path)
    write_file(tmp_path / "data/pos/a.txt", "\n".join(LINES[:3]))
    write_file(tmp_path / "external/b[1].txt", "\n".join(LINES[3:]))
    (tmp_path / "data/neg").symlink_to(tmp_path / "external")
    (tmp_path / "data/pos/cycle").symlink_to(tmp_path / "data/pos")


@pytest.mark.parametrize(
    "source",
    ["data", ["data/pos", "data/neg"], "data/*/*.txt", ["data/pos/*.txt", "external/b[1].txt"], ["data", "."]],
    ids=["directory", "directories", "pattern", "literal-brackets", "overlapping"],
)
def test_each_file_is_read_once(source, linked_tree):
    assert matches_clean_counts(read_counts(source))


@pytest.mark.parametrize("source", [["data/pos", "data/ngg"], ["data/pos/a.txt", "prat1.txt"], "data/*.csv"])
def test_missing_path_is_rejected(source, linked_tree):
    with pytest.raises(wordkin.WordkinError, match="no file"):
        read_counts(source)


def test_texts_that_resemble_paths_are_texts(linked_tree):
    assert read_counts(["data", "and/or", "what?", "*"]) == {"and": 1, "data": 1, "or": 1, "what": 1}


def test_directory_is_listed_once(texts, tmp_path, monkeypatch):
    directory = tmp_path / "texts"
    write_file(directory / "a.txt", "\n".join(texts[:99]))
    listed_paths = []
    original_scandir = os.scandir

    def record_scandir(path):
        listed_paths.append(path)
        return original_scandir(path)

    monkeypatch.setattr(os, "scandir", record_scandir)
    wordkin.train(directory, "svd", dim=2, output=tmp_path / "m.wordkin")
    assert listed_paths.count(str(directory)) == 1
