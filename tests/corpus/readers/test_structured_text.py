"""Subtitles, treebanks, chats, logs and notebooks."""

import json

import pytest

from tests.sample_corpus import read_texts, write_file

TEXTS = ["The lid leaks", "It's too loud", "We like it"]
NOTEBOOK_CELLS = [{"cell_type": "markdown", "source": [text[:4], text[4:]]} for text in TEXTS]
STRUCTURED_FILES = {
    "subrip": (
        "1\n00:00:00,000 --> 00:00:02,500\nThe lid\n<i>leaks</i>\n\n"
        "2\n00:00:03,000 --> 00:00:05,500\n{\\an8}It's too loud\n"
        "3\n00:00:06,000 --> 00:00:07,000\nWe like it\n"
    ),
    "webvtt": (
        "WEBVTT\nKind: captions\n\nNOTE not spoken\n\nSTYLE\n::cue { color: red }\n\n"
        "intro\n00:00.000 --> 00:02.500 align:start\n<v Ann Lee>The lid leaks\n\n"
        "00:03.000 --> 00:05.500\nIt&apos;s too loud\n\n00:06.000 --> 00:07.000\nWe like it"
    ),
    "scrolling-captions": (
        "WEBVTT\n\n00:00.000 --> 00:02.000\n \nThe<00:00.500><c> lid leaks</c>\n\n"
        "00:02.000 --> 00:02.010\nThe lid leaks\n \n\n"
        "00:02.010 --> 00:04.000\nThe lid leaks\nIt's<00:03.000><c> too loud</c>\n\n"
        "00:04.000 --> 00:06.000\nIt's too loud\nWe like it\n"
    ),
    "sbv": "".join(f"0:00:0{index}.000,0:00:09.000\n{text}\n\n" for index, text in enumerate(TEXTS)),
    "conllu": "".join(
        "# sent_id = 1\n" + "".join(f"{token}\t_\t_\t_\t_\t_\t_\t_\t_\n" for token in tokens) + "\n"
        for tokens in [
            ["1\tThe", "2\tlid", "2.1\tthat", "3\tleaks"],
            ["1-2\tIt's", "1\tIt", "2\t's", "3\ttoo", "4\tloud"],
            ["1\tWe", "2\tlike", "3\tit"],
        ]
    ),
    "conll-2003": "-DOCSTART- -X- -X- O\n\n"
    + "".join("".join(f"{word} NN B-NP O\n" for word in text.split()) + "\n" for text in TEXTS),
    "whatsapp-android": "".join(f"3/1/25, 10:15\u202fAM - Ann Lee: {text}\n" for text in TEXTS),
    "whatsapp-ios": "".join(f"[01.03.25, 10:15:00] Ann: {text}\n" for text in TEXTS),
    "irc": "".join(f"[10:15] <ann> {text}\n" for text in TEXTS),
    "log": "".join(f"2025-03-01 10:15:00,123 INFO shop.cart: {text}\n" for text in TEXTS),
    "colored-log": "".join(f"\x1b[32m2025-03-01\xa010:15:00\x1b[0m {text}\n" for text in TEXTS),
    "syslog": "".join(f"Mar  1 10:15:00 host shop[12]: {text}\n" for text in TEXTS),
    "notebook": json.dumps({"cells": [*NOTEBOOK_CELLS, {"cell_type": "code", "source": "import the os"}]}, indent=1),
}


@pytest.mark.parametrize("format_name", STRUCTURED_FILES)
def test_only_prose_is_read(format_name, tmp_path):
    assert read_texts(write_file(tmp_path / "a.txt", STRUCTURED_FILES[format_name])) == TEXTS


def test_chat_author_is_column(tmp_path):
    chat = "3/1/25, 10:15 - Ann: one\nmore\n3/1/25, 10:16 - Bo: two\n3/1/25, 10:17 - Ann: three\n"
    assert read_texts(write_file(tmp_path / "a.txt", chat), where=("source=Ann",)) == ["one", "more", "three"]


@pytest.mark.parametrize(
    "lines",
    [
        ["1", "The first chapter starts at 10:15 --> sharp"],
        ["WEBVTT is a format for captions", "I like it"],
        ["2025-03-01 10:15 was when it broke", "It leaked", "It stopped"],
        ["3:16 For the lid", "3:17 And the jar", "3:18 And the cord"],
        ["My blood type is O", "The lid leaks", "It is loud"],
    ],
)
def test_prose_that_resembles_structure_is_plain_text(lines, tmp_path):
    assert read_texts(write_file(tmp_path / "a.txt", "\n".join(lines) + "\n")) == lines
