"""Measure how many national phone layouts are redacted, and how often ordinary text is.

The numbers are the fixed-line and mobile examples of every region in the `phonenumbers` package, which must be
installed. Usage: python benchmarks/contact_details.py [TEXT_FILE ...]
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import phonenumbers

from wordkin.corpus.tokenization.phone_numbers import MIN_PHONE_DIGITS
from wordkin.corpus.tokenization.redaction import MASKED_RUN, mask_pii
from wordkin.corpus.tokenization.sentences import clean_markup

_NUMBER_TYPES = (phonenumbers.PhoneNumberType.FIXED_LINE, phonenumbers.PhoneNumberType.MOBILE)
_LAYOUTS = (
    phonenumbers.PhoneNumberFormat.E164,
    phonenumbers.PhoneNumberFormat.INTERNATIONAL,
    phonenumbers.PhoneNumberFormat.NATIONAL,
)
_VARIANT_COUNT = 4  # of each example, with random last digits


def iter_example_numbers(rng: random.Random) -> Iterator[tuple[str, str]]:
    """Yield the region and the text of each number."""
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        examples = (phonenumbers.example_number_for_type(region, number_type) for number_type in _NUMBER_TYPES)
        for number in filter(None, examples):
            prefix = (number.national_number or 0) // 10_000
            for _ in range(_VARIANT_COUNT):
                number.national_number = prefix * 10_000 + rng.randrange(10_000)
                for layout in _LAYOUTS:
                    yield region, phonenumbers.format_number(number, layout)


def count_digits(text: str) -> int:
    return sum(map(str.isdecimal, text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="UTF-8 files in which to count the redactions")
    arguments = parser.parse_args()

    numbers = list(iter_example_numbers(random.Random(1)))
    missed_numbers = [text for _, text in numbers if count_digits(mask_pii(f"try {text} today"))]
    short_count = sum(count_digits(text) < MIN_PHONE_DIGITS for text in missed_numbers)
    print(f"{len(numbers):,} numbers of {len(dict(numbers))} regions")
    print(f"{len(missed_numbers):,} are not redacted, of which {short_count:,} have under {MIN_PHONE_DIGITS} digits")
    for path in arguments.paths:
        text = clean_markup(path.read_text("utf-8"))
        match_count = sum(len(MASKED_RUN.findall(mask_pii(line))) for line in text.split("\n"))
        print(f"{path.name}: {match_count:,} redactions in {len(text.split()):,} words")


if __name__ == "__main__":
    main()
