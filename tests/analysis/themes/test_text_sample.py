import pytest

import wordkin
from tests.helpers import TOPICS
from wordkin.analysis.themes import TextSample
from wordkin.corpus.readers.blocks import batch_into_blocks
from wordkin.corpus.readers.records import Document


@pytest.mark.parametrize(("quotes", "expected_quote_count"), [(True, 18), (False, 0)])
def test_report_shows_the_themes_of_the_sample(texts, tmp_path, quotes, expected_quote_count):
    path = tmp_path / "report.html"
    wordkin.report([f"{text} 1 < 2" for text in texts[:240]], path, "lens", quotes=quotes, threads=1)
    page = path.read_text("utf-8")
    theme_list = page.partition('<ol class="themes">')[2].partition("</ol>")[0]
    assert theme_list.count("<li>") == 6
    assert "17%" in theme_list
    assert "espresso" in theme_list
    assert theme_list.count("1 &lt; 2") == expected_quote_count


def find_sample_themes(model, texts, boundary="document"):
    sample = TextSample(seed=1)
    documents = (Document(text, f"{number}.txt", number, {}) for number, text in enumerate(texts))
    for block in batch_into_blocks(documents, boundary):
        sample.add_block(block)
    return sample.find_themes(model)


def test_end_of_a_long_text_is_read(model, texts):
    result = find_sample_themes(model, [" " * 21_000 + text for text in texts[:240]])
    assert {frozenset(theme.words) for theme in result.themes} == set(map(frozenset, TOPICS.values()))


@pytest.mark.parametrize("boundary", ["document", "file"])
def test_token_lists_are_sampled(model, texts, boundary):
    result = find_sample_themes(model, [text.split() for text in texts[:240]], boundary)
    assert (result.text_count, len(result.themes)) == (240, 6)


def test_size_limit_reduces_the_number_of_texts(model, texts, monkeypatch):
    monkeypatch.setattr("wordkin.analysis.themes.text_sample._MAX_SAMPLE_SIZE", len("".join(texts[:300])))
    result = find_sample_themes(model, texts[:900])
    assert result.text_count == pytest.approx(300, abs=10)
    assert not result.is_whole_corpus
