"""The built-in tokenization rules."""

import pytest

from tests.corpus.helpers import read_tokens
from tests.helpers import SAMPLES_DIRECTORY
from wordkin.corpus.tokenization.splitter import WordSplitter

SAMPLE_CASES = [line.split("\t") for line in (SAMPLES_DIRECTORY / "tokens.tsv").read_text("utf-8").splitlines()[1:]]
OTHER_CASES = [
    ("it cost <less than I hoped> to fix", "it cost less than i hoped to fix"),
    ('see <a href="http://x.example/a b">this</a> &lt;br /&gt;now', "see this now"),
    ('&lt;a href="x"&gt;go <img src=x /> on', "go on"),
    ("one<script>alert('x y')</script>two<!-- a note -->three", "one two three"),
    ("&amp;quot;sharp&amp;quot; R&notes; don&#39;t a&#10;b", "sharp r notes don't a b"),
    ('<doc id="1" title=\'a > b\'>one</doc><td nowrap class="x">two<?xml version="1.0"?>', "one two"),
    ("a <b and c> d <3 e <me@home.example>", "a b and c d 3 e"),
    ("A+++ g++ F# item#5 1+1 black&white Q&A's", "a g++ f# item 5 1 1 black white q&a's"),
    ("pros:light 2/3 and/or note:5", "pros light 2/3 and or note 5"),
    ("👍🏽ok ❤️❤ 👨‍👩‍👧 🇸🇪🇫🇮 Acme® ★", "👍🏽 ok ❤ ❤ 👨‍👩‍👧 🇸🇪 🇫🇮 acme"),
    ("(www.shop.example/a_(b)) [it](HTTP://x.example/?a=1&amp;b=2,3.5)is awww.so good", "it is awww so good"),
    ('ג׳ורג׳ בית־ספר ה"מצלמה" שָׁלוֹם', "ג'ורג' בית-ספר ה מצלמה שָׁלוֹם"),
    (r"one\ntwo\r\nthree\\nfour\tfive C:\new\table", "one two three four five c new table"),
    ("İstanbul'da Straße ﬁne ＣＡＭＥＲＡ zo\u00adom", "istanbul'da straße fine camera zoom"),
    ("1,000 photos--really 'good' snake_case", "1,000 photos really good snake_case"),
    ("jusqu'à l'hôtel, c'est qu'il n'y a d'un", "jusqu' à l' hôtel c' est qu' il n' y a d' un"),
    ("Dell’acqua un'altra c'è nell'800", "dell' acqua un' altra c' è nell' 800"),
    ("aujourd'hui quelqu'un chef-d'œuvre", "aujourd'hui quelqu'un chef-d'œuvre"),
    ("o'clock ma'am y'all c'mon s'mores all's Dell's I'm", "o'clock ma'am y'all c'mon s'mores all's dell's i'm"),
    ("Dell'in M'ye L'yi S'i Ali'ye amazon.com'a", "dell'in m'ye l'yi s'i ali'ye amazon com'a"),
    ("coŀlecció COL·LEGI red·green", "col·lecció col·legi red green"),
    ("ca&shy;mera ca\u00ad mera", "camera camera"),
    ("𝓢𝓬𝓻𝓲𝓹𝓽 𝑡ℎ𝑒 ⓒⓘⓡⓒⓛⓔ o\u0336l\u0336d\u0336 m² Acme™", "script the circle old m² acme"),
    ("get [[ASIN:B00004TX71 Canon lens]] [Music] [url=x.example]now[/url]", "get canon lens now"),
    ("<@U02ABC123> <!here> hi <:wave:123456789012> <Media omitted> <|im_end|>", "hi"),
    ("[sic] [[wiki link]] [music is good] <@home>", "sic wiki link music is good home"),
    ("In  quot;it, quot; he doesn #39;t owe J amp;J  amp; us  #36;5", "in it he doesn't owe j&j us 5"),
    ("a & quot ; sharp & quot ; lens & strap ; ok", "a sharp lens strap ok"),
    ("a great amp; item #39; an aliquot; the quota", "a great amp item 39 an aliquot the quota"),
    ("a \u202egood\u202c le\u2066ns", "a good lens"),
    ("see https://a.example/12345678/photos or ftp://jo@a.example/files now", "see or now"),
    ("ｶﾞｽ", "ガス"),
    ("这个相机非常好用", "这个 相机 非常 好用"),
    ("これはカメラです ภาษาไทยง่าย", "これ は カメラ です ภาษา ไทย ง่าย"),
]


@pytest.mark.parametrize(("text", "expected"), SAMPLE_CASES + OTHER_CASES)
def test_text_splits_into_expected_tokens(text, expected):
    assert WordSplitter()(text) == expected.split()
    assert read_tokens([text]) == [*expected.split(), "|"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Am 31. Mai war es 2014. Gut", "am 31 mai war es 2014 | gut |"),
        ("Good. Bad! Why? Fine", "good | bad | why | fine |"),
        ("Great lens.The 3.5 inch one... yes", "great lens | the 3.5 inch one | yes |"),
        ("Dr. X of the U.S. likes example.com a lot", "dr x of the u s likes example com a lot |"),
        ("See https://a.example/b.c?d. Then go", "see | then go |"),
        ("यह अच्छा है। वह नहीं", "यह अच्छा है | वह नहीं |"),
    ],
)
def test_sentence_boundary_ends_each_sentence(text, expected):
    assert read_tokens([text], boundary="sentence") == expected.split()


def test_keep_case_preserves_case():
    assert read_tokens(["The Camera, the camera"], keep_case=True) == ["The", "Camera", "the", "camera", "|"]


def test_whitespace_tokenizer_does_not_normalize():
    text = 'A <b>"Big"</b> caf\u0065\u0301. &amp; x\u00a0y'
    assert read_tokens([text], tokenizer="whitespace") == [*text.split(), "|"]


def test_whitespace_tokenizer_detects_sentence_ends():
    tokens = read_tokens(["It ends. Not 3.5"], tokenizer="whitespace", boundary="sentence")
    assert tokens == ["It", "ends.", "|", "Not", "3.5", "|"]


def test_markup_does_not_span_records():
    assert read_tokens(["one <!--", "two", "--> three"]) == ["one", "|", "two", "|", "three", "|"]


def test_elision_keeps_case_on_request():
    assert WordSplitter(keep_case=True)("L'Eau QU'IL") == ["L'", "Eau", "QU'", "IL"]
