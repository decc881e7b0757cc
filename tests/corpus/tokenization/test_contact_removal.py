import random

import pytest

from tests.corpus.helpers import read_tokens
from tests.corpus.tokenization.test_redaction import EMAIL_ADDRESSES, LOOK_ALIKES, PHONE_NUMBERS
from wordkin.corpus.tokenization.contact_removal import remove_contact_details
from wordkin.corpus.tokenization.splitter import WordSplitter

OTHER_CONTACTS = [
    "first&#64;example.org",
    "+91&nbsp;98765&nbsp;43210",
    "202&#8209;555&#8209;0142",
    "\u202a+1 202\u00a0555\u20110142\u202c",
    "<b>202</b> 555 0142",
    "ｆｉｒｓｔ＠ｅｘａｍｐｌｅ．ｏｒｇ",
    "FIRST (AT) EXAMPLE (DOT) ORG",
    "FIRST AT EXAMPLE DOT ORG",
    "2012-03-4567",
]
CONTACTS = EMAIL_ADDRESSES + PHONE_NUMBERS + OTHER_CONTACTS


@pytest.mark.parametrize("contact", CONTACTS)
def test_contact_is_dropped_from_query_and_from_long_text(contact):
    assert WordSplitter()(f"try {contact}, thanks") == ["try", "thanks"]
    assert WordSplitter()(f"{contact} {'word ' * 200}{contact}") == ["word"] * 200


def test_windows_give_same_tokens_as_single_lines():
    rng = random.Random(0)
    lines = [f"{'word ' * rng.randrange(30)}and {text} ok" for text in rng.choices(CONTACTS + LOOK_ALIKES, k=500)]
    expected = [token for line in lines for token in [*WordSplitter()(line), "|"]]
    assert read_tokens(lines) == expected


@pytest.mark.parametrize("text", LOOK_ALIKES)
def test_look_alike_is_kept(text):
    assert remove_contact_details(f"it was {text} then") == f"it was {text} then"


def test_number_does_not_span_documents():
    assert read_tokens(["lens 98765", "43210 shots"]) == ["lens", "98765", "|", "43210", "shots", "|"]


def test_list_of_ids_is_kept():
    assert read_tokens(["98765 43210", "2025550142"]) == ["98765", "43210", "|", "2025550142", "|"]
