"""Redaction of email addresses and phone numbers in text that will be shared. Ambiguous matches are redacted."""

import re
from collections import Counter
from collections.abc import Iterable

from wordkin.corpus.tokenization.phone_numbers import iter_phone_spans

# A mask character replaces each redacted character. Decoded text never contains a lone surrogate.
_EMAIL_MASK = "\ud803"
_PHONE_MASK = "\ud804"
EMAIL_LABEL = "[e-mail hidden]"
PHONE_LABEL = "[number hidden]"
_MASK_LABELS = {_EMAIL_MASK: EMAIL_LABEL, _PHONE_MASK: PHONE_LABEL}
MASKED_RUN = re.compile(f"{_EMAIL_MASK}+|{_PHONE_MASK}+")

_UNSPACED_SCRIPTS = "\u0e00-\u0e7f\u3040-\u9fff"  # Thai, Japanese and Chinese text adjoins an address with no space
_WORD_CHARACTER = rf"(?-i:[^\W{_UNSPACED_SCRIPTS}]|[\u0900-\u0963])"  # `\w` lacks the vowel signs of Devanagari
_LOCAL_PART = rf"(?<!{_WORD_CHARACTER}){_WORD_CHARACTER}(?:{_WORD_CHARACTER}|[.+'-]|%(?!40)){{0,63}}+"
_DOMAIN_LABEL = rf"(?:{_WORD_CHARACTER}|-){{1,63}}+"
_TOP_LEVEL_DOMAIN = rf"(?:(?!\d){_WORD_CHARACTER}){{2,24}}"
# Where an address contains spaces, any word could pass for a domain: "great @ night . The", "look at the dot product".
_COMMON_TOP_LEVEL_DOMAIN = (
    rf"(?:com|org|net|edu|gov|info|biz|example|(?!a[mnst]|b[ey]|[dgnst]o|[hmw]e|i[fs]|my|o[fhknr]|up)[a-z]{{2}})"
    rf"(?!{_WORD_CHARACTER}|')"
)
_SPELLED_DOT = r"(?: dot | ?[(\[{]dot[)\]}] ?)"
_SPACED_DOT = rf"(?: \. |{_SPELLED_DOT})"
_ANY_DOT = rf"(?:[.．]|{_SPACED_DOT})"
_BRACKETED_AT = r" ?[(\[{]at[)\]}] ?"
_SPACED_DOMAIN = rf"(?:{_DOMAIN_LABEL}{_ANY_DOT}){{1,5}}{_COMMON_TOP_LEVEL_DOMAIN}"
_EMAIL_ENDINGS = (
    # ann@example.org, ann(at)example.org
    rf"(?:[@＠]|%40|{_BRACKETED_AT})(?:{_DOMAIN_LABEL}[.．]){{1,5}}{_TOP_LEVEL_DOMAIN}",
    # ann @ example . org
    rf"(?: ?[@＠] ?|{_BRACKETED_AT}){_SPACED_DOMAIN}",
    # ann at example dot org
    rf" at (?!(?:the|a) )(?:{_DOMAIN_LABEL}{_SPELLED_DOT}){{1,5}}{_COMMON_TOP_LEVEL_DOMAIN}",
    # ann@example, but not p@ssword or cr@p
    rf"(?<=\S{{3}})[@＠](?=\w{{3}}){_TOP_LEVEL_DOMAIN}",
)
# "ann . lee @ example . org" starts at "ann", but "Write . ann@example.org" does not start at "Write".
_SPACED_NAME = rf"(?:{_LOCAL_PART}(?:{_SPELLED_DOT}| \. (?=(?:\S+ \. )?\S+ [@＠] ))){{0,2}}"
# Slow to compile and rarely needed, so `re` compiles it on first use.
_EMAIL = rf"(?i)(?:mailto:)?{_SPACED_NAME}{_LOCAL_PART}(?:{'|'.join(_EMAIL_ENDINGS)})"
_EMAIL_PREFILTER = re.compile(r"[@＠]|%40|[ (\[{]dot[ )\]}]|[(\[{]at[)\]}]", re.IGNORECASE)  # much faster to search for


def redact_pii(text: str) -> str:
    """Replace email addresses with "[e-mail hidden]", and phone numbers with "[number hidden]".

    Redact a text before truncating it, because a partial address or number is not recognized.
    """
    return label_masked_pii(mask_pii(text))


def redact_labels(labels: Iterable[str]) -> list[str]:
    """Return `redact_pii` of each of the distinct `labels`. Those that become equal are numbered: "... (2)"."""
    redacted_labels = list(map(redact_pii, labels))
    total_counts = Counter(redacted_labels)
    running_counts = Counter[str]()
    distinct_labels = []
    for label in redacted_labels:
        running_counts[label] += 1
        distinct_labels.append(label if total_counts[label] == 1 else f"{label} ({running_counts[label]})")
    return distinct_labels


def mask_pii(text: str) -> str:
    """Replace each character of email addresses and phone numbers with a mask character.

    This is the first step of `redact_pii`. Every character keeps its index, and the result can be sliced anywhere.
    """
    if _EMAIL_PREFILTER.search(text):
        text = re.sub(_EMAIL, lambda match: _EMAIL_MASK * len(match[0]), text)
    fragments = []
    position = 0
    for start, stop in iter_phone_spans(text):
        fragments += [text[position:start], _PHONE_MASK * (stop - start)]
        position = stop
    return "".join([*fragments, text[position:]])


def label_masked_pii(text: str) -> str:
    """Replace each run of mask characters from `mask_pii` with its label. This is the second step of `redact_pii`."""
    return MASKED_RUN.sub(lambda match: _MASK_LABELS[match[0][0]], text)
