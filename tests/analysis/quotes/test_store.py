import re

import pytest

from wordkin.analysis.quotes import QuoteStore
from wordkin.corpus.readers.blocks import TextBlock
from wordkin.corpus.tokenization.splitter import SENTENCE_END, WordSplitter


def find_marked_quotes(word, *block_contents, tokenize=None):
    """Return the quotes for `word`, with angle brackets around the match."""
    with QuoteStore() as store:
        for content in block_contents:
            store.add_block(TextBlock("test", content))
        quotes = store.find_quotes([word], tokenize or WordSplitter(), {word})[word]
    return [f"{quote.before}<{quote.word}>{quote.after}" for quote in quotes]


def test_word_is_found_among_many_substring_matches():
    distractors = "Testing the tiny setting in Latin, with tin-foil.\n" * 3000
    middle_block = distractors + "Latin on a tin lid. More.\n" + distractors
    assert find_marked_quotes("tin", distractors, middle_block, distractors) == ["Latin on a <tin> lid."]


@pytest.mark.parametrize(
    ("word", "text", "expected"),
    [
        ("café", "No. The CAF&Eacute; &amp; bar<br />is &#34;fine&#34;. Yes.", 'The <CAFÉ> & bar is "fine".'),
        ("café", "A cafe\u0301 here.", "A <café> here."),
        ("don't", "I don’t know.", "I <don’t> know."),
        ("fine", "It is ﬁne.", "It is <fine>."),
        ("istanbul", "İİ İstanbul güzel.", "İİ <İstanbul> güzel."),
        ("lens", "Well. Dr. Lee sent the lens am 31. Mai back. Good.", "Dr. Lee sent the <lens> am 31. Mai back."),
        ("lens", "Ask first.last@example.org about the lens.", "Ask [e-mail hidden] about the <lens>."),
        ("lens", "Lens? first&#64;example.org, on the lens.", "[e-mail hidden], on the <lens>."),
        ("number", "My number is 202-555-0142.", "My <number> is [number hidden]."),
        ("大學", "很好。他在大學讀書，很忙。好。", "他在<大學>讀書，很忙。"),
    ],
)
def test_quote_is_one_clean_sentence(word, text, expected):
    assert expected in find_marked_quotes(word, text + "\n")


def test_truncation_never_exposes_partial_personal_data():
    margin = "on " * 99
    for padding_length in range(90, 150):
        padding = ("so " * 60)[:padding_length]
        text = f"{margin} secret.secret@secret.org {padding} lens {padding} 202 555 0142 {margin}\n"
        (quote,) = find_marked_quotes("lens", text)
        assert quote.startswith("… ")
        assert quote.endswith(" …")
        assert not re.search(r"secret|@|\d", quote)


def test_word_inside_an_email_address_is_not_quoted():
    assert find_marked_quotes("secret", "Write to secret@example.org now.\n") == []


def test_sentence_that_spans_blocks():
    first_block = "on " * 2000 + "go. The lens is at 202 "
    second_block = "555 0142 today. " + "on " * 2000 + "\n"
    assert find_marked_quotes("lens", first_block, second_block) == ["The <lens> is at [number hidden] today."]


def test_unterminated_last_line():
    assert find_marked_quotes("lens", "on " * 2000 + "go. The last lens") == ["The last <lens>"]


def test_block_of_tokens():
    assert find_marked_quotes("lens", ["a", "lens", SENTENCE_END, "b", SENTENCE_END]) == ["a <lens>"]


def test_lemmatizing_tokenizer():
    def lemmatize(text):
        return text.replace("went", "go").split()

    assert find_marked_quotes("go", "We went home. Good.\n", tokenize=lemmatize) == ["We <went> home."]


def test_phrase_is_distinct_from_its_words():
    def tokenize(text):
        return " ".join(WordSplitter()(text)).replace("battery life", "battery_life").split()

    text = "The battery life is short.\nThe battery is big.\n"
    assert find_marked_quotes("battery_life", text, tokenize=tokenize) == ["The <battery life> is short."]
    assert find_marked_quotes("battery", text, tokenize=tokenize) == ["The <battery> is big."]
