"""Text in scripts without spaces is never silently read as one token."""

import sys

import pytest

import wordkin
from tests.corpus.helpers import read_tokens
from tests.helpers import make_cli_script_without, run_process
from wordkin.corpus.tokenization import unspaced_scripts


@pytest.fixture
def chinese_file(tmp_path):
    path = tmp_path / "zh.txt"
    path.write_text("这个相机非常好用我很喜欢它的镜头和电池" * 2, "utf-8")
    return path


@pytest.fixture
def without_segmenter(monkeypatch):
    monkeypatch.setattr(unspaced_scripts, "_is_segmenter_installed", lambda: False)
    monkeypatch.setitem(sys.modules, "icu4py.breakers", None)


def test_missing_segmenter_error_names_alternatives(chinese_file):
    result = run_process("vocab", chinese_file, code=make_cli_script_without("icu4py"))
    result.assert_error("zh.txt", "[segment]", "--tokenizer whitespace")


def test_whitespace_tokenizer_warns(chinese_file):
    with pytest.warns(wordkin.WordkinWarning, match="no spaces"):
        wordkin.vocabulary(chinese_file, tokenizer="whitespace")


def test_short_clauses_require_segmenter(without_segmenter):
    with pytest.raises(wordkin.WordkinError, match=r"\[segment]"):
        read_tokens(["很好用，喜欢", "质量不错"])


def test_name_in_english_text_does_not_require_segmenter(without_segmenter):
    assert read_tokens(["we flew to 北京 today"]) == ["we", "flew", "to", "北京", "today", "|"]
