import pytest

from wordkin.corpus.tokenization.redaction import redact_labels, redact_pii

EMAIL_ADDRESSES = [
    "first.last+shop@mail.example.org",
    "o'name@example.org",
    "jörg@bücher.example",
    "first . last @ example . org",
    "first(at)example(dot)org",
    "first [at] example.org",
    "first at example dot org",
    "first%40example.org",
    "first@localhost",
    "first @example.org",
    "first@ example.org",
    "first dot last at mail dot example dot org",
    "mailto:first@example.org",
    "संपर्क@डाटामेल.भारत",
]
PHONE_NUMBERS = [
    "555-0142",
    "(202) 555-0142",
    "( 202 ) 555 - 0142",
    "202.555.0142",
    "2025550142",
    "+1 202 555 0142",
    "+49 (0)30 / 23125 042",
    "01 99 00 12 34",
    "01.99.00.12.34",
    "612 345 678",
    "202\u2013555\u20130142",
    "０３－５５５５－０１４２",
    "९८७६५ ४३२१०",
    "٠٥٠ ١٢٣ ٤٥٦٧",
    "+91 98765 43210",
    "98765 43210",
    "+1.2025550142",
    "+33 (0)1 99 00 12 34",
    "(06 1) 234 5678",
    "8 (912) 345-67-89",
    "(11) 96123-4567",
    "32 12 34 56",
    "32.12.34.56",
    "370 9100",
    "555-1987",
    "020 1987 2001",
    "0800 100 200",
    "612 345 678 / 612 345 679",
]
LOOK_ALIKES = [
    "1914-1918",
    "2012-03-04 12:30",
    "31.12.2012",
    "2024-01-31T10:30:00.123",
    "$1,250,000",
    "1.250.000",
    "ISO 100-3200",
    "18-55mm",
    "2 @ 5.99",
    "1957 -- 1959",
    "2005-06 2006-07",
    "ISO 100 200 400 800",
    "ISO 100-12,800",
    "18-55 55-200",
    "D7000 18-105",
    "18-55 3.5-5.6",
    "1/200 1/400",
    "128 256 512",
    "1920 1080",
    "1 2 3 4 5 6 7",
    "17 4 950 312 22 871 45 610",
    "+ 313,995.01",
    "$1250300",
    "300 000 000",
    "3.1415926",
    "192.168.1.100",
    "978-0-306-40615-7",
    "the phone 12/25/2012",
    "great @ night . The",
    "at the dot product",
    "p@ssword",
    "@somebody",
]


@pytest.mark.parametrize("text", EMAIL_ADDRESSES + PHONE_NUMBERS)
def test_email_addresses_and_phone_numbers_are_redacted(text):
    placeholder = "[e-mail hidden]" if text in EMAIL_ADDRESSES else "[number hidden]"
    assert redact_pii(f"Try {text}. Thanks") == f"Try {placeholder}. Thanks"
    assert redact_pii(f"請聯絡{text}謝謝") == f"請聯絡{placeholder}謝謝"


@pytest.mark.parametrize("text", LOOK_ALIKES)
def test_look_alikes_are_not_redacted(text):
    assert redact_pii(f"It was {text} then.") == f"It was {text} then."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("call us at 100 200 400", "call us at [number hidden]"),
        ("Tel2025550142", "Tel[number hidden]"),
        ("2012-03-04 202-555-0142 4.5", "2012-03-04 [number hidden] 4.5"),
    ],
)
def test_phone_number_is_redacted_in_context(text, expected):
    assert redact_pii(text) == expected


def test_redacted_labels_stay_distinct():
    labels = redact_labels(["a@example.org", "shop", "b@example.org", "202-555-0142"])
    assert labels == ["[e-mail hidden] (1)", "shop", "[e-mail hidden] (2)", "[number hidden]"]
