"""Encoding detection and invalid bytes."""

import pytest

import wordkin
from tests.helpers import SAMPLES_DIRECTORY
from tests.sample_corpus import CLEAN_PATH, LINES, PNG_PATH, matches_clean_counts, read_counts, read_texts, write_file

RUSSIAN = "Это отличная камера, и снимки получаются очень резкими даже вечером.\n"
GERMAN = "Die Kamera ist schön, und für die Größe macht sie überraschend gute Bilder.\n"
ENGLISH = "The camera is good and the lens is sharp, even in the evening.\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        pytest.param(RUSSIAN * 3, "cp1251", id="cp1251"),
        pytest.param(RUSSIAN * 3, "koi8-r", id="koi8-r"),
        pytest.param(RUSSIAN * 3, "utf-16-le", id="utf-16-without-bom"),
        pytest.param(ENGLISH * 500 + RUSSIAN * 50, "cp1251", id="long-ascii-prefix"),
        pytest.param(GERMAN * 5000, "cp1252", id="longer-than-head"),
        pytest.param(ENGLISH * 500 + "It doesn’t fog.", "cp1252", id="single-non-ascii-character"),
    ],
)
def test_legacy_encoding_is_detected(text, encoding, tmp_path):
    path = write_file(tmp_path / "a.txt", text.encode(encoding))
    assert read_counts(path) == read_counts(text.splitlines())


@pytest.mark.parametrize(
    ("prefix", "suffix"),
    [(CLEAN_PATH.read_text("utf-8"), ""), (GERMAN * 99, GERMAN), ("", GERMAN), ("\n" * 300_000, "")],
    ids=["short-file", "long-file", "first-line", "after-head"],
)
def test_one_invalid_byte_does_not_change_utf8_detection(prefix, suffix, cli, tmp_path):
    path = write_file(tmp_path / "a.txt", prefix.encode() + b"one caf\xe9 two\n" + suffix.encode())
    line_number = prefix.count("\n") + 1
    cli("vocab", path).assert_error(f"line {line_number:,}", "0xe9", "--encoding", "--skip-broken")
    with pytest.warns(wordkin.WordkinWarning, match="0xe9"):
        counts = read_counts(path, skip_broken=True)
    assert counts == read_counts([f"{prefix}one two\n{suffix}"])


def test_invalid_byte_in_single_line_skips_only_its_word(cli, tmp_path):
    valid_text = b"one two " * 100_000
    path = write_file(tmp_path / "a.txt", valid_text + b"b\xe9\xe9d " + valid_text + b"\xff")
    result = cli("vocab", path, "--skip-broken", "--json", allow_warnings=True)
    assert result.json == {"one": 200_000, "two": 200_000}
    assert "Skipped 2 broken" in result.stderr


def test_lone_surrogate_in_utf16(cli, tmp_path):
    path = write_file(tmp_path / "a.txt", "one\nbad\ud83d two".encode("utf-16", "surrogatepass"))
    cli("vocab", path, "--encoding", "utf-16").assert_error("line 2")
    with pytest.warns(wordkin.WordkinWarning, match="line 2"):
        assert read_counts(path, encoding="utf-16", skip_broken=True) == {"one": 1, "two": 1}


def test_explicit_encoding_still_skips_binary_files(cli, tmp_path):
    write_file(tmp_path / "a.txt", "\n".join(LINES).encode("cp1252"))
    write_file(tmp_path / "b.png", PNG_PATH.read_bytes())
    result = cli("vocab", tmp_path, "--encoding", "windows-1252", "--min-count", 1, "--json", allow_warnings=True)
    assert matches_clean_counts(result.json)
    assert "b.png" in result.stderr


def test_explicit_encoding_resolves_ambiguity():
    counts = read_counts(SAMPLES_DIRECTORY / "kitchen/refused/ambiguous-encoding.txt", encoding="latin-1")
    assert counts["naïve"] == 3


def test_unknown_encoding_is_rejected(cli):
    cli("vocab", CLEAN_PATH, "--encoding", "klingon").assert_error("klingon")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("これはとても良いカメラです。", "iso2022_jp"),
        ("이 카메라는 정말 좋습니다", "iso2022_kr"),
        ("这个相机非常好用", "hz"),
        (GERMAN.strip(), "utf-7"),
        ("ok", "utf-16-le"),
    ],
)
def test_encoding_is_detected_among_ascii_files(text, encoding, tmp_path):
    write_file(tmp_path / "a.txt", ENGLISH * 99)
    write_file(tmp_path / "b.txt", (f"{text}\n" * 9).encode(encoding))
    assert read_texts(tmp_path)[99:] == [text] * 9


@pytest.mark.parametrize(
    "line", ['It says <meta charset="shift_jis"> here', "C++ is 1+1 or A+B-C", "\x1b[31mred\x1b(B"]
)
def test_ascii_head_does_not_select_another_encoding(line, tmp_path):
    path = write_file(tmp_path / "a.txt", f"{line}\n" + "\n" * 300_000 + GERMAN)
    assert read_texts(path) == [line, GERMAN.strip()]


def test_explicit_encoding_does_not_read_binary_file(cli):
    cli("vocab", PNG_PATH, "--encoding", "latin-1").assert_error("not text")
